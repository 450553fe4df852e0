package main

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"oac-guard/state/cmdline"
)

// flagsFirst reorders a command line into command, flags, arguments: the only order that urfave/cli reads.
func flagsFirst(app *cli.App, args []string) []string {
	var flags, operands []string
	path := []string{args[0]}
	command := &cli.Command{Flags: app.Flags, Subcommands: app.Commands}
	for i := 1; i < len(args); i++ {
		arg := args[i]
		if arg == "--" {
			operands = append(operands, args[i+1:]...)
			break
		}
		switch subcommand := command.Command(arg); {
		case cmdline.IsFlag(arg) && takesValue(command.Flags, strings.TrimLeft(arg, "-")):
			if i+1 == len(args) {
				return slices.Concat(path, flags, []string{arg}) // The parser reports the missing value.
			}
			i++
			flags = append(flags, arg, args[i])
		case cmdline.IsFlag(arg):
			flags = append(flags, arg)
		case subcommand != nil && len(operands) == 0:
			path = append(path, arg)
			command = subcommand
		default:
			operands = append(operands, arg)
		}
	}
	return slices.Concat(path, flags, []string{"--"}, operands)
}

func takesValue(known []cli.Flag, name string) bool {
	return slices.ContainsFunc(known, func(flag cli.Flag) bool {
		described, ok := flag.(cli.DocGenerationFlag)
		return ok && described.TakesValue() && slices.Contains(flag.Names(), name)
	})
}
