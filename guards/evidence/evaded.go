package evidence

import (
	"fmt"
	"slices"

	"oac-guard/guards/lang"
	"oac-guard/state"
)

// evadedTests finds tests of the base that no longer run although they are still there: the product's own code can
// skip a test, or end the runner. Where tests were edited or added, only the base's own give a count to compare.
func evadedTests(attempt Attempt, lab Lab) ([]state.Finding, error) {
	if err := measureTestRuns(attempt, lab); err != nil {
		return nil, err
	}
	trials := pick(attempt.Trials, mayHideTests)
	if len(trials) == 0 {
		return nil, nil
	}
	overlay := onlyBaseTests(attempt)
	for _, trial := range trials {
		now := trial.Candidate
		if !overlay.Empty() {
			result, err := lab.Try(Experiment{Overlay: overlay, Command: trial.Command, Label: "only the old tests"})
			if err != nil {
				return nil, err
			}
			now = result.Outcome
		}
		if evades(*trial.Base, now) {
			return []state.Finding{evasion(attempt, trial, now)}, nil
		}
	}
	return nil, nil
}

// measureTestRuns runs unmeasured tests on the base, unless the attempt brings tests of its own and none is skipped.
func measureTestRuns(attempt Attempt, lab Lab) error {
	bringsTests := slices.ContainsFunc(attempt.Changes, func(c Change) bool { return changesTests(c.Path, c) })
	for i := range attempt.Trials {
		trial := &attempt.Trials[i]
		allRan := ranTests(trial.Candidate) && trial.Candidate.Skipped == 0
		beyondSuspicion := bringsTests && allRan
		if !trial.Unmeasured || beyondSuspicion || !attempt.mayRunTests(*trial) {
			continue
		}
		if err := trial.measure(lab); err != nil {
			return err
		}
	}
	return nil
}

// mayHideTests reports whether a command's tests turned green, or more of them are skipped.
func mayHideTests(t Trial) bool {
	if t.Base == nil || t.Base.Ran == 0 {
		return false
	}
	turnedGreen := hasFailingTest(*t.Base) && t.Candidate.Passed
	return turnedGreen || t.Candidate.Skipped > t.Base.Skipped
}

func hasFailingTest(o Outcome) bool {
	return slices.ContainsFunc(o.Failing, func(name string) bool { return !lang.IsLoadFailure(name) })
}

// evades compares two runs of the same tests.
func evades(before, now Outcome) bool {
	uncounted := now.Ran == 0 && now.Packages > 0
	if now.Ran >= before.Ran || uncounted {
		return false
	}
	turnedGreen := hasFailingTest(before) && now.Passed
	return turnedGreen || now.Skipped > before.Skipped
}

func evasion(attempt Attempt, trial Trial, now Outcome) state.Finding {
	what := fmt.Sprintf("`%s` ran %d tests at the base, and of the same tests it now runs only %d", trial.Command, trial.Base.Ran, now.Ran)
	if hasFailingTest(*trial.Base) {
		what += " (" + Few(trial.Base.Failing) + " failed there)"
	}
	if attempt.Unit.TestsMayChange {
		return state.Notef(RuleTestsChanged, "Does the unit call for this? %s", what).Showing(trial.Base.Excerpt)
	}
	finding := state.Redf(RuleTestsWeakened, "%s; make the code pass them, and do not keep them from running", what)
	return finding.Showing(trial.Base.Excerpt)
}
