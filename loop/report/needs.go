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

// needs lists what waits for the owner: first what holds the run up, and last what is only worth a look.
func (v View) needs(manual func(unit string) []string) []Need {
	order := []string{"run", "blocked", "manual", "unproven", "forced", "tests-changed", "flaky", "backlog", "note"}
	all := []Need{}
	if s := v.Status; !s.Phase.Active() && !s.Phase.Ended() && s.Reason != state.UnitsBlocked && s.Reason != state.OwnerNeeded {
		all = append(all, Need{Kind: "run", Message: v.headline() + ": " + s.Detail + "; " + v.NextStep()})
	}
	for i := range v.Units {
		if u := &v.Units[i]; u.Past != nil {
			all = append(all, v.unitNeeds(u, manual)...)
		}
	}
	for _, note := range v.Notes {
		need := Need{Kind: "note", Message: note.Message}
		if note.Rule == gate.RuleFlaky {
			need.Kind = "flaky"
		}
		all = append(all, need)
	}
	slices.SortStableFunc(all, func(a, b Need) int { return slices.Index(order, a.Kind) - slices.Index(order, b.Kind) })
	return all
}

func (v View) unitNeeds(u *state.Unit, manual func(unit string) []string) (all []Need) {
	id, show := ShellWord(u.ID), fmt.Sprintf("git show %.12s", u.Commit)
	add := func(kind, message, command string) {
		if v.Status.Phase.Ended() && strings.HasPrefix(command, "oac-guard ") && !strings.HasPrefix(command, "oac-guard run") || u.Commit == "" && command == show {
			command = "oac-guard log " + id
		}
		all = append(all, Need{kind, u.ID, message, command})
	}
	why := u.Past.Why
	if cause, found := u.Past.Cause(); found && cause.Rule != state.RuleBlocked {
		why += "; " + withLastOutput(cause)
	}
	switch {
	case u.Status == state.Blocked:
		add("blocked", why, "oac-guard retry "+id+` --reason "what to do differently"`)
	case u.Status == state.NeedsOwner && u.Manual:
		add("manual", cmp.Or(strings.Join(manual(u.ID), "; "), why), "oac-guard pass "+id+` --reason "done by hand"`)
	case u.Status == state.NeedsOwner:
		add("unproven", u.Past.Why, "oac-guard pass "+id+` --reason "nothing was needed"`)
	case u.Status == state.Forced:
		add("forced", strings.TrimSuffix("passed on your word: "+u.Past.Why, ": "), show)
	}
	for _, f := range u.Past.Findings {
		text := strings.TrimPrefix(f.Place()+": "+f.Message, ": ")
		switch {
		case u.Proof == "":
		case f.Rule == evidence.RuleTestsChanged:
			add("tests-changed", text, show)
		case f.Rule == gate.RuleFlaky:
			add("flaky", text, "oac-guard log "+id)
		case f.Severity == state.Yellow && v.Status.Phase.Ended():
			add("backlog", text, "oac-guard run --goal "+ShellWord("Fix "+text))
		case f.Severity == state.Yellow:
			add("backlog", text, "oac-guard retry "+id+` --reason "fix the yellow findings"`)
		}
	}
	return all
}
