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
	// guessedBuild and guessedAnswer stand in for the cost of a killed call, until one like it has told its own.
	guessedBuild  = 1.0
	guessedAnswer = 0.25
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
	// Host is the one that takes the call, where a chain has several.
	Host string `json:"host,omitempty"`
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
	if call.Builds() {
		return &r.Builds
	}
	return &r.Answers
}

// CostOfKilled is the charge for a call that was ended before it told its cost. Otherwise a crash loop would be free.
func (r *Run) CostOfKilled(call Call) float64 {
	estimate := guessedAnswer
	if tally := r.TallyFor(call); tally.Calls > 0 {
		estimate = tally.Mean()
	} else if call.Builds() {
		estimate = guessedBuild
	}
	return min(estimate, call.CapUSD)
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
func (r *Run) Reserve(a *Attempt, roles []string, builds bool, chain Chain, now time.Time) []Event {
	if halt, late := r.PastDeadline(now); late {
		return statusChange(halt)
	}
	if !r.MayGoOn(now) {
		return nil
	}
	call := Call{Attempt: a.Serial, Unit: a.Unit, Slot: a.Slot, Node: a.Node}
	if len(chain) > 1 {
		call.Host, _ = chain.pick(r.Outages, now) // One that is still out fails again, and the run then waits.
	}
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
		return statusChange(r.outOfBudget())
	}
	share := max(least, each/float64(r.idleSlots()))
	call.CapUSD = math.Floor(min(each, share)*1e6) / 1e6
	events := make([]Event, len(roles))
	for i, role := range roles {
		call := call
		call.Serial = r.Serial + 1 + i
		call.Role = role
		events[i].Calling = &call
	}
	return events
}

// MayGoOn reports whether an attempt that is under way may take its next step. The owner's pause lets it finish.
func (r *Run) MayGoOn(now time.Time) bool {
	switch r.Phase {
	case Waiting:
		return !now.Before(r.Until)
	case Paused:
		return r.Reason == ByOwner
	}
	return r.Phase == Running
}

// idleSlots is how many slots, this one among them, may yet ask for money while this call runs.
func (r *Run) idleSlots() int {
	busy := map[int]bool{}
	for _, call := range r.Calls {
		busy[call.Slot] = true
	}
	return max(min(r.Limits.Jobs, r.Count(Pending, InProgress))-len(busy), 1)
}

func (r *Run) outOfBudget() RunStatus {
	return RunStatus{Phase: Halted, Reason: BudgetSpent,
		Detail: fmt.Sprintf("$%.2f of $%.2f is spent, and the rest would not pay for the next call", r.CostUSD, r.Limits.BudgetUSD)}
}

func (r *Run) call(call Call) error {
	if r.Attempt(call.Attempt) == nil {
		return ErrAttemptGone
	}
	const rounding = 1.5e-6
	if call.CapUSD <= 0 || call.CapUSD > r.Unreserved()+rounding || call.Serial <= r.Serial {
		return errors.New("the call would pass the budget")
	}
	if r.Phase == Waiting {
		r.RunStatus = RunStatus{Phase: Running}
	}
	r.Serial = call.Serial
	r.Calls = append(r.Calls, call)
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
		r.hostServed(call.Host)
	}
	if e.Served && !e.Estimated {
		tally := r.TallyFor(call)
		*tally = Tally{tally.Calls + 1, micro(tally.CostUSD + e.CostUSD)}
	}
	unit := r.Unit(call.Unit)
	if unit == nil {
		return nil
	}
	unit.CostUSD = micro(unit.CostUSD + e.CostUSD)
	if e.Left == "" {
		return nil
	}
	if a := r.Attempt(call.Attempt); a != nil {
		a.replaceCommit(e.Left)
	} else {
		unit.remember().Work = Work{call.Base, e.Left}
	}
	return nil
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
	atOnce := float64(min(r.Limits.Jobs, left))
	return micro(r.CostUSD * share), time.Duration(float64(r.Worked) * share / atOnce), true
}

// Builds reports whether the call is a builder's.
func (c Call) Builds() bool { return c.Base != "" }
