package live

import (
	"time"

	"oac-guard/loop/approval"
	"oac-guard/state"
	"oac-guard/state/hint"
)

// IsOpen reports whether the owner can still change the run: until it is stopped, merged by any means, or followed by another.
func (r *Run) IsOpen() bool {
	run := r.State()
	if !run.IsOpen() || r.Journal.IsEarlier() {
		return false
	}
	mergedWithGit := run.Phase == state.Complete && run.Tip != run.Base && r.isInBaseBranch()
	return !mergedWithGit
}

func (r *Run) isInBaseBranch() bool {
	run := r.State()
	return run.From != "" && r.Repo().Contains("refs/heads/"+run.From, run.Tip)
}

// OwnerMayRework is OwnerMayChange for the commands that a complete run takes too, for as long as it is open.
func (r *Run) OwnerMayRework() error {
	if r.Damage != nil || r.State().Phase != state.Complete {
		return r.OwnerMayChange()
	}
	if err := r.OwnerOnly(); err != nil {
		return err
	}
	if !r.IsOpen() {
		return hint.Errorf("the run is complete and merged").Then("start another with `oac-guard run PLAN.md`")
	}
	return nil
}

// Reactivate gives the events that let a complete run take more work from its owner, with a new deadline if need be.
func Reactivate(run *state.Run, approved *approval.Approved) []state.Event {
	now := time.Now()
	return run.Reactivate(now.Add(approved.Config.Limits.Deadline.Duration).UTC(), now)
}
