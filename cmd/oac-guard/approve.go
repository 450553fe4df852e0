package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/urfave/cli/v2"

	"oac-guard/hooks"
	"oac-guard/loop"
	"oac-guard/loop/live"
	"oac-guard/loop/report"
	"oac-guard/state"
	"oac-guard/state/config"
	"oac-guard/state/hint"
	"oac-guard/state/journal"
)

func approve(c *cli.Context) error {
	run, err := live.Open(dir(c))
	if errors.Is(err, journal.ErrNoRun) {
		return approveConfig(c)
	}
	if err != nil {
		return err
	}
	if c.Bool("proposed") {
		if err := takeProposals(c, run); err != nil {
			return err
		}
	}
	if run.Damage == nil && run.State().Phase.Ended() && !c.Bool("proposed") {
		return approveAfterEnd(c, run)
	}
	return amend(c, run)
}

// approveAfterEnd has new units join a run that is still open. Otherwise only the config is left to approve.
func approveAfterEnd(c *cli.Context, run *live.Run) error {
	amendment, err := loop.Amend(run, nil)
	if err != nil || !amendment.Extends(run.State()) {
		return approveConfig(c)
	}
	if err := approveAmendment(c, run, amendment); err != nil {
		return err
	}
	printNextStep(run)
	return nil
}

func takeProposals(c *cli.Context, run *live.Run) error {
	proposals, err := loop.OpenProposals(run)
	if err != nil {
		return err
	}
	if len(proposals) == 0 {
		return hint.Errorf("no builder's proposal fits the plan as it is").Then("edit the plan yourself, then `oac-guard approve`")
	}
	report.Proposals(os.Stdout, proposals)
	if err := confirm(c, "Write this into your plan?"); err != nil {
		return err
	}
	return loop.WriteProposals(run)
}

func amend(c *cli.Context, run *live.Run) error {
	amendment, err := loop.Amend(run, nil)
	if err != nil {
		return err
	}
	if len(amendment.Changes) == 0 {
		fmt.Println("Nothing has changed since you approved.")
		return nil
	}
	if err := approveAmendment(c, run, amendment); err != nil {
		return err
	}
	printNextStep(run)
	return nil
}

func approveAmendment(c *cli.Context, run *live.Run, amendment *loop.Amendment) error {
	report.Amendment(os.Stdout, amendment.Draft, amendment.Changes, report.StyleOf(os.Stdout))
	if err := confirm(c, "Approve this?"); err != nil {
		return err
	}
	if err := loop.Approve(run, amendment); err != nil {
		return err
	}
	fmt.Println("Approved.")
	return nil
}

// approveConfig lets a project's config loosen the guards in the owner's own sessions.
func approveConfig(c *cli.Context) error {
	checkout, err := live.FindCheckout(dir(c))
	if err != nil {
		return err
	}
	files, err := loop.ProjectConfig(checkout.Root)
	if err != nil {
		return err
	}
	fmt.Printf("%s:\n\n%s\n", config.ProjectFile, report.Plain(string(files.Project)))
	if err := confirm(c, "Approve this config?"); err != nil {
		return err
	}
	if err := hooks.ApproveConfig(checkout.Root, files); err != nil {
		return err
	}
	fmt.Println("Approved.")
	return nil
}

func repair(c *cli.Context, run *live.Run) error {
	if run.Damage == nil && run.State().Reason == state.StateTampered {
		return amend(c, run) // The journal is whole, but the stored copy of what was approved is not.
	}
	if run.Damage == nil {
		fmt.Println("The run's state is whole; there is nothing to repair.")
		return nil
	}
	salvage, err := run.Salvage()
	if err != nil {
		return err
	}
	report.Salvage(os.Stdout, run.Damage.What, salvage)
	if err := confirm(c, "Go on from there?"); err != nil {
		return err
	}
	if err := run.Repair(salvage); err != nil {
		return err
	}
	fmt.Println("Repaired.")
	if salvage.Run != nil {
		printNextStep(run)
	}
	return nil
}
