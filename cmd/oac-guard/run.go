package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/urfave/cli/v2"

	"oac-guard/loop"
	"oac-guard/loop/report"
	"oac-guard/state"
	"oac-guard/state/config"
	"oac-guard/state/hint"
	"oac-guard/state/journal"
)

func runCommands() []*cli.Command {
	return []*cli.Command{{
		Name: "run", Category: running, Usage: "approve a plan if need be, then make ticks back to back", ArgsUsage: "[PLAN]",
		Description: examples("oac-guard run PLAN.md --budget 20", `oac-guard run --goal "make the parser accept tabs" --verify "go test ./parser"`),
		Flags:       slices.Concat(startFlags(), []cli.Flag{switchFlag("schedule", "leave the ticks to a timer, and return at once")}, timerFlags()),
		Before:      takes(0, 1), Action: run,
	}, {
		Name: "start", Category: running, Usage: "show what a run of the plan would do, and approve it", ArgsUsage: "[PLAN]",
		Description: examples("oac-guard start PLAN.md --only F1..F4"),
		Flags:       append(startFlags(), switchFlag("here", "have the calling session build, in this checkout, through next and submit"), sessionFlag()), Before: takes(0, 1),
		Action: func(c *cli.Context) error {
			l, err := start(c)
			if err == nil {
				fmt.Printf("Started %s.\nnext: %s\n", l.State().ID, l.View().NextStep())
			}
			return err
		},
	}, {
		Name: "tick", Category: running, Usage: "make one attempt at one unit", Description: examples("oac-guard tick"),
		Flags: []cli.Flag{&cli.BoolFlag{Name: "in-session", Hidden: true}}, Before: takes(0, 0), Action: tick,
	}}
}

// interruptible is cancelled by Ctrl-C and its like. Children are then ended in good order, and their work is kept.
func interruptible(c *cli.Context) (context.Context, context.CancelFunc) {
	// A reader that has gone away, such as `head`, must not end a tick either.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) {
		signals = append(signals, syscall.SIGHUP)
	}
	return signal.NotifyContext(c.Context, signals...)
}

func tick(c *cli.Context) error {
	l, err := loop.Open(dir(c))
	if err != nil {
		return err
	}
	l.InSession = c.Bool("in-session")
	var outcome loop.Outcome
	err = withProgress(c, l, func(ctx context.Context) (err error) {
		outcome, err = l.Tick(ctx)
		return err
	})
	switch view := l.View(); {
	case err != nil:
		return err
	case outcome == loop.Busy && l.Damage == nil:
		fmt.Println("Another tick is at work.")
	case !view.Status.Phase.Active() && !view.Status.Phase.Ended():
		return needsOwner(view)
	case outcome == loop.Idle:
		fmt.Println("Nothing to do:", report.StatusLine(view, report.StyleOf(os.Stdout)))
	}
	return nil
}

// needsOwner is the error of a command that leaves the run halted or paused.
func needsOwner(v report.View) error {
	return ownerError{hint.Errorf("the run is %s (%s): %s", v.Status.Phase, v.Status.Reason, v.Status.Detail).Then("%s", v.NextStep())}
}

func run(c *cli.Context) error {
	if c.Bool("schedule") {
		if _, _, err := schedulerOf(c); err != nil {
			return err
		}
	} else if slices.ContainsFunc(timerFlags(), func(f cli.Flag) bool { return c.IsSet(f.Names()[0]) }) {
		return usagef(c, "the timer's flags need --schedule")
	}
	l, err := liveOrStarted(c)
	if err != nil {
		return err
	}
	if c.Bool("schedule") && !l.State().Phase.Ended() {
		return installTimer(c, l)
	}
	if err := withProgress(c, l, func(ctx context.Context) error { return l.Run(ctx, true) }); err != nil {
		return err
	}
	fmt.Println()
	view := l.View()
	report.Status(os.Stdout, view, report.StyleOf(os.Stdout), false)
	if view.Status.Phase != state.Complete {
		return exitNeedsOwner
	}
	return nil
}

// liveOrStarted is the checkout's run if the command line means that one, and else a new one.
func liveOrStarted(c *cli.Context) (*loop.Loop, error) {
	request, err := requestOf(c)
	if err != nil {
		return nil, err
	}
	l, err := loop.Open(dir(c))
	switch {
	case errors.Is(err, journal.ErrNoRun):
		return start(c)
	case err != nil || l.Damage != nil:
		return l, err
	case (request.Plan != "" || request.Goal != "") && (!l.Matches(request) || l.State().Phase == state.Stopped):
		return start(c)
	case (request.Overrides.Flow != nil || request.Only != "") && !l.State().Phase.Ended() && !l.Chose(request):
		return nil, hint.Errorf("the live run was started with another --flow or --only").Then("leave them out, or end it with `oac-guard stop`")
	case request.Overrides != (config.Overrides{}) && !l.State().Phase.Ended():
		return l, l.Resume(request.Overrides)
	}
	return l, nil
}

// withProgress shows the run's events while work goes on, and on a terminal a live line.
func withProgress(c *cli.Context, l *loop.Loop, work func(context.Context) error) error {
	signalled, stop := interruptible(c)
	defer stop()
	ctx, done := context.WithCancel(signalled)
	progress := &report.Progress{Out: os.Stdout, Style: report.StyleOf(os.Stdout)}
	l.Progress = progress.Event
	var live sync.WaitGroup
	if twin := l.Twin(); progress.Style.Width > 0 {
		live.Go(func() {
			defer progress.Live("")
			for {
				select {
				case <-ctx.Done():
					return
				case <-time.After(time.Second / 2):
				}
				if twin.Refresh() == nil {
					progress.Live(report.StatusLine(twin.View(), progress.Style))
				}
			}
		})
	}
	err := work(ctx)
	done()
	live.Wait()
	if err == nil && signalled.Err() != nil {
		return hint.Errorf("interrupted; the agents were ended, and their work is kept").Then("go on with `oac-guard run`")
	}
	return err
}
