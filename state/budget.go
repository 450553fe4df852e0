package state

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"
)

const (
	// leastCall is the smallest cap that a call is started with.
	leastCall = 0.001
	// maxFaults in a row pause the run, so that no wait repeats for ever.
	maxFaults    = 20
	firstBackoff = 30 * time.Second
	maxBackoff   = 30 * time.Minute
)

// Call is an agent call that has begun, and holds its cap of the budget until it ends.
type Call struct {
	Serial  int     `json:"serial"`
	Attempt int     `json:"attempt"`
	Unit    string  `json:"unit"`
	Slot    int     `json:"slot"`
	Node    string  `json:"node"`
	Role    string  `json:"role"`
	CapUSD  float64 `json:"cap_usd"`
	// Base is set for a builder: the parent of whatever it leaves.
	Base string `json:"base,omitempty"`
}

// Tally adds up calls whose cost is known.
type Tally struct {
	Calls   int     `json:"calls"`
	CostUSD float64 `json:"cost_usd"`
}

// Mean is the cost of a typical call.
func (t Tally) Mean() float64 { return t.CostUSD / float64(max(t.Calls, 1)) }

// TallyFor is the tally of calls like this one.
func (r *Run) TallyFor(call Call) *Tally {
	if call.Base != "" {
		return &r.Builds
	}
	return &r.Answers
}

// micro rounds to a millionth of a dollar, so that sums do not drift.
func micro(usd float64) float64 { return math.Round(usd*1e6) / 1e6 }

// Unreserved is the budget that is neither spent nor held by a call.
func (r *Run) Unreserved() float64 {
	left := r.Limits.BudgetUSD - r.CostUSD
	for _, call := range r.Calls {
		left -= call.CapUSD
	}
	return micro(left)
}

// Reserve gives the events that start the attempt's calls, one for each role, each with its share of the budget.
// With no calls to be had it gives the event that halts the run, or nothing when others hold the money or the run is not going.
func (r *Run) Reserve(a *Attempt, roles []string, builds bool, now time.Time) []Event {
	if halt, late := r.PastDeadline(now); late {
		return []Event{{StatusChanged: &halt}}
	}
	if !r.MayGoOn(now) {
		return nil
	}
	call := Call{Attempt: a.Serial, Unit: a.Unit, Slot: a.Slot, Node: a.Node}
	if builds {
		call.Base = a.Base
	}
	least := leastCall
	if r.Limits.Uncapped {
		least = max(least, r.TallyFor(call).Mean())
	}
	each := r.Unreserved() / float64(len(roles))
	if each < least-1e-9 {
		if len(r.Calls) > 0 {
			return nil
		}
		return []Event{{StatusChanged: r.outOfBudget()}}
	}
	call.CapUSD = math.Floor(min(each, max(least, each/float64(r.idleSlots())))*1e6) / 1e6
	events := make([]Event, len(roles))
	for i, role := range roles {
		call := call
		call.Serial, call.Role = r.Serial+1+i, role
		events[i].Calling = &call
	}
	return events
}

// MayGoOn reports whether an attempt that is under way may take its next step. The owner's pause lets it finish.
func (r *Run) MayGoOn(now time.Time) bool {
	return r.Phase == Running || r.Phase == Waiting && !now.Before(r.Until) || r.Phase == Paused && r.Reason == ByOwner
}

// idleSlots is how many slots, this one among them, may yet ask for money while this call runs.
func (r *Run) idleSlots() int {
	busy := map[int]bool{}
	for _, call := range r.Calls {
		busy[call.Slot] = true
	}
	return max(min(r.Limits.Jobs, r.Count(Pending, InProgress))-len(busy), 1)
}

func (r *Run) outOfBudget() *RunStatus {
	return &RunStatus{Phase: Halted, Reason: BudgetSpent,
		Detail: fmt.Sprintf("$%.2f of $%.2f is spent, and the rest would not pay for the next call", r.CostUSD, r.Limits.BudgetUSD)}
}

func (r *Run) call(call Call) error {
	if r.Attempt(call.Attempt) == nil {
		return ErrAttemptGone
	}
	if call.CapUSD <= 0 || call.CapUSD > r.Unreserved() || call.Serial <= r.Serial {
		return errors.New("the call would pass the budget")
	}
	if r.Phase == Waiting {
		r.RunStatus = RunStatus{Phase: Running}
	}
	r.Serial, r.Calls = call.Serial, append(r.Calls, call)
	return nil
}

func (r *Run) endCall(e Called) error {
	i := slices.IndexFunc(r.Calls, func(c Call) bool { return c.Serial == e.Serial })
	if i < 0 || e.CostUSD < 0 {
		return fmt.Errorf("call %d is not open", e.Serial)
	}
	call := r.Calls[i]
	r.Calls = slices.Delete(r.Calls, i, i+1)
	r.CostUSD = micro(r.CostUSD + e.CostUSD)
	if e.Served {
		r.Faults = 0
	}
	if tally := r.TallyFor(call); e.Served && !e.Estimated {
		*tally = Tally{tally.Calls + 1, micro(tally.CostUSD + e.CostUSD)}
	}
	unit := r.Unit(call.Unit)
	if unit == nil {
		return nil
	}
	unit.CostUSD = micro(unit.CostUSD + e.CostUSD)
	if a := r.Attempt(call.Attempt); a != nil && e.Left != "" {
		a.Commit, a.Evidence = e.Left, nil
	} else if e.Left != "" {
		unit.remember().Work = Work{call.Base, e.Left}
	}
	return nil
}

// Fault decides how the run meets a failure that is not the unit's. until is the reset that the host stated, if any.
func (r *Run) Fault(reason Reason, detail string, until, now time.Time) Event {
	s := RunStatus{Phase: Waiting, Reason: reason, Detail: detail, Until: until}
	switch {
	case reason == Login || reason == NoReview || reason == ExtensionFailed:
		s.Phase, s.Until = Paused, time.Time{}
	case r.Faults+1 >= maxFaults:
		s.Phase, s.Until = Paused, time.Time{}
		s.Detail = fmt.Sprintf("%d times in a row: %s", maxFaults, detail)
	case until.IsZero():
		s.Until = now.Add(min(firstBackoff<<r.Faults, maxBackoff))
	}
	if s.Phase == Waiting && r.Phase == Waiting && r.Until.After(s.Until) {
		s = r.RunStatus
	}
	return Event{Faulted: &s}
}

// Forecast estimates, from the units proven so far, what the rest will cost and how long it will take.
func (r *Run) Forecast() (costUSD float64, takes time.Duration, ok bool) {
	proven, left := 0, 0
	for i := range r.Units {
		switch u := &r.Units[i]; {
		case u.Status == Pending || u.Status == InProgress:
			left++
		case u.Attempts > 0:
			proven++
		}
	}
	if proven == 0 || left == 0 {
		return 0, 0, false
	}
	share := float64(left) / float64(proven)
	return micro(r.CostUSD * share), time.Duration(float64(r.Worked) * share / float64(min(r.Limits.Jobs, left))), true
}

// Builds reports whether the call is a builder's.
func (c Call) Builds() bool { return c.Base != "" }
