package gate

import (
	"context"
	"slices"
	"strings"
	"time"

	"oac-guard/guards/evidence"
	"oac-guard/loop/project"
	"oac-guard/state"
	"oac-guard/state/plan"
)

// earlierBudget is the time after which a tick starts no more of the earlier units' verify commands.
const earlierBudget = 20 * time.Second

// fail records a command's failure. A hang may be the machine's doing, so the tree may be tried again.
func (e *exam) fail(o outcome, rule, what, command string) {
	if e.find(o.finding(rule, what, command)); o.timedOut {
		e.report.Tree = ""
	}
}

func (e *exam) tried(command string, base *evidence.Outcome, candidate outcome) {
	if !slices.ContainsFunc(e.trials, func(t evidence.Trial) bool { return t.Command == command }) {
		e.trials = append(e.trials, evidence.Trial{Command: command, Base: base, Candidate: candidate.Outcome})
	}
}

func (e *exam) verify(ctx context.Context) error {
	if e.Unit.ExpectRed {
		return nil
	}
	vanished := false
	for _, command := range e.Unit.Verify {
		o, flaky, err := e.twice(ctx, e.Commit, command, outcome.proves)
		if e.find(flaky...); err != nil {
			return err
		}
		if !o.proves() {
			e.fail(o, RuleVerify, "the verify command", command)
		}
		before := e.known[trial{e.Base, command}]
		e.tried(command, &before.Outcome, o)
		vanished = vanished || o.NoTests
	}
	// If the attempt took the tests away, the builder should hear that first.
	if vanished {
		found := e.report.Findings
		e.report.Findings = nil
		if err := e.yardstick(ctx); err != nil {
			return err
		}
		e.report.Findings = append(state.Only(e.report.Findings, state.Red), found...)
	}
	for _, command := range e.Unit.VerifyOnce {
		if state.Any(e.report.Findings, state.Red) {
			break
		}
		o, err := e.on(ctx, e.Commit, command, "")
		if err != nil {
			return err
		}
		if !o.proves() {
			// What lies outside the tree may be why it failed.
			e.fail(o, RuleVerify, "the verify command", command)
			e.report.Tree = ""
		}
	}
	if !e.Changed() && state.Any(e.report.Findings, state.Red) {
		e.find(state.Redf(state.RuleNoChange, "no file was changed"))
		e.report.Unprovable = len(e.Unit.Manual) > 0
	}
	return nil
}

// hollow catches a test script that the attempt itself wrote, and for which there is no old yardstick.
func (e *exam) hollow(context.Context) error {
	for _, command := range e.Unit.Verify {
		if evidence.Hollow(command, e.reader(e.Commit)) {
			e.find(state.Redf(RuleNoTests, "the verify command `%s` starts nothing that could fail; make it run real tests", command))
		}
	}
	return nil
}

// checks refuses what newly fails. With failing tests meant or held, a failure keeps the work off the branch instead.
func (e *exam) checks(ctx context.Context) error {
	for _, check := range e.Checks {
		before := evidence.Outcome{Passed: check.Green, Failing: check.Failing, Errors: check.Errors, Ran: check.Ran}
		noWorse := func(o outcome) bool { return !o.timedOut && len(evidence.NewlyFailing(before, o.Outcome)) == 0 }
		mayFail := e.Unit.ExpectRed || e.Held != nil &&
			slices.ContainsFunc(e.Held.Checks, func(c state.Check) bool { return c.Command == check.Command && !c.Green })
		o, flaky, err := e.twice(ctx, e.Commit, check.Command, func(o outcome) bool { return mayFail || noWorse(o) })
		if e.find(flaky...); err != nil {
			return err
		}
		e.report.Checks = append(e.report.Checks, o.update(check))
		switch {
		case noWorse(o):
			e.tried(check.Command, &before, o)
		case mayFail && !o.timedOut && !o.CannotRun:
			e.stillRed(o, "the check", check.Command)
		case check.Green || o.timedOut:
			e.fail(o, RuleCheck, "the check", check.Command)
			return nil
		default:
			fresh := evidence.NewlyFailing(before, o.Outcome)
			e.find(state.Redf(RuleCheck, "the check `%s` was red before, but this is new: %s", check.Command,
				strings.Join(fresh[:min(len(fresh), 10)], "; ")).Showing(o.Excerpt))
			return nil
		}
	}
	return nil
}

// noChange lets an unchanged tree pass only where a command shows that nothing was needed.
func (e *exam) noChange(ctx context.Context) error {
	green := slices.ContainsFunc(e.report.Checks, func(c state.Check) bool { return c.Green })
	switch {
	case e.Changed(), e.Unit.Kind == plan.KindReview, e.Unit.Kind == plan.KindFix, e.Unit.Kind == plan.KindCheck && (green || e.Unit.Proven()):
		return nil
	case e.Unit.ExpectRed || len(e.Unit.Verify) == 0:
		e.find(state.Redf(state.RuleNoChange, "no file was changed, and the unit has no verify command that could show that none had to be"))
		e.report.Unprovable = true
		return nil
	}
	for _, command := range e.Unit.Verify {
		if atStart, err := e.on(ctx, e.Start, command, "the run's start"); err != nil || !atStart.proves() {
			return err
		}
	}
	e.find(state.Redf(state.RuleNoChange, "no file was changed, and the unit's verify passed before the run began, so it proves nothing"))
	e.report.Unprovable = true
	return nil
}

// earlier keeps accepted units true. One that was broken before this attempt is reopened, and the attempt is not blamed.
func (e *exam) earlier(ctx context.Context) error {
	if e.report.Moves = e.moves(); !e.Changed() || e.report.Holds {
		return nil
	}
	started, moved := time.Now(), make([]Proven, len(e.Earlier))
	for i, p := range e.Earlier {
		moved[i] = p.After(e.report.Moves)
	}
	if err := e.batch(ctx, e.Commit, moved, earlierBudget); err != nil {
		return err
	}
	for i, p := range moved {
		if _, known := e.known[trial{e.Commit, p.Command}]; !known && time.Since(started) > earlierBudget {
			break
		}
		o, flaky, err := e.twice(ctx, e.Commit, p.Command, outcome.proves)
		if e.find(flaky...); err != nil {
			return err
		}
		if o.proves() {
			// The old yardstick has the files under their old names.
			e.tried(e.Earlier[i].Command, nil, o)
			continue
		}
		before, err := e.on(ctx, e.Base, e.Earlier[i].Command, "the base")
		if err != nil {
			return err
		}
		if before.proves() || e.Held != nil {
			e.fail(o, RuleRegression, "this breaks unit "+p.Unit+": its verify", p.Command)
			e.report.Findings[len(e.report.Findings)-1].Message += "; if this unit is meant to end that, the owner must edit that line in the plan, and approve"
			return nil
		}
		e.report.Reopened = append(e.report.Reopened, reopening(p, before))
	}
	return nil
}

// adopt takes on each check that a project without any has grown, once it passes.
func (e *exam) adopt(ctx context.Context) error {
	if !e.Approved.Adopts() || !e.Changed() || e.report.Holds {
		return nil
	}
	if e.at != e.Commit {
		if err := e.CheckOut(ctx, e.Commit); err != nil {
			return err
		}
	}
	for _, command := range project.Detect(e.Slot.Check.Dir).Checks {
		if slices.ContainsFunc(e.Checks, func(c state.Check) bool { return c.Command == command }) {
			continue
		}
		o, err := e.on(ctx, e.Commit, command, "")
		if err != nil {
			return err
		}
		if o.Passed && !evidence.Hollow(command, e.reader(e.Commit)) {
			e.report.Checks = append(e.report.Checks, state.Check{Command: command, Green: true, Adopted: true})
			e.find(state.Notef(RuleAdopted, "`%s` passes, and is a check from now on", command))
		}
	}
	return nil
}
