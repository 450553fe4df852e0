package loop

import (
	"errors"
	"slices"
	"strings"
	"time"

	"oac-guard/loop/gate"
	"oac-guard/loop/git"
	"oac-guard/loop/slot"
	"oac-guard/state"
	"oac-guard/state/hint"
)

// Act carries out the owner's ruling on a unit. An attempt at it is ended first, and its work kept.
func (l *Loop) Act(ruling state.OwnerActed) error {
	if err := l.ownersTurn(); err != nil {
		return err
	}
	// No slot is taken: this touches no folder, and must not wait for an agent.
	t := l.tickIn(&slot.Slot{Repo: l.repo()})
	if err := t.loadTerms(); err != nil {
		return err
	}
	record := func() error {
		return l.command(func(run *state.Run) ([]state.Event, error) {
			err := t.settle(run, &ruling)
			return []state.Event{{OwnerActed: &ruling}}, err
		})
	}
	if ruling.Action != state.Force {
		return errors.Join(record(), l.waitForCalls(ruling.Unit))
	}
	return l.merging(func() error {
		if err := record(); err != nil {
			return err
		}
		return t.follow()
	})
}

// settle checks a ruling against the state, and fills in what follows from it.
func (t *tick) settle(run *state.Run, ruling *state.OwnerActed) error {
	unit, err := FindUnit(run, ruling.Unit)
	if err != nil {
		return err
	}
	ruling.Unit = unit.ID
	switch flow := t.terms.Flow(specOf(t.terms, unit)); {
	case ruling.Action == state.Cancel && unit.Status != state.InProgress:
		return hint.Errorf("%s is not running", unit.ID).Then("to leave it out, use `oac-guard skip %s`", unit.ID)
	case (ruling.Action == state.Skip || ruling.Action == state.Force) && unit.Status == state.Done:
		return hint.Errorf("%s is done already", unit.ID).Then("to have it worked on again, use `oac-guard retry %s`", unit.ID)
	case ruling.Action == state.Goto && flow.Node(ruling.Node) == nil:
		return hint.Errorf("the flow %s has no node %q", flow.Name, ruling.Node).Then("use one of: %s", strings.Join(flow.NodeNames(), ", "))
	case ruling.Action == state.Force:
		ruling.Lands, err = t.forced(run, unit)
	}
	return err
}

// forced is the unit's last work as it would stand on the tip, less what no agent may change.
func (t *tick) forced(run *state.Run, unit *state.Unit) (state.Work, error) {
	if !run.WorkOf(unit).Changed() {
		return state.Work{}, nil
	}
	commit, conflicts, err := t.slot.Repo.Replay(run.WorkOf(unit), run.Tip, message(run, unit.Spec))
	if err != nil {
		return state.Work{}, err
	}
	if len(conflicts) > 0 {
		return state.Work{}, hint.Errorf("the work on %s conflicts with the branch in %s", unit.ID, conflicts[0]).
			Then("have it resolved with `oac-guard retry %s`, or leave it out with `oac-guard skip %[1]s`", unit.ID)
	}
	subject := t.subject(run, unit, state.Work{Base: run.Tip, Commit: commit})
	work, err := (&gate.Gate{Slot: t.slot, Approved: t.terms}).Mend(subject)
	if err != nil || !work.Changed() {
		return state.Work{}, err
	}
	work.Commit, err = t.slot.Repo.Commit(work.Commit+"^{tree}", work.Base, subject.Message+"Oac-Forced: by the owner, without the gate\n")
	return work, errors.Join(err, t.slot.Repo.Keep(git.RunRef(run.ID, "forced"), work.Commit))
}

// waitForCalls returns once the unit's agents are gone, and what they left is on record.
func (l *Loop) waitForCalls(unit string) error {
	for slices.ContainsFunc(l.State().Calls, func(c state.Call) bool { return c.Unit == unit && l.State().Attempt(c.Attempt) == nil }) {
		if err := l.recoverIdleSlots(); err != nil {
			return err
		}
		time.Sleep(pollEvery / 10)
	}
	return nil
}

// CancelAll pauses the run, and ends every attempt under way at no charge.
func (l *Loop) CancelAll(why string) error {
	var units []string
	err := l.command(func(run *state.Run) (events []state.Event, err error) {
		if run.Phase.Active() {
			events = append(events, state.Event{StatusChanged: &state.RunStatus{Phase: state.Paused, Reason: state.ByOwner, Detail: "you cancelled its agents"}})
		}
		for _, a := range run.Open {
			units = append(units, a.Unit)
			events = append(events, state.Event{OwnerActed: &state.OwnerActed{Unit: a.Unit, Action: state.Interrupt, Why: why}})
		}
		return events, nil
	})
	for _, unit := range units {
		err = errors.Join(err, l.waitForCalls(unit))
	}
	return err
}
