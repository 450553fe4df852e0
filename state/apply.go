package state

import (
	"errors"
	"fmt"
	"slices"
	"time"
)

// Apply changes the run by one event that happened at the given time. It refuses an event that would break
// an invariant; the run must then be read anew.
func (r *Run) Apply(e Event, at time.Time) error {
	switch {
	case e.Repaired != nil:
		*r = *e.Repaired.Run
		r.Updated = at
		return nil
	case (r.ID == "") != (e.Started != nil):
		return errors.New("a run starts once, with its first event")
	case r.Phase.Ended() && e.Called == nil && e.Noted == nil && e.PlanMarked == nil && e.HereChanged == nil && e.Merged == nil:
		return fmt.Errorf("the run is %s", r.Phase)
	}
	r.Updated = at
	switch {
	case e.Started != nil:
		r.Origin, r.Branch, r.Tip, r.Started = e.Started.Origin, e.Started.Branch, e.Started.Base, at
		r.Checks, r.Here, r.Phase = e.Started.Checks, e.Started.Here, Running
		r.approve(e.Started.Approved)
	case e.Approved != nil:
		r.approve(*e.Approved)
	case e.StatusChanged != nil:
		return r.changeStatus(*e.StatusChanged)
	case e.Faulted != nil:
		r.Faults++
		if r.Phase.Active() {
			r.RunStatus = *e.Faulted
		}
	case e.Raised != nil:
		r.Limits = *e.Raised
	case e.Measured != nil:
		r.Checks, r.Unmeasured = e.Measured.Checks, false
	case e.Calling != nil:
		return r.call(*e.Calling)
	case e.Called != nil:
		return r.endCall(*e.Called)
	case e.Reopened != nil:
		return r.reopen(*e.Reopened)
	case e.Restacked != nil:
		return r.restack(*e.Restacked)
	case e.PlanMarked != nil:
		r.Hashes.MarkedPlans = append(r.Hashes.MarkedPlans, e.PlanMarked.Sum)
		return r.moveTip(e.PlanMarked.Work)
	case e.OwnerActed != nil:
		return r.applyOwnerAction(*e.OwnerActed)
	case e.HereChanged != nil:
		if a := r.Attempt(r.Here.Handed); a != nil && e.HereChanged.Handed == 0 {
			a.Commit, a.Evidence = e.HereChanged.Left, nil
		}
		r.Here = *e.HereChanged
	case e.Merged != nil:
		r.applyMerge(*e.Merged)
	case e.Extended != nil:
		r.trip(*e.Extended)
	case e.Steered != nil:
		r.Steering = append(r.Steering, *e.Steered)
	case e.Noted != nil:
		r.Notes = append(slices.DeleteFunc(r.Notes, func(f Finding) bool { return f.Rule == e.Noted.Rule }), *e.Noted)
	default:
		return r.applyToAttempt(e, at)
	}
	return nil
}

func (r *Run) changeStatus(s RunStatus) error {
	if s.Phase == Complete && !r.Settled() {
		return errors.New("a run with open units cannot complete")
	}
	if s.Phase == Running {
		r.Faults = 0
	}
	if s.Phase == Running && r.Reason == ExtensionFailed {
		r.Breakers = nil
	}
	for s.Phase == Stopped && len(r.Open) > 0 {
		r.drop(r.Open[0])
	}
	r.RunStatus = s
	return nil
}

func (r *Run) moveTip(work Work) error {
	if work.Base != r.Tip {
		return fmt.Errorf("commit %s does not stand on the tip", work.Commit)
	}
	r.Tip = work.Commit
	return nil
}

func (r *Run) reopen(e Reopened) error {
	unit := r.Unit(e.Unit)
	if unit == nil || !unit.Proven() {
		return fmt.Errorf("unit %s has no accepted work to reopen", e.Unit)
	}
	unit.newRound()
	unit.Proof, unit.Past.Why, unit.Past.Findings = "", "", e.Findings
	return nil
}

// maxTrips are the failures in a row that open an extension's breaker.
const maxTrips = 3

// Broken reports whether the breaker is open, so that its extension is not called.
func (r *Run) Broken(breaker string) bool { return r.Breakers[breaker] >= maxTrips }

func (r *Run) trip(e Extended) {
	if r.Breakers == nil {
		r.Breakers = map[string]int{}
	}
	if r.Breakers[e.Breaker]++; e.Failure == "" {
		delete(r.Breakers, e.Breaker)
	}
}
