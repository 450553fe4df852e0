package gate

import (
	"context"
	"slices"

	"oac-guard/loop/sandbox"
	"oac-guard/state"
)

// Measurement is how the checks did on one commit.
type Measurement struct {
	Checks []state.Check
	// Findings has a red one for each check that failed, and a note for each flaky one.
	Findings []state.Finding
	// CannotRun holds the findings of the project's own checks that did not even start.
	CannotRun []state.Finding
}

// Measure runs checks on a commit that no attempt answers for.
func (g *Gate) Measure(ctx context.Context, commit string, checks []state.Check) (Measurement, error) {
	var m Measurement
	for _, check := range checks {
		o, flaky, err := g.runOrRerun(ctx, commit, check.Command, outcome.passed)
		if err != nil {
			return m, err
		}
		m.Checks = append(m.Checks, o.storedIn(check))
		m.Findings = append(m.Findings, flaky...)
		if o.Passed {
			continue
		}
		failure := o.finding(RuleCheck, theCheck, check.Command)
		m.Findings = append(m.Findings, failure)
		if o.CannotRun && slices.Contains(g.Approved.OwnChecks(), check.Command) {
			m.CannotRun = append(m.CannotRun, failure)
		}
	}
	return m, nil
}

// ProveAll runs the checks and every accepted unit's verify in a fresh checkout, where nothing ignored is left to lean on.
// It gives the first of the units whose proof no longer holds.
func (g *Gate) ProveAll(ctx context.Context, tip string, checks []state.Check, proven []Proven) (Measurement, *state.Reopened, error) {
	if err := g.StartAfresh(); err != nil {
		return Measurement{}, nil, err
	}
	m, err := g.Measure(ctx, tip, checks)
	if err != nil {
		return m, nil, err
	}
	for i, p := range proven {
		if !g.knows(tip, p.Command) {
			if err := g.batch(ctx, tip, proven[i:], earlierBudget); err != nil {
				return m, nil, err
			}
		}
		o, flaky, err := g.runOrRerun(ctx, tip, p.Command, outcome.verifies)
		if err != nil {
			return m, nil, err
		}
		m.Findings = append(m.Findings, flaky...)
		if !o.verifies() {
			return m, reopening(p, o), nil
		}
	}
	return m, nil, nil
}

// StartAfresh has the next command run in a new checkout.
func (g *Gate) StartAfresh() error {
	g.known = nil
	g.Forget()
	if err := g.box().Forget(sandbox.Gate); err != nil {
		return err
	}
	return g.Slot.Check.Remove()
}

// Execute runs a flow's commands on a commit, up to the first that fails.
func (g *Gate) Execute(ctx context.Context, commit string, commands []string) (state.Answer, error) {
	answer := state.Answer{Summary: "every command passed"}
	if len(commands) == 0 {
		answer.Summary = "nothing to run"
	}
	for _, command := range commands {
		o, flaky, err := g.runOrRerun(ctx, commit, command, outcome.passed)
		if err != nil {
			return answer, err
		}
		answer.Findings = append(answer.Findings, flaky...)
		if !o.Passed {
			answer.Summary = "a command failed"
			answer.Findings = append(answer.Findings, o.finding(RuleExecute, "the command", command))
			break
		}
	}
	answer.Ran = g.takeRecord()
	return answer, nil
}
