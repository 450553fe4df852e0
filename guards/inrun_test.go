package guards_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"oac-guard/hooks"
	"oac-guard/state/home"
	"oac-guard/state/host"
)

// The rules here are raised by the hook itself, from a run's policy, so their trials go through the hook.

var (
	liveRun   = hooks.Policy{}
	haltedRun = hooks.Policy{Halted: "the run is paused"}
)

func inRun(policy hooks.Policy, command string) []trial {
	return callInRun(policy, "Bash", fmt.Sprintf(`{"command":%q}`, command))
}

// startsSubagent is a call for a model, in a run that allows subagents so deep, and only a cheap model of its own.
func startsSubagent(depth int, model string) []trial {
	policy := hooks.Policy{Subagents: hooks.Subagents{Depth: depth, Models: []string{"our-small-model"}}}
	return callInRun(policy, "Agent", fmt.Sprintf(`{"model":%q}`, model))
}

// ruleInAnswer finds "git.discard" in "oac-guard git.discard: this discards…".
var ruleInAnswer = regexp.MustCompile(`oac-guard ([a-z.-]+): `)

func callInRun(policy hooks.Policy, tool, input string) []trial {
	const shape = `{"hook_event_name":"PreToolUse","session_id":"s","cwd":%q,"tool_name":%q,"tool_input":%s}`
	return []trial{{tool + " " + input, func(t *testing.T, _ project) string {
		answer := askHook(t, fmt.Sprintf(shape, newWorkspace(t, policy), tool, input))
		if found := ruleInAnswer.FindStringSubmatch(answer); found != nil {
			return found[1]
		}
		return ""
	}}}
}

func newWorkspace(t *testing.T, policy hooks.Policy) string {
	for _, variable := range []string{"XDG_STATE_HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"} {
		t.Setenv(variable, t.TempDir())
	}
	t.Setenv("CLAUDE_PROJECT_DIR", "")
	key, err := home.EnsureKey(home.State())
	must(t, err)
	workspace := filepath.Join(home.Data(), "runs", "r1", "0", "work")
	must(t, os.MkdirAll(workspace, 0o700))
	policy.Deadline = time.Now().Add(time.Hour)
	policy.Activity = t.TempDir()
	must(t, hooks.WritePolicy(filepath.Dir(workspace), key, policy))
	return workspace
}

// askHook gives all that the hook prints for an event.
func askHook(t *testing.T, event string) string {
	dir := t.TempDir()
	must(t, os.WriteFile(dir+"/event", []byte(event), 0o600))
	input, err := os.Open(dir + "/event")
	must(t, err)
	output, err := os.Create(dir + "/answer")
	must(t, err)
	for stream, file := range map[**os.File]*os.File{&os.Stdin: input, &os.Stdout: output, &os.Stderr: output} {
		defer func(own *os.File) { *stream = own }(*stream)
		*stream = file
	}
	hooks.Main(host.Default())
	must(t, input.Close())
	must(t, output.Close())
	answer, err := os.ReadFile(dir + "/answer")
	must(t, err)
	return string(answer)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
