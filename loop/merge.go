package loop

import (
	"context"

	"oac-guard/loop/live"
	"oac-guard/loop/merge"
	"oac-guard/loop/tick"
)

// Merge brings the run's work into the checkout's branch, or changes nothing.
func Merge(ctx context.Context, r *live.Run) (merge.Result, error) {
	if err := r.MayHandOn(); err != nil {
		return merge.Result{}, err
	}
	return tick.Merge(ctx, r)
}
