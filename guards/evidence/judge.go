package evidence

import (
	"slices"
	"time"

	"oac-guard/guards/evidence/recipe"
	"oac-guard/state"
	"oac-guard/state/plan"
)

// Attempt is a candidate whose commands have run.
type Attempt struct {
	Unit            plan.Unit
	Changes         []Change
	Base, Candidate Reader
	// Start reads the commit that the run began from. It is nil if that is the base.
	Start Reader
	// EarlierChanges gives those from Start to the base.
	EarlierChanges func() []Change
	// List lists the base's files.
	List   Lister
	Trials []Trial
}

// Trial is one command that passed on the candidate, or is no worse there.
type Trial struct {
	Command string
	// IsVerify is set for a command that is meant to show the unit done.
	IsVerify bool
	// Base is its outcome at the base, or nil if that is not known.
	Base *Outcome
	// Unmeasured is set for a check whose outcome at the base can be had from the lab.
	Unmeasured bool
	Candidate  Outcome
	Took       time.Duration
	// Adopted is set for a check that this attempt brings, and which the base therefore knows nothing of.
	Adopted bool
}

// isOwn tells the unit's verify and the checks from the verify of an earlier unit.
func (t Trial) isOwn() bool { return t.Base != nil || t.Unmeasured || t.Adopted }

// measure finds out how an unmeasured check does on the base.
func (t *Trial) measure(lab Lab) error {
	if !t.Unmeasured {
		return nil
	}
	base, err := lab.OnBase(t.Command)
	t.Base = &base
	t.Unmeasured = false
	return err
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
	OnBase(command string) (Outcome, error)
	// NotesFile is the absolute path of a file that a command may write, and that is absent when it starts.
	NotesFile() string
}

// Experiment is one command, to be run on the candidate under an overlay.
type Experiment struct {
	Overlay Overlay
	Command string
	// Label says what the overlay is, for the record.
	Label string
	// Limit is the time that it may take. Zero stands for that of a check.
	Limit time.Duration
	// OffRecord is set for a command of oac-guard's own, which is no evidence.
	OffRecord bool
}

// Result is how an experiment went.
type Result struct {
	Outcome
	TimedOut bool
	Took     time.Duration
	// Notes are what the command wrote to the NotesFile.
	Notes []byte
}

// Judgement is what the experiments showed.
type Judgement struct {
	Findings []state.Finding
	// Basis is the label. Proof is set if that proves the unit.
	Basis state.Basis
	Proof state.Proof
	// Experiments say in a sentence each what happened, for the reviewers and the owner.
	Experiments []string
}

// Judge makes the experiments that an attempt calls for, up to the first that finds something red.
// An attempt that calls for none costs no command.
func Judge(attempt Attempt, lab Lab) (Judgement, error) {
	adopted := pick(attempt.Trials, func(t Trial) bool { return t.Adopted })
	attempt.Trials = pick(attempt.Trials, func(t Trial) bool { return !t.Adopted })
	var findings []state.Finding
	rules := []func(Attempt, Lab) ([]state.Finding, error){onlyNotes, RunBaseTests, evadedTests, hollowVerify, suppressed}
	for _, rule := range rules {
		found, err := rule(attempt, lab)
		findings = append(findings, found...)
		if err != nil || state.Any(found, state.Red) {
			return Judgement{Findings: findings}, err
		}
	}
	attempt.Trials = append(attempt.Trials, adopted...)
	judgement, err := label(attempt, lab, hasRule(findings, RuleTestsChanged))
	judgement.Findings = slices.Concat(findings, questions(attempt), judgement.Findings)
	return judgement, err
}

func label(attempt Attempt, lab Lab, editedOldTests bool) (Judgement, error) {
	switch {
	case len(attempt.Changes) == 0:
		return Judgement{Basis: state.Unchanged}, nil
	case attempt.Unit.ExpectRed:
		return Judgement{Basis: state.TestsFirst}, nil
	}
	return prove(attempt, lab, editedOldTests)
}

func hasRule(findings []state.Finding, rule string) bool {
	return slices.ContainsFunc(findings, func(f state.Finding) bool { return f.Rule == rule })
}

// hollowVerify catches a test script that the attempt itself wrote, and which the base's tests therefore cannot judge.
func hollowVerify(attempt Attempt, _ Lab) ([]state.Finding, error) {
	const message = "the verify command `%s` starts nothing that could fail; make it run real tests"
	var findings []state.Finding
	for _, command := range attempt.Unit.Verify {
		// One that ends in `|| true` is the plan's own fault. It proves nothing, and no builder could mend it.
		mayFailAsWritten := recipe.Trace(command, func(string) []byte { return nil }).MayFail
		if mayFailAsWritten && Hollow(command, attempt.Candidate) {
			findings = append(findings, state.Redf(RuleNoTests, message, command))
		}
	}
	return findings, nil
}
