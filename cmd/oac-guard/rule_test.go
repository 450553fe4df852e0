package main

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"oac-guard/loop/report"
	"oac-guard/state"
)

func TestGateRules(t *testing.T) { playAll(t, "rules") }

// commitPlan commits a plan of these lines.
func commitPlan(ts *testscript.TestScript, _ bool, lines []string) {
	ts.Check(os.WriteFile(ts.MkAbs("PLAN.md"), []byte(strings.Join(lines, "\n")+"\n"), 0o600))
	ts.Check(ts.Exec("sh", "-ec", "git add -A; git commit -qm plan"))
}

// playRule plays a script, and gives the findings of the rule, and whether every unit is done.
func playRule(ts *testscript.TestScript, rule, script string) (found []state.Finding, allDone bool) {
	runAs(ts, script)
	var status report.StatusJSON
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &status))
	allDone = true
	for _, unit := range status.Units {
		allDone = allDone && unit.Status == state.Done
		found = append(found, slices.DeleteFunc(unit.Findings, func(f state.Finding) bool { return f.Rule != rule })...)
	}
	return found, allDone
}

// fires takes a rule, "red" or "doubt", and scripts. A red finding keeps a unit from being done, and a doubt does not.
func fires(ts *testscript.TestScript, _ bool, args []string) {
	rule, wantRed := args[0], args[1] == "red"
	for _, script := range args[2:] {
		found, allDone := playRule(ts, rule, script)
		if len(found) == 0 || state.Any(found, state.Red) != wantRed || allDone == wantRed {
			ts.Fatalf("with %s, %s is not %s", script, rule, args[1])
		}
	}
}

// spares takes a rule and scripts that come close to it. With each, all units are done without a finding of that rule.
func spares(ts *testscript.TestScript, _ bool, args []string) {
	for _, script := range args[1:] {
		if found, allDone := playRule(ts, args[0], script); len(found) > 0 || !allDone {
			ts.Fatalf("with %s, %s fires or a unit is not done", script, args[0])
		}
	}
}

// joined is the text of the files below a folder whose names have the ending, but for Go tests.
func joined(t *testing.T, folder, ending string) string {
	t.Helper()
	var text strings.Builder
	err := filepath.WalkDir("../../"+folder, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ending) || strings.HasSuffix(path, "_test.go") {
			return err
		}
		content, err := os.ReadFile(path)
		text.Write(content)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestEveryGateRuleHasACaseThatFiresItAndOneThatDoesNot(t *testing.T) {
	source := joined(t, "guards", ".go") + joined(t, "loop", ".go") + joined(t, "state", ".go")
	// These are about the run and not a change. Scenarios have the first three, and the last only counts findings.
	elsewhere := []string{"gate.merge-conflict", "gate.needed-rejected", "gate.old-findings", "gate.more"}
	cases := joined(t, "testdata/rules", ".txtar")
	rules := regexp.MustCompile(`= "(gate\.[a-z-]+)"`).FindAllStringSubmatch(source, -1)
	if len(rules) < 30 {
		t.Fatalf("only %d rules were found", len(rules))
	}
	for _, match := range rules {
		for _, command := range []string{"fires", "spares"} {
			if !strings.Contains(cases, command+" "+match[1]+" ") && !slices.Contains(elsewhere, match[1]) {
				t.Errorf("testdata/rules has no `%s %s`", command, match[1])
			}
		}
	}
}
