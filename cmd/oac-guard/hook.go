package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"

	"oac-guard/hooks"
	"oac-guard/loop/report"
	"oac-guard/state/hint"
	"oac-guard/state/home"
	"oac-guard/state/host"
)

func hookCommands() []*cli.Command {
	return []*cli.Command{{
		Name: "init", Category: settingUp,
		Usage:       "have a host call oac-guard before every tool call",
		Description: examples("oac-guard init", "oac-guard init --user --host codex", "oac-guard init --gate"),
		Flags:       append(settingsFlags(), switchFlag("gate", "also run the gate on a session's changes whenever it stops")),
		Before:      takes(0, 0), Action: install,
	}, {
		Name: "uninstall", Category: settingUp,
		Usage:       "take out what init wrote",
		Description: examples("oac-guard uninstall"),
		Flags:       settingsFlags(),
		Before:      takes(0, 0), Action: uninstall,
	}, explainCommand(), {
		Name: "hook", Category: forAgents,
		Usage:       "answer one event from a host, given as JSON on stdin",
		Description: examples("oac-guard hook < event.json"),
		Flags:       []cli.Flag{hostFlag()},
		Action:      answerEvent,
	}}
}

// settingsFlags say whose settings a command changes.
func settingsFlags() []cli.Flag {
	return []cli.Flag{hostFlag(), yesFlag(), switchFlag("user", "in your own settings, for all projects")}
}

func answerEvent(c *cli.Context) error {
	row, err := hostOf(c)
	if err != nil {
		return err
	}
	return exitStatus(hooks.Main(row))
}

func hostFlag() cli.Flag {
	return &cli.StringFlag{Name: "host", Value: host.Default().Name, Usage: "the `HOST`: " + strings.Join(host.Names(host.Hooked()), ", ")}
}

func hostOf(c *cli.Context) (*host.Host, error) {
	row := host.Named(c.String("host"))
	if row == nil || row.Hook == nil {
		return nil, usagef(c, "there is no host %q", c.String("host"))
	}
	return row, nil
}

// settingsRoot is the project's root, and empty for the user's own settings. Outside git it is the folder itself.
func settingsRoot(c *cli.Context) (string, error) {
	if c.Bool("user") {
		return "", nil
	}
	if checkout, err := home.FindCheckout(dir(c)); err == nil {
		return checkout.Root, nil
	}
	if _, err := os.Stat(dir(c)); err != nil {
		return "", err
	}
	return filepath.Abs(dir(c))
}

func install(c *cli.Context) error {
	row, err := hostOf(c)
	if err != nil {
		return err
	}
	root, err := settingsRoot(c)
	if err != nil {
		return err
	}
	if c.Bool("gate") && !hooks.CanGate(row.Hook) {
		return hint.Errorf("%s does not tell its hooks when a session stops", row.Name).Then("leave --gate out, and run `oac-guard gate` yourself")
	}
	edit, err := hooks.Install(row.Hook, row.HookFile(os.Getenv, root), home.Program(), c.Bool("gate"))
	if err != nil {
		return err
	}
	if c.Bool("gate") && edit.Kept != "" {
		return hint.Errorf("cannot add the gate to %s, as %s", edit.File, edit.Kept).Then("take that hook out, and run init again")
	}
	if edit.Empty() {
		fmt.Printf("%s calls oac-guard already. `oac-guard doctor` tries it.\n", report.Line(edit.File))
		return nil
	}
	if err := applyEdit(c, edit); err != nil {
		return err
	}
	fmt.Println("Done. New sessions are guarded; `oac-guard doctor` tries it.")
	if row.Hook.AfterInit != "" {
		fmt.Println(row.Hook.AfterInit)
	}
	return nil
}

// uninstall goes through every host's settings, unless --host names one.
func uninstall(c *cli.Context) error {
	named, err := hostOf(c)
	if err != nil {
		return err
	}
	hosts := host.Hooked()
	if c.IsSet("host") {
		hosts = []*host.Host{named}
	}
	root, err := settingsRoot(c)
	if err != nil {
		return err
	}
	outcome := "There is nothing of init's to take out."
	for _, row := range hosts {
		edit, err := hooks.Uninstall(row.HookFile(os.Getenv, root))
		if err != nil {
			return err
		}
		if !edit.Empty() {
			if err := applyEdit(c, edit); err != nil {
				return err
			}
			outcome = "Done."
		}
		if edit.Kept != "" {
			fmt.Printf("%s still calls oac-guard, as %s.\n", report.Line(edit.File), edit.Kept)
		}
	}
	fmt.Println(outcome)
	return nil
}

func applyEdit(c *cli.Context, edit *hooks.Edit) error {
	fmt.Printf("In %s:\n", report.Line(edit.File))
	report.Lines(os.Stdout, "  - ", edit.Removed)
	report.Lines(os.Stdout, "  + ", edit.Added)
	if err := confirm(c, "Write this?"); err != nil {
		return err
	}
	if err := edit.Apply(); err != nil {
		return hint.Errorf("cannot write the settings: %w", err).Then("check the file's permissions, and run this again")
	}
	return nil
}
