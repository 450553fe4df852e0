package main

import (
	"bufio"
	"fmt"
	"os"
	"strings"
	"sync"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"oac-guard/state/hint"
)

func onTerminal() bool { return term.IsTerminal(int(os.Stdin.Fd())) }

// answers is one reader for all questions, so that none swallows the answer to the next.
var answers = sync.OnceValue(func() *bufio.Reader { return bufio.NewReader(os.Stdin) })

// ask reads one line of answer from the terminal.
func ask(question string) string {
	fmt.Fprint(os.Stderr, question, " ")
	answer, _ := answers().ReadString('\n') // No answer is an empty one.
	return strings.TrimSpace(answer)
}

// confirm asks the owner, unless --yes has answered already.
func confirm(c *cli.Context, question string) error {
	if c.Bool("yes") {
		return nil
	}
	if !onTerminal() {
		return usageError{hint.Errorf("this needs your yes, and there is no terminal to ask on").Then("add --yes")}
	}
	if answer := strings.ToLower(ask(question + " [y/N]")); answer != "y" && answer != "yes" {
		return hint.Errorf("not approved; nothing was changed")
	}
	return nil
}
