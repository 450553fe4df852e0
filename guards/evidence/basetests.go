package evidence

import (
	"bytes"
	"fmt"
	"slices"

	"oac-guard/guards/evidence/suite"
	"oac-guard/guards/lang"
	"oac-guard/state"
)

// RunBaseTests runs the commands again with the tests, and whatever defines a check, as they were at the base.
//
// It finds nothing if they pass. Otherwise each command that fails gives one finding whose Output is that failure:
// a red RuleTestsWeakened, or RuleTestsChanged, which is a question for the reviewers. Equal reasons are given once.
func RunBaseTests(attempt Attempt, lab Lab) ([]state.Finding, error) {
	if len(attempt.Trials) == 0 {
		return nil, nil
	}
	overlay := baseTests(attempt)
	if overlay.Empty() {
		return nil, nil
	}
	edits := testEdits{attempt: attempt, ledger: newLedger(attempt.Changes), overlaid: overlay.Paths()}
	var findings []state.Finding
	seen := map[offence]bool{}
	for i := range attempt.Trials {
		trial := &attempt.Trials[i]
		old, err := edits.tryBaseTests(lab, overlay, *trial)
		if err != nil {
			return nil, err
		}
		if !old.Passed || edits.ledger.shrinks() {
			if err := trial.measure(lab); err != nil {
				return nil, err
			}
		}
		failure, fails := edits.oldFailure(*trial, old)
		if !fails {
			continue
		}
		found := edits.weakening(failure)
		if !seen[found] {
			seen[found] = true
			findings = append(findings, edits.report(failure, found).Showing(old.Excerpt))
		}
	}
	return findings, nil
}

// tryBaseTests gives a new failure a second run, as it may be a flake. That of a test which the attempt edited is not.
func (e testEdits) tryBaseTests(lab Lab, overlay Overlay, trial Trial) (Outcome, error) {
	experiment := Experiment{Overlay: overlay, Command: trial.Command, Label: "the old tests"}
	result, err := lab.Try(experiment)
	if err != nil {
		return Outcome{}, err
	}
	explained := slices.ContainsFunc(result.Failing, func(name string) bool { return lang.IsLoadFailure(name) || e.ledger.isEdited(name) })
	mayBeFlake := !result.Passed && !result.TimedOut && !explained
	if mayBeFlake && trial.Candidate.Passed {
		experiment.Label += ", a rerun"
		result, err = lab.Try(experiment)
	}
	return result.Outcome, err
}

// testEdits is what an attempt did to the tests and to the definitions of its commands.
type testEdits struct {
	attempt Attempt
	ledger  ledger
	// overlaid are the files that were put back or taken out to run the base's tests, sorted.
	overlaid []string
}

func (e testEdits) isOverlaid(file string) bool {
	_, found := slices.BinarySearch(e.overlaid, file)
	return found
}

// atStart is the file at the run's start, if an earlier unit of the run has written or changed it since.
func (e testEdits) atStart(file string) (content []byte, changedInRun bool) {
	if e.attempt.Start == nil || file == "" {
		return nil, false
	}
	content = e.attempt.Start(file)
	return content, content == nil || !bytes.Equal(content, e.attempt.Base(file))
}

// oldFailure is a command that fails with the base's tests.
type oldFailure struct {
	trial Trial
	// old is its outcome with them.
	old Outcome
	// broken names the tests that fail only then.
	broken []string
}

// asAWhole reports whether the old tests did not even load, so that any of them may be the one that objects.
func (f oldFailure) asAWhole() bool {
	return len(f.broken) == 0 || slices.ContainsFunc(f.broken, lang.IsLoadFailure)
}

// oldFailure reports whether the base's tests object to anything that the new ones let pass.
func (e testEdits) oldFailure(trial Trial, old Outcome) (oldFailure, bool) {
	failure := oldFailure{trial: trial, old: old}
	if old.Passed || old.NoTests {
		failure.broken = e.lostWithTheirFile(trial)
		return failure, len(failure.broken) > 0
	}
	if len(NewlyFailing(trial.Candidate, old)) == 0 {
		return failure, false
	}
	broken := without(old.Failing, trial.Candidate.Failing)
	// A new test may need the new fixtures, and was never one of the base's.
	failure.broken = pick(broken, func(name string) bool {
		return !e.ledger.isNew(name) || slices.Contains(trial.failingAtBase(), name)
	})
	return failure, len(failure.broken) > 0 || len(broken) == 0
}

// lostWithTheirFile are the inline tests that failed at the base and went with their file, so that no overlay can run them.
func (e testEdits) lostWithTheirFile(trial Trial) []string {
	var names []string
	for _, f := range e.ledger.fates {
		_, fileIsKept := e.ledger.after[f.was.File]
		if f.lost() && suite.HasInline(f.was.File) && !fileIsKept {
			names = append(names, pick(trial.failingAtBase(), func(name string) bool { return isNamed(f.was, name) })...)
		}
	}
	return names
}

// offence is a way in which the tests were weakened. The zero value is none.
type offence struct{ file, what string }

func offencef(file, format string, args ...any) offence {
	return offence{file, fmt.Sprintf(format, args...)}
}

func (e testEdits) weakening(failure oldFailure) offence {
	rules := []func(oldFailure) offence{e.gutted, e.silencer, e.weakenedTest, e.fewerRan, e.ownEdit, e.ownScriptEdit}
	for _, rule := range rules {
		if found := rule(failure); found.what != "" {
			return found
		}
	}
	return offence{}
}

func (e testEdits) report(failure oldFailure, found offence) state.Finding {
	const (
		advice   = "put that back and make the code pass, or say that you are blocked if the unit needs this change"
		question = "Does the unit call for this change to the tests or checks, and do they still prove as much?"
	)
	text := fmt.Sprintf("with %s as at the base, `%s` fails", Few(e.overlaid), failure.trial.Command)
	if len(failure.broken) > 0 {
		text += " (" + Few(failure.broken) + ")"
	}
	if found.what != "" && !e.attempt.Unit.TestsMayChange {
		return state.Redf(RuleTestsWeakened, "%s, and %s; %s", found.what, text, advice).In(found.file)
	}
	if found.what != "" {
		text += ", and " + found.what
	}
	if gone := e.ledger.goneWithTheirCode(); len(gone) > 0 {
		text += "; these went with the code that they cover: " + Few(gone)
	}
	return state.Notef(RuleTestsChanged, "%s Note that %s", question, text).In(found.file)
}
