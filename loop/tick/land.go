package tick

import (
	"context"
	"slices"

	"oac-guard/loop/git"
	"oac-guard/loop/live"
	"oac-guard/state"
)

// land proves a cleared attempt once more if the tip has moved since its evidence, and then ends it.
// The caller is in the tip's queue.
func (a *Attempt) land(ctx context.Context) error {
	t := a.Tick
	if err := t.restack(); err != nil {
		return err
	}
	open, err := a.Open()
	if err != nil {
		return err
	}
	lastFindings := t.state().Unit(open.Unit).History().Findings
	if base, _ := a.baseOf(t.state(), open); base != open.Base {
		if err := a.examine(ctx, open); err != nil {
			return err
		}
	}
	if err := t.Run.NoticeEdits(); err != nil {
		return err
	}
	if open, err = a.Open(); err != nil {
		return err
	}
	as, err := a.asMerge(open)
	if err != nil {
		return err
	}
	err = t.Run.Record(a.ifOpen(func(run *state.Run, open *state.Attempt) []state.Event {
		if base, _ := a.baseOf(run, open); base != open.Base || run.Phase == state.Halted {
			return nil
		}
		return []state.Event{run.Land(open, a.flow, as)}
	}))
	if err != nil {
		return err
	}
	if t.Approved.Config.Memory && t.state().Unit(open.Unit).Proven() {
		a.learn(lastFindings)
	}
	return t.moveBranches()
}

// restack moves held work onto a tip that has moved. A unit that no longer fits goes back, with those above it.
// The caller is in the tip's queue.
func (t *Tick) restack() error {
	run := t.state()
	if !run.HoldIsBehind() {
		return nil
	}
	held := slices.Clone(run.Hold.Units)
	restacked := &state.Restacked{On: run.Tip}
	onto := run.Tip
	for _, id := range held {
		unit := run.Unit(id)
		commit, conflicts, err := t.Slot.Repo.Replay(run.WorkOf(unit), onto, t.CommitMessage(unit))
		if err != nil {
			return err
		}
		if len(conflicts) > 0 {
			break
		}
		restacked.Commits = append(restacked.Commits, commit)
		onto = commit
	}
	if err := t.Slot.Repo.Keep(git.RunRef(run.ID, "held"), onto); err != nil {
		return err
	}
	return t.Run.Record(t.ifStillApproved(func(run *state.Run) ([]state.Event, error) {
		if run.Hold == nil || !slices.Equal(run.Hold.Units, held) {
			return nil, live.ErrStale
		}
		return []state.Event{{Restacked: restacked}}, nil
	}))
}

// catchUpBranch makes up for a crash between a landing and the move of the branch.
func (t *Tick) catchUpBranch() error {
	if t.Run.Published() {
		return nil
	}
	return t.Run.InTipQueue(t.moveBranches)
}

// moveBranches brings the run's branch to the tip, and with auto_merge the owner's own.
func (t *Tick) moveBranches() error {
	if t.Run.Published() {
		return nil
	}
	if err := t.Run.Publish(t.Slot.Repo); err != nil {
		return err
	}
	if !t.Approved.Config.AutoMerge {
		return nil
	}
	return t.autoMerge()
}
