package main

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"oac-guard/loop"
	"oac-guard/loop/live"
	"oac-guard/loop/report"
	"oac-guard/state"
)

func merge(_ *cli.Context, r *live.Run) error {
	into, err := loop.Merge(r)
	if err != nil {
		return err
	}
	run := r.State()
	fmt.Printf("Merged %s into %s.\n", run.Branch, report.Line(into))
	if open := len(run.Units) - run.Count(state.Done, state.Forced, state.Skipped); open > 0 {
		fmt.Printf("%d of the %d units are not done.\n", open, len(run.Units))
	}
	return nil
}
