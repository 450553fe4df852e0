package main

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/urfave/cli/v2"

	"oac-guard/guards"
	"oac-guard/state/config"
	"oac-guard/state/flow"
)

func eachCommand(commands []*cli.Command, prefix string, visit func(name string, c *cli.Command)) {
	for _, c := range commands {
		if len(c.Subcommands) > 0 {
			eachCommand(c.Subcommands, prefix+c.Name+" ", visit)
		} else if !c.Hidden {
			visit(prefix+c.Name, c)
		}
	}
}

func TestTheDocsListTheCommands(t *testing.T) {
	table := "| Command | What it does |\n|---|---|\n"
	eachCommand(commands(), "", func(name string, c *cli.Command) {
		usage := strings.TrimSpace(name + " " + c.ArgsUsage)
		table += fmt.Sprintf("| `%s` | %s |\n", strings.ReplaceAll(usage, "|", `\|`), c.Usage)
		if !strings.Contains(c.Description, "oac-guard "+name) {
			t.Errorf("%s has no example", name)
		}
	})
	wantGenerated(t, "commands.md", "commands", table)
}

func TestTheDocsListTheRules(t *testing.T) {
	const row = "| `%s` | %s | %s |\n"
	table := "| Rule | In your session | Why it stops a call |\n|---|---|---|\n"
	always, unattended := guards.Rules()
	for _, rule := range always {
		table += fmt.Sprintf(row, rule.ID, rule.Answer, rule.Reason)
	}
	for _, rule := range unattended {
		table += fmt.Sprintf(row, rule.ID, "only in a run", rule.Reason)
	}
	wantGenerated(t, "guards.md", "rules", table)
}

// blocks gives the fenced blocks of a language in the README and the docs.
func blocks(t *testing.T, language string) (all []string) {
	fenced := regexp.MustCompile("(?s)```" + language + "\n(.*?)```")
	pages, _ := filepath.Glob("../../docs/*.md")
	for _, page := range append(pages, "../../README.md") {
		for _, block := range fenced.FindAllStringSubmatch(readPage(t, page), -1) {
			all = append(all, block[1])
		}
	}
	return all
}

func readPage(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestTheDocsShowOnlyValidFiles(t *testing.T) {
	for _, block := range blocks(t, "toml") {
		var err error
		switch {
		case strings.Count(block, "notify =") > 1: // These are alternatives, and have a test of their own.
		case strings.Contains(block, "[[node]]"):
			_, err = flow.Parse("example", "example", []byte(block))
		default:
			_, err = config.Files{Project: []byte(block)}.Parse()
		}
		if err != nil {
			t.Errorf("%v in:\n%s", err, block)
		}
	}
}

func TestTheDocsShowEveryKey(t *testing.T) {
	all := blocks(t, "toml")
	reference := all[slices.IndexFunc(all, func(block string) bool { return strings.Contains(block, "[limits]") })]
	for _, key := range keysOf(reflect.TypeFor[config.Config]()) {
		// As in "key = 1", "[key]" and "[table.key]".
		shown := regexp.MustCompile(`(?m)^` + key + ` +=|\b` + key + `\]`)
		if key != "-" && !shown.MatchString(reference) {
			t.Errorf("docs/config.md lacks %s", key)
		}
	}
}

// keysOf lists the TOML keys of a struct, and of the structs in it.
func keysOf(table reflect.Type) (keys []string) {
	for field := range table.Fields() {
		key := field.Tag.Get("toml")
		if key == "" {
			continue
		}
		keys = append(keys, key)
		if field.Type.Kind() == reflect.Struct {
			keys = append(keys, keysOf(field.Type)...)
		}
	}
	return keys
}

func TestTheDocsNameOnlyTargetsThatExist(t *testing.T) {
	for line := range strings.Lines(strings.Join(blocks(t, "sh"), "")) {
		words := strings.Fields(line)
		if len(words) < 2 || words[0] != "make" {
			continue
		}
		if err := exec.Command("make", "-n", "-C", "../..", words[1]).Run(); err != nil {
			t.Errorf("there is no target %s", words[1])
		}
	}
}

var update = flag.Bool("update", false, "rewrite the generated parts of the docs")

// wantGenerated compares a marked part of a page in docs with what the code gives.
func wantGenerated(t *testing.T, page, name, want string) {
	t.Helper()
	path := "../../docs/" + page
	open := "<!-- generated: " + name + " -->\n"
	const end = "<!-- end -->\n"
	before, rest, opened := strings.Cut(readPage(t, path), open)
	got, after, ended := strings.Cut(rest, end)
	switch {
	case !opened || !ended:
		t.Errorf("%s has no generated part named %s", page, name)
	case *update:
		if err := os.WriteFile(path, []byte(before+open+want+end+after), 0o644); err != nil {
			t.Fatal(err)
		}
	case got != want:
		t.Errorf("%s is out of date; run `make docs`:\n%s", page, cmp.Diff(got, want))
	}
}
