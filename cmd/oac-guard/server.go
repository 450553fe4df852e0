package main

import (
	"fmt"
	"os"
	"slices"

	"github.com/urfave/cli/v2"

	"oac-guard/loop/live"
	"oac-guard/loop/timer"
	"oac-guard/schedule"
	"oac-guard/schedule/server"
)

// printServerEntry prints what makes an engine on another machine carry out the live run's plan.
func printServerEntry(c *cli.Context, run *live.Run, engine server.Engine) error {
	if !c.Bool("print") {
		return usagef(c, "an entry for %s can only be printed: add --print", engine.Name)
	}
	expression := engine.UsualCron
	if c.IsSet("cron") {
		expression = c.String("cron")
	}
	calendar, err := schedule.ParseCron(expression)
	if err != nil {
		return usageError{err}
	}
	job, err := timer.ServerJob(run)
	if err != nil {
		return err
	}
	job.Cron = calendar.CronFields()
	job.OnePerFiring = c.Bool("one-per-firing")
	job.Image = c.String("image")
	job.Secrets = slices.Compact(slices.Sorted(slices.Values(append(job.Secrets, c.StringSlice("env")...))))
	entry, err := engine.Render(job)
	if err != nil {
		return err
	}
	fmt.Print(entry)
	fmt.Fprintf(os.Stderr, "note: the server makes a run of its own from commit %.12s. Push that, and `oac-guard stop` here.\n", job.Commit)
	if len(job.Secrets) == 0 {
		fmt.Fprintln(os.Stderr, "note: your login does not go with it. Name the variable that holds the agent's key with --env NAME.")
	}
	return nil
}
