package state

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Action is what a tick is to do.
type Action int

// The zero action does nothing: the run is not going, or other slots must finish first.
const (
	Rest Action = iota
	// ChangeStatus puts the run into the step's status.
	ChangeStatus
	// Measure runs the checks on the tip.
	Measure
	Begin
	Resume
	// Finish proves the whole plan once more, in a fresh checkout.
	Finish
)

// Step is the next thing to do in one slot.
type Step struct {
	Action Action
	Unit   string
	Status RunStatus
}

// Next decides what the tick that holds the slot does now.
func (r *Run) Next(slot int, now time.Time) Step {
	if !r.Phase.Active() {
		return Step{}
	}
	if r.Settled() {
		return Step{Action: Finish}
	}
	if halt, late := r.PastDeadline(now); late {
		return Step{Action: ChangeStatus, Status: halt}
	}
	if !r.MayGoOn(now) {
		return Step{}
	}
	if a := r.AttemptIn(slot); a != nil {
		return r.onceMeasured(Step{Action: Resume, Unit: a.Unit})
	}
	unit := r.pick()
	switch {
	case unit == nil || len(r.Open) >= r.Limits.Jobs || r.blockedTooOften():
		return r.onceIdle(r.stuck)
	case r.ticksAreUsed():
		return r.onceIdle(r.outOfTicks)
	case r.Unreserved() < leastCall:
		return r.onceIdle(r.outOfBudget)
	}
	return r.onceMeasured(Step{Action: Begin, Unit: unit.ID})
}

// onceMeasured puts off a step that compares the checks with how they did on the tip, until that is known.
func (r *Run) onceMeasured(step Step) Step {
	if r.Unmeasured {
		return Step{Action: Measure}
	}
	return step
}

// onceIdle halts the run, unless work under way in other slots may yet change things.
func (r *Run) onceIdle(halt func() RunStatus) Step {
	if len(r.Open) > 0 || len(r.Calls) > 0 {
		return Step{}
	}
	return Step{Action: ChangeStatus, Status: halt()}
}

func (r *Run) ticksAreUsed() bool { return r.Ticks+len(r.Open) >= r.Limits.Ticks }

// maxBlocks in a row halt a run that keeps going: by then the later units most likely needed the earlier ones.
const maxBlocks = 3

func (r *Run) blockedTooOften() bool { return r.Limits.KeepGoing && r.Blocks >= maxBlocks }

// Begin gives the event that opens an attempt at the unit. start is the first node of its flow.
func (r *Run) Begin(id string, slot int, start string, work Work) Event {
	unit := r.Unit(id)
	if node := unit.History().Node; node != "" {
		start = node
	}
	return Event{Began: &Attempt{Serial: r.Serial + 1, Unit: id, Number: unit.Attempts + 1, Slot: slot, Node: start, Work: work}}
}

// PastDeadline gives the halt of a run that is out of time.
func (r *Run) PastDeadline(now time.Time) (RunStatus, bool) {
	late := r.Phase != Halted && !r.Phase.Ended() && !now.Before(r.Limits.Deadline)
	return RunStatus{Phase: Halted, Reason: DeadlinePast, Detail: "the deadline has passed"}, late
}

func (r *Run) outOfTicks() RunStatus {
	return RunStatus{Phase: Halted, Reason: TickLimit, Detail: fmt.Sprintf("all %d ticks are used", r.Limits.Ticks)}
}

// stuck explains a run that has open units, none of which can start.
func (r *Run) stuck() RunStatus {
	blocked := r.named(r.isBlocked)
	if r.blockedTooOften() {
		return RunStatus{Phase: Halted, Reason: UnitsBlocked, Detail: fmt.Sprintf("%d units in a row were blocked: %s", maxBlocks, blocked)}
	}
	if blocked != "" {
		return RunStatus{Phase: Halted, Reason: UnitsBlocked, Detail: blocked + " cannot go on without you"}
	}
	waiting := r.named(func(u *Unit) bool { return u.Status == NeedsOwner || u.Status == Held })
	return RunStatus{Phase: Halted, Reason: OwnerNeeded, Detail: "waiting for you: " + waiting}
}

func (r *Run) named(match func(*Unit) bool) string {
	const most = 10
	var ids []string
	for i := range r.Units {
		if match(&r.Units[i]) {
			ids = append(ids, r.Units[i].ID)
		}
	}
	if len(ids) > most {
		ids = append(ids[:most], fmt.Sprintf("and %d more", len(ids)-most))
	}
	return strings.Join(ids, ", ")
}

// SlotsToTry puts first those with something open, so that what a crash cut short is taken up before new work.
func (r *Run) SlotsToTry() (numbers []int) {
	add := func(number int) {
		if !slices.Contains(numbers, number) {
			numbers = append(numbers, number)
		}
	}
	for _, call := range r.Calls {
		add(call.Slot)
	}
	for _, a := range r.Open {
		add(a.Slot)
	}
	for number := range r.Limits.Jobs {
		add(number)
	}
	return numbers
}
