package state

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"oac-guard/state/flow"
)

// ErrAttemptGone means that the owner took an attempt away while it ran.
var ErrAttemptGone = errors.New("the attempt is no longer open")

// Attempt is the serial number of the attempt that the event belongs to, or zero.
func (e Event) Attempt() int {
	switch {
	case e.Began != nil:
		return e.Began.Serial
	case e.Built != nil:
		return e.Built.Attempt
	case e.Checked != nil:
		return e.Checked.Attempt
	case e.Answered != nil:
		return e.Answered.Attempt
	case e.Moved != nil:
		return e.Moved.Attempt
	case e.FellBack != nil:
		return e.FellBack.Attempt
	case e.Refused != nil:
		return e.Refused.Attempt
	case e.Accepted != nil:
		return e.Accepted.Attempt
	case e.Escalated != nil:
		return e.Escalated.Attempt
	}
	return 0
}

func (r *Run) applyToAttempt(e Event, at time.Time) error {
	if e.Began != nil {
		return r.begin(*e.Began, at)
	}
	if e.Attempt() == 0 {
		return errors.New("an event of an unknown kind")
	}
	a := r.Attempt(e.Attempt())
	if a == nil {
		return ErrAttemptGone
	}
	unit := r.Unit(a.Unit)
	switch {
	case e.Built != nil:
		a.Built = &e.Built.Build
	case e.Checked != nil:
		a.Work, a.Evidence = Work{e.Checked.Base, e.Checked.Evidence.Commit}, &e.Checked.Evidence
	case e.Answered != nil:
		a.Answers = append(a.Answers, e.Answered.Answer)
		if e.Answered.Advice {
			unit.remember().Advice = append(slices.DeleteFunc(unit.History().Advice, func(old Answer) bool {
				return old.Node == e.Answered.Node && old.Role == e.Answered.Role
			}), e.Answered.Answer)
		}
	case e.Moved != nil && e.Moved.To == flow.Done:
		a.Cleared = true
	case e.Moved != nil:
		a.Node, a.Built = e.Moved.To, nil
		unit.enter(a.Node)
	case e.FellBack != nil:
		fallback := unit.History().Fallback
		if fallback == nil {
			return fmt.Errorf("unit %s has nothing to fall back on", unit.ID)
		}
		a.Work, a.Built, a.Evidence, a.Answers, a.Cleared = fallback.Work, nil, fallback.Evidence, fallback.Answers, true
		unit.Past.Fallback = nil
	case e.Refused != nil:
		return r.refuse(a, *e.Refused, at)
	case e.Accepted != nil:
		return r.accept(a, at)
	case e.Escalated != nil:
		return r.escalate(a, *e.Escalated, at)
	}
	return nil
}

func (r *Run) begin(a Attempt, at time.Time) error {
	unit := r.Unit(a.Unit)
	switch {
	case !r.Phase.Active():
		return fmt.Errorf("the run is %s", r.Phase)
	case unit == nil || unit.Status != Pending || r.AttemptIn(a.Slot) != nil || a.Serial <= r.Serial:
		return fmt.Errorf("unit %s cannot begin in slot %d", a.Unit, a.Slot)
	case unit.attemptsThisRound() >= r.Limits.Attempts || r.Ticks+len(r.Open) >= r.Limits.Ticks || !at.Before(r.Limits.Deadline):
		return fmt.Errorf("an attempt at %s would pass a limit", a.Unit)
	}
	a.Began, r.Serial, r.RunStatus = at, a.Serial, RunStatus{Phase: Running}
	r.Open = append(r.Open, &a)
	unit.Status = InProgress
	unit.enter(a.Node)
	return nil
}

// close ends an attempt and counts its tick.
func (r *Run) close(a *Attempt, at time.Time) *Unit {
	r.Ticks++
	r.Worked += max(at.Sub(a.Began), 0)
	return r.drop(a)
}

// drop ends an attempt at no charge. Its work stays with the unit.
func (r *Run) drop(a *Attempt) *Unit {
	r.Open = slices.DeleteFunc(r.Open, func(open *Attempt) bool { return open == a })
	unit := r.Unit(a.Unit)
	unit.Status, unit.remember().Work = Pending, a.Work
	return unit
}

func (r *Run) refuse(a *Attempt, e Refused, at time.Time) error {
	if e.Status != Pending && e.Status != Blocked && e.Status != NeedsOwner {
		return fmt.Errorf("a refused attempt cannot leave its unit %s", e.Status)
	}
	unit := r.close(a, at)
	unit.Attempts++
	unit.Status = e.Status
	past := unit.Past
	past.Why, past.Findings, past.Work, past.Node = e.Why, e.Findings, e.Work, e.Next
	past.Edges = append(past.Edges, edgeName(a.Node, e.Verdict))
	past.Iterated = past.Iterated || e.Verdict == flow.Iterate
	if e.Refusal != nil {
		past.Refused = append(past.Refused, *e.Refusal)
	}
	if e.Fallback {
		past.Fallback = a
	}
	return nil
}

func edgeName(node string, verdict flow.Verdict) string { return node + " " + string(verdict) }

func (r *Run) accept(a *Attempt, at time.Time) error {
	findings := a.Findings()
	switch {
	case !a.Cleared || a.Evidence == nil || a.Evidence.Commit != a.Commit || a.Evidence.Proof == "" || Any(findings, Red):
		return fmt.Errorf("unit %s lacks evidence", a.Unit)
	case a.Base != r.Tip && !r.IsHead(a.Base):
		return fmt.Errorf("the work on %s does not stand on the tip", a.Unit)
	case a.Evidence.Holds && r.Hold != nil && !r.IsHead(a.Base):
		return fmt.Errorf("the work on %s does not stand on the held work", a.Unit)
	}
	onHold := r.IsHead(a.Base)
	unit := r.close(a, at)
	unit.Attempts++
	unit.Commit, unit.Proof = a.Commit, a.Evidence.Proof
	r.Moves = append(r.Moves, a.Evidence.Moves...)
	unit.Past = &Past{MovesBefore: len(r.Moves), Findings: findings, Request: unit.Past.Request, Screenshots: a.Evidence.Screenshots}
	if len(findings)+len(a.Evidence.Screenshots)+len(r.Moves) == 0 && unit.Past.Request == nil {
		unit.Past = nil
	}
	if a.Evidence.Holds {
		r.hold(unit, a.Evidence.Checks)
		return nil
	}
	if onHold {
		r.releaseHold()
	}
	unit.land()
	r.Tip, r.Checks = a.Commit, a.Evidence.Checks
	return nil
}

func (u *Unit) land() {
	u.Status = Done
	if u.Manual {
		u.Status, u.remember().Why = NeedsOwner, "its manual step is yours"
	}
}

func (r *Run) escalate(a *Attempt, e Escalated, at time.Time) error {
	if r.Unit(e.Helper.ID) != nil {
		return fmt.Errorf("unit %s exists already", e.Helper.ID)
	}
	unit := r.close(a, at)
	unit.After, unit.Past.Node = append(slices.Clone(unit.After), e.Helper.ID), a.Node
	helper := Unit{Spec: e.Helper, Status: Pending, Past: &Past{Request: &e.Request}}
	r.Units, r.index = slices.Insert(r.Units, r.index[a.Unit]+1, helper), nil
	return nil
}
