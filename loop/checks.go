package loop

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"oac-guard/loop/gate"
	"oac-guard/loop/oneshot"
	"oac-guard/loop/project"
	"oac-guard/state"
	"oac-guard/state/hint"
)

// Consent shows the owner the commands that an agent proposes as checks, and reports whether they may run.
type Consent func(ctx context.Context, commands []string) bool

// firstRun finds out, on the commit that a run would start from, which checks it will have and how they do.
type firstRun struct {
	gate    *gate.Gate
	base    string
	consent Consent
	// setupFailure is set if the detected set-up failed, and the checks are being tried without it.
	setupFailure *gate.SetupError
}

// try sets up the workspace and runs the checks. It fails where the run could not work at all.
func (f *firstRun) try(ctx context.Context) (gate.Measurement, error) {
	if err := f.setUp(ctx); err != nil {
		return gate.Measurement{}, err
	}
	lostTests, err := f.gate.ChooseChecks(ctx, f.base)
	if err != nil {
		return gate.Measurement{}, f.explain(ctx, err)
	}
	measured, err := f.gate.MeasureNew(ctx, f.base, f.gate.Approved.Checks())
	if err != nil {
		return measured, f.explain(ctx, err)
	}
	if f.setupFailure != nil {
		return measured, f.doWithoutSetup(measured, lostTests)
	}
	if err := f.gate.BlameSandbox(ctx, f.base, measured.Checks); err != nil {
		return measured, err
	}
	if len(measured.CannotRun) > 0 {
		return measured, hint.Errorf("%s\n%s", measured.CannotRun[0].Message, measured.CannotRun[0].Output).
			Then("install what it needs, or name the checks with `checks = [...]` in .oac-guard/config.toml")
	}
	if state.Blind(measured.Checks) && f.gate.Approved.Config.Checks == nil {
		return f.askForTests(ctx, measured)
	}
	return measured, nil
}

// setUp lets a detected set-up fail for now, since the machine may have all that the checks need.
func (f *firstRun) setUp(ctx context.Context) error {
	err := f.gate.SetUp(ctx, f.gate.Slot.Work, f.base)
	failure, failed := errors.AsType[*gate.SetupError](err)
	if !failed || f.gate.Approved.Config.Setup != nil {
		return f.explain(ctx, err)
	}
	if blame := f.gate.BlameSandboxForSetUp(ctx, f.base); blame != nil {
		return blame
	}
	f.setupFailure = failure
	f.gate.Approved.Detected.ExcuseSetup()
	return f.gate.SetUp(ctx, f.gate.Slot.Work, f.base)
}

// doWithoutSetup accepts a set-up that failed only if tests ran and all checks pass. Tests may be left out for a tool
// that the machine lacks, but not for an install that might work a minute later.
func (f *firstRun) doWithoutSetup(measured gate.Measurement, lostTests bool) error {
	allGreen := !state.Any(measured.Findings, state.Red)
	lostByChance := lostTests && !f.setupFailure.CannotRun
	if !allGreen || lostByChance || state.Blind(measured.Checks) {
		return setupAdvice(f.setupFailure)
	}
	f.note("%s; the checks pass without it, so it may fail in this run", f.setupFailure.Message)
	return nil
}

// explain adds the next step to the error of a set-up that failed.
func (f *firstRun) explain(ctx context.Context, err error) error {
	if _, failed := errors.AsType[*gate.SetupError](err); !failed {
		return err
	}
	if blame := f.gate.BlameSandboxForSetUp(ctx, f.base); blame != nil {
		return blame
	}
	return setupAdvice(err)
}

func setupAdvice(err error) error {
	return hint.Errorf("%w", err).Then("mend that, or say how to set up with `setup = [...]` in .oac-guard/config.toml")
}

func (f *firstRun) note(format string, args ...any) {
	detected := &f.gate.Approved.Detected
	detected.Notes = append(detected.Notes, fmt.Sprintf(format, args...))
}

// askForTests has an agent that only reads propose commands, and keeps those that the owner allows and that run tests.
// They run only in the sandbox. Without a useful answer the run goes on as it is.
func (f *firstRun) askForTests(ctx context.Context, measured gate.Measurement) (gate.Measurement, error) {
	commands := f.proposedTests(ctx)
	if len(commands) == 0 || !f.consent(ctx, commands) {
		return measured, ctx.Err()
	}
	for _, command := range commands {
		trial, err := f.gate.Try(ctx, f.base, command)
		if err != nil {
			return measured, err
		}
		if why := trial.WhyNoSuite(command); why != "" {
			f.note("the proposed `%s` %s; it is left out", command, why)
			continue
		}
		more, err := f.gate.MeasureNew(ctx, f.base, []string{command})
		if err != nil {
			return measured, err
		}
		measured.Checks = append(measured.Checks, more.Checks...)
		measured.Findings = append(measured.Findings, more.Findings...)
		f.gate.Approved.Detected.Checks = append(f.gate.Approved.Detected.Checks, command)
		f.note("the proposed `%s` is a check of this run; to keep it, name it in `checks` in .oac-guard/config.toml", command)
	}
	return measured, nil
}

func (f *firstRun) proposedTests(ctx context.Context) []string {
	approved := f.gate.Approved
	if len(approved.Detected.Hints) == 0 {
		return nil
	}
	commands, costUSD, err := oneshot.ProposeTests(ctx, f.gate.Slot.Repo.Checkout, approved, f.base)
	if costUSD > 0 {
		f.note("asking an agent for the project's tests cost $%.2f", costUSD)
	}
	if err != nil {
		f.note("no agent could be asked for the project's tests: %v", err)
	}
	return slices.DeleteFunc(commands, func(command string) bool {
		return slices.Contains(approved.Checks(), command) || !project.FitToPropose(f.gate.Slot.Work.Dir, command)
	})
}
