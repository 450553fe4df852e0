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
	// ChangeStatus puts the run into the step's standing.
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
		return Step{Action: Resume, Unit: a.Unit}
	}
	halt, unit := r.stuck, r.pick()
	switch {
	case unit == nil || len(r.Open) >= r.Limits.Jobs:
	case r.Ticks+len(r.Open) >= r.Limits.Ticks:
		halt = r.outOfTicks
	case r.Unreserved() < leastCall:
		halt = func() RunStatus { return *r.outOfBudget() }
	case r.Unmeasured:
		return Step{Action: Measure}
	default:
		return Step{Action: Begin, Unit: unit.ID}
	}
	if len(r.Open) > 0 || len(r.Calls) > 0 {
		return Step{}
	}
	return Step{Action: ChangeStatus, Status: halt()}
}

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
	return RunStatus{Phase: Halted, Reason: DeadlinePast, Detail: "the deadline has passed"},
		r.Phase != Halted && !r.Phase.Ended() && !now.Before(r.Limits.Deadline)
}

func (r *Run) outOfTicks() RunStatus {
	return RunStatus{Phase: Halted, Reason: TickLimit, Detail: fmt.Sprintf("all %d ticks are used", r.Limits.Ticks)}
}

// stuck explains a run that has open units, none of which can start.
func (r *Run) stuck() RunStatus {
	blocked := r.named(func(u *Unit) bool { return u.Status == Blocked || u.Status == Pending && r.spent(u) })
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

// spent is true of a pending unit only after the owner lowered the limit on attempts.
func (r *Run) spent(u *Unit) bool { return u.attemptsThisRound() >= r.Limits.Attempts }

// pick chooses the unit to start: with one slot the first in the plan, with more the head of the longest chain.
func (r *Run) pick() (best *Unit) {
	var chain map[string]int
	cleared := map[*Unit]bool{}
	for i := range r.Units {
		unit := &r.Units[i]
		if unit.Status != Pending || !r.ready(unit, cleared) {
			continue
		}
		if r.Limits.Jobs == 1 {
			return unit
		}
		if chain == nil {
			chain = r.chains()
		}
		if best == nil || chain[unit.ID] > chain[best.ID] {
			best = unit
		}
	}
	return best
}

// hasTurn reports whether all that comes before the unit is out of the way. known remembers answers.
func (r *Run) hasTurn(unit *Unit, known map[*Unit]bool) bool {
	for _, id := range unit.After {
		before := r.Unit(id)
		// Mere order does not wait for the owner; a stated dependency or a helper does.
		passedOver := before.Status == NeedsOwner && unit.Ordered && before.History().Request == nil
		if !before.Status.Settled() && before.Status != Held && !passedOver {
			return false
		}
		// A unit that never ran says nothing of those above it.
		if unit.Ordered && before.Ordered && (before.Status == Skipped || before.Proof == ByPlan) {
			if _, asked := known[before]; !asked {
				known[before] = r.hasTurn(before, known)
			}
			if !known[before] {
				return false
			}
		}
	}
	return true
}

func (r *Run) ready(unit *Unit, known map[*Unit]bool) bool {
	return r.hasTurn(unit, known) && !r.spent(unit) &&
		!slices.ContainsFunc(r.Calls, func(c Call) bool { return c.Unit == unit.ID }) &&
		!slices.ContainsFunc(r.Open, func(a *Attempt) bool { return Overlap(unit.Touch, r.Unit(a.Unit).Touch) })
}

func (r *Run) dependents() map[string][]string {
	dependents := make(map[string][]string, len(r.Units))
	for i := range r.Units {
		for _, id := range r.Units[i].After {
			dependents[id] = append(dependents[id], r.Units[i].ID)
		}
	}
	return dependents
}

// chains gives each pending unit the length of the longest chain of pending units that it heads.
func (r *Run) chains() map[string]int {
	dependents, length := r.dependents(), make(map[string]int, len(r.Units))
	var measure func(id string) int
	measure = func(id string) int {
		if length[id] == 0 && r.Unit(id).Status == Pending {
			length[id] = 1
			for _, next := range dependents[id] {
				length[id] = max(length[id], 1+measure(next))
			}
		}
		return length[id]
	}
	for i := range slices.Backward(r.Units) {
		measure(r.Units[i].ID)
	}
	return length
}

// Overlap reports whether two lists of touch globs could name the same file. It errs towards yes:
// only what comes before a glob's first wildcard is compared.
func Overlap(a, b []string) bool {
	for _, x := range a {
		for _, y := range b {
			if x, y := literalPrefix(x), literalPrefix(y); strings.HasPrefix(x, y) || strings.HasPrefix(y, x) {
				return true
			}
		}
	}
	return false
}

func literalPrefix(glob string) string {
	glob = strings.TrimPrefix(glob, "./")
	if i := strings.IndexAny(glob, `*?[{\`); i >= 0 {
		return glob[:i]
	}
	return strings.TrimSuffix(glob, "/") + "/"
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
