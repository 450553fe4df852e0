package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"oac-guard/loop/approval"
	"oac-guard/loop/oneshot"
	"oac-guard/loop/report"
	"oac-guard/loop/team"
	"oac-guard/state/flow"
	"oac-guard/state/home"
)

func reviewCommands() []*cli.Command {
	return []*cli.Command{{
		Name:      "review",
		Category:  running,
		ArgsUsage: "[RANGE] | --all [PATH]",
		Usage:     "have several roles judge your uncommitted work or your branch; exits 3 on a red finding",
		Description: examples(
			"oac-guard review",
			"oac-guard review HEAD~1..HEAD --roles security,data --json",
			"oac-guard review --all --flow pre-release"),
		Flags: []cli.Flag{
			jsonFlag(),
			yesFlag(),
			budgetFlag(),
			switchFlag("all", "judge the code as it stands"),
			switchFlag("no-gate", "only read the change, and run nothing of the project's"),
			switchFlag("strict", "exit 3 on a yellow finding too"),
			&cli.StringFlag{Name: "flow", Value: flow.ReviewOnly, Usage: "go through the judging nodes of `FLOW`"},
			&cli.StringFlag{Name: "roles", Aliases: []string{"role"}, Usage: "ask these `ROLES`, with commas between, in place of the ones that fit"},
		},
		Before: takes(0, 1),
		Action: review,
	}}
}

func newReview(c *cli.Context) (*oneshot.Review, error) {
	overrides, err := overridesOf(c)
	if err != nil {
		return nil, err
	}
	checkout, err := home.FindCheckout(dir(c))
	if err != nil {
		return nil, err
	}
	request := oneshot.ReviewRequest{Range: c.Args().First(), All: c.Bool("all"), Flow: c.String("flow"), Overrides: overrides}
	request.NoGate = c.Bool("no-gate")
	if request.All && request.Range != "" {
		request.Range = checkout.Relative(inDir(c, request.Range))
	}
	for typed := range strings.SplitSeq(c.String("roles"), ",") {
		if role := team.RoleName(typed); role != "" {
			request.Roles = append(request.Roles, role)
		}
	}
	return oneshot.NewReview(checkout, request)
}

func review(c *cli.Context) error {
	job, err := newReview(c)
	if err != nil {
		return err
	}
	if err := consent(c, job.Settings); err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "Reviewing %s, for at most $%.2f.\n", report.Line(job.Subject()), job.Settings.BudgetUSD())
	ctx, stop := interruptible(c)
	defer stop()
	result, err := job.Run(ctx)
	if err != nil {
		return err
	}
	if !c.Bool("json") {
		result.Write(os.Stdout, report.StyleOf(os.Stdout))
	} else if err := printJSON(result); err != nil {
		return err
	}
	strictlyFails := result.Verdict == flow.Iterate && c.Bool("strict")
	if result.Verdict == flow.Fail || strictlyFails {
		return exitNeedsOwner
	}
	return nil
}

// consent asks before a job outside any run starts what the project's own files name.
func consent(c *cli.Context, settings *approval.OneShot) error {
	if len(settings.Unapproved) == 0 {
		return nil
	}
	fmt.Fprintln(os.Stderr, "The project's files ask for this, which you have not approved:")
	report.Lines(os.Stderr, "  ", settings.Unapproved)
	return confirm(c, "Go ahead?")
}
