package state

import (
	"time"

	"oac-guard/state/flow"
)

// Event is one fact in a run's journal. Exactly one field is set.
type Event struct {
	Started       *Started    `json:"started,omitempty"`
	Approved      *Approved   `json:"approved,omitempty"`
	Repaired      *Repaired   `json:"repaired,omitempty"`
	StatusChanged *RunStatus  `json:"stood,omitempty"`
	HostOut       *HostOut    `json:"host_out,omitempty"`
	Faulted       *RunStatus  `json:"faulted,omitempty"`
	Failed        *Failed     `json:"failed,omitempty"`
	Raised        *Limits     `json:"raised,omitempty"`
	Measured      *Measured   `json:"measured,omitempty"`
	Began         *Attempt    `json:"began,omitempty"`
	Calling       *Call       `json:"calling,omitempty"`
	Called        *Called     `json:"called,omitempty"`
	Built         *Built      `json:"built,omitempty"`
	Checked       *Checked    `json:"checked,omitempty"`
	Answered      *Answered   `json:"answered,omitempty"`
	Moved         *Moved      `json:"moved,omitempty"`
	FellBack      *FellBack   `json:"fell_back,omitempty"`
	Refused       *Refused    `json:"refused,omitempty"`
	Accepted      *Accepted   `json:"accepted,omitempty"`
	Escalated     *Escalated  `json:"escalated,omitempty"`
	Added         *Added      `json:"added,omitempty"`
	TookIn        *Incoming   `json:"took_in,omitempty"`
	Rejected      *Rejected   `json:"rejected,omitempty"`
	Reopened      *Reopened   `json:"reopened,omitempty"`
	Restacked     *Restacked  `json:"restacked,omitempty"`
	PlanMarked    *PlanMarked `json:"ticked,omitempty"`
	OwnerActed    *OwnerActed `json:"overruled,omitempty"`
	Steered       *Steer      `json:"steered,omitempty"`
	Noted         *Finding    `json:"noted,omitempty"`
	Extended      *Extended   `json:"extended,omitempty"`
	HereChanged   *Here       `json:"lent,omitempty"`
	Merged        *Merged     `json:"merged,omitempty"`
	PullChanged   *Pull       `json:"pull,omitempty"`
}

// Started opens a run.
type Started struct {
	Origin
	Branch string  `json:"branch"`
	Checks []Check `json:"checks,omitempty"`
	Here   Here    `json:"here,omitzero"`
	Approved
}

// Approved puts a plan and its terms in force.
type Approved struct {
	Hashes Hashes    `json:"seals"`
	Limits Limits    `json:"limits"`
	Units  []Planned `json:"units"`
	// Commands are the checks in force, less the adopted ones.
	Commands []string `json:"commands,omitempty"`
}

// Planned is a unit as the owner approved it.
type Planned struct {
	Spec
	// Was is the unit's id before this approval; empty for a new unit.
	Was string `json:"was,omitempty"`
	// Edited gives a unit that was stuck a new round.
	Edited     bool `json:"edited,omitempty"`
	MarkedDone bool `json:"ticked,omitempty"`
	// GoesOn keeps the attempt that is under way, since nothing that its agents were told has changed.
	GoesOn bool `json:"goes_on,omitempty"`
	// Joins takes in a unit that was left out from the start.
	Joins bool `json:"joins,omitempty"`
	// LeftOut says why the unit is not to run.
	LeftOut string `json:"left_out,omitempty"`
}

// Repaired goes on from a whole state, after the journal could not be trusted.
type Repaired struct {
	Damage string `json:"damage"`
	Run    *Run   `json:"run"`
}

// Failed is a tick that ended in an error of oac-guard's own.
type Failed struct {
	Cause string `json:"cause"`
}

// Measured is how the checks did on the tip.
type Measured struct {
	Checks []Check `json:"checks,omitempty"`
}

// Called ends a call.
type Called struct {
	Serial    int           `json:"serial"`
	Ending    string        `json:"ending"`
	CostUSD   float64       `json:"cost_usd"`
	Estimated bool          `json:"estimated,omitempty"`
	Took      time.Duration `json:"took,omitempty"`
	// Served is set when the host did its part, whatever the agent made of it.
	Served bool `json:"served,omitempty"`
	// Left is the commit of what a builder left, finished or not.
	Left string `json:"left,omitempty"`
	// Denials are what the hook says it stopped. An agent could have written them, so they decide nothing.
	Denials []Denial `json:"denials,omitempty"`
}

// RuleHostDenied stands for any rule of the host's own, or of the user's in its settings.
const RuleHostDenied = "host.permission"

// Denial is one tool call that the hook or the host stopped.
type Denial struct {
	Rule    string `json:"rule"`
	Subject string `json:"subject"`
}

// By says who stopped the call.
func (d Denial) By() string {
	if d.Rule == RuleHostDenied {
		return "host"
	}
	return "hook"
}

// Built ends the builder's part of a node.
type Built struct {
	Attempt int `json:"attempt"`
	Build
}

// Extended is how an extension did at one point. Successes are recorded only after a failure.
type Extended struct {
	// Breaker names the extension and the point.
	Breaker string `json:"breaker"`
	Failure string `json:"failure,omitempty"`
}

// Checked records evidence, and the candidate that it is about.
type Checked struct {
	Attempt  int      `json:"attempt"`
	Base     string   `json:"base"`
	Evidence Evidence `json:"evidence"`
}

// Answered records one role's answer.
type Answered struct {
	Attempt int `json:"attempt"`
	Answer
}

// Moved follows a pass edge.
type Moved struct {
	Attempt int    `json:"attempt"`
	To      string `json:"to"`
}

// FellBack replaces an attempt's candidate by the unit's last one that drew only yellow findings.
type FellBack struct {
	Attempt int `json:"attempt"`
}

// Refused ends an attempt whose work is not taken.
type Refused struct {
	Attempt  int          `json:"attempt"`
	Verdict  flow.Verdict `json:"verdict"`
	Status   Status       `json:"status"`
	Why      string       `json:"why,omitempty"`
	Next     string       `json:"next,omitempty"`
	Findings []Finding    `json:"findings,omitempty"`
	Refusal  *Refusal     `json:"refusal,omitempty"`
	Work     Work         `json:"work,omitzero"`
	// Fallback keeps the attempt, in case the next does worse.
	Fallback bool `json:"fallback,omitempty"`
}

// Accepted ends an attempt whose work is taken.
type Accepted struct {
	Attempt int `json:"attempt"`
	// As is a commit with the same files that lands in the place of the attempt's, where that needs other parents.
	As string `json:"as,omitempty"`
}

// Escalated ends an attempt by putting a helper unit before its unit.
type Escalated struct {
	Attempt int     `json:"attempt"`
	Helper  Spec    `json:"helper"`
	Request Request `json:"request"`
}

// Reopened sends an accepted unit back, because its proof no longer holds.
type Reopened struct {
	Unit     string    `json:"unit"`
	Findings []Finding `json:"findings"`
}

// Restacked moves the held commits onto the tip. Units that have no commit in it go back to pending.
type Restacked struct {
	On      string   `json:"on"`
	Commits []string `json:"commits,omitempty"`
}

// PlanMarked adds the commit that marks the done units in the plan.
type PlanMarked struct {
	Work
	Sum string `json:"sum"`
}

// OwnerAction is something that only the owner may do to a unit.
type OwnerAction string

// The owner's actions.
const (
	Retry OwnerAction = "retry"
	Skip  OwnerAction = "skip"
	Force OwnerAction = "pass"
	Goto  OwnerAction = "goto"
	// Cancel parks a running unit. Interrupt ends its attempt too, but leaves it to be started again.
	Cancel    OwnerAction = "cancel"
	Interrupt OwnerAction = "interrupt"
)

// OwnerActed is the owner's decision on a unit.
type OwnerActed struct {
	Unit   string      `json:"unit"`
	Action OwnerAction `json:"ruling"`
	Why    string      `json:"why,omitempty"`
	Node   string      `json:"node,omitempty"`
	// LastWords are those of a landed unit's builder, which the state had let go.
	LastWords string `json:"last_words,omitempty"`
	// Lands is the work that a forced pass puts on the tip.
	Lands Work `json:"lands,omitzero"`
}
