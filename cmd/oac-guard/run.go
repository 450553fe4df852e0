package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/urfave/cli/v2"

	"oac-guard/loop"
	"oac-guard/loop/approval"
	"oac-guard/loop/live"
	"oac-guard/loop/look"
	"oac-guard/loop/report"
	"oac-guard/loop/session"
	"oac-guard/loop/tick"
	"oac-guard/state"
	"oac-guard/state/config"
	"oac-guard/state/hint"
	"oac-guard/state/journal"
)

// maxQueue is how many plans one run takes.
const maxQueue = 100

func runCommands() []*cli.Command {
	scheduleFlag := switchFlag("schedule", "leave the ticks to a timer, and return at once")
	hereFlag := switchFlag("here", "have the calling session build, in this checkout, through next and submit")
	return []*cli.Command{{
		Name:      "run",
		Category:  running,
		Usage:     "approve a plan, or several in a row, if need be; then make ticks back to back",
		ArgsUsage: "[PLAN...]",
		Description: examples(
			"oac-guard run PLAN.md --budget 20",
			`oac-guard run --goal "make the parser accept tabs" --verify "go test ./parser"`),
		Flags:  slices.Concat(startFlags(), []cli.Flag{scheduleFlag}, timerFlags()),
		Before: takes(0, maxQueue),
		Action: runPlan,
	}, {
		Name:        "start",
		Category:    running,
		Usage:       "show what a run of the plan would do, and approve it",
		ArgsUsage:   "[PLAN...]",
		Description: examples("oac-guard start PLAN.md --only F1..F4"),
		Flags: append(startFlags(), hereFlag, sessionFlag(), switchFlag("dry-run", "only show what would be approved"),
			&cli.BoolFlag{Name: "summary", Hidden: true}),
		Before: takes(0, maxQueue),
		Action: startOnly,
	}, {
		Name:        "tick",
		Category:    running,
		Usage:       "make one attempt at one unit",
		Description: examples("oac-guard tick"),
		Flags:       []cli.Flag{&cli.BoolFlag{Name: "in-session", Hidden: true}},
		Before:      takes(0, 0),
		Action:      withRun(makeTick),
	}}
}

func startOnly(c *cli.Context) error {
	run, err := start(c)
	if err != nil || run == nil {
		return err
	}
	fmt.Printf("Started %s.\n", run.State().ID)
	printNextStep(run)
	return nil
}

func makeTick(c *cli.Context, run *live.Run) error {
	var builder tick.Builder = loop.Unattended{}
	if c.Bool("in-session") {
		builder = session.Builder{}
	}
	var outcome tick.Outcome
	err := withProgress(c, run, func(ctx context.Context) error {
		return withPull(ctx, run, func(ctx context.Context) (err error) {
			outcome, err = tick.Once(ctx, run, builder)
			return err
		})
	})
	if err != nil {
		return err
	}
	if outcome == tick.Busy && run.Damage == nil {
		fmt.Println("Another tick is at work.")
		return nil
	}
	if err := needsOwner(run); err != nil {
		return err
	}
	if outcome == tick.Idle {
		fmt.Println("Nothing to do:", report.StatusLine(look.View(run), report.StyleOf(os.Stdout)))
	}
	return nil
}

// needsOwner is the error of a command that leaves the run halted or paused, and nil if the run is neither.
func needsOwner(run *live.Run) error {
	view := look.View(run)
	status := view.Status
	if status.Phase.Active() || status.Phase.Ended() {
		return nil
	}
	return ownerError{hint.Errorf("the run is %s (%s): %s", status.Phase, status.Reason, status.Detail).Then("%s", view.NextStep())}
}

func runPlan(c *cli.Context) error {
	if err := checkTimerFlags(c); err != nil {
		return err
	}
	run, err := liveOrStarted(c)
	if err != nil {
		return err
	}
	if err := approvePull(c, run); err != nil {
		return err
	}
	if c.Bool("schedule") && run.State().NeedsTicks(time.Now()) {
		return installTimer(c, run)
	}
	ticks := tick.Many{Run: run, Builder: loop.Unattended{}, Patient: true, ForApproval: timeToApprove(run)}
	if err := withProgress(c, run, func(ctx context.Context) error { return tickAndFollow(ctx, run, &ticks) }); err != nil {
		return err
	}
	fmt.Println()
	view := look.View(run)
	report.Status(os.Stdout, view, report.StyleOf(os.Stdout), false)
	if view.Status.Phase != state.Complete {
		return exitNeedsOwner
	}
	return nil
}

// timeToApprove lets a run outlast the owner's edit to its plan. A script gets its exit status soon.
func timeToApprove(run *live.Run) time.Duration {
	if onTerminal() {
		return time.Until(run.State().Limits.Deadline)
	}
	return 10 * time.Second
}

// checkTimerFlags finds a mistake in them before anything is started.
func checkTimerFlags(c *cli.Context) error {
	if c.Bool("schedule") {
		_, _, err := schedulerOf(c)
		return err
	}
	if slices.ContainsFunc(timerFlags(), func(f cli.Flag) bool { return c.IsSet(f.Names()[0]) }) {
		return usagef(c, "the timer's flags need --schedule")
	}
	return nil
}

// liveOrStarted is the checkout's run if the command line means that one, and else a new one.
func liveOrStarted(c *cli.Context) (*live.Run, error) {
	request, err := requestOf(c)
	if err != nil {
		return nil, err
	}
	run, err := live.Open(dir(c))
	if errors.Is(err, journal.ErrNoRun) {
		return start(c)
	}
	if err != nil || run.Damage != nil {
		return run, err
	}
	if err := takeInNews(c, run, request); err != nil {
		return nil, err
	}
	phase := run.State().Phase
	namesWork := request.Plan != "" || request.Goal != ""
	switch {
	case namesWork && (phase == state.Stopped || !request.Names(run)):
		return start(c)
	case phase.Ended():
		return run, nil
	case !request.AgreesWith(run):
		return nil, hint.Errorf("the live run was started with another --flow or --only").
			Then("leave them out, or end it with `oac-guard stop`")
	case request.Choices.Overrides != (config.Overrides{}):
		return run, loop.Resume(run, request.Choices.Overrides)
	}
	return run, nil
}

// takeInNews lets a complete run that is still open go on with what its owner has added: units in the plan, or commits
// on its branch. So nothing that is done is built again.
func takeInNews(c *cli.Context, run *live.Run, request loop.Request) error {
	namesOther := request.Goal != "" || (request.Plan != "" && !request.HasPathsOf(run))
	if run.State().Phase != state.Complete || namesOther || !run.IsOpen() {
		return nil
	}
	only := &request.Choices.Only
	if request.Plan == "" && *only == "" {
		only = nil
	}
	sameFlow := loop.Request{Choices: approval.Choices{Overrides: request.Choices.Overrides}}.AgreesWith(run)
	// A plan that can no longer be read is no news. If it was named, a new start says what is wrong with it.
	if amendment, err := loop.Amend(run, only); err == nil && sameFlow && amendment.Extends(run.State()) {
		if err := approveAmendment(c, run, amendment); err != nil {
			return err
		}
	}
	return withProgress(c, run, func(ctx context.Context) error { return loop.TakeInOwnersCommits(ctx, run) })
}
