package report

import (
	"fmt"
	"math"
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"oac-guard/state"
)

// NextStep is what the owner can do about the run as it stands.
func (v View) NextStep() string {
	switch v.Status.Reason {
	case state.PlanChanged:
		return "see the change and go on with `oac-guard approve`, or undo it"
	case state.StateTampered:
		return "see what still holds and go on with `oac-guard repair`"
	case state.TickLimit:
		enough := v.Limits.Ticks + v.Limits.Attempts*v.Count(state.Pending)
		return fmt.Sprintf("allow more with `oac-guard resume --ticks %d`", enough)
	case state.BudgetSpent:
		twice := math.Ceil(2 * max(v.Limits.BudgetUSD, v.CostUSD))
		return fmt.Sprintf("allow more with `oac-guard resume --budget %.0f`", twice)
	case state.DeadlinePast:
		return "allow more time with `oac-guard resume --deadline 8h`"
	case state.UnitsBlocked:
		id := v.first(state.Blocked, state.Pending)
		retry := "oac-guard retry " + id + ` --reason "what to do differently"`
		return fmt.Sprintf("read `oac-guard show %s`, then `%s`, or `skip` or `pass` it", id, retry)
	case state.OwnerNeeded:
		id := v.first(state.NeedsOwner, state.Held)
		return fmt.Sprintf("when you have seen to it, `oac-guard pass %s`; or `retry` or `skip` it", id)
	case state.ChecksRed:
		return "add a unit that mends the check, or change `checks` in the config; then `oac-guard approve`"
	case state.Login:
		return "log the agent in, or add credit; then `oac-guard resume`"
	case state.ExtensionFailed:
		return "see why in `oac-guard log`; mend or remove it and `oac-guard approve`, or try again with `oac-guard resume`"
	case state.KeepsFailing:
		return "mend that, then `oac-guard resume`; no attempt was spent, and the work is kept"
	case state.HookMissing:
		return "find the cause with `oac-guard doctor`; `oac-guard resume` goes on without the hook"
	}
	return v.nextStepOfPhase()
}

// nextStepOfPhase is for a run whose reason, if it has one, asks for nothing in particular.
func (v View) nextStepOfPhase() string {
	switch {
	case v.Status.Phase.Ended() && v.PullIsMerged():
		return "`git pull` brings the work into your checkout"
	case v.AwaitsPull(v.Now) && v.Timed:
		return ""
	case v.AwaitsPull(v.Now):
		return "see to the pull request with `oac-guard run`, or let a timer do it with `oac-guard schedule install`"
	case v.Status.Phase.Ended() && v.Pull.URL != "" && v.Pull.Tip == v.Tip:
		return "review and merge " + Line(v.Pull.URL)
	case v.Status.Phase.Ended() && v.Pull.URL != "" && !v.IsMerged():
		return "bring the pull request up to date with `oac-guard pr`"
	case v.Status.Phase.Ended() && v.Tip != v.Base && !v.IsMerged():
		return v.howToMerge()
	case v.Status.Phase == state.Paused:
		return "go on with `oac-guard resume`"
	case !v.Status.Phase.Active():
		return ""
	case v.Here.Building && v.Attempt(v.Here.Handed) != nil:
		return "do the unit, then `oac-guard submit`"
	case v.Here.Building:
		return "get a unit with `oac-guard next`"
	case v.isIdle():
		return "go on with `oac-guard run`, or let a timer do it with `oac-guard schedule install`"
	}
	return ""
}

func (v View) howToMerge() string {
	if v.Earlier {
		return fmt.Sprintf("read `oac-guard report --run %s`, then `oac-guard merge --run %[1]s`", v.ID)
	}
	return "read `oac-guard report` and `oac-guard show UNIT`, then `oac-guard merge`"
}

// first names, ready for a shell, the first unit with the first of the statuses that any has.
func (v View) first(statuses ...state.Status) string {
	for _, status := range statuses {
		if i := slices.IndexFunc(v.Units, func(u state.Unit) bool { return u.Status == status }); i >= 0 {
			return ShellWord(v.Units[i].ID)
		}
	}
	return "UNIT"
}

// ShellWord is anyone's text as one word of a command that the owner can paste.
func ShellWord(text string) string {
	word, _ := syntax.Quote(Line(text), syntax.LangBash) // Only a NUL cannot be quoted, and Line leaves none.
	return word
}
