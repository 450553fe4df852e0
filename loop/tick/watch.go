package tick

import (
	"context"
	"errors"
	"sync"
	"time"

	"oac-guard/loop/live"
)

// watched does a step under a watcher, which cancels it when the run halts or the attempt is taken away,
// and passes the owner's steering on to the hook. attempt is zero for a step that belongs to none.
func (t *Tick) watched(ctx context.Context, attempt int, step func(context.Context) error) error {
	ctx, cancel := context.WithCancel(ctx)
	t.Slot.Deadline = time.Time{}
	if attempt != 0 {
		t.Slot.Deadline = t.state().Limits.Deadline
	}
	view := t.Run.Twin()
	var watcher sync.WaitGroup
	watcher.Go(func() {
		defer cancel()
		t.watch(ctx, view, attempt)
	})
	err := step(ctx)
	interrupted := ctx.Err() != nil
	cancel()
	watcher.Wait()
	if interrupted && (err == nil || errors.Is(err, context.Canceled)) {
		return t.Run.Journal.Refresh()
	}
	return err
}

// watch returns when the step must end, or has.
func (t *Tick) watch(ctx context.Context, view *live.Run, attempt int) {
	for live.Sleep(ctx, live.PollEvery) {
		if view.Refresh() != nil {
			continue // The step meets the same trouble when it next records something.
		}
		why := view.State().WhyInterrupt(attempt, time.Now())
		if view.Damage != nil {
			why = "the run's state was tampered with"
		}
		if why != "" {
			_ = t.agents.DenyCalls(why) // The agent is ended in any case.
			return
		}
		if open := view.State().Attempt(attempt); open != nil {
			_ = t.agents.PassOnSteering(view.State(), open.Unit) // The next brief has it in any case.
		}
	}
}
