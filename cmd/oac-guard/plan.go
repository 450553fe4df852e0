package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/urfave/cli/v2"

	"oac-guard/guards"
	"oac-guard/loop/approval"
	"oac-guard/loop/oneshot"
	"oac-guard/loop/report"
	"oac-guard/loop/team"
	"oac-guard/state/config"
	"oac-guard/state/flow"
	"oac-guard/state/hint"
	"oac-guard/state/home"
	"oac-guard/state/plan"
)

func planCommands() []*cli.Command {
	return []*cli.Command{group("plan", running, "read or draft a plan",
		reports("check", "PLAN", "show what is understood of a plan; it runs nothing", "oac-guard plan check PLAN.md", checkPlan),
		&cli.Command{
			Name: "new", Usage: "write a plan from a matching runbook, or have an agent that only reads draft one", ArgsUsage: "REQUEST",
			Description: examples(`oac-guard plan new "let users export their orders as CSV" -o plans/export.md`),
			Flags: []cli.Flag{yesFlag(), budgetFlag(), switchFlag("no-runbook", "draft freely, even if a runbook matches"),
				&cli.BoolFlag{Name: "interactive", Aliases: []string{"i"}, Usage: "answer the agent's questions first", DisableDefaultText: true},
				&cli.StringFlag{Name: "output", Aliases: []string{"o", "out"}, Usage: "write the new `FILE`", DefaultText: "PLAN.md, or the next free PLAN-N.md"}},
			Before: takes(1, 1), Action: newPlan,
		})}
}

func checkPlan(c *cli.Context) error {
	source, err := plan.Read(inDir(c, c.Args().First()))
	if err != nil {
		return err
	}
	return describePlan(c, source)
}

func describePlan(c *cli.Context, source plan.Source) error {
	// The command is over in a moment, and on a huge plan the collector would take a third of it.
	debug.SetGCPercent(800)
	root := rootOrNone(c)
	p, err := plan.Parse(source, root)
	if err != nil {
		return err
	}
	p.NoteMissingPrograms(approval.Installed)
	p.NoteDeadGlobs(plan.Globs{Root: root, Protect: protectedIn(root), Covers: guards.Covers})
	if c.Bool("json") {
		return printJSON(report.DescribePlan(p))
	}
	out := bufio.NewWriter(os.Stdout)
	report.PlanCheck(out, source.Name, p)
	return out.Flush()
}

// protectedIn gives the config's globs. A config that cannot be read is for `start` to report.
func protectedIn(root string) []string {
	files, err := config.Read(root)
	if err != nil {
		return nil
	}
	settings, _ := files.Parse()
	return settings.Protect
}

func newPlan(c *cli.Context) error {
	exists := func(name string) bool { _, err := os.Lstat(inDir(c, name)); return err == nil }
	name := cmp.Or(c.String("output"), "PLAN.md")
	for n := 2; exists(name); n++ {
		if c.IsSet("output") {
			return hint.Errorf("%s exists already", name).Then("name a new file")
		}
		name = fmt.Sprintf("PLAN-%d.md", n)
	}
	text, err := draftPlan(c, strings.TrimSpace(c.Args().First()))
	if err == nil {
		err = describePlan(c, plan.SourceOf(name, text))
	}
	if err != nil {
		return err
	}
	if err := errors.Join(os.MkdirAll(filepath.Dir(inDir(c, name)), 0o755), os.WriteFile(inDir(c, name), []byte(text), 0o644)); err != nil {
		return hint.Errorf("%w", err).Then("save the draft yourself:\n%s", text)
	}
	fmt.Printf("\nWrote %s.\nnext: read it, then `oac-guard run %[1]s`\n", report.Line(name))
	return nil
}

func draftPlan(c *cli.Context, request string) (string, error) {
	overrides, err := overridesOf(c)
	if err != nil || request == "" {
		return "", cmp.Or(err, usagef(c, "the request is empty"))
	}
	var drafter oneshot.Drafter
	if drafter.Checkout, err = home.FindCheckout(dir(c)); err != nil {
		return "", err
	}
	runbooks, err := team.Runbooks(drafter.Checkout.Root)
	if r := team.MatchRunbook(runbooks, request); r != nil && !c.Bool("no-runbook") {
		fmt.Printf("From the runbook %s; --no-runbook drafts freely.\n", report.Line(r.From))
		return r.Plan(request), nil
	}
	if err == nil {
		drafter.Settings, err = approval.NewOneShot(drafter.Checkout.Root, plan.Unit{ID: "plan", Flow: flow.Standard}, overrides)
	}
	if err == nil {
		err = consent(c, drafter.Settings)
	}
	if err != nil {
		return "", err
	}
	if c.Bool("interactive") {
		drafter.Ask = func(question string) string { return ask(report.Line(question) + "\n>") }
	}
	fmt.Fprintf(os.Stderr, "An agent is studying the repository, for at most $%.2f.\n", drafter.Settings.BudgetUSD())
	ctx, stop := interruptible(c)
	defer stop()
	text, cost, err := drafter.Draft(ctx, request)
	fmt.Fprintf(os.Stderr, "That cost $%.2f.\n", cost)
	return text, err
}
