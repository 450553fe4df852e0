package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/urfave/cli/v2"

	"oac-guard/loop"
	"oac-guard/loop/live"
	"oac-guard/loop/merge"
	"oac-guard/loop/report"
	"oac-guard/state"
)

func mergeRun(c *cli.Context, r *live.Run) error {
	ctx, stop := interruptible(c)
	defer stop()
	result, err := loop.Merge(ctx, r)
	if errors.Is(err, merge.ErrOutOfStep) && onTerminal() && !c.Bool("yes") {
		return offerSync(c, r, err)
	}
	if err != nil {
		return err
	}
	run := r.State()
	switch into := report.Line(result.Into); {
	case !result.Moved:
		fmt.Printf("%s already has all that there is to merge of %s.\n", into, run.Branch)
	case result.Signed:
		fmt.Printf("Merged %s into %s, as signed commits.\n", run.Branch, into)
	default:
		fmt.Printf("Merged %s into %s.\n", run.Branch, into)
	}
	for _, note := range result.Notes {
		fmt.Println(report.Line(note))
	}
	if open := len(run.Units) - run.Count(state.Done, state.Forced, state.Skipped); open > 0 {
		fmt.Printf("%d of the %d units are not done.\n", open, len(run.Units))
	}
	return nil
}

// offerSync takes the checkout's branch into the run, if the owner wants that.
func offerSync(c *cli.Context, run *live.Run, obstacle error) error {
	_, branch, err := run.Repo().Head()
	if err != nil || !run.IsOpen() {
		return obstacle
	}
	fmt.Fprintln(os.Stderr, "Nothing was merged:", report.Plain(obstacle.Error()))
	if err := confirm(c, "Take "+report.Line(branch)+" into the run, for a builder to mend that?"); err != nil {
		return err
	}
	if err := syncWith(c, run, branch); err != nil {
		return err
	}
	return exitNeedsOwner
}
