//go:build e2e && linux

package e2e

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"oac-guard/e2e/model"
	"oac-guard/loop/proc"
)

// machine is a user with a new home folder, an empty git repository, a dummy key and a scripted model.
type machine struct {
	t                   *testing.T
	root, home, project string
	// env is all that the user's programs get. Its PATH has the clients and oac-guard.
	env   []string
	model *model.Server
	// tokens renews a login, where a test has one.
	tokens *model.Tokens
}

func newMachine(t *testing.T) *machine {
	t.Helper()
	// t.TempDir holds the test's name, which leaves no room for a socket's path.
	root, err := os.MkdirTemp("", "oac-e2e")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(root) })
	m := &machine{t: t, root: root, home: filepath.Join(root, "home"), project: filepath.Join(root, "home", "project")}
	m.env = []string{
		"PATH=" + os.Getenv(binVariable) + ":/usr/bin:/bin", "HOME=" + m.home, "SHELL=/bin/bash",
		"ANTHROPIC_API_KEY=dummy", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
	}
	if err := os.MkdirAll(m.project, 0o700); err != nil {
		t.Fatal(err)
	}
	if output, status := m.run("git", "init", "-q", "-b", "main"); status != 0 {
		t.Fatal(output)
	}
	return m
}

// script starts the model, and points the client at it.
func (m *machine) script(threads ...model.Thread) {
	m.model = model.Start(m.t, threads...)
	m.env = append(m.env, "ANTHROPIC_BASE_URL="+m.model.URL)
}

// run runs a program in the project, and returns its stdout and stderr together.
func (m *machine) run(program string, args ...string) (output string, status int) {
	m.t.Helper()
	path, err := proc.LookPath(program, m.env)
	if err != nil {
		m.t.Fatal(err)
	}
	command := exec.CommandContext(m.t.Context(), path, args...)
	command.Dir, command.Env = m.project, m.env
	printed, err := command.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		m.t.Fatal(err)
	}
	return string(printed), command.ProcessState.ExitCode()
}

// path takes a relative name to be in the project.
func (m *machine) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(m.project, name)
}

// write makes a file, which is executable if it starts with #!.
func (m *machine) write(name, content string) {
	m.t.Helper()
	mode := os.FileMode(0o600)
	if strings.HasPrefix(content, "#!") {
		mode = 0o700
	}
	path := m.path(name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		m.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), mode); err != nil {
		m.t.Fatal(err)
	}
}

// writeIgnored makes a file in the project that git ignores.
func (m *machine) writeIgnored(name, content string) {
	m.t.Helper()
	m.write(name, content)
	m.write(".git/info/exclude", m.read(".git/info/exclude")+name+"\n")
}

// needs skips the test on a machine that lacks one of the programs.
func (m *machine) needs(programs ...string) {
	m.t.Helper()
	for _, program := range programs {
		if _, err := proc.LookPath(program, m.env); err != nil {
			m.t.Skipf("%s is not installed", program)
		}
	}
}

// wantChanges checks which files the run's branch changes.
func (m *machine) wantChanges(files ...string) {
	m.t.Helper()
	if got := strings.Fields(m.must("git", "diff", "--name-only", "main", "oac/plan")); !slices.Equal(got, files) {
		m.t.Errorf("the branch changes %v, not %v", got, files)
	}
}

// read is empty for a file that does not exist.
func (m *machine) read(name string) string {
	content, _ := os.ReadFile(m.path(name))
	return string(content)
}

// must runs a program that has to succeed.
func (m *machine) must(program string, args ...string) string {
	m.t.Helper()
	output, status := m.run(program, args...)
	if status != 0 {
		m.t.Fatalf("%s %v exited with %d:\n%s", program, args, status, output)
	}
	return output
}

// commit writes the files, each a name and its content, and commits all.
func (m *machine) commit(files ...string) {
	m.t.Helper()
	for file := range slices.Chunk(files, 2) {
		m.write(file[0], file[1])
	}
	m.must("sh", "-c", "git add -A && git -c user.name=a -c user.email=a@example.test commit -qm first")
}

// wantIn requires that the text holds each of the parts.
func (m *machine) wantIn(text string, parts ...string) {
	m.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			m.t.Errorf("%q is not in:\n%s", part, text[max(0, len(text)-3000):])
		}
	}
}

// wantStatus compares a path in `status --json` with its JSON.
func (m *machine) wantStatus(path, want string) {
	m.t.Helper()
	if got := gjson.Get(m.must("oac-guard", "status", "--json"), path).Raw; got != want {
		m.t.Errorf("%s is %s, not %s\n%s", path, got, want, m.must("oac-guard", "log"))
	}
}

// told is the last request of the conversation whose first message holds the marker.
func (m *machine) told(marker string) string {
	m.t.Helper()
	requests := m.model.Requests(marker)
	if len(requests) == 0 {
		m.t.Fatalf("no conversation holds %q", marker)
	}
	return requests[len(requests)-1].Body
}
