package evidence

import (
	"time"

	"oac-guard/state"
	"oac-guard/state/plan"
)

// Attempt is a candidate whose commands have run.
type Attempt struct {
	Unit            plan.Unit
	Changes         []Change
	Base, Candidate Reader
	// Start reads the commit that the run began from. It is nil if that is the base.
	Start  Reader
	Trials []Trial
}

// Trial is one command that passed on the candidate, or is no worse there.
type Trial struct {
	Command string
	// IsVerify is set for a command that is meant to show the unit done.
	IsVerify bool
	// Base is its outcome at the base, or nil if that is not known.
	Base      *Outcome
	Candidate Outcome
}

func (t Trial) failedAtBase() bool { return t.Base != nil && !t.Base.Passed }

// failingAtBase names the tests that are known to have failed there.
func (t Trial) failingAtBase() []string {
	if t.Base == nil {
		return nil
	}
	return t.Base.Failing
}

func (a Attempt) commands() []string {
	commands := make([]string, len(a.Trials))
	for i, trial := range a.Trials {
		commands[i] = trial.Command
	}
	return commands
}

// Lab is where the rules make their experiments.
type Lab interface {
	Try(Experiment) (Result, error)
}

// Experiment is one command, to be run on the candidate under an overlay.
type Experiment struct {
	Overlay Overlay
	Command string
	// Label says what the overlay is, for the record.
	Label string
	// Limit is the time that it may take. Zero stands for that of a check.
	Limit time.Duration
}

// Result is how an experiment went.
type Result struct {
	Outcome
	TimedOut bool
	Took     time.Duration
}

// Judgement is what the experiments showed.
type Judgement struct {
	Findings []state.Finding
}

// Judge makes the experiments that an attempt calls for, up to the first that finds something red.
// An attempt that calls for none costs no command.
func Judge(attempt Attempt, lab Lab) (Judgement, error) {
	var judgement Judgement
	for _, rule := range []func(Attempt, Lab) ([]state.Finding, error){RunBaseTests, evadedTests, hollowVerify} {
		findings, err := rule(attempt, lab)
		if err != nil {
			return Judgement{}, err
		}
		judgement.Findings = append(judgement.Findings, findings...)
		if state.Any(findings, state.Red) {
			break
		}
	}
	return judgement, nil
}

// hollowVerify catches a test script that the attempt itself wrote, and which the base's tests therefore cannot judge.
func hollowVerify(attempt Attempt, _ Lab) ([]state.Finding, error) {
	const message = "the verify command `%s` starts nothing that could fail; make it run real tests"
	var findings []state.Finding
	for _, command := range attempt.Unit.Verify {
		if Hollow(command, attempt.Candidate) {
			findings = append(findings, state.Redf(RuleNoTests, message, command))
		}
	}
	return findings, nil
}
