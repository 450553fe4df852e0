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
	case r.Phase.Ended() && !e.mayFollow(r.Phase):
		return fmt.Errorf("the run is %s", r.Phase)
	}
	r.Updated = at
	if e.Attempt() != 0 {
		return r.applyToAttempt(e, at)
	}
	return r.applyToRun(e, at)
}

// mayFollow is true of the events that only clear up after a run, and of those with which a complete one goes on.
func (e Event) mayFollow(end Phase) bool {
	switch {
	case e.Called != nil, e.Noted != nil, e.PlanMarked != nil, e.HereChanged != nil, e.Merged != nil, e.PullChanged != nil:
		return true
	case e.StatusChanged != nil, e.Steered != nil, e.Raised != nil:
		return end == Complete
	}
	return false
}

func (r *Run) applyToRun(e Event, at time.Time) error {
	switch {
	case e.Started != nil:
		r.start(*e.Started, at)
	case e.Approved != nil:
		r.approve(*e.Approved)
	case e.StatusChanged != nil:
		return r.changeStatus(*e.StatusChanged)
	case e.Faulted != nil:
		r.Faults++
		if r.Phase.Active() {
			r.RunStatus = *e.Faulted
		}
	case e.HostOut != nil:
		r.applyHostOut(*e.HostOut)
	case e.Failed != nil:
		r.Errors++
	case e.Raised != nil:
		r.Limits = *e.Raised
	case e.Measured != nil:
		r.Checks = e.Measured.Checks
		r.Unmeasured = false
	case e.Calling != nil:
		return r.call(*e.Calling)
	case e.Called != nil:
		return r.endCall(*e.Called)
	case e.Added != nil:
		return r.add(*e.Added)
	case e.TookIn != nil:
		return r.takeIn(*e.TookIn)
	case e.Rejected != nil:
		return r.reject(*e.Rejected)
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
		r.changeHere(*e.HereChanged)
	case e.Merged != nil:
		r.applyMerge(*e.Merged)
	case e.PullChanged != nil:
		r.applyPull(*e.PullChanged)
	case e.Extended != nil:
		r.trip(*e.Extended)
	case e.Steered != nil:
		r.Steering = append(r.Steering, *e.Steered)
	case e.Noted != nil:
		r.Notes = slices.DeleteFunc(r.Notes, func(f Finding) bool { return f.Rule == e.Noted.Rule })
		r.Notes = append(r.Notes, *e.Noted)
	default:
		return errors.New("an event of an unknown kind")
	}
	return nil
}

func (r *Run) start(e Started, at time.Time) {
	r.Origin = e.Origin
	r.Started = at
	r.Phase = Running
	r.Branch = e.Branch
	r.Tip = e.Base
	r.Checks = e.Checks
	r.Here = e.Here
	r.approve(e.Approved)
}

func (r *Run) changeStatus(s RunStatus) error {
	switch s.Phase {
	case Complete:
		if !r.Settled() {
			return errors.New("a run with open units cannot complete")
		}
	case Running:
		r.runAgain()
	case Stopped:
		r.dropAll()
		r.Incoming = nil
	}
	r.RunStatus = s
	return nil
}

// runAgain lets the run go on, and forgets the rows of failures that may have held it up.
func (r *Run) runAgain() {
	if r.Reason == ExtensionFailed {
		r.Breakers = nil
	}
	r.Faults = 0
	r.Outages = nil
	r.Errors = 0
	r.Blocks = 0
	r.RunStatus = RunStatus{Phase: Running}
}

// changeHere gives an attempt that a session hands back the work that was taken from the checkout.
func (r *Run) changeHere(here Here) {
	if a := r.Attempt(r.Here.Handed); a != nil && here.Handed == 0 {
		a.replaceCommit(here.Left)
	}
	r.Here = here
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
	unit.Proof = ""
	unit.Past.Why = ""
	unit.Past.Findings = e.Findings
	return nil
}

// maxTrips are the failures in a row that open an extension's breaker.
const maxTrips = 3

// Broken reports whether the breaker is open, so that its extension is not called.
func (r *Run) Broken(breaker string) bool { return r.Breakers[breaker] >= maxTrips }

func (r *Run) trip(e Extended) {
	if e.Failure == "" {
		delete(r.Breakers, e.Breaker)
		return
	}
	if r.Breakers == nil {
		r.Breakers = map[string]int{}
	}
	r.Breakers[e.Breaker]++
}
