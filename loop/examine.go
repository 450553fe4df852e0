package loop

import (
	"context"
	"errors"
	"slices"
	"strings"

	"oac-guard/loop/gate"
	"oac-guard/loop/git"
	"oac-guard/state"
	"oac-guard/state/flow"
	"oac-guard/state/plan"
)

// RuleMergeConflict is the finding for work that no longer fits on the branch.
const RuleMergeConflict = "gate.merge-conflict"

// A tick runs the verify commands of the latest accepted units again, and those of a few older ones in turn.
// So its cost does not grow with the plan.
const (
	latestVerifies = 4
	olderVerifies  = 4
)

// examine moves the attempt's work onto the newest base, and records what the gate finds there.
func (a *attempt) examine(ctx context.Context) error {
	run, open := a.State(), a.open()
	subject := a.subject(run, run.Unit(open.Unit), open.Work)
	if base, ready := run.BaseFor(open.Unit, a.holds()); ready && base != open.Base {
		commit, conflicts, err := a.slot.Repo.Replay(open.Work, base, subject.Message)
		if err != nil {
			return err
		}
		subject = a.subject(run, run.Unit(open.Unit), state.Work{Base: base, Commit: commit})
		if len(conflicts) > 0 {
			conflict := state.Redf(RuleMergeConflict, "other units have changed the same lines; resolve the conflict markers in %s", strings.Join(conflicts, ", "))
			return a.checked(base, gate.Report{Evidence: state.Evidence{Commit: commit, Findings: []state.Finding{conflict}}})
		}
	}
	subject.Artifacts = a.slot.Artifacts(a.serial)
	subject.Earlier = a.someProven(run, open.Unit)
	report, err := a.gate.Examine(ctx, subject)
	if err == nil {
		err = a.extendEvidence(ctx, subject.Base, &report)
	}
	if err == nil {
		report.Fitting, err = a.fitting(report)
	}
	if err != nil {
		return err
	}
	return a.checked(subject.Base, report)
}

// fitting names the roles that the change calls for. Questions about edited tests call for the testing role first.
func (a *attempt) fitting(report gate.Report) (names []string, err error) {
	if a.unit.Kind == plan.KindReview {
		var whole git.Diff
		whole, err = a.slot.Repo.Diff(state.Work{Base: a.State().Base, Commit: report.Commit})
		report.Paths = whole.Paths()
	}
	if len(questionsIn(report.Evidence)) > 0 {
		names = []string{"testing"}
	}
	return append(names, a.terms.Team.Fitting(a.unit.Text, report.Paths)...), err
}

// execute runs an execute node's commands, or else the unit's verify and the green checks in a fresh checkout.
func (a *attempt) execute(ctx context.Context, node *flow.Node) (err error) {
	open, commands := a.open(), node.Run
	if len(commands) == 0 {
		if !a.unit.ExpectRed {
			commands = slices.Clone(a.unit.Verify)
		}
		for _, check := range open.Evidence.Checks {
			if check.Green {
				commands = append(commands, check.Command)
			}
		}
		err = a.gate.StartAfresh()
	}
	answer, runErr := a.gate.Execute(ctx, open.Commit, commands)
	if err = errors.Join(err, runErr); err != nil {
		return err
	}
	answer.Node, answer.Role = node.Name, commandsRole
	return a.decideOn(func(*state.Run, *state.Attempt) []state.Event {
		return []state.Event{{Answered: &state.Answered{Attempt: a.serial, Answer: answer}}}
	})
}

// holds reports whether the attempt's work belongs with the held work.
func (a *attempt) holds() bool {
	evidence := a.open().Evidence
	return a.unit.ExpectRed || evidence != nil && evidence.Holds
}

func (a *attempt) checked(base string, report gate.Report) (err error) {
	if report.Commit != a.open().Commit {
		err = a.keep(a.serial, a.unit.ID, "-gated", state.Work{Base: base, Commit: report.Commit})
	}
	if report.Mended != "" {
		err = errors.Join(err, a.keep(a.serial, a.unit.ID, "-mended", state.Work{Base: base, Commit: report.Mended}))
	}
	if err != nil {
		return err
	}
	return a.decideOn(func(run *state.Run, _ *state.Attempt) []state.Event {
		events := []state.Event{{Checked: &state.Checked{Attempt: a.serial, Base: base, Evidence: report.Evidence}}}
		reopened := map[string]bool{}
		for _, e := range report.Reopened {
			if unit := run.Unit(e.Unit); unit != nil && unit.Proven() && !reopened[e.Unit] {
				events, reopened[e.Unit] = append(events, state.Event{Reopened: e}), true
			}
		}
		return events
	})
}

func (t *tick) subject(run *state.Run, unit *state.Unit, work state.Work) gate.Subject {
	s := gate.Subject{
		Unit: specOf(t.terms, unit), Past: unit.History(), Work: work, Message: message(run, unit.Spec), Start: run.Base, Checks: run.Checks,
		ApprovedPlan: func() (plan.Source, error) { return t.terms.LoadSource(t.Journal) },
	}
	if run.IsHead(work.Base) {
		s.Held = &gate.Held{Checks: run.Hold.Checks, LastChance: run.LastChance(unit.ID)}
		for _, id := range run.Hold.Units {
			s.Held.Verify = append(s.Held.Verify, t.provenBy(run.Unit(id), specOf(t.terms, run.Unit(id)))...)
		}
	}
	if s.Unit.UI {
		s.Shown = map[string]bool{}
		for i := range run.Units {
			for _, shot := range run.Units[i].History().Screenshots {
				s.Shown[shot.Pixels] = s.Shown[shot.Pixels] || run.Units[i].ID != unit.ID
			}
		}
	}
	return s
}

// provenBy gives an accepted unit's verify commands, with the paths in them as later units have renamed them.
func (t *tick) provenBy(unit *state.Unit, spec plan.Unit) (proven []gate.Proven) {
	for _, command := range spec.Verify {
		proven = append(proven, gate.Proven{Unit: unit.ID, Command: command}.After(t.State().Moves[unit.History().MovesBefore:]))
	}
	return proven
}

// someProven picks the earlier units' commands that this attempt must keep passing.
func (a *attempt) someProven(run *state.Run, except string) (proven []gate.Proven) {
	var accepted []*state.Unit
	for i := range slices.Backward(run.Units) {
		if unit := &run.Units[i]; unit.Proven() && unit.ID != except {
			accepted = append(accepted, unit)
		}
	}
	if older := len(accepted) - latestVerifies; older > olderVerifies {
		from := latestVerifies + run.Ticks*olderVerifies%older
		accepted = slices.Concat(accepted[:latestVerifies], accepted[from:], accepted[latestVerifies:from])[:latestVerifies+olderVerifies]
	}
	for _, unit := range accepted {
		proven = append(proven, a.provenBy(unit, specOf(a.terms, unit))...)
	}
	return proven
}
