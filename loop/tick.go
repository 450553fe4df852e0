package loop

import (
	"context"
	"errors"
	"slices"
	"time"

	"oac-guard/loop/approval"
	"oac-guard/loop/gate"
	"oac-guard/loop/slot"
	"oac-guard/state"
	"oac-guard/state/journal"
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

// tick is the work in one slot.
type tick struct {
	*Loop
	venue
	// sealed names the terms that were loaded.
	sealed string
}

func (l *Loop) tickIn(s *slot.Slot) *tick {
	return &tick{Loop: l, venue: venue{slot: s, key: l.Journal.Key, records: l.Journal.Dir}}
}

// errStale means that the state moved on between a decision and its record.
var errStale = errors.New("the run has changed")

// Tick makes one attempt at one unit, or goes on with one that was cut short. Cancelling ctx ends its children,
// and keeps their work. Where the run stands afterwards is Standing's to say.
func (l *Loop) Tick(ctx context.Context) (outcome Outcome, err error) {
	if err := l.ownersOnly(); err != nil {
		return Idle, err
	}
	if l.Damage == nil && (!l.State().Phase.Ended() || len(l.State().Calls) > 0) {
		outcome, err = l.tickInFreeSlot(ctx)
	}
	if err = l.absorb(err); l.Damage != nil {
		l.announceDamage()
		return Idle, nil
	}
	if errors.Is(err, context.Canceled) || errors.Is(err, state.ErrAttemptGone) || errors.Is(err, errStale) {
		err = nil
	}
	return outcome, errors.Join(err, l.Journal.Save())
}

func (l *Loop) tickInFreeSlot(ctx context.Context) (Outcome, error) {
	outcome := Busy
	for _, number := range slotsToTry(l.State()) {
		taken, err := l.inSlot(number, func(t *tick) (err error) {
			outcome, err = t.work(ctx)
			return err
		})
		if err != nil || taken && (outcome == Worked || number < l.State().Limits.Jobs) {
			return outcome, err
		}
	}
	return outcome, nil
}

// slotsToTry puts first those with something open, so that what a crash cut short is taken up before new work.
func slotsToTry(run *state.Run) (numbers []int) {
	add := func(number int) {
		if !slices.Contains(numbers, number) {
			numbers = append(numbers, number)
		}
	}
	for _, call := range run.Calls {
		add(call.Slot)
	}
	for _, a := range run.Open {
		add(a.Slot)
	}
	for number := range run.Limits.Jobs {
		add(number)
	}
	return numbers
}

// inSlot takes a slot if it is free, clears up after a crash there, and does the work.
func (l *Loop) inSlot(number int, do func(*tick) error) (taken bool, err error) {
	s, err := slot.Take(*l.repo(), l.Journal.Dir, l.Journal.ID(), number)
	if s == nil {
		return false, errors.Join(err, l.Journal.Refresh())
	}
	defer func() { err = errors.Join(err, s.Release()) }()
	t := l.tickIn(s)
	if err := l.Journal.Refresh(); err != nil {
		return true, err
	}
	if err := t.loadTerms(); err != nil {
		return true, err
	}
	if err := t.recoverCalls(); err != nil {
		return true, err
	}
	return true, do(t)
}

// loadTerms reads the terms in force, unless it has them. The loss of their stored copy halts the run.
func (t *tick) loadTerms() (err error) {
	if t.sealed == t.State().Hashes.Approved {
		return nil
	}
	t.terms, err = approval.Load(t.Journal)
	if lost, ok := errors.AsType[*journal.Tampered](err); ok && t.State().Reason != state.StateTampered && !t.State().Phase.Ended() {
		err = errors.Join(err, t.record(state.Event{StatusChanged: &state.RunStatus{Phase: state.Halted, Reason: state.StateTampered, Detail: lost.What}}))
	}
	if err != nil {
		return err
	}
	t.sealed, t.slot.Repo.Author = t.State().Hashes.Approved, t.terms.Author
	t.gate = &gate.Gate{Slot: t.slot, Approved: t.terms, StateDir: t.Journal.Dir}
	return nil
}

// work goes through the machine's steps until one attempt is over. It then takes the step that ends or halts the run,
// if that is next, so that the owner need not wait for another tick to hear of it.
func (t *tick) work(ctx context.Context) (Outcome, error) {
	outcome := Idle
	if err := t.catchUpBranch(); err != nil {
		return outcome, err
	}
	if t.State().Here.Building && !t.InSession && t.State().Phase.Active() {
		if err := t.relieveSession(); err != nil {
			return outcome, err
		}
	}
	for ctx.Err() == nil {
		if err := errors.Join(t.checkSeals(), t.loadTerms()); err != nil {
			return outcome, err
		}
		var err error
		switch step := t.State().Next(t.slot.Slot, time.Now()); {
		case step.Action == state.Rest:
			return outcome, nil
		case step.Action == state.ChangeStatus:
			err = t.stand(step)
		case step.Action == state.Finish:
			outcome, err = Worked, t.watched(ctx, 0, t.finish)
		case outcome == Worked || t.slot.Slot >= t.State().Limits.Jobs && step.Action != state.Resume:
			return outcome, nil
		case step.Action == state.Measure:
			err = t.watched(ctx, 0, t.measure)
		case step.Action == state.Begin:
			err = t.begin()
		default:
			outcome, err = Worked, t.watched(ctx, t.State().AttemptIn(t.slot.Slot).Serial, t.pursue)
		}
		if failed, ok := errors.AsType[*gate.SetupError](err); ok {
			err = t.fault(state.SetupFailed, failed.Error(), time.Time{})
		}
		if err != nil && !errors.Is(err, errStale) && !errors.Is(err, state.ErrAttemptGone) {
			return outcome, err
		}
	}
	return outcome, nil
}

// decide records events that rest on the terms that this tick has loaded.
func (t *tick) decide(decide func(*state.Run) ([]state.Event, error)) error {
	return t.update(func(run *state.Run) ([]state.Event, error) {
		if run.Hashes.Approved != t.sealed {
			return nil, errStale
		}
		return decide(run)
	})
}

func (t *tick) stand(step state.Step) error {
	if reason := step.Status.Reason; reason == state.UnitsBlocked || reason == state.OwnerNeeded {
		if err := t.merging(t.tickPlan); err != nil {
			return err
		}
	}
	return t.decide(func(run *state.Run) ([]state.Event, error) {
		if step = run.Next(t.slot.Slot, time.Now()); step.Action != state.ChangeStatus {
			return nil, errStale
		}
		return []state.Event{{StatusChanged: &step.Status}}, nil
	})
}

// fault records a failure that is not the unit's.
func (t *tick) fault(reason state.Reason, detail string, until time.Time) error {
	return t.update(func(run *state.Run) ([]state.Event, error) {
		return []state.Event{run.Fault(reason, detail, until, time.Now())}, nil
	})
}
