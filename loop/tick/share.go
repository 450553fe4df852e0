package tick

import (
	"context"

	"oac-guard/loop/live"
	"oac-guard/loop/merge"
)

// Share makes the commit that offers the run's work to others, and proves it if the gate has not seen its files.
func Share(ctx context.Context, run *live.Run, sharing merge.Sharing) (result merge.Result, err error) {
	err = inQueueAndSpareSlot(run, func(t *Tick) error {
		request, err := t.mergeRequest()
		if err != nil {
			return err
		}
		var remarks []string
		request.Prove = func(candidate merge.Candidate) (err error) {
			remarks, err = t.proveMerge(ctx, candidate)
			return err
		}
		result, err = merge.Share(request, sharing)
		result.Notes = append(result.Notes, remarks...)
		return err
	})
	return result, err
}
