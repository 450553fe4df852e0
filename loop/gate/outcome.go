package gate

import (
	"fmt"
	"time"

	"oac-guard/guards/evidence"
	"oac-guard/loop/sandbox"
	"oac-guard/state"
)

// outcome is how one command did, with what only its keeper knows.
type outcome struct {
	evidence.Outcome
	exit     int
	timedOut bool
	took     time.Duration
	// refusal is what the sandbox kept from it, to judge by its output.
	refusal sandbox.Refusal
}

// verifies reports whether the outcome is good enough for a verify command.
func (o outcome) verifies() bool { return o.Passed && !o.NoTests }

func (o outcome) passed() bool { return o.Passed }

// worthRerun is false where a second run would end as the first did, or take as long again.
func (o outcome) worthRerun() bool { return !o.timedOut && !o.CannotRun && !o.NoTests }

// mayBeTheMachine reports whether the same tree could pass at another time.
func (o outcome) mayBeTheMachine() bool { return o.timedOut || o.CannotRun || o.refusal.Path != "" }

func (o outcome) result() evidence.Result {
	return evidence.Result{Outcome: o.Outcome, TimedOut: o.timedOut, Took: o.took}
}

// finding says how the command failed. what introduces it, as in "the check".
func (o outcome) finding(rule, what, command string) state.Finding {
	how := fmt.Sprintf("failed (exit status %d)", o.exit)
	switch {
	case o.timedOut:
		how = "did not finish within limits.check_timeout"
	case o.CannotRun:
		how = "cannot run: a program or a script that it needs is missing"
	case o.NoTests:
		how = "ran no test"
		if rule == RuleVerify {
			rule = evidence.RuleNoTests
		}
	case o.exit == 0:
		how = "exited 0, but its output reports a failure"
	}
	if o.refusal.Path != "" {
		how += "; " + o.refusal.String()
	}
	return state.Redf(rule, "%s `%s` %s", what, command, how).Showing(o.Excerpt)
}

// storedIn is the check with this outcome as its latest.
func (o outcome) storedIn(check state.Check) state.Check {
	check.Green = o.Passed
	check.NoTests = check.NoTests && !o.Tested
	check.Failing = o.Failing
	check.Errors = o.Errors
	check.Ran = o.Ran
	check.Skipped = o.Skipped
	return check
}

// storedOutcome is what a check remembers of its latest outcome.
func storedOutcome(check state.Check) evidence.Outcome {
	return evidence.Outcome{Passed: check.Green, Failing: check.Failing, Errors: check.Errors, Ran: check.Ran, Skipped: check.Skipped}
}
