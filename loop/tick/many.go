package tick

import (
	"context"
	"errors"
	"time"

	"oac-guard/loop/live"
	"oac-guard/loop/report"
	"oac-guard/state"
)

// lookAgain is how soon more ticks are tried while the running ones have nothing to tell.
const lookAgain = time.Second

// Many makes ticks back to back, as many at once as the run has jobs.
type Many struct {
	Run     *live.Run
	Builder Builder
	// Patient waits when nothing is ready, as while a host fault lasts, and tries again after an error.
	Patient bool
	// ForApproval is how long a patient one waits when the owner edits the plan under it.
	ForApproval time.Duration

	running int
	results chan result
	// spare are handles that no tick uses now. They have read most of the journal already.
	spare []*live.Run
}

type result struct {
	handle  *live.Run
	outcome Outcome
	err     error
}

// Make returns when the run ends or needs its owner, or else, unless it is patient, when nothing is ready.
func (m *Many) Make(ctx context.Context) error {
	defer m.Run.MarkWorking()()
	m.results = make(chan result)
	if m.Run.Status().Reason == state.PlanChanged {
		m.ForApproval = 0 // That edit was not made under it, so the owner is told at once.
	}
	for {
		err := m.untilIdle(ctx)
		if _, onRecord := errors.AsType[counted](err); !m.Patient || (err != nil && !onRecord) {
			return err
		}
		m.awaitApproval(ctx)
		if !m.Run.Status().Phase.Active() || !live.Sleep(ctx, m.patience()) {
			return nil
		}
	}
}

// awaitApproval returns once the owner has approved their edit or undone it, or the time is up.
func (m *Many) awaitApproval(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, m.ForApproval)
	defer cancel()
	if m.ForApproval > 0 && m.Run.Progress != nil && m.Run.Status().Reason == state.PlanChanged {
		const waiting = "waiting for `oac-guard approve` in another terminal; Ctrl-C ends the wait"
		m.Run.Progress([]report.Entry{{Time: time.Now(), Message: waiting}})
	}
	for m.Run.Status().Reason == state.PlanChanged && live.Sleep(ctx, live.PollEvery) {
		if m.Run.Refresh() != nil {
			return // The next tick meets the same trouble.
		}
	}
}

// untilIdle returns once no tick runs, and the last found nothing to do or failed.
func (m *Many) untilIdle(ctx context.Context) (failure error) {
	m.fillSlots(ctx)
	for m.running > 0 {
		// After an idle tick, more are started only when something has happened, or time has passed.
		hopeful := true
		select {
		case r := <-m.results:
			m.running--
			m.spare = append(m.spare, r.handle)
			failure = errors.Join(failure, r.err)
			hopeful = r.outcome == Worked
		case <-time.After(lookAgain):
		}
		// The owner may have changed the number of jobs.
		if err := m.Run.Refresh(); err != nil && failure == nil {
			failure = err
		}
		if hopeful && failure == nil {
			m.fillSlots(ctx)
		}
	}
	return failure
}

func (m *Many) fillSlots(ctx context.Context) {
	for ctx.Err() == nil && m.running < max(m.Run.State().Limits.Jobs, 1) {
		r := result{handle: m.handle()}
		m.running++
		go func() {
			if r.err = r.handle.Refresh(); r.err == nil {
				r.outcome, r.err = Once(ctx, r.handle, m.Builder)
			}
			m.results <- r
		}()
	}
}

func (m *Many) handle() *live.Run {
	if len(m.spare) == 0 {
		return m.Run.Twin()
	}
	first := m.spare[0]
	m.spare = m.spare[1:]
	return first
}

// patience is short even in a long wait: a laptop's sleep stops timers, and the owner may step in.
func (m *Many) patience() time.Duration {
	if run := m.Run.State(); run.Phase == state.Waiting {
		return min(max(time.Until(run.Until), live.PollEvery/10), 2*time.Second)
	}
	return live.PollEvery + time.Duration(m.Run.State().Errors)*time.Second
}
