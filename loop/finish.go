package loop

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"oac-guard/loop/gate"
	"oac-guard/loop/git"
	"oac-guard/schedule"
	"oac-guard/state"
	"oac-guard/state/plan"
)

// measure finds out how the checks do on a tip that the gate has not seen.
func (t *tick) measure(ctx context.Context) error {
	return t.merging(func() error {
		run := t.State()
		if !run.Unmeasured {
			return nil
		}
		m, err := t.gate.Measure(ctx, run.Tip, run.Checks)
		if err != nil {
			return err
		}
		return t.decide(func(*state.Run) ([]state.Event, error) {
			return []state.Event{{Measured: &state.Measured{Checks: m.Checks}}}, nil
		})
	})
}

// finish proves the whole plan in a fresh checkout. Then the run is complete, or a unit is reopened, or it halts.
func (t *tick) finish(ctx context.Context) error {
	return t.merging(func() error {
		finishing := func(run *state.Run) bool { return run.Next(t.slot.Slot, time.Now()).Action == state.Finish }
		run := t.State()
		if !finishing(run) {
			return nil
		}
		var proven []gate.Proven
		for _, spec := range t.terms.Units() {
			if unit := run.Unit(spec.ID); unit != nil && unit.Proven() {
				proven = append(proven, t.provenBy(unit, spec)...)
			}
		}
		m, broken, err := t.gate.ProveAll(ctx, run.Tip, run.Checks, proven)
		if err != nil {
			return err
		}
		events := sweepEvents(run, m, broken)
		if events[len(events)-1].Reopened == nil {
			if err := t.tickPlan(); err != nil {
				return err
			}
		}
		err = t.decide(func(run *state.Run) ([]state.Event, error) {
			if !finishing(run) {
				return nil, errStale
			}
			return events, nil
		})
		return errors.Join(err, t.retire())
	})
}

// sweepEvents ends with the event that says how the run goes on.
func sweepEvents(run *state.Run, m gate.Measurement, broken *state.Reopened) (events []state.Event) {
	for _, flaky := range state.Only(m.Findings, state.Green) {
		events = append(events, state.Event{Noted: &flaky})
	}
	red := state.Only(m.Findings, state.Red)
	if broken == nil && len(red) > 0 {
		broken = lastToPass(run, m)
	}
	if broken != nil {
		return append(events, state.Event{Reopened: broken})
	}
	standing := state.RunStatus{Phase: state.Complete}
	if len(red) > 0 {
		standing = state.RunStatus{Phase: state.Halted, Reason: state.ChecksRed, Detail: strings.TrimSpace(red[0].Message + "\n" + red[0].Output)}
	}
	return append(events, state.Event{Measured: &state.Measured{Checks: m.Checks}}, state.Event{StatusChanged: &standing})
}

// lastToPass reopens the unit at the tip, if a check that passed for it fails in a fresh checkout.
func lastToPass(run *state.Run, m gate.Measurement) *state.Reopened {
	for i, check := range run.Checks {
		if !check.Green || m.Checks[i].Green || run.Unmeasured {
			continue
		}
		for _, unit := range slices.Backward(run.Units) {
			if unit.Proven() {
				findings := state.Only(m.Findings, state.Red)
				findings[0].Message = "in a fresh checkout, " + findings[0].Message
				return &state.Reopened{Unit: unit.ID, Findings: findings}
			}
		}
	}
	return nil
}

// tickPlan adds a commit that marks the done units in the plan, if the branch tracks it. The caller is merging.
func (t *tick) tickPlan() error {
	run, repo := t.State(), t.slot.Repo
	if len(t.terms.PlanFiles) == 0 {
		return nil
	}
	tracked, err := repo.Entries(run.Tip, run.Plan)
	if err != nil || len(tracked) == 0 {
		return err
	}
	approved, err := t.terms.LoadSource(t.Journal)
	if err != nil {
		return err
	}
	done := map[string]bool{}
	for i := range run.Units {
		done[run.Units[i].ID] = run.Units[i].Status == state.Done || run.Units[i].Status == state.Forced
	}
	ticked, err := plan.MarkDone(approved, done)
	sum := ticked.Sum()
	if err != nil || sum == run.Hashes.Plan || slices.Contains(run.Hashes.MarkedPlans, sum) {
		return err
	}
	tracked = slices.DeleteFunc(tracked, func(e git.Entry) bool { return !slices.Contains(t.terms.PlanFiles, e.Path) })
	for i, entry := range tracked {
		if tracked[i].ID, err = repo.Store(entry.Path, ticked.Files[slices.Index(t.terms.PlanFiles, entry.Path)].Data); err != nil {
			return err
		}
	}
	tree, err := repo.Edit(run.Tip, tracked)
	if err != nil {
		return err
	}
	commit, err := repo.Commit(tree, run.Tip, fmt.Sprintf("Tick the done units in %s\n\nOac-Run: %s\n", run.Plan, run.ID))
	if err != nil {
		return err
	}
	if err := t.record(state.Event{PlanMarked: &state.PlanMarked{Work: state.Work{Base: run.Tip, Commit: commit}, Sum: sum}}); err != nil {
		return err
	}
	return t.follow()
}

// retire clears up after a run that has ended. Workspaces stay for `clean`, as they may hold an agent's own stashes.
func (l *Loop) retire() error {
	if !l.State().Phase.Ended() {
		return nil
	}
	var err error
	if schedule.Has(l.Journal.Dir) {
		err = schedule.Withdraw(l.Journal.Dir)
	}
	return errors.Join(err, l.tellSessions())
}
