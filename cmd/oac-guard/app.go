package main

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"oac-guard/loop/report"
	"oac-guard/state/hint"
)

// exitStatus ends a command that has already said why.
type exitStatus int

const (
	exitError      exitStatus = 1
	exitUsage      exitStatus = 2
	exitNeedsOwner exitStatus = 3
)

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// usageError is a mistake in the command line.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

// ownerError says why the run needs its owner.
type ownerError struct{ error }

func (e ownerError) Unwrap() error { return e.error }

// The headings under which the help lists commands.
const (
	running   = "Run a plan"
	looking   = "See what happened"
	deciding  = "Step in"
	shaping   = "Shape the work"
	settingUp = "Set up"
	forAgents = "For hosts and agents"
)

// examples is a command's description.
func examples(lines ...string) string { return "For example:\n\n  " + strings.Join(lines, "\n  ") }

func usagef(c *cli.Context, format string, args ...any) error {
	return usageError{hint.Errorf(format, args...).Then("see `%s --help`", c.Command.HelpName)}
}

func commands() []*cli.Command {
	return slices.Concat(
		runCommands(),
		planCommands(),
		teamCommands(),
		knowledgeCommands(),
		gateCommands(),
		reviewCommands(),
		scheduleCommands(),
		lookCommands(),
		ownerCommands(),
		hookCommands(),
		sessionCommands(),
		upkeepCommands(),
		completionCommands(),
	)
}

// version is set when a release is built.
var version string

func versionOf() string {
	if info, known := debug.ReadBuildInfo(); known && version == "" {
		return info.Main.Version
	}
	return version
}

// firstSteps opens the help, since a newcomer needs few of the commands below it.
const firstSteps = `Start with these:

  oac-guard demo          # watch the gate catch a cheat; it needs no account
  oac-guard gate          # test your branch, and its tests; it needs no account
  oac-guard run PLAN.md   # have an agent carry a plan out, on a branch of its own
  oac-guard report        # see what is proven, and what needs you
  oac-guard merge         # take the work`

func newApp() *cli.App {
	app := &cli.App{
		Name:           "oac-guard",
		HelpName:       "oac-guard",
		Usage:          "run a plan with a coding agent, and count only proven work as done",
		Description:    firstSteps,
		Version:        versionOf(),
		Commands:       commands(),
		Flags:          []cli.Flag{dirFlag()},
		Action:         helpOrUnknown,
		OnUsageError:   onUsageError,
		ExitErrHandler: func(*cli.Context, error) {}, // runCommand reports errors.
		// A comma in a command is part of it.
		DisableSliceFlagSeparator: true,
	}
	addCommonParts(app.Commands)
	return app
}

func addCommonParts(commands []*cli.Command) {
	for _, command := range commands {
		command.Flags = append(command.Flags, dirFlag())
		command.OnUsageError = onUsageError
		// Otherwise a plan or a unit named "help" or "h" would print the help.
		command.HideHelpCommand = true
		if command.Action == nil {
			command.Action = helpOrUnknown
		}
		addCommonParts(command.Subcommands)
	}
}

func onUsageError(c *cli.Context, err error, _ bool) error {
	if problem, isValue := strings.CutSuffix(err.Error(), "parse error"); isValue {
		return usagef(c, "%sgive a plain number such as 20, or a time such as 90m or 48h", problem)
	}
	return usagef(c, "%w%s", err, quoteAdvice(c))
}

func helpOrUnknown(c *cli.Context) error {
	if c.Args().Present() {
		return usagef(c, "unknown command %q", c.Args().First())
	}
	if c.Command.Name == c.App.Name {
		return cli.ShowAppHelp(c)
	}
	return cli.ShowSubcommandHelp(c)
}

// runCommand runs a command line, says what went wrong, and gives the exit status.
func runCommand(args []string) int {
	app := newApp()
	err := app.Run(flagsFirst(app, args))
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	fmt.Fprintln(os.Stderr, "oac-guard:", report.Plain(err.Error()))
	if next := hintOf(err); next != "" {
		fmt.Fprintln(os.Stderr, "hint:", report.Plain(next))
	}
	return int(statusFor(err, args))
}

// hintOf is the next step that an error names, if any.
func hintOf(err error) string {
	if hinted, ok := errors.AsType[*hint.Error](err); ok {
		return hinted.Next
	}
	return ""
}

func statusFor(err error, args []string) exitStatus {
	_, isUsage := errors.AsType[usageError](err)
	_, isOwners := errors.AsType[ownerError](err)
	switch {
	// To a host, the status of a usage error would mean a denial.
	case isUsage && !slices.Contains(args, "hook"):
		return exitUsage
	case isOwners:
		return exitNeedsOwner
	}
	return exitError
}
