package state

import (
	"slices"
	"strings"
	"time"
)

// Every change of a run's status is decided in this file, or by Next, Reserve, Fault and TickFailed.

func statusChange(status RunStatus) []Event { return []Event{{StatusChanged: &status}} }

// Pause lets the attempts under way finish, and starts no other.
func (r *Run) Pause(detail string) []Event {
	if !r.Phase.Active() {
		return nil
	}
	return statusChange(RunStatus{Phase: Paused, Reason: ByOwner, Detail: detail})
}

// Stop ends the run for good.
func (r *Run) Stop() []Event {
	return statusChange(RunStatus{Phase: Stopped, Reason: ByOwner, Detail: "you stopped it"})
}

// Resume sets the limits, and lets the run go on if it can. edit is as for AfterEdit.
func (r *Run) Resume(limits Limits, edit string, now time.Time) (events []Event) {
	if limits != r.Limits {
		events = append(events, Event{Raised: &limits})
	}
	status := r.resumed(limits, now)
	if edit != "" {
		status = editedStatus(edit)
	}
	if status != r.RunStatus {
		events = append(events, statusChange(status)...)
	}
	return events
}

// resumed is where the run would stand if its owner let it go on under these limits.
func (r *Run) resumed(limits Limits, now time.Time) RunStatus {
	stillNoMoney := r.Reason == BudgetSpent && limits.BudgetUSD <= r.Limits.BudgetUSD
	if r.Phase == Complete || r.Reason == StateTampered || stillNoMoney {
		return r.RunStatus
	}
	trial := *r
	trial.Limits = limits
	trial.runAgain()
	if step := trial.Next(0, now); step.Action == ChangeStatus {
		return step.Status
	}
	return trial.RunStatus
}

func editedStatus(edit string) RunStatus {
	return RunStatus{Phase: Halted, Reason: PlanChanged, Detail: edit}
}

// MindsEdits reports whether an edit to the plan or the config would change the run's status.
func (r *Run) MindsEdits() bool { return !r.Phase.Ended() && r.Reason != StateTampered }

// AfterEdit halts a run whose plan or config was edited, and lets it go on once the bytes are back.
// edit says what differs from the approved files, and is empty if nothing does.
func (r *Run) AfterEdit(edit string) []Event {
	halted := r.Reason == PlanChanged
	switch {
	case !r.MindsEdits():
		return nil
	case edit != "" && !halted:
		return statusChange(editedStatus(edit))
	case edit == "" && halted:
		return statusChange(RunStatus{Phase: Running})
	}
	return nil
}

// StatusNow is the status with what no tick has recorded yet: an edit, as for AfterEdit, or the deadline.
func (r *Run) StatusNow(edit string, now time.Time) RunStatus {
	if events := r.AfterEdit(edit); len(events) > 0 {
		return *events[0].StatusChanged
	}
	hasWork := r.Phase.Active() && !r.Settled()
	if halt, late := r.PastDeadline(now); late && hasWork {
		return halt
	}
	return r.RunStatus
}

// TamperedStatus is that of a run whose files are not as oac-guard left them.
func TamperedStatus(what string) RunStatus {
	return RunStatus{Phase: Halted, Reason: StateTampered, Detail: what}
}

// ApprovalLost halts a run whose stored copy of what was approved is gone or changed.
func (r *Run) ApprovalLost(what string) []Event {
	if r.Reason == StateTampered || r.Phase.Ended() {
		return nil
	}
	return statusChange(TamperedStatus(what))
}

// HookNeverLoaded meets a host that dropped the hook. The gate does not depend on the hook, so the run pauses
// only once, and only if tools ran unguarded.
func (r *Run) HookNeverLoaded(toolCalls int) []Event {
	if r.Noted(RuleHookMissing) {
		return nil
	}
	note := Notef(RuleHookMissing, "the hook never loaded, so the agent's %d tool calls were not guarded", toolCalls)
	events := []Event{{Noted: &note}}
	if toolCalls > 0 && r.Phase.Active() {
		events = append(events, statusChange(RunStatus{Phase: Paused, Reason: HookMissing, Detail: note.Message})...)
	}
	return events
}

// WhyInterrupt says why a step that is under way must end now, if it must. attempt is zero for a step that
// belongs to none.
func (r *Run) WhyInterrupt(attempt int, now time.Time) string {
	_, late := r.PastDeadline(now)
	switch {
	case r.Phase == Stopped:
		return "the run was stopped"
	case r.Phase == Halted && r.Reason != PlanChanged:
		// An edit may well be to another unit, so the step may finish. No other starts until the owner approves.
		return "the run is halted: " + r.Detail
	case attempt == 0:
		return ""
	case late:
		return "the run's deadline has passed"
	case r.Attempt(attempt) == nil:
		return "the attempt has ended"
	}
	return ""
}

// FinalProof is how the whole plan did in a fresh checkout of the tip.
type FinalProof struct {
	// Checks are the run's, in their order.
	Checks []Check
	// Findings has a red one for each check that failed, and a note for each flaky command.
	Findings []Finding
	// Broken is the first unit whose verify no longer passes.
	Broken *Reopened
}

// Finish decides what follows the final proof: a unit is reopened, or else the run is complete or halts.
func (r *Run) Finish(proof FinalProof) (events []Event, reopens bool) {
	for _, flaky := range Only(proof.Findings, Green) {
		events = append(events, Event{Noted: &flaky})
	}
	red := Only(proof.Findings, Red)
	broken := proof.Broken
	if broken == nil && r.TurnedRed(proof.Checks) {
		broken = r.reopenLast(red)
	}
	if broken != nil {
		return append(events, Event{Reopened: broken}), true
	}
	status := RunStatus{Phase: Complete}
	linters, onlyLinters := r.oldFindingsIn(proof.Checks)
	switch {
	case len(red) == 0:
	case onlyLinters:
		note := Notef(RuleOldFindings, "still red, with only findings that were there before: `%s`", strings.Join(linters, "`, `"))
		events = append(events, Event{Noted: &note})
	default:
		status = RunStatus{Phase: Halted, Reason: ChecksRed, Detail: strings.TrimSpace(red[0].Message + "\n" + red[0].Output)}
	}
	return append(events, Event{Measured: &Measured{Checks: proof.Checks}}, Event{StatusChanged: &status}), false
}

// RuleOldFindings notes the linters that were still red when a run completed.
const RuleOldFindings = "gate.old-findings"

// oldFindingsIn names the red checks, if each is a linter with nothing new to say. Another check must have run tests and
// passed, or else a finding may be what keeps the tests from running.
func (r *Run) oldFindingsIn(now []Check) (linters []string, only bool) {
	testsPass := false
	for i, check := range now {
		switch {
		case check.Green:
			testsPass = testsPass || !check.NoTests
		case check.onlyRepeatsFindingsOf(r.Checks[i]):
			linters = append(linters, check.Command)
		default:
			return nil, false
		}
	}
	return linters, testsPass
}

// TurnedRed reports whether a check that passed for the unit at the tip fails now.
func (r *Run) TurnedRed(now []Check) bool {
	for i, check := range r.Checks {
		if check.Green && !now[i].Green {
			return !r.Unmeasured
		}
	}
	return false
}

func (r *Run) reopenLast(red []Finding) *Reopened {
	for _, unit := range slices.Backward(r.Units) {
		if unit.Proven() {
			red[0].Message = "in a fresh checkout, " + red[0].Message
			return &Reopened{Unit: unit.ID, Findings: red}
		}
	}
	return nil
}
