package loop

import (
	"context"
	"errors"
	"time"

	"oac-guard/state"
)

// Run makes ticks back to back, as many at once as the run has jobs, until it ends or needs its owner.
// Unless it is patient, it also returns when nothing is ready: while a host fault lasts, or other processes hold the slots.
func (l *Loop) Run(ctx context.Context, patient bool) error {
	type result struct {
		worker  *Loop
		outcome Outcome
		err     error
	}
	results := make(chan result)
	var spare []*Loop
	var failure error
	// After an idle tick, more are started only when something has happened, or time has passed.
	running, hopeful := 0, true
	for {
		for going := hopeful && failure == nil && ctx.Err() == nil; going && running < max(l.State().Limits.Jobs, 1); running++ {
			worker := l.Twin()
			if len(spare) > 0 {
				worker, spare = spare[0], spare[1:]
			}
			go func() {
				r := result{worker: worker, err: worker.Refresh()}
				if r.err == nil {
					r.outcome, r.err = worker.Tick(ctx)
				}
				results <- r
			}()
		}
		if running == 0 {
			failure = errors.Join(failure, l.Refresh())
			if failure != nil || !patient || !l.Status().Phase.Active() || !sleep(ctx, l.patience()) {
				return failure
			}
			hopeful = true
			continue
		}
		select {
		case r := <-results:
			running, spare, hopeful = running-1, append(spare, r.worker), r.outcome == Worked
			failure = errors.Join(failure, r.err)
		case <-time.After(5 * time.Second):
			hopeful = true
		}
	}
}

// patience is short even in a long wait: a laptop's sleep stops timers, and the owner may step in.
func (l *Loop) patience() time.Duration {
	if run := l.State(); run.Phase == state.Waiting {
		return min(max(time.Until(run.Until), pollEvery/10), 2*time.Second)
	}
	return pollEvery
}
