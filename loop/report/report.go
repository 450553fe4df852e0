package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"oac-guard/state"
	"oac-guard/state/flow"
)

// Report is the report on a whole run, and its JSON.
type Report struct {
	Run RunJSON `json:"run"`
	// Needs is what waits for the owner, the most pressing first.
	Needs []Need       `json:"needs_owner"`
	Units []UnitReport `json:"units"`
	// Costs has an entry for each unit, node and role that was called.
	Costs   []Cost `json:"costs"`
	Stopped []Stop `json:"stopped"`

	view View
}

// Need is one thing for the owner to see to.
type Need struct {
	Kind    string `json:"kind"`
	Unit    string `json:"unit,omitempty"`
	Message string `json:"message"`
	Command string `json:"command,omitempty"`
}

// UnitReport is a unit with its history. Its evidence is that of its last attempt, with paths from the run's state folder.
type UnitReport struct {
	UnitJSON
	Size        state.DiffSize `json:"size"`
	Seconds     float64        `json:"seconds"`
	History     []Span         `json:"history,omitempty"`
	Ran         []state.Ran    `json:"ran,omitempty"`
	Reviews     []state.Answer `json:"reviews,omitempty"`
	Screenshots []string       `json:"screenshots,omitempty"`
	Artifacts   []string       `json:"artifacts,omitempty"`
}

// Span is one attempt in time. Its verdict is empty if it reached none.
type Span struct {
	Attempt int          `json:"attempt"`
	Began   time.Time    `json:"began"`
	Ended   time.Time    `json:"ended"`
	Verdict flow.Verdict `json:"verdict,omitempty"`
}

// Cost adds up the calls of one role at one node of one unit.
type Cost struct {
	Unit    string  `json:"unit"`
	Node    string  `json:"node"`
	Role    string  `json:"role"`
	Calls   int     `json:"calls"`
	CostUSD float64 `json:"cost_usd"`
}

// Stop is a call that the hook denied, or an attempt that the gate refused.
type Stop struct {
	Unit    string `json:"unit"`
	By      string `json:"by"`
	Rule    string `json:"rule"`
	Subject string `json:"subject"`
}

// Chronicle gathers from a run's events what its state does not keep.
type Chronicle struct {
	units   map[string]*UnitReport
	costs   []Cost
	costAt  map[Cost]int
	stopped []Stop
	// failed has the last failure of each extension that did not take part in an attempt.
	failed map[string]string
}

// Add takes the next event, with the state just before it.
func (c *Chronicle) Add(before *state.Run, e state.Event, at time.Time) {
	if c.units == nil {
		c.units, c.costAt, c.failed = map[string]*UnitReport{}, map[Cost]int{}, map[string]string{}
	}
	switch a := before.Attempt(e.Attempt()); {
	case e.Approved != nil:
		renamed := maps.Clone(c.units)
		for _, planned := range e.Approved.Units {
			renamed[planned.ID] = c.units[planned.Was]
		}
		c.units = renamed
	case e.Began != nil:
		unit := cmp.Or(c.units[e.Began.Unit], &UnitReport{})
		c.units[e.Began.Unit], unit.History = unit, append(unit.History, Span{Attempt: e.Began.Number, Began: at, Ended: at})
	case e.Extended != nil && e.Extended.Failure != "":
		c.failed[e.Extended.Breaker] = e.Extended.Failure
	case e.Called != nil:
		c.addCall(before, *e.Called)
	case a != nil && c.units[a.Unit] != nil:
		c.addToAttempt(a, e, at)
	}
}

func (c *Chronicle) addCall(before *state.Run, e state.Called) {
	for _, call := range before.Calls {
		if call.Serial != e.Serial {
			continue
		}
		key := Cost{Unit: call.Unit, Node: call.Node, Role: call.Role}
		if _, known := c.costAt[key]; !known {
			c.costAt[key], c.costs = len(c.costs), append(c.costs, key)
		}
		c.costs[c.costAt[key]].Calls++
		c.costs[c.costAt[key]].CostUSD += e.CostUSD
		for _, denial := range e.Denials {
			c.stopped = append(c.stopped, Stop{call.Unit, "hook", denial.Rule, denial.Subject})
		}
	}
}

func (c *Chronicle) addToAttempt(a *state.Attempt, e state.Event, at time.Time) {
	unit := c.units[a.Unit]
	last := &unit.History[len(unit.History)-1]
	switch last.Ended = at; {
	case e.Accepted != nil:
		last.Verdict = flow.Pass
	case e.Refused != nil:
		last.Verdict = e.Refused.Verdict
		if reds := state.Only(e.Refused.Findings, state.Red); len(reds) > 0 && reds[0].Rule != state.RuleBlocked {
			c.stopped = append(c.stopped, Stop{a.Unit, "gate", reds[0].Rule, reds[0].Message})
		}
	default:
		return
	}
	found := cmp.Or(a.Evidence, &state.Evidence{})
	unit.Size, unit.Ran, unit.Artifacts, unit.Reviews, unit.Screenshots = found.Size, found.Ran, found.Artifacts, a.Answers, nil
	for _, answer := range a.Answers {
		unit.Ran = slices.Concat(unit.Ran, answer.Ran)
	}
	for _, shot := range found.Screenshots {
		unit.Screenshots = append(unit.Screenshots, shot.File)
	}
}

// Report joins the chronicle with the run as it stands. manual gives a unit's steps for the owner.
func (c *Chronicle) Report(v View, manual func(unit string) []string) Report {
	status := v.JSON()
	m := Report{Run: status.Run, Needs: v.needs(manual), Costs: append([]Cost{}, c.costs...), Stopped: append([]Stop{}, c.stopped...), view: v}
	for _, breaker := range slices.Sorted(maps.Keys(c.failed)) {
		if !v.Broken(breaker) {
			m.Needs = append(m.Needs, Need{Kind: "note", Message: "the extension " + breaker + " failed: " + c.failed[breaker], Command: "oac-guard log"})
		}
	}
	for _, u := range status.Units {
		unit := *cmp.Or(c.units[u.ID], &UnitReport{})
		unit.UnitJSON = u
		for _, attempt := range unit.History {
			unit.Seconds += attempt.Ended.Sub(attempt.Began).Seconds()
		}
		m.Units = append(m.Units, unit)
	}
	return m
}

// costsBy adds the costs up under other names, the dearest first.
func (m Report) costsBy(name func(Cost) string) (sums []Cost) {
	at := map[string]int{}
	for _, cost := range m.Costs {
		if _, known := at[name(cost)]; !known {
			at[name(cost)], sums = len(sums), append(sums, Cost{Role: name(cost)})
		}
		sums[at[name(cost)]].Calls += cost.Calls
		sums[at[name(cost)]].CostUSD += cost.CostUSD
	}
	slices.SortStableFunc(sums, func(a, b Cost) int { return cmp.Compare(b.CostUSD, a.CostUSD) })
	return sums
}

// Proven says in words how the unit was proven, if it was.
func (u UnitReport) Proven() string {
	if u.Proof == "" {
		return ""
	}
	return proofWords(u.Proof)
}

// Diff is the size of the unit's change in a few characters.
func (u UnitReport) Diff() string {
	if u.Size.Files == 0 {
		return ""
	}
	return fmt.Sprintf("%s, +%d -%d", counted(u.Size.Files, "file"), u.Size.Added, u.Size.Removed)
}

// Took is the time of all the unit's attempts.
func (u UnitReport) Took() string { return span(time.Duration(u.Seconds * float64(time.Second))) }
