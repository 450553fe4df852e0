package loop

import (
	"context"

	"oac-guard/loop/live"
	"oac-guard/loop/merge"
	"oac-guard/loop/tick"
	"oac-guard/state/hint"
)

// Merge brings the run's work into the checkout's branch, or changes nothing.
func Merge(ctx context.Context, r *live.Run) (merge.Result, error) {
	if err := mayHandOn(r); err != nil {
		return merge.Result{}, err
	}
	return tick.Merge(ctx, r)
}

// mayHandOn is the test before a run's work leaves its branch.
func mayHandOn(r *live.Run) error {
	if err := r.OwnerOnly(); err != nil {
		return err
	}
	if err := r.Undamaged(); err != nil {
		return err
	}
	if run := r.State(); run.Tip == run.Base {
		return hint.Errorf("the run has no proven work").Then("see where it stands with `oac-guard status`")
	}
	return nil
}
