package team

import (
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"oac-guard/state/config"
	"oac-guard/state/flow"
	"oac-guard/state/plan"
)

func TestTheBuiltInPartsFitTogether(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", "")
	t.Setenv("CLAUDE_CONFIG_DIR", "")
	flows, err := Flows("")
	if err != nil {
		t.Fatal(err)
	}
	var units []plan.Unit
	for _, f := range flows {
		units = append(units, plan.Unit{ID: f.Name, Flow: f.Name})
	}
	team, err := Assemble(t.TempDir(), config.Defaults(), units)
	if err != nil {
		t.Fatal(err)
	}
	review := team.Flows[flow.Standard].Node("review")
	for paths, want := range map[string]string{
		"main.go":                     "testing",
		"db/migrations/1.sql main.go": "data",
		"web/App.tsx":                 "frontend",
		"README.md":                   "docs",
		"main.go NOTES.md":            "testing",
		"Dockerfile":                  "operations",
	} {
		if got := team.Cast(review, team.Fitting("", strings.Fields(paths)), false); !slices.Equal(got, []string{"correctness", want}) {
			t.Errorf("%s is reviewed by %v", paths, got)
		}
	}
	if quick := team.Flows[flow.Quick].Node("review"); len(team.Cast(quick, nil, false)) != 1 || len(team.Cast(quick, nil, true)) != 2 {
		t.Error("quick has one reviewer, and two for a wide change")
	}
}

func TestAListReadsTheSameHoweverItWasTyped(t *testing.T) {
	for _, typed := range []string{
		"paths: a, *.{b,c}",
		`Paths: ["a", '*.{b,c}']`,
		"paths:\n  - a\n  - \"*.{b,c}\"",
		"paths:\n* a\n* *.{b,c}",
		"paths:\n\ta: true\n\tx: false\n\t*.{b,c}: true",
	} {
		matter, body := splitFrontMatter("---\n" + typed + "\n---\nText\n")
		if diff := cmp.Diff([]string{"a", "*.{b,c}", "Text"}, append(matter.list("paths"), body)); diff != "" {
			t.Errorf("%q:\n%s", typed, diff)
		}
	}
}

func FuzzFrontMatter(f *testing.F) {
	f.Add("---\ntags: [a, b]\ndescription: >\n  c: d\n---\nText")
	f.Fuzz(func(t *testing.T, text string) {
		matter, body := splitFrontMatter(text)
		for key := range matter {
			if slices.Contains(matter.list(key), "") || !strings.Contains(text, body) {
				t.Errorf("%s is %q, and the body %q", key, matter.list(key), body)
			}
		}
	})
}

func FuzzFlow(f *testing.F) {
	seed, _ := fs.ReadFile(flow.BuiltIn(), "build-verify.toml")
	f.Add(seed)
	f.Fuzz(func(t *testing.T, data []byte) {
		if read, err := flow.Parse("f", "f.toml", data); err == nil && read.Way()[len(read.Way())-1].Type != flow.Gate {
			t.Errorf("this is done without a gate:\n%s", read.Text())
		}
	})
}
