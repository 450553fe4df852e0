package tick

import (
	"errors"

	"oac-guard/loop/git"
	"oac-guard/loop/live"
	"oac-guard/loop/slot"
	"oac-guard/state"
	"oac-guard/state/hint"
)

// Force puts a unit's last work on the tip, on the owner's word and without the gate.
func Force(run *live.Run, action state.OwnerActed) error {
	// No slot is taken: this touches no folder, and must not wait for an agent.
	t := &Tick{Run: run, Slot: &slot.Slot{Repo: run.Repo()}}
	for {
		// A builder may hand in newer work meanwhile.
		if err := run.InTipQueue(func() error { return t.force(action) }); !errors.Is(err, live.ErrStale) {
			return err
		}
	}
}

func (t *Tick) force(action state.OwnerActed) error {
	if err := t.loadApproved(); err != nil {
		return err
	}
	unit, err := t.state().FindUnit(action.Unit)
	if err != nil {
		return err
	}
	work := t.state().WorkOf(unit)
	if action.Lands, err = t.onTip(unit, work); err != nil {
		return err
	}
	f := t.Approved.Flow(t.Approved.SpecOf(unit))
	err = t.Run.Record(t.ifStillApproved(func(run *state.Run) ([]state.Event, error) {
		if run.WorkOf(run.Unit(action.Unit)) != work {
			return nil, live.ErrStale
		}
		events, err := run.Act(action, f)
		return append(live.Reactivate(run, t.Approved), events...), err
	}))
	if err != nil {
		return err
	}
	return t.moveBranches()
}

// onTip is a unit's work as it would stand on the tip, less what no agent may change.
func (t *Tick) onTip(unit *state.Unit, work state.Work) (state.Work, error) {
	if !work.Changed() {
		return state.Work{}, nil
	}
	run, repo := t.state(), t.Slot.Repo
	message := t.CommitMessage(unit)
	commit, conflicts, err := repo.Replay(work, run.Tip, message)
	if err != nil {
		return state.Work{}, err
	}
	if len(conflicts) > 0 {
		return state.Work{}, hint.Errorf("the work on %s conflicts with the branch in %s", unit.ID, conflicts[0]).
			Then("have it resolved with `oac-guard retry %s`, or leave it out with `oac-guard skip %[1]s`", unit.ID)
	}
	mended, err := t.Gate.Mend(t.subject(unit, state.Work{Base: run.Tip, Commit: commit}))
	if err != nil || !mended.Changed() {
		return state.Work{}, err
	}
	mended.Commit, err = repo.Commit(mended.Commit+"^{tree}", mended.Base, message+"Oac-Forced: by the owner, without the gate\n")
	if err != nil {
		return state.Work{}, err
	}
	return mended, repo.Keep(git.RunRef(run.ID, "forced"), mended.Commit)
}
