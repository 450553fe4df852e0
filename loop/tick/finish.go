package tick

import (
	"context"
	"time"

	"oac-guard/loop/live"
	"oac-guard/state"
)

// measure finds out how the checks do on a tip that the gate has not seen.
func (t *Tick) measure(ctx context.Context) error {
	return t.Run.InTipQueue(func() error {
		run := t.state()
		if !run.Unmeasured {
			return nil
		}
		m, err := t.Gate.Measure(ctx, run.Tip, run.Checks)
		if err != nil {
			return err
		}
		return t.Run.Record(t.ifStillApproved(live.Events(state.Event{Measured: &state.Measured{Checks: m.Checks}})))
	})
}

// ifFinishing guards a decision that needs every unit to be settled.
func (t *Tick) ifFinishing(decide live.Decision) live.Decision {
	return t.ifStillApproved(func(run *state.Run) ([]state.Event, error) {
		if !t.finishing(run) {
			return nil, live.ErrStale
		}
		return decide(run)
	})
}

func (t *Tick) finishing(run *state.Run) bool {
	return run.Next(t.Slot.Slot, time.Now()).Action == state.Finish
}

// finish proves the whole plan in a fresh checkout. Then the run is complete, or a unit is reopened, or it halts.
func (t *Tick) finish(ctx context.Context) error {
	return t.Run.InTipQueue(func() error {
		run := t.state()
		if !t.finishing(run) {
			return nil
		}
		m, broken, err := t.Gate.ProveAll(ctx, run.Tip, run.Checks, t.allProven())
		if err != nil {
			return err
		}
		events, reopens := run.Finish(state.FinalProof{Checks: m.Checks, Findings: m.Findings, Broken: broken})
		if !reopens {
			if err := t.MarkPlan(); err != nil {
				return err
			}
		}
		if err := t.Run.Record(t.ifFinishing(live.Events(events...))); err != nil {
			return err
		}
		return t.Run.Retire()
	})
}
