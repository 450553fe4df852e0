// Package tick owns the work in one slot: it asks the machine what is next, does it, and records what happened.
// A tick is one attempt at one unit.
package tick

import (
	"context"
	"errors"
	"time"

	"oac-guard/loop/approval"
	"oac-guard/loop/gate"
	"oac-guard/loop/live"
	"oac-guard/loop/panel"
	"oac-guard/loop/slot"
	"oac-guard/state"
)

// Outcome is what a tick got to do.
type Outcome int

// Only after Worked is another tick likely to find something to do at once.
const (
	// Idle: nothing was ready.
	Idle Outcome = iota
	// Busy: other ticks hold every slot.
	Busy
	Worked
)

// Builder is who builds: an agent that the tick starts, or the owner's own session.
type Builder interface {
	// TakeOver is called as a tick starts, in case another builder has been at work.
	TakeOver(*Tick) error
	// Build has the work of a build node done, and records it. It gives ErrBuiltElsewhere if that comes later.
	Build(context.Context, *Attempt) error
}

// ErrBuiltElsewhere ends a tick whose attempt waits for work that is handed in later.
var ErrBuiltElsewhere = errors.New("the attempt waits for its builder")

// Tick holds a slot of a run.
type Tick struct {
	Run  *live.Run
	Slot *slot.Slot
	// Approved is what was in force at the last look. Gate and agents work by it.
	Approved *approval.Approved
	Gate     *gate.Gate

	agents *panel.Runner
	// approvedHash names Approved in the journal.
	approvedHash string
}

// Once makes one attempt at one unit, or goes on with one that was cut short. Cancelling ctx ends its children,
// and keeps their work. Where the run stands afterwards is its Status's to say.
func Once(ctx context.Context, run *live.Run, builder Builder) (outcome Outcome, err error) {
	if err := run.OwnerOnly(); err != nil {
		return Idle, err
	}
	hasWork := !run.State().Phase.Ended() || len(run.State().Calls) > 0
	if run.Damage == nil && hasWork {
		defer run.MarkWorking()()
		outcome, err = inFreeSlot(ctx, run, builder)
	}
	err = run.KeepDamage(err)
	if run.Damage != nil {
		run.AnnounceDamage()
		return Idle, nil
	}
	if err != nil && !errors.Is(err, context.Canceled) && !Overtaken(err) {
		return outcome, recordFailure(run, err)
	}
	return outcome, run.Journal.Save()
}

// Overtaken reports whether a step failed only because the owner or another slot changed the run under it.
func Overtaken(err error) bool {
	return errors.Is(err, live.ErrStale) || errors.Is(err, state.ErrAttemptGone)
}

func inFreeSlot(ctx context.Context, run *live.Run, builder Builder) (Outcome, error) {
	outcome := Busy
	for _, number := range run.State().SlotsToTry() {
		taken, err := InSlot(run, number, func(t *Tick) (err error) {
			outcome, err = t.work(ctx, builder)
			return err
		})
		// A slot past the limit on jobs is only cleared up, so a tick that found nothing there tries the next.
		hadItsTurn := taken && (outcome == Worked || number < run.State().Limits.Jobs)
		if err != nil || hadItsTurn {
			return outcome, err
		}
	}
	return outcome, nil
}

// work goes through the machine's steps until one attempt is over. It then takes the step that ends or halts the run,
// if that is next, so that the owner need not wait for another tick to hear of it.
func (t *Tick) work(ctx context.Context, builder Builder) (Outcome, error) {
	if err := t.catchUpBranch(); err != nil {
		return Idle, err
	}
	if err := t.takeInOwnersCommits(ctx); err != nil {
		return Idle, err
	}
	if err := builder.TakeOver(t); err != nil {
		return Idle, err
	}
	outcome := Idle
	for ctx.Err() == nil {
		if err := t.Run.NoticeEdits(); err != nil {
			return outcome, err
		}
		if err := t.loadApproved(); err != nil {
			return outcome, err
		}
		step := t.state().Next(t.Slot.Slot, time.Now())
		if !t.wants(step, outcome) {
			return outcome, nil
		}
		if step.Action == state.Resume || step.Action == state.Finish {
			outcome = Worked
		}
		err := t.take(ctx, step, builder)
		if failed, ok := errors.AsType[*gate.SetupError](err); ok {
			err = t.fault(state.SetupFailed, failed.Error())
		}
		if err != nil && !Overtaken(err) {
			return outcome, err
		}
	}
	return outcome, nil
}

// wants reports whether this tick is to take the step, after what it has done so far.
func (t *Tick) wants(step state.Step, soFar Outcome) bool {
	switch step.Action {
	case state.Rest:
		return false
	case state.ChangeStatus, state.Finish:
		return true
	case state.Resume:
		return soFar != Worked
	}
	return soFar != Worked && t.Slot.Slot < t.state().Limits.Jobs
}

func (t *Tick) take(ctx context.Context, step state.Step, builder Builder) error {
	switch step.Action {
	case state.ChangeStatus:
		return t.changeStatus(step)
	case state.Finish:
		return t.watched(ctx, 0, t.finish)
	case state.Measure:
		return t.watched(ctx, 0, t.measure)
	case state.Begin:
		return t.begin(step.Unit)
	}
	a := t.AttemptOf(t.state().AttemptIn(t.Slot.Slot))
	return t.watched(ctx, a.Serial, func(ctx context.Context) error { return a.pursue(ctx, builder) })
}

func (t *Tick) state() *state.Run { return t.Run.State() }

// ifStillApproved guards a decision that rests on what this tick has loaded.
func (t *Tick) ifStillApproved(decide live.Decision) live.Decision {
	return func(run *state.Run) ([]state.Event, error) {
		if run.Hashes.Approved != t.approvedHash {
			return nil, live.ErrStale
		}
		return decide(run)
	}
}

func (t *Tick) changeStatus(step state.Step) error {
	// The owner may well merge what there is, so the plan shows how far it got.
	if reason := step.Status.Reason; reason == state.UnitsBlocked || reason == state.OwnerNeeded {
		if err := t.Run.InTipQueue(t.MarkPlan); err != nil {
			return err
		}
	}
	return t.Run.Record(t.ifStillApproved(func(run *state.Run) ([]state.Event, error) {
		step := run.Next(t.Slot.Slot, time.Now())
		if step.Action != state.ChangeStatus {
			return nil, live.ErrStale
		}
		return []state.Event{{StatusChanged: &step.Status}}, nil
	}))
}

// fault records a failure that is not the unit's.
func (t *Tick) fault(reason state.Reason, detail string) error {
	return t.Run.Record(func(run *state.Run) ([]state.Event, error) {
		return []state.Event{run.Fault(reason, detail, time.Time{}, time.Now())}, nil
	})
}
