package main

import (
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"

	"oac-guard/loop/live"
)

func dirFlag() cli.Flag {
	return &cli.StringFlag{Name: "C", Value: ".", Usage: "act as if started in `DIR`"}
}

func switchFlag(name, usage string) cli.Flag {
	return &cli.BoolFlag{Name: name, Usage: usage, DisableDefaultText: true}
}

func jsonFlag() cli.Flag { return switchFlag("json", "print JSON") }

func yesFlag() cli.Flag {
	return &cli.BoolFlag{Name: "yes", Aliases: []string{"y"}, Usage: "go ahead without asking", DisableDefaultText: true}
}

// dir is the folder that the command acts in.
func dir(c *cli.Context) string { return c.String("C") }

// inDir resolves a path from the command line against -C.
func inDir(c *cli.Context, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir(c), path)
}

// takes is a command's Before: it refuses fewer than least or more than most arguments.
func takes(least, most int) cli.BeforeFunc {
	return func(c *cli.Context) error {
		switch {
		case c.NArg() < least:
			return usagef(c, "%s needs %s", c.Command.Name, c.Command.ArgsUsage)
		case c.NArg() > most:
			return usagef(c, "unexpected argument %q%s", c.Args().Get(most), quoteAdvice(c))
		}
		return nil
	}
}

// quoteAdvice is for a command whose argument is a text.
func quoteAdvice(c *cli.Context) string {
	for _, kind := range []string{"TEXT", "REQUEST", "COMMAND", "TASK"} {
		if strings.Contains(c.Command.ArgsUsage, kind) {
			return "; put a text of several words in quotes"
		}
	}
	return ""
}

// rootOrNone is that of the checkout, for a command that also works outside one.
func rootOrNone(c *cli.Context) string {
	checkout, _ := live.FindCheckout(dir(c))
	return checkout.Root
}

// reports is a subcommand that takes --json, and the arguments that args names. One in brackets may be left out.
func reports(name, args, usage, example string, action cli.ActionFunc, flags ...cli.Flag) *cli.Command {
	most := len(strings.Fields(args))
	optional := strings.Count(args, "[")
	return &cli.Command{
		Name: name, ArgsUsage: args, Usage: usage,
		Description: examples(example),
		Flags:       append(flags, jsonFlag()),
		Before:      takes(most-optional, most), Action: action,
	}
}

// group is a command that has only subcommands.
func group(name, category, usage string, subcommands ...*cli.Command) *cli.Command {
	return &cli.Command{
		Name: name, Category: category, Usage: usage,
		Description: subcommands[0].Description,
		Subcommands: subcommands,
	}
}
