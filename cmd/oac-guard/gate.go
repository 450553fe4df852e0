package main

import (
	"fmt"
	"os"

	"github.com/urfave/cli/v2"

	"oac-guard/hooks"
	"oac-guard/loop/oneshot"
	"oac-guard/loop/report"
	"oac-guard/state/home"
)

func gateCommands() []*cli.Command {
	return []*cli.Command{{
		Name:      "gate",
		Category:  running,
		ArgsUsage: "[RANGE]",
		Usage:     "run the checks on your uncommitted work or your branch, and test its tests; exits 3 on a red finding",
		Description: examples(
			"oac-guard gate",
			"oac-guard gate main..feature --strict",
			"oac-guard gate HEAD~1..HEAD --markdown"),
		Flags: []cli.Flag{
			jsonFlag(),
			yesFlag(),
			switchFlag("markdown", "print Markdown"),
			switchFlag("strict", "exit 3 on a doubt too"),
			switchFlag("ci", "from a checkout of the base: refuse a change to .oac-guard, and on GitHub annotate"),
			// The hook passes these two.
			&cli.StringFlag{Name: "session", Hidden: true},
			&cli.StringFlag{Name: "at", Hidden: true},
		},
		Before: takes(0, 1),
		Action: runGate,
	}}
}

func runGate(c *cli.Context) error {
	checkout, err := home.FindCheckout(dir(c))
	if err != nil {
		return err
	}
	if c.IsSet("session") {
		return gateSession(c, oneshot.SessionOf(checkout, c.String("session")))
	}
	job, err := oneshot.NewGate(checkout, c.Args().First())
	if err != nil {
		return err
	}
	if c.Bool("ci") {
		if err := job.ForCI(); err != nil {
			return err
		}
	}
	if err := consent(c, job.Settings); err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "Judging %s.\n", report.Line(job.Subject()))
	ctx, stop := interruptible(c)
	defer stop()
	result, err := job.Run(ctx)
	if err != nil {
		return err
	}
	if err := printGate(c, result); err != nil {
		return err
	}
	strictlyFails := result.Verdict == report.GateDoubt && c.Bool("strict")
	if result.Verdict == report.GateFail || strictlyFails {
		return exitNeedsOwner
	}
	return nil
}

// gateSession answers the hook, as hooks.GateSendsBack describes.
func gateSession(c *cli.Context, session oneshot.Session) error {
	if c.String("at") == hooks.GateAtStart {
		return session.Start()
	}
	ctx, stop := interruptible(c)
	defer stop()
	result, sendBack, err := session.Stop(ctx)
	if err != nil {
		return err
	}
	result.WriteForSession(os.Stdout, sendBack)
	if sendBack {
		return exitStatus(hooks.GateSendsBack)
	}
	return nil
}

func printGate(c *cli.Context, result report.Gate) error {
	switch {
	case c.Bool("json"):
		return printJSON(result)
	case c.Bool("markdown"):
		result.Markdown(os.Stdout)
	case c.Bool("ci") && os.Getenv("GITHUB_STEP_SUMMARY") != "":
		result.WriteForGitHub(os.Stdout)
		return appendSummary(os.Getenv("GITHUB_STEP_SUMMARY"), result)
	default:
		result.Write(os.Stdout, report.StyleOf(os.Stdout))
	}
	return nil
}

func appendSummary(path string, result report.Gate) error {
	summary, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	result.Markdown(summary)
	return summary.Close()
}
