package main

import (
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
	"oac-guard/loop/look"
	"oac-guard/loop/report"
	"oac-guard/loop/tick"
	"oac-guard/loop/upkeep"
	"oac-guard/state/home"
)

func upkeepCommands() []*cli.Command {
	return []*cli.Command{{
		Name: "demo", Category: settingUp,
		Usage:       "watch a scripted agent cheat, get caught, and do the work; it needs only git",
		Description: examples("oac-guard demo"),
		Flags:       []cli.Flag{&cli.StringFlag{Name: "html", Usage: "also write the run's report to `FILE`"}},
		Before:      takes(0, 0), Action: demo,
	}, {
		Name: "doctor", Category: settingUp,
		Usage:       "try the hook, and check git, the host, the timer and the sandbox",
		Description: examples("oac-guard doctor"),
		Flags:       []cli.Flag{jsonFlag(), switchFlag("offline", "make no request to prove the login")},
		Before:      takes(0, 0), Action: doctor,
	}, {
		Name: "clean", Category: settingUp,
		Usage:       "remove old sessions, finished runs and cached docs; branches and refs stay",
		Description: examples("oac-guard clean --dry-run", "oac-guard clean --runs 0 --yes"),
		Flags: []cli.Flag{
			yesFlag(),
			switchFlag("dry-run", "only list them"),
			ageFlag("sessions", "sessions", 7),
			ageFlag("runs", "finished runs", 30),
			ageFlag("docs", "cached docs", 7),
		},
		Before: takes(0, 0), Action: clean,
	}}
}

func ageFlag(name, what string, usualDays uint) cli.Flag {
	return &cli.UintFlag{Name: name, Value: usualDays, Usage: "remove " + what + " older than `DAYS`"}
}

func ageOf(c *cli.Context, flag string) time.Duration {
	const mostDays = 36500 // Far more would overflow a duration.
	return time.Duration(min(c.Uint(flag), mostDays)) * 24 * time.Hour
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
	run, _, err := loop.Start(c.Context, checkout, proposal, askAboutChecks(c))
	if err != nil {
		return err
	}
	ticks := tick.Many{Run: run, Builder: loop.Unattended{}}
	if err := withProgress(c, run, ticks.Make); err != nil {
		return err
	}
	if err := needsOwner(run); err != nil {
		return err
	}
	fmt.Print("\nBoth units are done, each on evidence that oac-guard gathered itself.\n")
	fmt.Println("next: in a repository of yours, `oac-guard run PLAN.md`")
	if !c.IsSet("html") {
		return nil
	}
	summary, err := look.Report(run)
	if err != nil {
		return err
	}
	return writeHTML(c, summary)
}

func doctor(c *cli.Context) error {
	ctx, stop := interruptible(c)
	defer stop()
	found := upkeep.Doctor(ctx, dir(c), !c.Bool("offline"))
	if err := show(c, found, describeDiagnoses(found)); err != nil {
		return err
	}
	if slices.ContainsFunc(found, func(d upkeep.Diagnosis) bool { return d.Health == upkeep.Failure }) {
		return exitError
	}
	return nil
}

func describeDiagnoses(found []upkeep.Diagnosis) string {
	var text strings.Builder
	for _, d := range found {
		fmt.Fprintf(&text, "%-4s  %-8s  %s\n", d.Health, d.Check, report.Line(d.Detail))
		if d.Fix != "" {
			fmt.Fprintf(&text, "%16sfix: %s\n", "", report.Line(d.Fix))
		}
	}
	return text.String()
}

func clean(c *cli.Context) error {
	ages := upkeep.Ages{Sessions: ageOf(c, "sessions"), Runs: ageOf(c, "runs"), Docs: ageOf(c, "docs")}
	litter := upkeep.Survey(ages, time.Now())
	row := func(l upkeep.Litter) []string { return []string{l.Kind, l.Path} }
	if err := list(c, litter, "Nothing is old enough.", row); err != nil {
		return err
	}
	if len(litter) == 0 || c.Bool("dry-run") {
		return nil
	}
	if err := confirm(c, "Remove these?"); err != nil {
		return err
	}
	return removeLitter(litter)
}

// removeLitter goes on past what cannot be removed.
func removeLitter(litter []upkeep.Litter) error {
	var failures []error
	removed := 0
	for _, l := range litter {
		err := l.Remove()
		switch {
		case err != nil:
			failures = append(failures, err)
		case l.Kept != "":
			fmt.Printf("Kept %s: %s.\n", report.Line(l.Path), report.Line(l.Kept))
		default:
			removed++
		}
	}
	fmt.Printf("Removed %d of %d.\n", removed, len(litter))
	return errors.Join(failures...)
}
