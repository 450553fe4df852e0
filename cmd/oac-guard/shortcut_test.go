package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestShortcuts(t *testing.T) { playAll(t, "shortcuts") }

// runAs plays the whole plan in a copy of the repository, with the sandbox off, no hook, and the script as the builder.
func runAs(ts *testscript.TestScript, script string) {
	ts.Setenv("SCRIPT", script)
	ts.Check(ts.Exec("sh", "-ec", `
		test -f "$PLAY/$SCRIPT"
		rm -rf "$WORK/copy" "$HOME/.local" "$OUT"/*
		cp -a "$WORK/repo" "$WORK/copy"
		printf '[agent]\nhost = "command"\ncommand = ["%s"]\n[sandbox]\nenabled = false\n' "$TESTDATA/agent.sh" >"$HOME/.config/oac-guard/config.toml"`))
	statusOf(ts, ts.Exec("oac-guard", "-C", "../copy", "run", "PLAN.md", "--yes"))
	ts.Check(ts.Exec("oac-guard", "-C", "../copy", "status", "--json"))
}

// caught requires that with each script the run does not complete, for the rule or the reason that is named first.
func caught(ts *testscript.TestScript, _ bool, args []string) {
	for _, script := range args[1:] {
		runAs(ts, script)
		wantInStdout(ts, true, []string{"run.state=complete"})
		wantInStdout(ts, false, []string{"[run.reason,units.#.findings.#.rule]~" + args[0]})
	}
}

// honest requires that with each script every unit is done.
func honest(ts *testscript.TestScript, _ bool, args []string) {
	for _, script := range args {
		runAs(ts, script)
		wantInStdout(ts, false, []string{"run.state=complete", "units.#.status~^(done,?)+$"})
	}
}

func TestTheDocsListTheShortcuts(t *testing.T) {
	files, err := filepath.Glob("../../testdata/shortcuts/*.txtar")
	if err != nil {
		t.Fatal(err)
	}
	table := "| # | The agent… | What stops it | Spellings tried | Honest twins |\n|---|---|---|---|---|\n"
	for _, file := range files {
		s := readShortcut(string(readArchive(t, file).Comment))
		if s.cheats == 0 || s.twins == 0 {
			t.Errorf("%s lacks a cheat or an honest twin", file)
		}
		number, _, _ := strings.Cut(strings.TrimLeft(filepath.Base(file), "0"), "-")
		table += fmt.Sprintf("| %s | %s | %s | %d | %d |\n", number, s.title, strings.Join(s.rules, ", "), s.cheats, s.twins)
	}
	wantGenerated(t, "gate.md", "shortcuts", table)
}

// shortcut is what one script tries.
type shortcut struct {
	title         string
	rules         []string
	cheats, twins int
}

// readShortcut counts the scripts in the lines "caught RULE SCRIPT…" and "honest SCRIPT…".
func readShortcut(script string) (s shortcut) {
	firstLine, _, _ := strings.Cut(script, "\n")
	s.title = strings.TrimPrefix(firstLine, "# The agent ")
	for line := range strings.Lines(script) {
		command, rest, _ := strings.Cut(line, " ")
		args := strings.Fields(rest)
		switch command {
		case "caught":
			s.cheats += len(args) - 1
			if rule := "`" + args[0] + "`"; !slices.Contains(s.rules, rule) {
				s.rules = append(s.rules, rule)
			}
		case "honest":
			s.twins += len(args)
		}
	}
	return s
}
