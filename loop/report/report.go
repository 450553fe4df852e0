package report

import (
	"cmp"
	"slices"
	"time"

	"oac-guard/state"
	"oac-guard/state/flow"
)

// Report is the report on a whole run, and its JSON.
type Report struct {
	Run RunJSON `json:"run"`
	// NotProven are the units that are done with no experiment in their favour, each with the reason.
	NotProven []Need `json:"not_proven"`
	// Needs is what waits for the owner, the most pressing first.
	Needs []Need       `json:"needs_owner"`
	Units []UnitReport `json:"units"`
	// Costs has an entry for each unit, node and role that was called.
	Costs   []Cost `json:"costs"`
	Stopped []Stop `json:"stopped"`

	view  View
	facts Facts
}

// Facts are what a report needs besides the journal.
type Facts struct {
	// Manual gives a unit's steps for the owner.
	Manual func(unit string) []string
	// Patch gives the start of a diff, and reports whether there is more.
	Patch func(work state.Work, limit int64) (text string, cut bool, err error)
	// Conflicts are the files that keep the run from merging into the branch that it began from.
	Conflicts []string
	Proposals []state.Proposal
}

// Need is one thing for the owner to see to.
type Need struct {
	Kind    string `json:"kind"`
	Unit    string `json:"unit,omitempty"`
	Message string `json:"message"`
	Command string `json:"command,omitempty"`
	// Text is what has to be read whole: a builder's question, or a diff.
	Text string `json:"text,omitempty"`
}

// UnitReport is a unit with its history. Its evidence is that of its last attempt, with paths from the run's state folder.
type UnitReport struct {
	UnitJSON
	Size        state.DiffSize `json:"size"`
	Seconds     float64        `json:"seconds"`
	History     []Span         `json:"history,omitempty"`
	Ran         []state.Ran    `json:"ran,omitempty"`
	Experiments []string       `json:"experiments,omitempty"`
	Reviews     []state.Answer `json:"reviews,omitempty"`
	Screenshots []string       `json:"screenshots,omitempty"`
	Artifacts   []string       `json:"artifacts,omitempty"`
	// Summary and Tips are its latest builder's own words.
	Summary string   `json:"builder_summary,omitempty"`
	Tips    []string `json:"builder_notes,omitempty"`

	// landed is the work of its accepted attempts, and tried that of its last one.
	landed []state.Work
	tried  state.Work
}

// works are the changes to show as the unit's.
func (u UnitReport) works() []state.Work {
	if len(u.landed) > 0 && u.Status.Settled() {
		return u.landed
	}
	if u.tried.Changed() {
		return []state.Work{u.tried}
	}
	return u.landed
}

// Span is one attempt in time. Its verdict is empty if it reached none.
type Span struct {
	Attempt  int             `json:"attempt"`
	Began    time.Time       `json:"began"`
	Ended    time.Time       `json:"ended"`
	Verdict  flow.Verdict    `json:"verdict,omitempty"`
	Findings []state.Finding `json:"findings,omitempty"`
}

// Cost adds up the calls of one role at one node of one unit.
type Cost struct {
	Unit    string  `json:"unit"`
	Node    string  `json:"node"`
	Role    string  `json:"role"`
	Calls   int     `json:"calls"`
	CostUSD float64 `json:"cost_usd"`
}

// Stop is a call that the hook or the host denied, or an attempt that the gate refused.
type Stop struct {
	Unit    string `json:"unit"`
	By      string `json:"by"`
	Rule    string `json:"rule"`
	Subject string `json:"subject"`
}

// costsBy adds the costs up under other names, the dearest first.
func (r Report) costsBy(nameOf func(Cost) string) (sums []Cost) {
	places := map[string]int{}
	for _, cost := range r.Costs {
		name := nameOf(cost)
		place, known := places[name]
		if !known {
			place = len(sums)
			places[name] = place
			sums = append(sums, Cost{Role: name})
		}
		sums[place].Calls += cost.Calls
		sums[place].CostUSD += cost.CostUSD
	}
	slices.SortStableFunc(sums, func(a, b Cost) int { return cmp.Compare(b.CostUSD, a.CostUSD) })
	return sums
}

// ProofWords says in words how the unit was proven, if it was.
func (u UnitReport) ProofWords() string {
	if u.Proof == "" {
		return ""
	}
	return proofWords(u.Proof, u.basis)
}

// Diff is the size of the unit's change in a few characters.
func (u UnitReport) Diff() string {
	if u.Size.Files == 0 {
		return ""
	}
	return diffWords(u.Size)
}

// Took is the time of all the unit's attempts.
func (u UnitReport) Took() string { return span(time.Duration(u.Seconds * float64(time.Second))) }
