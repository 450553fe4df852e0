package state

import (
	"slices"
	"strings"
)

// spent is true of a pending unit only after the owner lowered the limit on attempts.
func (r *Run) spent(u *Unit) bool { return u.attemptsThisRound() >= r.Limits.Attempts }

func (r *Run) isBlocked(u *Unit) bool {
	return u.Status == Blocked || (u.Status == Pending && r.spent(u))
}

// pick chooses the unit to start: with one slot the first in the plan, with more the head of the longest chain.
func (r *Run) pick() (best *Unit) {
	var chain map[string]int
	turns := turns{run: r, has: map[*Unit]bool{}, stuck: map[*Unit]bool{}}
	for i := range r.Units {
		unit := &r.Units[i]
		if unit.Status != Pending || !turns.hasTurn(unit) || !r.isFree(unit) {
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

// isFree reports whether the unit has an attempt left, and nothing under way is in its way.
func (r *Run) isFree(unit *Unit) bool {
	hasAgent := slices.ContainsFunc(r.Calls, func(c Call) bool { return c.Unit == unit.ID })
	sharesFiles := slices.ContainsFunc(r.Open, func(a *Attempt) bool { return Overlap(unit.Touch, r.Unit(a.Unit).Touch) })
	waitsForIncoming := r.Incoming != nil && !r.fitsIncoming(unit.ID)
	inItsWay := hasAgent || sharesFiles || waitsForIncoming
	return !r.spent(unit) && !inItsWay
}

// turns works out whose turn it is. It remembers its answers, so that a long plan is walked once.
type turns struct {
	run        *Run
	has, stuck map[*Unit]bool
}

// hasTurn reports whether all that comes before the unit is out of the way.
func (t turns) hasTurn(unit *Unit) bool {
	for _, id := range unit.After {
		if t.waitsFor(unit, t.run.Unit(id)) {
			return false
		}
	}
	return true
}

func (t turns) waitsFor(unit, before *Unit) bool {
	switch {
	case before.Status == Skipped || before.Proof == ByPlan:
		// A unit that never ran says nothing of those above it.
		return unit.Ordered && before.Ordered && !remembered(t.has, before, t.hasTurn)
	case before.Status.Settled() || before.Status == Held:
		return false
	case unit.needs(before):
		return true
	case before.Status == NeedsOwner:
		return false
	}
	return !t.run.Limits.KeepGoing || !remembered(t.stuck, before, t.isStuck)
}

// needs is true of a stated dependency and of a helper, and false of a unit that only stands above this one.
func (u *Unit) needs(before *Unit) bool { return !u.Ordered || before.History().Request != nil }

// isStuck reports whether a unit is blocked, or needs one that is.
func (t turns) isStuck(unit *Unit) bool {
	if t.run.isBlocked(unit) {
		return true
	}
	return unit.Status == Pending && slices.ContainsFunc(unit.After, func(id string) bool {
		before := t.run.Unit(id)
		return unit.needs(before) && remembered(t.stuck, before, t.isStuck)
	})
}

func remembered(answers map[*Unit]bool, unit *Unit, ask func(*Unit) bool) bool {
	answer, known := answers[unit]
	if !known {
		answer = ask(unit)
		answers[unit] = answer
	}
	return answer
}

// PassedOver lists the units before this one in the plan that are blocked, or need one that is.
func (r *Run) PassedOver(id string) (missing []*Unit) {
	if !r.Limits.KeepGoing {
		return nil
	}
	turns := turns{run: r, stuck: map[*Unit]bool{}}
	for i := 0; i < len(r.Units) && r.Units[i].ID != id; i++ {
		if unit := &r.Units[i]; remembered(turns.stuck, unit, turns.isStuck) {
			missing = append(missing, unit)
		}
	}
	return missing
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
	dependents := r.dependents()
	length := make(map[string]int, len(r.Units))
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
