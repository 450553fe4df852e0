package session

import (
	"context"
	"errors"
	"os"
	"time"

	"oac-guard/hooks"
	"oac-guard/loop/live"
	"oac-guard/loop/tick"
	"oac-guard/schedule"
	"oac-guard/state"
)

// Builder is the session as a tick sees it: the tick stops where building is needed, and Submit hands the work in.
type Builder struct{}

// TakeOver has nothing to do, as Next has done it.
func (Builder) TakeOver(*tick.Tick) error { return nil }

// Build leaves the node to the session.
func (Builder) Build(context.Context, *tick.Attempt) error { return tick.ErrBuiltElsewhere }

// awaitingBuilder is the slot's attempt if it needs building, and else nil.
func awaitingBuilder(t *tick.Tick) *tick.Attempt {
	open := t.Run.State().AttemptIn(t.Slot.Slot)
	if open == nil {
		return nil
	}
	if a := t.AttemptOf(open); a.NeedsBuild() {
		return a
	}
	return nil
}

// handOut puts the attempt's work so far into the checkout, and gives its brief.
func handOut(ctx context.Context, a *tick.Attempt) (string, error) {
	text, err := a.BuilderBrief(ctx)
	if err != nil {
		return "", err
	}
	text.Here = true
	open, err := a.Open()
	if err != nil {
		return "", err
	}
	run := a.Tick.Run.State()
	here := run.Here
	if !checkoutHolds(a.Tick, open) {
		files, err := bring(a.Tick, open)
		if err != nil {
			return "", err
		}
		here.Head = files.Base
		here.Before = files.Commit
		here.Unit = open.Unit
		here.Shown = open.Work
		here.Left = ""
	}
	here.Handed = a.Serial
	if here == run.Here {
		return text.String(), nil
	}
	if err := os.MkdirAll(text.Artifacts, 0o700); err != nil {
		return "", err
	}
	return text.String(), a.Tick.Run.Record(live.Events(state.Event{HereChanged: &here}))
}

// checkoutHolds reports whether the checkout's files already hold the attempt's unit, from an earlier hand-out.
func checkoutHolds(t *tick.Tick, open *state.Attempt) bool {
	run := t.Run.State()
	if run.Here.Unit != open.Unit || run.Here.Before == "" {
		return false
	}
	landedSince := run.Unit(open.Unit).Commit != "" && run.Here.Handed != open.Serial
	return !landedSince && knowsBefore(t)
}

// takeBack ends the session's hold on the attempt. If it may, it does without work that is entangled.
func takeBack(a *tick.Attempt, mayLose bool) (state.Here, error) {
	here := a.Tick.Run.State().Here
	open, err := a.Open()
	if err != nil {
		return here, err
	}
	here.Handed = 0
	here.Left, err = take(a.Tick, open)
	if _, mixed := errors.AsType[entangled](err); mixed && mayLose {
		here.Left = open.Commit
		return here, nil
	}
	return here, err
}

func handIn(a *tick.Attempt, blocked string) error {
	here, err := takeBack(a, blocked != "")
	if err != nil {
		return err
	}
	built := state.Built{Attempt: a.Serial, Build: state.Build{Blocked: blocked}}
	return a.Tick.Run.Record(live.Events(state.Event{HereChanged: &here}, state.Event{Built: &built}))
}

// Relieve lets another builder go on from what a session has done so far, if one is building.
func Relieve(t *tick.Tick) (err error) {
	run := t.Run.State()
	here := run.Here
	if !here.Building || !run.Phase.Active() {
		return nil
	}
	if open := run.Attempt(here.Handed); open != nil {
		if here, err = takeBack(t.AttemptOf(open), true); err != nil {
			return err
		}
	}
	here.Building = false
	here.Session = ""
	here.Handed = 0
	here.Before = ""
	return t.Run.Record(live.Events(state.Event{HereChanged: &here}))
}

// AtWork reports whether the run's session has made a call lately, and since the timer was set. A timer then keeps off.
func AtWork(run *live.Run) bool {
	const lately = 15 * time.Minute
	here := run.State().Here
	if !here.Building {
		return false
	}
	lastCall := hooks.LastCall(run.Checkout.Root, here.Session)
	timerSet := schedule.SetAt(run.Journal.Dir)
	return time.Since(lastCall) < lately && lastCall.After(timerSet.Add(time.Minute))
}
