package loop

import (
	"cmp"
	"context"

	"oac-guard/loop/live"
	"oac-guard/loop/tick"
	"oac-guard/state/hint"
)

// Reject takes a landed unit's code out of the run, and proves again what came after it.
func Reject(ctx context.Context, r *live.Run, id, why string) error {
	if err := r.OwnerMayRework(); err != nil {
		return err
	}
	unit, err := r.State().FindUnit(id)
	if err != nil {
		return err
	}
	if err := tick.Reject(ctx, r, unit.ID, why); err != nil {
		return err
	}
	if err := tick.AwaitEndedCalls(r); err != nil {
		return err
	}
	return finishIfSettled(ctx, r)
}

// Sync brings a branch into the run: the one that it began from, unless another is named. It reports whether there was
// anything new.
func Sync(ctx context.Context, r *live.Run, branch string) (news bool, err error) {
	if err := r.OwnerMayRework(); err != nil {
		return false, err
	}
	branch = cmp.Or(branch, r.State().From)
	if branch == "" {
		return false, hint.Errorf("the run began on no branch").Then("name the one to take in, as in `oac-guard sync main`")
	}
	if news, err = tick.Sync(ctx, r, branch); err != nil || !news {
		return false, err
	}
	return true, finishIfSettled(ctx, r)
}

// TakeInOwnersCommits has a complete run go on if the owner has added commits to its branch. Until then, each tick does that.
func TakeInOwnersCommits(ctx context.Context, r *live.Run) error {
	run := r.State()
	if !run.Phase.Ended() || r.Repo().BranchIsAt(run.Branch, run.Tip) || r.OwnerMayRework() != nil {
		return nil
	}
	if _, err := tick.Sync(ctx, r, ""); err != nil {
		return err
	}
	return settle(r)
}

// finishIfSettled completes a run that has nothing left for an agent, so that the owner can merge at once.
func finishIfSettled(ctx context.Context, r *live.Run) error {
	if err := settle(r); err != nil {
		return err
	}
	if !r.State().Settled() {
		return nil
	}
	_, err := tick.Once(ctx, r, Unattended{})
	return err
}
