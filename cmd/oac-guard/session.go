package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"oac-guard/guards/facts"
	"oac-guard/hooks"
	"oac-guard/loop/live"
	"oac-guard/loop/look"
	"oac-guard/loop/report"
	"oac-guard/loop/session"
	"oac-guard/state"
	"oac-guard/state/hint"
	"oac-guard/state/home"
	"oac-guard/state/host"
)

func sessionCommands() []*cli.Command {
	return []*cli.Command{{
		Name:        "next",
		Category:    forAgents,
		Usage:       "take over a run that was started with --here, and print the next unit's brief",
		Description: examples("oac-guard next"),
		Flags:       []cli.Flag{sessionFlag(), waitFlag()},
		Before:      takes(0, 0),
		Action:      inSession(next),
	}, {
		Name:        "submit",
		Category:    forAgents,
		Usage:       "hand the unit in, and print the gate's verdict",
		Description: examples("oac-guard submit", `oac-guard submit --blocked "it needs the staging password"`),
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "blocked", Usage: "park the unit, for this `REASON`"},
			switchFlag("dry-run", "only run the gate's own rules and commands, which costs no attempt"),
			sessionFlag(),
			waitFlag(),
		},
		Before: takes(0, 0),
		Action: inSession(submit),
	}, {
		Name:        "leave",
		Category:    deciding,
		Usage:       "let the calling session out of the workflow; a live run stays",
		Description: examples("oac-guard leave"),
		Flags:       []cli.Flag{sessionFlag(), yesFlag()},
		Before:      takes(0, 0),
		Action:      leave,
	}, {
		Name:        "plugin",
		Category:    settingUp,
		Usage:       "write out the " + host.Default().Title + " plugin, and say how to install it",
		ArgsUsage:   "[DIR]",
		Description: examples("oac-guard plugin"),
		Before:      takes(0, 1),
		Action:      writePlugin,
	}}
}

func sessionFlag() cli.Flag {
	var variables []string
	for _, row := range host.Hooked() {
		if row.Hook.SessionVariable != "" {
			variables = append(variables, row.Hook.SessionVariable)
		}
	}
	return &cli.StringFlag{Name: "session", EnvVars: variables, Usage: "the `ID` of the host's session"}
}

// waitFlag returns in time for a host that ends a command after two minutes.
func waitFlag() cli.Flag {
	return &cli.DurationFlag{Name: "wait", Value: 100 * time.Second, Usage: "return after `TIME`, and let the gate go on by itself"}
}

func sessionOf(c *cli.Context, checkout home.Checkout) string {
	return cmp.Or(c.String("session"), hooks.Claimant(checkout.Root))
}

func inSession(action func(context.Context, *cli.Context, session.Session) error) cli.ActionFunc {
	return withRun(func(c *cli.Context, run *live.Run) error {
		ctx, cancel := context.WithTimeout(c.Context, c.Duration("wait"))
		defer cancel()
		s := session.Session{Run: run, ID: sessionOf(c, run.Checkout), Worker: []string{home.Program(), "tick", "--in-session"}}
		err := action(ctx, c, s)
		if errors.Is(err, session.ErrStillRunning) {
			return hint.Errorf("%w, so there is no verdict yet", err).Then("run `oac-guard %s` again to wait for it", c.Command.Name)
		}
		return err
	})
}

func next(ctx context.Context, _ *cli.Context, s session.Session) error {
	text, err := s.Next(ctx)
	if err != nil {
		return err
	}
	if text == "" {
		return tellStatus(s.Run)
	}
	fmt.Print(report.Plain(text))
	return nil
}

func submit(ctx context.Context, c *cli.Context, s session.Session) error {
	if c.Bool("dry-run") {
		return dryRun(c, s)
	}
	id, err := s.Submit(ctx, c.String("blocked"))
	if err != nil {
		return err
	}
	unit := s.Run.State().Unit(id)
	if unit == nil || s.Run.Damage != nil {
		return tellStatus(s.Run)
	}
	report.Verdict(os.Stdout, unit)
	refused := unit.Status == state.Pending
	goesOn := refused || unit.Status == state.InProgress
	if !goesOn || !s.Run.Status().Phase.Active() {
		return tellStatus(s.Run)
	}
	fmt.Println()
	if err := next(ctx, c, s); err != nil {
		return err
	}
	if refused {
		return exitError
	}
	return nil
}

func dryRun(c *cli.Context, s session.Session) error {
	ctx, stop := interruptible(c)
	defer stop()
	findings, err := s.DryRun(ctx)
	if err != nil {
		return err
	}
	report.DryRun(os.Stdout, s.Run.State().Here.Unit, findings)
	if state.Any(findings, state.Red) {
		return exitError
	}
	return nil
}

// tellStatus says how the run goes on when there is no brief to give.
func tellStatus(run *live.Run) error {
	if err := needsOwner(run); err != nil {
		return err
	}
	fmt.Println(report.StatusLine(look.View(run), report.Style{}))
	printNextStep(run)
	return nil
}

// leave changes only the run, if there is one. The hook, which sees the call, frees the session.
func leave(c *cli.Context) error {
	if run, err := live.Open(dir(c)); err == nil {
		s := session.Session{Run: run, ID: c.String("session")}
		if err := s.Leave(); err != nil {
			return err
		}
	}
	fmt.Println("This session has only the everyday guards now.")
	return nil
}

func writePlugin(c *cli.Context) error {
	folder := filepath.Join(home.Data(), "plugin")
	if c.Args().Present() {
		folder = inDir(c, c.Args().First())
		entries, _ := os.ReadDir(folder) // A new folder has none.
		isPlugin := facts.Exists(filepath.Join(folder, "hooks", "missing.sh"))
		if len(entries) > 0 && !isPlugin {
			return hint.Errorf("%s holds other files", folder).Then("name a new folder")
		}
	}
	folder, err := filepath.Abs(folder)
	if err != nil {
		return err
	}
	if err := hooks.WritePlugin(folder, home.Program()); err != nil {
		return err
	}
	fmt.Print("Wrote the plugin. Install it with:\n\n")
	for _, command := range host.Default().Hook.InstallPlugin {
		fmt.Println("  " + strings.Replace(command, "FOLDER", report.ShellWord(folder), 1))
	}
	return nil
}
