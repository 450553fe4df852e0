package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"
)

// completionScripts ask `oac-guard complete` about the words before the cursor, and offer files besides.
var completionScripts = []struct{ shell, text string }{
	{"bash", `_oac_guard() {
  COMPREPLY=($(compgen -W "$(oac-guard complete -- "${COMP_WORDS[@]:1:COMP_CWORD}")" -- "${COMP_WORDS[COMP_CWORD]}"))
}
complete -o default -F _oac_guard oac-guard`},
	{"zsh", `#compdef oac-guard
_oac-guard() { compadd -- ${(f)"$(oac-guard complete -- "${(@)words[2,CURRENT]}")"} || _files }
if [[ $funcstack[1] == _oac-guard ]]; then _oac-guard; else compdef _oac-guard oac-guard; fi`},
	{"fish", `complete -c oac-guard -a '(oac-guard complete -- (commandline -opc)[2..] (commandline -ct | string collect -a))'`},
}

func completionCommands() []*cli.Command {
	return []*cli.Command{{
		Name: "completion", Category: settingUp, ArgsUsage: "SHELL",
		Usage:       "print the completion script for bash, zsh or fish",
		Description: examples("oac-guard completion bash"),
		Before:      takes(1, 1), Action: printCompletionScript,
	}, {
		Name: "complete", Hidden: true, Action: complete,
	}}
}

func printCompletionScript(c *cli.Context) error {
	for _, script := range completionScripts {
		if script.shell == c.Args().First() {
			fmt.Println(script.text)
			return nil
		}
	}
	return usagef(c, "there is no script for %q", c.Args().First())
}

// complete prints what may stand in place of the last argument.
func complete(c *cli.Context) error {
	words := c.Args().Slice()
	command := &cli.Command{Subcommands: c.App.Commands, Flags: c.App.Flags}
	if len(words) > 0 {
		last := len(words) - 1
		for _, word := range words[:last] {
			command = cmp.Or(command.Command(word), command)
		}
		if strings.HasPrefix(words[last], "-") {
			printFlagNames(command)
		}
	}
	for _, subcommand := range command.VisibleCommands() {
		fmt.Println(subcommand.Name)
	}
	return nil
}

func printFlagNames(command *cli.Command) {
	for _, flag := range command.VisibleFlags() {
		if name := flag.Names()[0]; len(name) == 1 {
			fmt.Println("-" + name)
		} else {
			fmt.Println("--" + name)
		}
	}
}
