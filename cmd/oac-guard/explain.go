package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"

	"oac-guard/guards"
	"oac-guard/hooks"
	"oac-guard/loop/report"
)

func explainCommand() *cli.Command {
	return &cli.Command{
		Name: "explain", Category: forAgents, ArgsUsage: "COMMAND | PATH",
		Usage:       "show what the hook would say to a command or a path; nothing is run",
		Description: examples(`oac-guard explain "git push --force"`, "oac-guard explain --read .env"),
		Flags: []cli.Flag{
			jsonFlag(),
			switchFlag("read", "take it as a path that is read"),
			switchFlag("write", "take it as a path that is written"),
			switchFlag("unattended", "answer as in a tick's workspace"),
		},
		Before: takes(1, 1), Action: explain,
	}
}

// explanation is `explain --json`.
type explanation struct {
	Decision string `json:"decision"`
	Rule     string `json:"rule,omitempty"`
	Reason   string `json:"reason,omitempty"`
	Subject  string `json:"subject,omitempty"`
	Instead  string `json:"instead,omitempty"`
}

func explain(c *cli.Context) error {
	folder, err := filepath.Abs(dir(c))
	if err != nil {
		return err
	}
	d, notice := hooks.Explain(folder, callToExplain(c), c.Bool("unattended"))
	if notice != "" {
		fmt.Fprintln(os.Stderr, "note:", report.Plain(notice))
	}
	if c.Bool("json") {
		return printJSON(explanation{Decision: d.Answer.String(), Rule: d.ID, Reason: d.Reason, Subject: d.Subject, Instead: d.Instead})
	}
	if d.Answer == 0 {
		fmt.Println("pass: no rule objects, so the host's own permissions decide")
		return nil
	}
	fmt.Printf("%s %s: %s\n", d.Answer, report.Line(d.ID), report.Line(d.Reason))
	fmt.Printf("  at:      %s\n", report.Line(cmp.Or(d.Subject, "the whole call")))
	fmt.Printf("  instead: %s\n", report.Line(d.Instead))
	return nil
}

func callToExplain(c *cli.Context) guards.Call {
	text := c.Args().First()
	isLonePath := strings.ContainsAny(text, "./") && !strings.ContainsAny(text, " \t\n;|&<>`$")
	switch {
	case c.Bool("read"):
		return guards.Call{Files: []guards.Access{{Op: guards.Read, Path: text}}}
	case c.Bool("write"), isLonePath:
		return guards.Call{Files: []guards.Access{{Op: guards.Replace, Path: text}}}
	}
	return guards.Call{Shell: text}
}
