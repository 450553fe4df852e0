package state

import (
	"fmt"
	"time"
)

// Added puts a unit that is in no plan at the end of the run.
type Added struct {
	Spec    Spec    `json:"spec"`
	Request Request `json:"request"`
	// Incoming is set for a unit that is to make others' commits fit.
	Incoming *Incoming `json:"incoming,omitempty"`
}

// IsOpen reports whether the owner can still change the run. It is open until it is merged or stopped.
func (r *Run) IsOpen() bool {
	if r.Phase == Complete {
		return !r.IsMerged() && !r.PullIsMerged()
	}
	return !r.Phase.Ended()
}

// Reactivate lets a complete run take more work. If its deadline has passed, it gets the given one, unless that is zero.
func (r *Run) Reactivate(deadline, now time.Time) (events []Event) {
	if r.Phase != Complete {
		return nil
	}
	events = statusChange(RunStatus{Phase: Running})
	if !deadline.IsZero() && !now.Before(r.Limits.Deadline) {
		limits := r.Limits
		limits.Deadline = deadline
		events = append(events, Event{Raised: &limits})
	}
	return events
}

// AddUnit gives the run a unit that is in no plan, with an id such as "sync-1" for the prefix "sync".
func (r *Run) AddUnit(request Request, idPrefix string) []Event {
	return append(r.Reactivate(time.Time{}, time.Time{}), Event{Added: r.added(request, idPrefix)})
}

func (r *Run) added(request Request, idPrefix string) *Added {
	for n := 1; ; n++ {
		if id := fmt.Sprintf("%s-%d", idPrefix, n); r.Unit(id) == nil {
			return &Added{Spec: Spec{ID: id, Title: request.What}, Request: request}
		}
	}
}

func (r *Run) add(e Added) error {
	if r.Unit(e.Spec.ID) != nil || (e.Incoming != nil && e.Incoming.Base != r.Tip) {
		return fmt.Errorf("unit %s cannot be added", e.Spec.ID)
	}
	r.setUnits(append(r.Units, Unit{Spec: e.Spec, Status: Pending, Past: &Past{Request: &e.Request}}))
	r.Limits.Ticks += r.Limits.Attempts
	if e.Incoming != nil {
		// Their work stays, and goes on from the new tip.
		r.dropAll()
		r.Incoming = e.Incoming
	}
	r.goOnIfStuck()
	return nil
}
