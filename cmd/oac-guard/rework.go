package main

import (
	"context"
	"fmt"

	"github.com/urfave/cli/v2"

	"oac-guard/loop"
	"oac-guard/loop/live"
	"oac-guard/loop/pull"
	"oac-guard/loop/report"
)

func reworkCommands() []*cli.Command {
	return []*cli.Command{{
		Name:        "reject",
		Usage:       "take a landed unit's code out, and prove again what came after it",
		ArgsUsage:   "UNIT",
		Description: examples(`oac-guard reject F1.1 --reason "we do not want a cache here"`),
		Flags:       []cli.Flag{reasonFlag()},
		Before:      takes(1, 1),
		Action:      withRun(reject),
	}, {
		Name:        "sync",
		Usage:       "take the branch that the run began from into it; what does not fit becomes a unit",
		ArgsUsage:   "[BRANCH]",
		Description: examples("oac-guard sync"),
		Before:      takes(0, 1),
		Action:      withRun(syncRun),
	}}
}

func reject(c *cli.Context, run *live.Run) error {
	why := c.String("reason")
	if why == "" {
		return usagef(c, "reject needs a --reason, which the builders of later units are told")
	}
	err := withProgress(c, run, func(ctx context.Context) error { return loop.Reject(ctx, run, c.Args().First(), why) })
	if err != nil {
		return err
	}
	printNextStep(run)
	return nil
}

// syncRun takes in the remote's branch once the work has been pushed, since that is where it is to be merged.
func syncRun(c *cli.Context, run *live.Run) error {
	if c.Args().Present() || run.State().Pull.Pushed == "" {
		return syncWith(c, run, c.Args().First())
	}
	base, err := pull.FetchBase(run)
	if err != nil {
		return err
	}
	return syncWith(c, run, base)
}

func syncWith(c *cli.Context, run *live.Run, branch string) error {
	var news bool
	err := withProgress(c, run, func(ctx context.Context) (err error) {
		news, err = loop.Sync(ctx, run, branch)
		return err
	})
	if err != nil {
		return err
	}
	if !news {
		fmt.Printf("%s has all of those commits already.\n", report.Line(run.State().Branch))
	}
	printNextStep(run)
	return nil
}
