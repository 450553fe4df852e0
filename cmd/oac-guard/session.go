package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/urfave/cli/v2"

	"oac-guard/guards/facts"
	"oac-guard/hooks"
	"oac-guard/loop"
	"oac-guard/loop/report"
	"oac-guard/state"
	"oac-guard/state/hint"
	"oac-guard/state/home"
)

func sessionCommands() []*cli.Command {
	flags := func(more ...cli.Flag) []cli.Flag {
		return append(more, sessionFlag(),
			// Claude Code ends a command after two minutes.
			&cli.DurationFlag{Name: "wait", Value: 100 * time.Second, Usage: "return after `TIME`, and let the gate go on by itself"})
	}
	return []*cli.Command{{
		Name: "next", Category: forAgents, Usage: "take over a run that was started with --here, and print the next unit's brief",
		Description: examples("oac-guard next"), Flags: flags(), Before: takes(0, 0), Action: inSession(next),
	}, {
		Name: "submit", Category: forAgents, Usage: "hand the unit in, and print the gate's verdict",
		Description: examples("oac-guard submit", `oac-guard submit --blocked "it needs the staging password"`),
		Flags:       flags(&cli.StringFlag{Name: "blocked", Usage: "park the unit, for this `REASON`"}), Before: takes(0, 0), Action: inSession(submit),
	}, {
		Name: "leave", Category: deciding, Usage: "let the calling session out of the workflow; a live run stays",
		Description: examples("oac-guard leave"), Flags: []cli.Flag{sessionFlag(), yesFlag()}, Before: takes(0, 0), Action: leave,
	}, {
		Name: "plugin", Category: settingUp, Usage: "write out the Claude Code plugin, and say how to install it", ArgsUsage: "[DIR]",
		Description: examples("oac-guard plugin"), Before: takes(0, 1), Action: writePlugin,
	}}
}

func sessionFlag() cli.Flag {
	return &cli.StringFlag{Name: "session", EnvVars: []string{"CLAUDE_CODE_SESSION_ID"}, Usage: "the `ID` of the host's session"}
}

func sessionOf(c *cli.Context, checkout home.Checkout) string {
	return cmp.Or(c.String("session"), hooks.Claimant(checkout.Root))
}

func inSession(action func(context.Context, *cli.Context, loop.Session) error) cli.ActionFunc {
	return func(c *cli.Context) error {
		l, err := loop.Open(dir(c))
		if err != nil {
			return err
		}
		ctx, cancel := context.WithTimeout(c.Context, c.Duration("wait"))
		defer cancel()
		err = action(ctx, c, loop.Session{Loop: l, ID: sessionOf(c, l.Checkout), Worker: []string{home.Program(), "tick", "--in-session"}})
		if errors.Is(err, loop.ErrStillRunning) {
			return hint.Errorf("%w, so there is no verdict yet", err).Then("run `oac-guard %s` again to wait for it", c.Command.Name)
		}
		return err
	}
}

func next(ctx context.Context, _ *cli.Context, s loop.Session) error {
	text, err := s.Next(ctx)
	if err != nil {
		return err
	}
	if text == "" {
		return tellStanding(s)
	}
	fmt.Print(report.Plain(text))
	return nil
}

func submit(ctx context.Context, c *cli.Context, s loop.Session) error {
	id, err := s.Submit(ctx, c.String("blocked"))
	if err != nil {
		return err
	}
	unit := s.State().Unit(id)
	if unit == nil || s.Damage != nil {
		return tellStanding(s)
	}
	status := unit.Status
	if report.Verdict(os.Stdout, unit); status != state.Pending && status != state.InProgress || !s.Status().Phase.Active() {
		return tellStanding(s)
	}
	fmt.Println()
	if err := next(ctx, c, s); err != nil || status == state.InProgress {
		return err
	}
	return exitError
}

// tellStanding says how the run goes on when there is no brief to give.
func tellStanding(s loop.Session) error {
	view := s.View()
	if !view.Status.Phase.Active() && !view.Status.Phase.Ended() {
		return needsOwner(view)
	}
	fmt.Println(report.StatusLine(view, report.Style{}))
	printNextStep(s.Loop)
	return nil
}

// leave changes only the run. The hook, which sees the call, frees the session.
func leave(c *cli.Context) error {
	l, err := loop.Open(dir(c))
	if err == nil && !l.State().Phase.Ended() && l.State().Here.Building && cmp.Or(c.String("session"), l.State().Here.Session) == l.State().Here.Session {
		if err := l.Leave(); err != nil {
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
		if entries, _ := os.ReadDir(folder); len(entries) > 0 && !facts.Exists(filepath.Join(folder, "hooks", "missing.sh")) {
			return hint.Errorf("%s holds other files", folder).Then("name a new folder")
		}
	}
	folder, err := filepath.Abs(folder)
	if err == nil {
		err = hooks.WritePlugin(folder, home.Program())
	}
	if err != nil {
		return err
	}
	fmt.Printf("Wrote the plugin. Install it with:\n\n  claude plugin marketplace add %s\n  claude plugin install oac-guard@oac-guard\n", report.ShellWord(folder))
	return nil
}
