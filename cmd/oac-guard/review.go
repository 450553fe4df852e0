package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"oac-guard/loop"
	"oac-guard/loop/approval"
	"oac-guard/loop/report"
	"oac-guard/loop/team"
	"oac-guard/state/flow"
	"oac-guard/state/home"
)

func reviewCommands() []*cli.Command {
	return []*cli.Command{{
		Name: "review", Category: running, ArgsUsage: "[RANGE] | --all [PATH]",
		Usage:       "have several roles judge your uncommitted work or your branch; exits 3 on a red finding",
		Description: examples("oac-guard review", "oac-guard review HEAD~1..HEAD --roles security,data --json", "oac-guard review --all --flow pre-release"),
		Flags: []cli.Flag{jsonFlag(), yesFlag(), budgetFlag(), switchFlag("all", "judge the code as it stands"), switchFlag("strict", "exit 3 on a yellow finding too"),
			&cli.StringFlag{Name: "flow", Value: flow.ReviewOnly, Usage: "go through the judging nodes of `FLOW`"},
			&cli.StringFlag{Name: "roles", Aliases: []string{"role"}, Usage: "ask these `ROLES`, with commas between, in place of the ones that fit"}},
		Before: takes(0, 1), Action: review,
	}}
}

func review(c *cli.Context) (err error) {
	request := loop.AuditRequest{Range: c.Args().First(), All: c.Bool("all"), Flow: c.String("flow")}
	for role := range strings.SplitSeq(c.String("roles"), ",") {
		if role = team.RoleName(role); role != "" {
			request.Roles = append(request.Roles, role)
		}
	}
	if request.Overrides, err = overridesOf(c); err != nil {
		return err
	}
	checkout, err := home.FindCheckout(dir(c))
	if err != nil {
		return err
	}
	if request.All && request.Range != "" {
		request.Range = checkout.Relative(inDir(c, request.Range))
	}
	audit, err := loop.NewAudit(checkout, request)
	if err == nil {
		err = consent(c, audit.OneShot)
	}
	if err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "Reviewing %s, for at most $%.2f.\n", report.Line(audit.Subject), audit.BudgetUSD())
	ctx, stop := interruptible(c)
	defer stop()
	result, err := audit.Hold(ctx)
	switch {
	case err != nil:
		return err
	case c.Bool("json"):
		err = printJSON(result)
	default:
		result.Write(os.Stdout, report.StyleOf(os.Stdout))
	}
	if err == nil && (result.Verdict == flow.Fail || result.Verdict == flow.Iterate && c.Bool("strict")) {
		return exitNeedsOwner
	}
	return err
}

// consent asks before a job outside any run starts what the project's own files name.
func consent(c *cli.Context, t *approval.OneShot) error {
	if len(t.Unapproved) == 0 {
		return nil
	}
	fmt.Fprintln(os.Stderr, "The project's files ask for this, which you have not approved:")
	report.Lines(os.Stderr, "  ", t.Unapproved)
	return confirm(c, "Go ahead?")
}
