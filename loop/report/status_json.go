package report

import (
	"encoding/json"
	"io"
	"time"

	"oac-guard/state"
)

// StatusJSON is `status --json`. Its names are public: add to them, and change none.
type StatusJSON struct {
	Run   RunJSON    `json:"run"`
	Units []UnitJSON `json:"units"`
}

// RunJSON is the run as a whole.
type RunJSON struct {
	ID        string          `json:"id"`
	State     state.Phase     `json:"state"`
	Reason    state.Reason    `json:"reason"`
	Detail    string          `json:"detail,omitempty"`
	Until     time.Time       `json:"until,omitzero"`
	Checkout  string          `json:"checkout"`
	Plan      string          `json:"plan"`
	Branch    string          `json:"branch"`
	Base      string          `json:"base"`
	Tip       string          `json:"tip"`
	Done      int             `json:"done"`
	Total     int             `json:"total"`
	Ticks     int             `json:"ticks"`
	MaxTicks  int             `json:"max_ticks"`
	CostUSD   float64         `json:"cost_usd"`
	BudgetUSD float64         `json:"budget_usd"`
	Jobs      int             `json:"jobs"`
	Started   time.Time       `json:"started,omitzero"`
	Deadline  time.Time       `json:"deadline,omitzero"`
	Forecast  *ForecastJSON   `json:"forecast,omitempty"`
	Checks    []state.Check   `json:"checks,omitempty"`
	Notes     []state.Finding `json:"notes,omitempty"`
	StateDir  string          `json:"state_dir"`
	// Outages are the hosts whose calls go to a fallback for now.
	Outages []state.Outage `json:"outages,omitempty"`
	// Blind is set while no check runs tests.
	Blind bool `json:"blind,omitempty"`
	// Queue has the further plans of a run that has several.
	Queue []string `json:"queue,omitempty"`
	// Working is true while a process is at work on the run.
	Working bool `json:"working"`
	// MergedInto is set while the run has landed nothing since it was merged.
	MergedInto  string `json:"merged_into,omitempty"`
	PullRequest string `json:"pull_request,omitempty"`
}

// ForecastJSON is what the whole run is likely to cost, and when it is likely to end.
type ForecastJSON struct {
	CostUSD float64   `json:"cost_usd"`
	Finish  time.Time `json:"finish"`
}

// UnitJSON is one unit. Held work shows as pending, since it is not on the branch yet.
type UnitJSON struct {
	ID       string          `json:"id"`
	Title    string          `json:"title"`
	Status   state.Status    `json:"status"`
	Attempts int             `json:"attempts"`
	Commit   string          `json:"commit"`
	Findings []state.Finding `json:"findings"`
	Proof    state.Proof     `json:"proof,omitempty"`
	Reason   string          `json:"reason,omitempty"`
	CostUSD  float64         `json:"cost_usd,omitempty"`
	Held     bool            `json:"held,omitempty"`
	Running  *RunningJSON    `json:"running,omitempty"`
	// Proven is set only when an experiment showed that a test depends on the unit's change. TestsBy then says who wrote
	// that test, "owner" or "builder". For an accepted unit without it, NotProven says why.
	Proven    bool   `json:"proven"`
	TestsBy   string `json:"tests_by,omitempty"`
	NotProven string `json:"not_proven,omitempty"`

	basis state.Basis
}

// RunningJSON is a unit's open attempt.
type RunningJSON struct {
	Node      string    `json:"node"`
	Roles     []string  `json:"roles,omitempty"`
	Slot      int       `json:"slot"`
	Workspace string    `json:"workspace"`
	Began     time.Time `json:"began"`
}

// RunJSON describes the run without its units.
func (v View) RunJSON() RunJSON {
	run := RunJSON{
		ID:        v.ID,
		State:     v.Status.Phase,
		Reason:    v.Status.Reason,
		Detail:    v.Status.Detail,
		Until:     v.Status.Until,
		Blind:     v.isBlind(),
		Checkout:  v.Root,
		Plan:      v.Plan,
		Branch:    v.Branch,
		Base:      v.Base,
		Tip:       v.Tip,
		Done:      v.Count(state.Done),
		Total:     len(v.Units),
		Ticks:     v.Ticks,
		MaxTicks:  v.Limits.Ticks,
		CostUSD:   v.CostUSD,
		BudgetUSD: v.Limits.BudgetUSD,
		Jobs:      v.Limits.Jobs,
		Started:   v.Started,
		Deadline:  v.Limits.Deadline,
		Checks:    v.Checks,
		Notes:     v.Notes,
		Outages:   v.outages(),
		StateDir:  v.StateDir,
		Queue:     v.Queue,
		Working:   v.Working,
	}
	run.PullRequest = v.Pull.URL
	if v.IsMerged() {
		run.MergedInto = v.Merged.Into
	}
	if cost, takes, ok := v.Forecast(); ok && v.Status.Phase.Active() {
		run.Forecast = &ForecastJSON{v.CostUSD + cost, v.goesOn().Add(takes).UTC()}
	}
	return run
}

// JSON describes the run and every unit.
func (v View) JSON() StatusJSON {
	units := make([]UnitJSON, len(v.Units))
	for i := range v.Units {
		units[i] = v.unitJSON(&v.Units[i])
	}
	return StatusJSON{Run: v.RunJSON(), Units: units}
}

func (v View) unitJSON(u *state.Unit) UnitJSON {
	unit := UnitJSON{
		ID:       u.ID,
		Title:    u.Title,
		Status:   u.Status,
		Attempts: u.Attempts,
		Commit:   u.Commit,
		Findings: []state.Finding{},
		Proof:    u.Proof,
		CostUSD:  u.CostUSD,
		Proven:   u.Label().Proves(),
		TestsBy:  u.Label().Author(),
		basis:    u.Label(),
	}
	if isNotProven(u) {
		unit.NotProven = u.Label().WhyNot()
	}
	if u.Past != nil {
		unit.Findings = append(unit.Findings, u.Past.Findings...)
		unit.Reason = u.Past.Why
	}
	switch u.Status {
	case state.Held:
		unit.Status = state.Pending
		unit.Held = true
	case state.InProgress:
		unit.Running = v.running(v.AttemptAt(u.ID))
	}
	return unit
}

func (v View) running(a *state.Attempt) *RunningJSON {
	r := &RunningJSON{Node: a.Node, Slot: a.Slot, Workspace: v.Workspace(a.Slot), Began: a.Began}
	for _, call := range v.Calls {
		if call.Attempt == a.Serial {
			r.Roles = append(r.Roles, call.Role)
		}
	}
	return r
}

// WriteJSON prints JSON on one line.
func (v View) WriteJSON(w io.Writer) error {
	out := json.NewEncoder(w)
	out.SetEscapeHTML(false)
	return out.Encode(v.JSON())
}
