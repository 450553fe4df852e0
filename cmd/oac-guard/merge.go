package main

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"oac-guard/loop"
	"oac-guard/loop/live"
	"oac-guard/loop/report"
	"oac-guard/state"
)

func merge(c *cli.Context, r *live.Run) error {
	ctx, stop := interruptible(c)
	defer stop()
	result, err := loop.Merge(ctx, r)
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
