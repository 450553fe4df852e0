package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"oac-guard/guards/evidence"
	"oac-guard/loop/gate"
	"oac-guard/state"
)

// The kinds of need are part of `report --json`.
const (
	needRun          = "run"
	needBlocked      = "blocked"
	needManual       = "manual"
	needUnproven     = "unproven"
	needForced       = "forced"
	needNotProven    = "not-proven"
	needDoubt        = "doubt"
	needTestsChanged = "tests-changed"
	needFlaky        = "flaky"
	needBacklog      = "backlog"
	needNote         = "note"
)

// byUrgency has first what holds the run up, and last what is only worth a look.
var byUrgency = []string{
	needRun, needBlocked, needManual, needUnproven, needForced,
	needDoubt, needTestsChanged, needFlaky, needBacklog, needNote,
}

// needs lists what waits for the owner, the most pressing first.
func (v View) needs(manual func(unit string) []string) []Need {
	all := []Need{}
	if v.runNeedsOwner() {
		all = append(all, Need{Kind: needRun, Message: v.headline() + ": " + v.Status.Detail + "; " + v.NextStep()})
	}
	for i := range v.Units {
		u := &v.Units[i]
		if u.Past == nil {
			continue
		}
		if need, found := v.statusNeed(u, manual); found {
			all = append(all, need)
		}
		all = append(all, v.findingNeeds(u)...)
	}
	for _, note := range v.Notes {
		need := Need{Kind: needNote, Message: note.Message}
		if note.Rule == gate.RuleFlaky {
			need.Kind = needFlaky
		}
		all = append(all, need)
	}
	slices.SortStableFunc(all, func(a, b Need) int { return slices.Index(byUrgency, a.Kind) - slices.Index(byUrgency, b.Kind) })
	return all
}

// runNeedsOwner reports whether the run stands still for a cause that no unit's need tells of.
func (v View) runNeedsOwner() bool {
	if v.Status.Phase.Active() || v.Status.Phase.Ended() {
		return false
	}
	return v.Status.Reason != state.UnitsBlocked && v.Status.Reason != state.OwnerNeeded
}

// statusNeed is what the unit's status asks of the owner.
func (v View) statusNeed(u *state.Unit, manual func(unit string) []string) (need Need, found bool) {
	why := u.Past.Why
	if cause, found := u.Past.Cause(); found && cause.Rule != state.RuleBlocked {
		why += "; " + withLastOutput(cause)
	}
	switch {
	case u.Status == state.Blocked:
		return Need{needBlocked, u.ID, why, v.stepIn("retry", u, "what to do differently")}, true
	case u.Status == state.NeedsOwner && u.Manual:
		steps := strings.Join(manual(u.ID), "; ")
		return Need{needManual, u.ID, cmp.Or(steps, why), v.stepIn("pass", u, "done by hand")}, true
	case u.Status == state.NeedsOwner:
		return Need{needUnproven, u.ID, u.Past.Why, v.stepIn("pass", u, "nothing was needed")}, true
	case u.Status == state.Forced:
		return Need{needForced, u.ID, withDetail("passed on your word", u.Past.Why), showCommand(u)}, true
	}
	return Need{}, false
}

// findingNeeds are the findings that a proven unit left for the owner to look at.
func (v View) findingNeeds(u *state.Unit) (all []Need) {
	if u.Proof == "" {
		return nil
	}
	for _, f := range u.Past.Findings {
		text := withLabel(f.Place(), f.Message)
		switch {
		case f.Rule == evidence.RuleTestsChanged:
			all = append(all, Need{needTestsChanged, u.ID, text, showCommand(u)})
		case f.Rule == gate.RuleFlaky:
			all = append(all, Need{needFlaky, u.ID, text, logCommand(u)})
		case f.IsDoubt():
			all = append(all, Need{needDoubt, u.ID, text, showCommand(u)})
		case f.Severity == state.Yellow && v.Status.Phase.Ended():
			all = append(all, Need{needBacklog, u.ID, text, "oac-guard run --goal " + ShellWord("Fix "+text)})
		case f.Severity == state.Yellow:
			all = append(all, Need{needBacklog, u.ID, text, v.stepIn("retry", u, "fix the yellow findings")})
		}
	}
	return all
}

// stepIn is the command with which the owner acts on a unit. Once the run has ended, they can only read its log.
func (v View) stepIn(action string, u *state.Unit, reason string) string {
	if v.Status.Phase.Ended() {
		return logCommand(u)
	}
	return fmt.Sprintf("oac-guard %s %s --reason %q", action, ShellWord(u.ID), reason)
}

func showCommand(u *state.Unit) string {
	if u.Commit == "" {
		return logCommand(u)
	}
	return fmt.Sprintf("git show %.12s", u.Commit)
}

func logCommand(u *state.Unit) string { return "oac-guard log " + ShellWord(u.ID) }
