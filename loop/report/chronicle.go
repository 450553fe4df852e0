package report

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"oac-guard/state"
	"oac-guard/state/flow"
)

// Chronicle gathers from a run's events what its state does not keep. Its zero value is ready.
type Chronicle struct {
	units map[string]*UnitReport
	costs []Cost
	// costAt finds the place in costs of a unit, node and role.
	costAt  map[Cost]int
	stopped []Stop
	// failed has the last failure of each extension that did not take part in an attempt.
	failed map[string]string
}

// Add takes the next event, with the state just before it.
func (c *Chronicle) Add(before *state.Run, e state.Event, at time.Time) {
	if c.units == nil {
		c.units = map[string]*UnitReport{}
		c.costAt = map[Cost]int{}
		c.failed = map[string]string{}
	}
	a := before.Attempt(e.Attempt())
	switch {
	case e.Approved != nil:
		renamed := maps.Clone(c.units)
		for _, planned := range e.Approved.Units {
			renamed[planned.ID] = c.units[planned.Was]
		}
		c.units = renamed
	case e.Began != nil:
		unit := cmp.Or(c.units[e.Began.Unit], &UnitReport{})
		unit.History = append(unit.History, Span{Attempt: e.Began.Number, Began: at, Ended: at})
		c.units[e.Began.Unit] = unit
	case e.Extended != nil && e.Extended.Failure != "":
		c.failed[e.Extended.Breaker] = e.Extended.Failure
	case e.OwnerActed != nil && c.units[e.OwnerActed.Unit] != nil:
		c.units[e.OwnerActed.Unit].land(e.OwnerActed.Lands)
	case e.Rejected != nil:
		c.takeOut(*e.Rejected)
	case e.Called != nil:
		c.addCall(before, *e.Called)
	case a != nil && c.units[a.Unit] != nil:
		c.addToAttempt(a, e, at)
	}
}

func (c *Chronicle) addCall(before *state.Run, e state.Called) {
	call, found := openCall(before, e)
	if !found {
		return
	}
	key := Cost{Unit: call.Unit, Node: call.Node, Role: call.Role}
	place, known := c.costAt[key]
	if !known {
		place = len(c.costs)
		c.costAt[key] = place
		c.costs = append(c.costs, key)
	}
	c.costs[place].Calls++
	c.costs[place].CostUSD += e.CostUSD
	for _, denial := range e.Denials {
		c.stopped = append(c.stopped, Stop{Unit: call.Unit, By: denial.By(), Rule: denial.Rule, Subject: denial.Subject})
	}
}

func (c *Chronicle) addToAttempt(a *state.Attempt, e state.Event, at time.Time) {
	unit := c.units[a.Unit]
	last := &unit.History[len(unit.History)-1]
	last.Ended = at
	switch {
	case e.Built != nil:
		unit.Summary = e.Built.Summary
		unit.Tips = e.Built.Tips
		unit.tried = a.Work
	case e.Accepted != nil:
		last.Findings = a.Findings()
		unit.land(a.Work)
		last.Verdict = flow.Pass
		unit.keepEvidence(a)
	case e.Refused != nil:
		last.Verdict = e.Refused.Verdict
		last.Findings = e.Refused.Findings
		unit.keepEvidence(a)
		reds := state.Only(e.Refused.Findings, state.Red)
		if len(reds) > 0 && reds[0].Rule != state.RuleBlocked {
			c.stopped = append(c.stopped, Stop{Unit: a.Unit, By: "gate", Rule: reds[0].Rule, Subject: reds[0].Message})
		}
	}
}

func (u *UnitReport) land(work state.Work) {
	if work.Changed() {
		u.landed = append(u.landed, work)
	}
}

// takeOut forgets the landings of units that go back to their builders. A rejected unit keeps showing what was rejected.
func (c *Chronicle) takeOut(e state.Rejected) {
	for _, back := range e.SentBack {
		if unit := c.units[back.Unit]; unit != nil {
			unit.landed = nil
		}
	}
}

// LastWords are those of the unit's latest builder.
func (c *Chronicle) LastWords(unit string) string {
	return cmp.Or(c.units[unit], &UnitReport{}).Summary
}

// keepEvidence puts that of an ended attempt in place of the one before.
func (u *UnitReport) keepEvidence(a *state.Attempt) {
	found := cmp.Or(a.Evidence, &state.Evidence{})
	u.Size = found.Size
	u.Artifacts = found.Artifacts
	u.Experiments = found.Experiments
	u.Reviews = a.Answers
	u.Ran = found.Ran
	for _, answer := range a.Answers {
		u.Ran = slices.Concat(u.Ran, answer.Ran)
	}
	u.Screenshots = nil
	for _, shot := range found.Screenshots {
		u.Screenshots = append(u.Screenshots, shot.File)
	}
}

// Report joins the chronicle with the run as it stands.
func (c *Chronicle) Report(v View, facts Facts) Report {
	status := v.JSON()
	r := Report{
		Run:       status.Run,
		NotProven: v.notProven(),
		Needs:     v.needs(facts),
		// An empty list is [] in JSON, and never null.
		Costs:   append([]Cost{}, c.costs...),
		Stopped: append([]Stop{}, c.stopped...),
		view:    v,
		facts:   facts,
	}
	for _, extension := range slices.Sorted(maps.Keys(c.failed)) {
		if !v.Broken(extension) {
			message := "the extension " + extension + " failed: " + c.failed[extension]
			r.Needs = append(r.Needs, Need{Kind: needNote, Message: message, Command: "oac-guard log"})
		}
	}
	r.Units = slices.Grow(r.Units, len(status.Units))
	for _, u := range status.Units {
		var unit UnitReport
		if told := c.units[u.ID]; told != nil {
			unit = *told
		}
		unit.UnitJSON = u
		for _, attempt := range unit.History {
			unit.Seconds += attempt.Ended.Sub(attempt.Began).Seconds()
		}
		r.Units = append(r.Units, unit)
	}
	return r
}
