package gate

import (
	"context"

	"oac-guard/loop/project"
	"oac-guard/state"
)

// Try runs a command on a commit that no attempt answers for, unless its outcome there is known.
func (g *Gate) Try(ctx context.Context, commit, command string) (project.Trial, error) {
	o, err := g.runOn(ctx, commit, command, "")
	if err != nil {
		return project.Trial{}, err
	}
	return g.trialOf(command, o), nil
}

func (g *Gate) trialOf(command string, o outcome) project.Trial {
	return project.NewTrial(g.Slot.Check.Dir, command, o.Outcome, o.refusal.Path != "")
}

// ChooseChecks tries the detected checks on the owner's commit, and keeps those that serve. See project.Commands.Choose.
func (g *Gate) ChooseChecks(ctx context.Context, commit string) (lostTests bool, err error) {
	if g.Approved.Config.Checks != nil {
		return false, nil
	}
	return g.Approved.Detected.Choose(func(command string) (project.Trial, error) { return g.Try(ctx, commit, command) })
}

// firstSeen is a new check with its first outcome, and with whether it may run tests.
func (g *Gate) firstSeen(check state.Check, o outcome) state.Check {
	check.NoTests = !g.trialOf(check.Command, o).MayTest(check.Command)
	return o.storedIn(check)
}

// MeasureNew is Measure for commands that are not checks yet.
func (g *Gate) MeasureNew(ctx context.Context, commit string, commands []string) (Measurement, error) {
	checks := make([]state.Check, len(commands))
	for i, command := range commands {
		checks[i].Command = command
	}
	m, err := g.Measure(ctx, commit, checks)
	for i, check := range m.Checks {
		m.Checks[i] = g.firstSeen(check, g.known[commandOn{commit, check.Command}])
	}
	return m, err
}
