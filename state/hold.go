package state

import (
	"errors"
	"slices"
)

// Head is the last held commit, or the tip when nothing is held.
func (r *Run) Head() string {
	if r.Hold == nil {
		return r.Tip
	}
	return r.Unit(r.Hold.Units[len(r.Hold.Units)-1]).Commit
}

// IsHead reports whether commit is the top of held work that stands on the tip.
func (r *Run) IsHead(commit string) bool {
	return r.Hold != nil && r.Hold.On == r.Tip && r.Head() == commit
}

// BaseFor is the commit that the unit's work must stand on. It is not ready while the held work has to be
// restacked on a newer tip. Work goes on top of what is held, unless that is stuck behind a blocked unit.
func (r *Run) BaseFor(id string, holds bool) (base string, ready bool) {
	if r.fitsIncoming(id) {
		return r.Incoming.Commit, true
	}
	if r.Hold == nil {
		return r.Tip, true
	}
	followers := r.followers()
	stuck := slices.ContainsFunc(r.Units, func(u Unit) bool { return u.Status == Blocked && followers[u.ID] })
	if stuck && !followers[id] && !holds {
		return r.Tip, true
	}
	return r.Head(), r.Hold.On == r.Tip
}

// LastChance reports whether no other unit is left that could turn the held tests green.
func (r *Run) LastChance(id string) bool {
	followers := r.followers()
	return !slices.ContainsFunc(r.Units, func(u Unit) bool {
		toCome := u.Status == Pending || u.Status == InProgress
		// Where units name the held ones as what they follow, only those count.
		mayMendTests := followers[u.ID] || !followers[id]
		return u.ID != id && toCome && mayMendTests
	})
}

// followers are the units that depend on a held unit, directly or not.
func (r *Run) followers() map[string]bool {
	dependents, found := r.dependents(), map[string]bool{}
	for queue := slices.Clone(r.Hold.Units); len(queue) > 0; queue = queue[1:] {
		for _, id := range dependents[queue[0]] {
			if !found[id] {
				found[id] = true
				queue = append(queue, id)
			}
		}
	}
	return found
}

func (r *Run) hold(unit *Unit, checks []Check) {
	if r.Hold == nil {
		r.Hold = &Hold{On: r.Tip}
	}
	unit.Status = Held
	r.Hold.Units = append(r.Hold.Units, unit.ID)
	r.Hold.Checks = checks
}

func (r *Run) releaseHold() {
	for _, id := range r.Hold.Units {
		r.Unit(id).land()
	}
	r.Hold = nil
}

func (u *Unit) unhold() {
	u.newRound()
	u.Commit = ""
	u.Proof = ""
}

// cutHold keeps the first n held units, and sends the others back with their work.
func (r *Run) cutHold(n int) {
	parent := r.Hold.On
	for i, id := range r.Hold.Units {
		unit := r.Unit(id)
		work := Work{parent, unit.Commit}
		parent = unit.Commit
		if i >= n {
			unit.unhold()
			unit.Past.Work = work
		}
	}
	r.Hold.Units = r.Hold.Units[:n]
	if n == 0 {
		r.Hold = nil
	}
}

// leaveHold takes a unit that the owner acted on out of the held work, and with it what was built on top.
func (r *Run) leaveHold(unit *Unit, landed bool) {
	r.cutHold(slices.Index(r.Hold.Units, unit.ID))
	if landed {
		unit.Commit = r.Tip
	}
}

func (r *Run) restack(e Restacked) error {
	if r.Hold == nil || e.On != r.Tip || len(e.Commits) > len(r.Hold.Units) {
		return errors.New("the held work has changed")
	}
	r.cutHold(len(e.Commits))
	if r.Hold == nil {
		return nil
	}
	r.Hold.On = e.On
	for i, id := range r.Hold.Units {
		r.Unit(id).Commit = e.Commits[i]
	}
	return nil
}

// WorkOf is the unit's latest work that is not on the tip. It may be empty.
func (r *Run) WorkOf(unit *Unit) Work {
	if a := r.AttemptAt(unit.ID); a != nil {
		return a.Work
	}
	if unit.Status != Held {
		return unit.History().Work
	}
	if i := slices.Index(r.Hold.Units, unit.ID); i > 0 {
		return Work{r.Unit(r.Hold.Units[i-1]).Commit, unit.Commit}
	}
	return Work{r.Hold.On, unit.Commit}
}

// HoldIsBehind reports whether the tip has moved from under the held work.
func (r *Run) HoldIsBehind() bool { return r.Hold != nil && r.Hold.On != r.Tip }
