package main

import (
	"cmp"
	"fmt"
	"os"

	"github.com/urfave/cli/v2"

	"oac-guard/loop"
	"oac-guard/loop/report"
	"oac-guard/state"
)

func ownerCommands() []*cli.Command {
	reason := func() cli.Flag { return &cli.StringFlag{Name: "reason", Usage: "record `WHY`; a builder is told too"} }
	ruling := func(r state.OwnerAction, usage, example string) *cli.Command {
		return &cli.Command{Name: string(r), Usage: usage, ArgsUsage: "UNIT", Description: examples(example),
			Flags: []cli.Flag{reason()}, Before: takes(1, 1), Action: onRun(overrule(r))}
	}
	commands := []*cli.Command{{
		Name: "approve", Usage: "show your edits to the plan and the config, and put them in force", Description: examples("oac-guard approve"),
		Before: takes(0, 0), Action: approve,
	}, {
		Name: "pause", Usage: "let the attempts under way finish, and start no other", Description: examples("oac-guard pause"),
		Before: takes(0, 0), Action: onRun(func(_ *cli.Context, l *loop.Loop) error { return l.Pause() }),
	}, {
		Name: "resume", Usage: "go on after a pause or a halt, with higher limits if given", Description: examples("oac-guard resume --budget 50"),
		Flags: limitFlags(), Before: takes(0, 0), Action: onRun(resume),
	}, {
		Name: "stop", Usage: "end the run for good; its work stays", Description: examples("oac-guard stop"),
		Before: takes(0, 0), Action: onRun(func(_ *cli.Context, l *loop.Loop) error { return l.Stop() }),
	},
		ruling(state.Retry, "give a unit a new round of attempts", `oac-guard retry F1.1 --reason "use the existing parser"`),
		ruling(state.Skip, "leave a unit out", `oac-guard skip F1.1 --reason "no longer needed"`),
		ruling(state.Force, "take a unit's work on your own word; it shows as forced", `oac-guard pass F1.1 --reason "checked by hand"`),
		{
			Name: "goto", Usage: "have a unit's next attempt start at a node of its flow", ArgsUsage: "UNIT NODE", Description: examples("oac-guard goto F1.1 review"),
			Flags: []cli.Flag{reason()}, Before: takes(2, 2), Action: onRun(overrule(state.Goto)),
		}, {
			Name: "cancel", Usage: "end a unit's agents and park it, or end all agents and pause; their work is kept", ArgsUsage: "UNIT | --all",
			Description: examples("oac-guard cancel F1.1", "oac-guard cancel --all"),
			Flags:       []cli.Flag{reason(), switchFlag("all", "end every agent")},
			Before:      takes(0, 1), Action: onRun(cancel),
		}, {
			Name: "steer", Usage: "tell the agents something, at their next tool call and in all later briefs", ArgsUsage: "TEXT",
			Description: examples(`oac-guard steer "keep the old flag working" --unit F1.1`),
			Flags:       []cli.Flag{&cli.StringFlag{Name: "unit", Usage: "tell only the agents of `UNIT`"}}, Before: takes(1, 1),
			Action: onRun(func(c *cli.Context, l *loop.Loop) error { return l.Steer(c.Args().First(), c.String("unit")) }),
		}, {
			Name: "merge", Usage: "merge the latest run's proven work into your branch; `git merge` takes an earlier run's", Description: examples("oac-guard merge"),
			Before: takes(0, 0), Action: merge,
		}, {
			Name: "repair", Usage: "show what still holds of a damaged run, and go on from there", Description: examples("oac-guard repair"),
			Before: takes(0, 0), Action: repair,
		}}
	// All take --yes, so that a script need not know which of them ask.
	for _, command := range commands {
		command.Category, command.Flags = deciding, append(command.Flags, yesFlag())
	}
	return commands
}

// onRun gives an action the checkout's run, and tells what it recorded and what comes next.
func onRun(action func(*cli.Context, *loop.Loop) error) cli.ActionFunc {
	return func(c *cli.Context) error {
		l, err := loop.Open(dir(c))
		if err != nil {
			return err
		}
		l.Progress = (&report.Progress{Out: os.Stdout, Style: report.StyleOf(os.Stdout)}).Event
		if err := action(c, l); err != nil {
			return err
		}
		printNextStep(l)
		return nil
	}
}

func printNextStep(l *loop.Loop) {
	if step := l.View().NextStep(); step != "" {
		fmt.Println("next:", step)
	}
}

func resume(c *cli.Context, l *loop.Loop) error {
	overrides, err := overridesOf(c)
	if err == nil {
		err = l.Resume(overrides)
	}
	if view := l.View(); err == nil && !view.Status.Phase.Active() {
		return needsOwner(view)
	}
	return err
}

func overrule(ruling state.OwnerAction) func(*cli.Context, *loop.Loop) error {
	return func(c *cli.Context, l *loop.Loop) error {
		return l.Act(state.OwnerActed{Unit: c.Args().First(), Action: ruling, Why: c.String("reason"), Node: c.Args().Get(1)})
	}
}

func cancel(c *cli.Context, l *loop.Loop) error {
	switch {
	case c.Bool("all") == c.Args().Present():
		return usagef(c, "cancel needs either a unit or --all")
	case c.Bool("all"):
		return l.CancelAll(c.String("reason"))
	}
	return l.Act(state.OwnerActed{Unit: c.Args().First(), Action: state.Cancel, Why: cmp.Or(c.String("reason"), "you cancelled it")})
}

func merge(c *cli.Context) error {
	l, err := loop.Open(dir(c))
	if err != nil {
		return err
	}
	into, err := l.Merge()
	if err != nil {
		return err
	}
	run := l.State()
	fmt.Printf("Merged %s into %s.\n", run.Branch, report.Line(into))
	if open := len(run.Units) - run.Count(state.Done, state.Forced, state.Skipped); open > 0 {
		fmt.Printf("%d of the %d units are not done.\n", open, len(run.Units))
	}
	return nil
}
