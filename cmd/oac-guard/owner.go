package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"

	"github.com/urfave/cli/v2"

	"oac-guard/loop"
	"oac-guard/loop/live"
	"oac-guard/loop/look"
	"oac-guard/loop/report"
	"oac-guard/state"
)

func ownerCommands() []*cli.Command {
	commands := slices.Concat(wholeRunCommands(), unitCommands(), reworkCommands(), afterRunCommands())
	for _, command := range commands {
		command.Category = deciding
		// All take --yes, so that a script need not know which of them ask.
		command.Flags = append(command.Flags, yesFlag())
	}
	return commands
}

func wholeRunCommands() []*cli.Command {
	return []*cli.Command{{
		Name:        "approve",
		Usage:       "show your edits to the plan and the config, and put them in force",
		Description: examples("oac-guard approve"),
		Flags:       []cli.Flag{switchFlag("proposed", "first write the changes that builders have proposed into your plan")},
		Before:      takes(0, 0),
		Action:      approve,
	}, {
		Name:        "pause",
		Usage:       "let the attempts under way finish, and start no other",
		Description: examples("oac-guard pause"),
		Before:      takes(0, 0),
		Action:      changingRun(func(_ *cli.Context, run *live.Run) error { return loop.Pause(run) }),
	}, {
		Name:        "resume",
		Usage:       "go on after a pause or a halt, with higher limits if given",
		Description: examples("oac-guard resume --budget 50"),
		Flags:       limitFlags(),
		Before:      takes(0, 0),
		Action:      changingRun(resume),
	}, {
		Name:        "stop",
		Usage:       "end the run for good; its work stays",
		Description: examples("oac-guard stop"),
		Before:      takes(0, 0),
		Action:      changingRun(func(_ *cli.Context, run *live.Run) error { return loop.Stop(run) }),
	}}
}

func reasonFlag() cli.Flag {
	return &cli.StringFlag{Name: "reason", Usage: "record `WHY`; the unit's later builders and reviewers are told too"}
}

// actionCommand is one that takes only a unit and a reason.
func actionCommand(action state.OwnerAction, usage, example string) *cli.Command {
	return &cli.Command{
		Name:        string(action),
		Usage:       usage,
		ArgsUsage:   "UNIT",
		Description: examples(example),
		Flags:       []cli.Flag{reasonFlag()},
		Before:      takes(1, 1),
		Action:      changingRun(act(action)),
	}
}

func unitCommands() []*cli.Command {
	return []*cli.Command{
		actionCommand(state.Retry, "give a unit a new round of attempts, also one that has landed",
			`oac-guard retry F1.1 --reason "use the existing parser"`),
		actionCommand(state.Skip, "leave a unit out", `oac-guard skip F1.1 --reason "no longer needed"`),
		actionCommand(state.Force, "take a unit's work on your own word; it shows as forced", `oac-guard pass F1.1 --reason "checked by hand"`),
		{
			Name:        "goto",
			Usage:       "have a unit's next attempt start at a node of its flow",
			ArgsUsage:   "UNIT NODE",
			Description: examples("oac-guard goto F1.1 review"),
			Flags:       []cli.Flag{reasonFlag()},
			Before:      takes(2, 2),
			Action:      changingRun(act(state.Goto)),
		}, {
			Name:        "cancel",
			Usage:       "end a unit's agents and park it, or end all agents and pause; their work is kept",
			ArgsUsage:   "UNIT | --all",
			Description: examples("oac-guard cancel F1.1", "oac-guard cancel --all"),
			Flags:       []cli.Flag{reasonFlag(), switchFlag("all", "end every agent")},
			Before:      takes(0, 1),
			Action:      changingRun(cancel),
		}, {
			Name:        "steer",
			Usage:       "tell the agents something, at their next tool call and in all later briefs",
			ArgsUsage:   "TEXT",
			Description: examples(`oac-guard steer "keep the old flag working" --unit F1.1`),
			Flags:       []cli.Flag{&cli.StringFlag{Name: "unit", Usage: "tell only the agents of `UNIT`"}},
			Before:      takes(1, 1),
			Action:      changingRun(steer),
		},
	}
}

func afterRunCommands() []*cli.Command {
	return []*cli.Command{{
		Name:        "merge",
		Usage:       "merge the run's proven work into your branch",
		Description: examples("oac-guard merge"),
		Flags:       []cli.Flag{runFlag()},
		Before:      takes(0, 0),
		Action:      withRun(mergeRun),
	}, pullCommand(), {
		Name:        "repair",
		Usage:       "show what still holds of a damaged run, and go on from there",
		Description: examples("oac-guard repair"),
		Before:      takes(0, 0),
		Action:      withRun(repair),
	}}
}

// runAction is a command that needs the checkout's run.
type runAction func(*cli.Context, *live.Run) error

func runFlag() cli.Flag {
	return &cli.StringFlag{Name: "run", Usage: "take the run with this `ID` or branch", DefaultText: "the checkout's latest"}
}

func openRun(c *cli.Context) (*live.Run, error) {
	if name := c.String("run"); name != "" {
		return live.OpenNamed(dir(c), name)
	}
	return live.Open(dir(c))
}

func withRun(action runAction) cli.ActionFunc {
	return func(c *cli.Context) error {
		run, err := openRun(c)
		if err != nil {
			return err
		}
		return action(c, run)
	}
}

// changingRun is withRun, and tells what the action recorded and what comes next.
func changingRun(action runAction) cli.ActionFunc {
	return withRun(func(c *cli.Context, run *live.Run) error {
		progress := &report.Progress{Out: os.Stdout, Style: report.StyleOf(os.Stdout)}
		run.Progress = progress.Print
		if err := action(c, run); err != nil {
			return err
		}
		printNextStep(run)
		return nil
	})
}

func printNextStep(run *live.Run) {
	if step := look.View(run).NextStep(); step != "" {
		fmt.Println("next:", step)
	}
}

func resume(c *cli.Context, run *live.Run) error {
	overrides, err := overridesOf(c)
	if err != nil {
		return err
	}
	if err := loop.Resume(run, overrides); err != nil {
		return err
	}
	return needsOwner(run)
}

func act(action state.OwnerAction) runAction {
	return func(c *cli.Context, run *live.Run) error {
		return loop.Act(run, state.OwnerActed{Unit: c.Args().First(), Action: action, Why: c.String("reason"), Node: c.Args().Get(1)})
	}
}

func cancel(c *cli.Context, run *live.Run) error {
	if c.Bool("all") == c.Args().Present() {
		return usagef(c, "cancel needs either a unit or --all")
	}
	if c.Bool("all") {
		return loop.CancelAll(run, c.String("reason"))
	}
	why := cmp.Or(c.String("reason"), "you cancelled it")
	return loop.Act(run, state.OwnerActed{Unit: c.Args().First(), Action: state.Cancel, Why: why})
}

func steer(c *cli.Context, run *live.Run) error {
	return loop.Steer(run, c.Args().First(), c.String("unit"))
}
