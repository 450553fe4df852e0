package gate

import (
	"context"
	"errors"

	"oac-guard/guards/evidence"
	"oac-guard/state"
)

// Merge is the run's work together with the owner's.
type Merge struct {
	// Commit is the result, and Head the owner's branch without it.
	Commit, Head string
	// OwnersVersion is the run's branch if the owner has changed it, and else empty.
	OwnersVersion string
	Checks        []state.Check
	Proven        []Proven
}

// ProveMerge runs the checks and the verify commands on the result, up to the first that the merge itself breaks.
// That one is red. One that the owner's own commits had broken is a note.
func (g *Gate) ProveMerge(ctx context.Context, m Merge) ([]state.Finding, error) {
	var findings []state.Finding
	for _, check := range m.Checks {
		found, err := g.checkMerge(ctx, m, check.Command)
		findings = append(findings, found...)
		if err != nil || state.Any(found, state.Red) {
			return findings, err
		}
	}
	for i, p := range m.Proven {
		if !g.knows(m.Commit, p.Command) {
			if err := g.batch(ctx, m.Commit, m.Proven[i:], earlierBudget); err != nil {
				return nil, err
			}
		}
		found, err := g.verifyMerge(ctx, m, p)
		findings = append(findings, found...)
		if err != nil || state.Any(found, state.Red) {
			return findings, err
		}
	}
	return findings, nil
}

func (g *Gate) checkMerge(ctx context.Context, m Merge, command string) ([]state.Finding, error) {
	after, flaky, err := g.runOrRerun(ctx, m.Commit, command, outcome.passed)
	if err != nil || after.Passed {
		return flaky, err
	}
	refusal := []state.Finding{after.finding(RuleCheck, theCheck, command)}
	if after.timedOut || after.CannotRun {
		return refusal, nil
	}
	before, err := g.runOn(ctx, m.Head, command, "the owner's branch")
	if _, cannotSetUp := errors.AsType[*SetupError](err); cannotSetUp {
		return refusal, nil
	}
	if err != nil {
		return nil, err
	}
	wasRed := !before.Passed && !before.CannotRun
	if !wasRed || len(evidence.Compare(before.Outcome, after.Outcome, nil).Worse) > 0 {
		return refusal, nil
	}
	return []state.Finding{state.Notef(RuleCheck, "The check `%s` is red, as it was on your branch before.", command)}, nil
}

func (g *Gate) verifyMerge(ctx context.Context, m Merge, p Proven) ([]state.Finding, error) {
	after, flaky, err := g.runOrRerun(ctx, m.Commit, p.Command, outcome.verifies)
	if err != nil || after.verifies() {
		return flaky, err
	}
	refusal := []state.Finding{after.finding(RuleRegression, "the verify command of "+p.Unit, p.Command)}
	if m.OwnersVersion == "" {
		return refusal, nil
	}
	owners, err := g.runOn(ctx, m.OwnersVersion, p.Command, "the run's branch")
	if err != nil || owners.verifies() {
		return refusal, err
	}
	note := state.Notef(RuleRegression, "The verify command of %s fails, as it does on the run's branch with your changes.", p.Unit)
	return []state.Finding{note}, nil
}
