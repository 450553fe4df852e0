package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"oac-guard/loop"
	"oac-guard/loop/git"
	"oac-guard/loop/live"
	"oac-guard/loop/pull"
	"oac-guard/loop/report"
	"oac-guard/state/config"
	"oac-guard/state/hint"
)

func startFlags() []cli.Flag {
	return append([]cli.Flag{
		yesFlag(),
		&cli.StringFlag{Name: "only", Usage: "run only these `UNITS`, such as F1..F4,F7"},
		&cli.StringFlag{Name: "flow", Usage: "put units that name none through `FLOW`, or with auto pick one for each", DefaultText: kept},
		&cli.StringFlag{Name: "goal", Usage: "run this `TEXT` as a plan of one unit"},
		&cli.StringSliceFlag{Name: "verify", Usage: "a `COMMAND` that proves the goal", KeepSpace: true},
	}, append(pullFlags(), limitFlags()...)...)
}

const kept = "as configured"

func budgetFlag() cli.Flag {
	return &cli.Float64Flag{Name: "budget", Aliases: []string{"budget-usd"}, Usage: "spend at most `USD` in all", DefaultText: kept}
}

func limitFlags() []cli.Flag {
	return []cli.Flag{
		&cli.IntFlag{Name: "attempts", Usage: "allow `N` attempts at each unit", DefaultText: kept},
		&cli.IntFlag{Name: "ticks", Aliases: []string{"max-ticks"}, Usage: "allow `N` ticks in all", DefaultText: kept},
		budgetFlag(),
		&cli.DurationFlag{Name: "deadline", Usage: "stop after `TIME` from now, such as 8h", DefaultText: kept},
		&cli.IntFlag{Name: "jobs", Aliases: []string{"j"}, Usage: "run up to `N` units at once", DefaultText: kept},
		switchFlag("keep-going", "let units go on past a blocked one, unless they name it in their after line"),
	}
}

func given[T any](c *cli.Context, name string, value T) *T {
	if !c.IsSet(name) {
		return nil
	}
	return &value
}

func overridesOf(c *cli.Context) (config.Overrides, error) {
	o := config.Overrides{
		Attempts:  given(c, "attempts", c.Int("attempts")),
		Ticks:     given(c, "ticks", c.Int("ticks")),
		BudgetUSD: given(c, "budget", c.Float64("budget")),
		Jobs:      given(c, "jobs", c.Int("jobs")),
		KeepGoing: given(c, "keep-going", c.Bool("keep-going")),
		Deadline:  given(c, "deadline", config.Duration{Duration: c.Duration("deadline")}),
	}
	if _, err := config.Defaults().With(o); err != nil {
		return o, usageError{err}
	}
	return o, nil
}

func requestOf(c *cli.Context) (r loop.Request, err error) {
	r.Goal = strings.TrimSpace(c.String("goal"))
	r.Dir = inDir(c, ".")
	r.Verify = c.StringSlice("verify")
	r.Choices.Only = c.String("only")
	switch {
	case c.IsSet("goal") && (r.Goal == "" || c.Args().Present()):
		return r, usagef(c, "--goal takes a text, and stands in place of a plan")
	case len(r.Verify) > 0 && r.Goal == "":
		return r, usagef(c, "--verify belongs to --goal; a plan has `verify:` lines")
	case c.Args().Present():
		r.Plan = inDir(c, c.Args().First())
		for _, path := range c.Args().Tail() {
			r.Queue = append(r.Queue, inDir(c, path))
		}
	}
	r.Choices.Overrides, err = overridesOf(c)
	r.Choices.Overrides.Flow = given(c, "flow", c.String("flow"))
	return r, err
}

// start gives no run and no error with --dry-run.
func start(c *cli.Context) (*live.Run, error) {
	request, err := requestOf(c)
	if err != nil {
		return nil, err
	}
	checkout, err := live.FindCheckout(dir(c))
	if err != nil {
		return nil, err
	}
	if c.Bool("here") {
		request.Here = true
		request.Session = sessionOf(c, checkout)
		request.Choices.Overrides.Jobs = new(1)
	}
	if request.Plan == "" && request.Goal == "" {
		if request.Plan, err = choosePlan(c, checkout.Root, request.Session); err != nil {
			return nil, err
		}
	}
	if !c.Bool("dry-run") {
		if err := offerSplit(c, checkout.Root, request.Plan); err != nil {
			return nil, err
		}
	}
	proposal, err := loop.Propose(checkout, request)
	if err != nil {
		return nil, err
	}
	pushes, err := pullTerms(c, &git.Repo{Checkout: checkout}, proposal.From)
	if err != nil {
		return nil, err
	}
	if c.Bool("dry-run") && c.Bool("summary") {
		report.Summary(os.Stdout, proposal)
	} else {
		report.Proposal(os.Stdout, proposal)
	}
	report.PullTerms(os.Stdout, pushes)
	if c.Bool("dry-run") {
		return nil, nil
	}
	if err := confirm(c, "Start this run?"); err != nil {
		return nil, err
	}
	fmt.Println("Setting up the workspace, and running the checks once.")
	ctx, stop := interruptible(c)
	defer stop()
	shown := len(proposal.Detected.Notes)
	run, red, err := loop.Start(ctx, checkout, proposal, askAboutChecks(c))
	if err != nil && ctx.Err() != nil {
		return nil, hint.Errorf("interrupted; no run was started")
	}
	if err != nil {
		return nil, err
	}
	report.ChosenChecks(os.Stdout, proposal.Detected.Notes[shown:], run.State().Checks)
	report.RedChecks(os.Stdout, red)
	if pushes == "" {
		return run, nil
	}
	return run, pull.Arrange(run, c.Bool("follow"))
}

// askAboutChecks asks while Ctrl-C is being caught, so it must not wait for the answer alone.
func askAboutChecks(c *cli.Context) loop.Consent {
	return func(ctx context.Context, commands []string) bool {
		report.ProposedChecks(os.Stdout, commands)
		answer := make(chan error, 1)
		go func() { answer <- confirm(c, "Try them in the sandbox, and keep those that run tests?") }()
		select {
		case refusal := <-answer:
			return refusal == nil
		case <-ctx.Done():
			return false
		}
	}
}
