package gate

import (
	"context"
	"slices"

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
func (g *Gate) Measure(ctx context.Context, commit string, checks []state.Check) (m Measurement, err error) {
	for _, check := range checks {
		o, flaky, err := g.twice(ctx, commit, check.Command, outcome.passed)
		if err != nil {
			return m, err
		}
		m.Checks, m.Findings = append(m.Checks, o.update(check)), append(m.Findings, flaky...)
		if !o.Passed {
			failure := o.finding(RuleCheck, "the check", check.Command)
			if m.Findings = append(m.Findings, failure); o.CannotRun && slices.Contains(g.Approved.OwnChecks(), check.Command) {
				m.CannotRun = append(m.CannotRun, failure)
			}
		}
	}
	return m, nil
}

func (o outcome) update(check state.Check) state.Check {
	check.Green, check.Failing, check.Errors, check.Ran = o.Passed, o.Failing, o.Errors, o.Ran
	return check
}

// Proven is a command that an accepted unit must keep passing.
type Proven struct{ Unit, Command string }

// ProveAll runs the checks and every accepted unit's verify in a fresh checkout, where nothing ignored is left to lean on.
// It gives the first of the units whose proof no longer holds.
func (g *Gate) ProveAll(ctx context.Context, tip string, checks []state.Check, proven []Proven) (m Measurement, broken *state.Reopened, err error) {
	if err := g.StartAfresh(); err != nil {
		return m, nil, err
	}
	if m, err = g.Measure(ctx, tip, checks); err != nil {
		return m, nil, err
	}
	for i, p := range proven {
		if _, known := g.known[trial{tip, p.Command}]; !known {
			if err := g.batch(ctx, tip, proven[i:], earlierBudget); err != nil {
				return m, nil, err
			}
		}
		o, flaky, err := g.twice(ctx, tip, p.Command, outcome.proves)
		if m.Findings = append(m.Findings, flaky...); err != nil {
			return m, nil, err
		}
		if !o.proves() {
			return m, reopening(p, o), nil
		}
	}
	return m, nil, nil
}

func reopening(p Proven, o outcome) *state.Reopened {
	return &state.Reopened{Unit: p.Unit, Findings: []state.Finding{o.finding(RuleRegression, "this unit was done, but now its verify", p.Command)}}
}

// StartAfresh has the next command run in a new checkout.
func (g *Gate) StartAfresh() error {
	g.known, g.at = nil, ""
	return g.Slot.Check.Remove()
}

// Execute runs a flow's commands on a commit, up to the first that fails.
func (g *Gate) Execute(ctx context.Context, commit string, commands []string) (answer state.Answer, err error) {
	answer.Summary = "nothing to run"
	for _, command := range commands {
		o, flaky, err := g.twice(ctx, commit, command, outcome.passed)
		if answer.Findings = append(answer.Findings, flaky...); err != nil {
			return answer, err
		}
		if answer.Summary = "every command passed"; !o.Passed {
			answer.Summary, answer.Findings = "a command failed", append(answer.Findings, o.finding(RuleExecute, "the command", command))
			break
		}
	}
	answer.Ran, g.ran = g.ran, nil
	return answer, nil
}
