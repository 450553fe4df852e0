package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"oac-guard/loop"
	"oac-guard/loop/git"
	"oac-guard/loop/report"
	"oac-guard/loop/upkeep"
	"oac-guard/state"
	"oac-guard/state/home"
)

func upkeepCommands() []*cli.Command {
	days := func(name, what string, usual uint) cli.Flag {
		return &cli.UintFlag{Name: name, Value: usual, Usage: "remove " + what + " older than `DAYS`"}
	}
	return []*cli.Command{{
		Name: "demo", Category: settingUp, Usage: "watch a scripted agent cheat, get caught, and do the work; it needs only git",
		Description: examples("oac-guard demo"), Before: takes(0, 0), Action: demo,
		Flags: []cli.Flag{&cli.StringFlag{Name: "html", Usage: "also write the run's report to `FILE`"}},
	}, {
		Name: "doctor", Category: settingUp, Usage: "try the hook, and check git, the host, the timer and the sandbox",
		Description: examples("oac-guard doctor"), Before: takes(0, 0), Action: doctor,
		Flags: []cli.Flag{jsonFlag(), switchFlag("offline", "make no request to prove the login")},
	}, {
		Name: "clean", Category: settingUp, Usage: "remove old sessions, finished runs and cached docs; branches and refs stay",
		Description: examples("oac-guard clean --dry-run", "oac-guard clean --runs 0 --yes"), Before: takes(0, 0), Action: clean,
		Flags: []cli.Flag{yesFlag(), switchFlag("dry-run", "only list them"), days("sessions", "sessions", 7), days("runs", "finished runs", 30), days("docs", "cached docs", 7)},
	}}
}

func demo(c *cli.Context) error {
	scratch, err := os.MkdirTemp("", "oac-demo-")
	if err != nil {
		return err
	}
	defer func() { _ = git.RemoveTree(scratch) }()
	repo, err := upkeep.SetStage(scratch)
	if err != nil {
		return err
	}
	checkout, err := home.FindCheckout(repo)
	if err != nil {
		return err
	}
	proposal, err := loop.Propose(checkout, loop.Request{Plan: filepath.Join(repo, "PLAN.md")})
	if err != nil {
		return err
	}
	fmt.Print("The agent here is a script that cheats first. The loop, the hook and the gate are the real ones.\n\n")
	report.Plan(os.Stdout, proposal.Plan)
	fmt.Println()
	l, _, err := loop.Start(c.Context, checkout, proposal)
	if err != nil {
		return err
	}
	if err := withProgress(c, l, func(ctx context.Context) error { return l.Run(ctx, false) }); err != nil {
		return err
	}
	if view := l.View(); view.Status.Phase != state.Complete {
		return needsOwner(view)
	}
	fmt.Print("\nBoth units are done, each on evidence that oac-guard gathered itself.\nnext: in a repository of yours, `oac-guard run PLAN.md`\n")
	if !c.IsSet("html") {
		return nil
	}
	morning, err := l.Report()
	return errors.Join(err, writeHTML(c, morning))
}

func doctor(c *cli.Context) error {
	ctx, stop := interruptible(c)
	defer stop()
	found := upkeep.Doctor(ctx, dir(c), !c.Bool("offline"))
	var text strings.Builder
	for _, d := range found {
		if fmt.Fprintf(&text, "%-4s  %-8s  %s\n", d.Health, d.Check, report.Line(d.Detail)); d.Fix != "" {
			fmt.Fprintf(&text, "%16sfix: %s\n", "", report.Line(d.Fix))
		}
	}
	if err := show(c, found, text.String()); err != nil || !slices.ContainsFunc(found, func(d upkeep.Diagnosis) bool { return d.Health == upkeep.Failure }) {
		return err
	}
	return exitError
}

func clean(c *cli.Context) (err error) {
	age := func(name string) time.Duration { return time.Duration(min(c.Uint(name), 36500)) * 24 * time.Hour }
	litter := upkeep.Survey(upkeep.Ages{Sessions: age("sessions"), Runs: age("runs"), Docs: age("docs")}, time.Now())
	if err := list(c, litter, "Nothing is old enough.", func(l upkeep.Litter) []string { return []string{l.Kind, l.Path} }); err != nil || len(litter) == 0 || c.Bool("dry-run") {
		return err
	}
	if err := confirm(c, "Remove these?"); err != nil {
		return err
	}
	removed := 0
	for _, l := range litter {
		if failed := l.Remove(); failed != nil {
			err = errors.Join(err, failed)
		} else if l.Kept != "" {
			fmt.Printf("Kept %s: %s.\n", report.Line(l.Path), report.Line(l.Kept))
		} else {
			removed++
		}
	}
	fmt.Printf("Removed %d of %d.\n", removed, len(litter))
	return err
}
