package recipe

import (
	"strings"
	"testing"
)

type files map[string]string

func (f files) read(path string) []byte {
	if text, found := f[path]; found {
		return append([]byte{}, text...)
	}
	return nil
}

// describe lists the calls, each with its folder, and in brackets if its failure is masked.
func describe(r Recipe) string {
	var calls []string
	for _, call := range r.Calls {
		text := strings.TrimPrefix(call.Dir+": "+call.String(), ".: ")
		if call.Masked {
			text = "(" + text + ")"
		}
		calls = append(calls, text)
	}
	return strings.Join(calls, "; ")
}

const (
	justfile = `set shell := ["bash", "-c"]
alias t := test

# Runs the tests.
[group('dev')]
@test *args='-v': (lint "all")
    go test {{args}} ./...

lint which:
    go vet

fmt:
    -gofmt -l .
`
	taskfileText = `version: '3'
tasks:
  test:
    desc: "Runs: the tests"
    deps: [build]
    cmds:
      - task: test:web
      - cmd: go test {{.CLI_ARGS}}
        silent: true
      - |
        pytest -q
  test:web:
    dir: web
    cmds:
    - "jest --ci"
  build: go build
`
	miseText = `[tasks]
build = "go build"
[tasks.test]
depends = ["build"]
dir = "{{config_root}}/api"
run = ["go test", "bats test"]
`
)

func TestTraceFollowsEachRunner(t *testing.T) {
	for _, c := range []struct {
		command string
		files   files
		want    string
	}{
		{"make", files{"Makefile": "include a.mk\nall: test\nGO = go\n", "a.mk": "test:\n\t$(GO) \\\n test\n\t-@lint\n"}, "go test; (lint)"},
		{"make test", files{"Makefile": "define run\ntest: no\nendef\ntest:\n\t$(MAKE) -C web\n", "web/Makefile": "a: ; jest"}, "web: jest"},
		{"just t fmt", files{"justfile": justfile}, "go test ./...; (gofmt -l .)"},
		{"task test", files{"Taskfile.yml": taskfileText}, "go build; web: jest --ci; go test; pytest -q"},
		{"mise run test", files{"mise.toml": miseText}, "go build; api: go test; api: bats test"},
		{"yarn test", files{"package.json": `{"scripts": {"pretest": "tsc", "test": "yarn jest || true"}}`}, "tsc; (jest)"},
		{"cd web || exit; CI=1 timeout 5 npx vitest", nil, "web: vitest"},
	} {
		saved := files{}
		for name, text := range c.files {
			saved[name] = strings.ReplaceAll(text, "\n", "\r\n")
		}
		for _, tree := range []files{c.files, saved} {
			if got := describe(Trace(c.command, tree.read)); got != c.want {
				t.Errorf("%s: got %s, want %s", c.command, got, c.want)
			}
		}
	}
}

func TestRunsTestsKnowsARunnerByItsWords(t *testing.T) {
	for command, want := range map[string]bool{
		"go -C api test ./...": true, "cargo +nightly test": true, ".venv/bin/python3.12 -W error -m pytest": true,
		"node --import tsx --test": true, "./mvnw -B clean verify": true, "../gradlew :api:test": true, "dotnet test": true,
		"go build test": false, "go vet": false, "node test.js": false, "mvn clean": false, "cargo run test": false,
	} {
		if RunsTests(strings.Fields(command)) != want {
			t.Errorf("%s: want %v", command, want)
		}
	}
}

func FuzzTrace(f *testing.F) {
	for _, text := range []string{justfile, taskfileText, miseText, "test: a\n\t$(MAKE) test\na: test\ndefine x\nendef\n"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		tree := files{"Makefile": text, "justfile": text, "Taskfile.yml": text, "mise.toml": text}
		for _, call := range Trace("make test; just test; task test; mise run test", tree.read).Calls {
			if len(call.Words) == 0 {
				t.Error("a call has no words")
			}
		}
	})
}
