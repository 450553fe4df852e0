package main

import (
	"fmt"
	"strconv"
	"strings"

	"oac-guard/tools/rig"
)

const (
	hookRuns = 400
	hookGoal = 1.6
	// denied is the hook's exit status for a call that it stops.
	denied = 2
)

// event is a host's event, without the fields that all have. NUMBER in its fields stands for the run's number, so that no
// two calls are the same.
type event struct {
	name   string
	fields string
}

func (e event) in(dir string) func(n int) string {
	return func(n int) string {
		fields := strings.ReplaceAll(e.fields, "NUMBER", strconv.Itoa(n))
		return fmt.Sprintf(`{"session_id":"bench","cwd":%q,"hook_event_name":%q,"tool_use_id":"call-%d",%s}`, dir, e.name, n, fields)
	}
}

func bash(command string) string {
	return fmt.Sprintf(`"tool_name":"Bash","tool_input":{"command":%q}`, command)
}

func beforeBash(command string) event { return event{"PreToolUse", bash(command)} }

func afterTests() event {
	return event{"PostToolUse", bash("go test ./pkgNUMBER") + `,"tool_response":{"stdout":"ok 0.1s"}`}
}

func hookTrial(r *rig.Rig, name, dir string, e event) trial {
	return trial{name: "hook, " + name, rig: r, args: "hook", dir: dir, input: e.in(dir), runs: hookRuns, goal: hookGoal}
}

// timeHook times the events that every session sends.
func timeHook(r *rig.Rig, where, dir string) {
	const edit = `"tool_name":"Edit","tool_input":{"file_path":"src/aNUMBER.go","old_string":"a","new_string":"b"}`
	hook := func(what string, e event) trial { return hookTrial(r, where+": "+what, dir, e) }
	hook("SessionStart", event{"SessionStart", `"source":"startup"`}).measure()
	hook("PostToolUse", afterTests()).measure()
	hook("a pipeline", beforeBash(`cd src && go test ./... 2>&1 | grep -v "^ok" | tail -NUMBER`)).measure()
	hook("an edit", event{"PreToolUse", edit}).measure()
	denial := hook("a denial", beforeBash("rm -rf ~"))
	denial.exit = denied
	denial.measure()
	hook("Stop", event{"Stop", `"stop_hook_active":false`}).measure()
}

// timeRarerEvents also times a long session, and a config with rules. The rig must have no run.
func timeRarerEvents(r *rig.Rig) {
	if !wanted("hook, no run") {
		return
	}
	hook := func(what string, e event) trial { return hookTrial(r, "no run: "+what, r.Repo, e) }
	hook("UserPromptSubmit", event{"UserPromptSubmit", `"prompt":"Go on."`}).measure()
	hook("ConfigChange", event{"ConfigChange", `"file_path":"settings.json"`}).measure()
	hook("PostToolUseFailure", event{"PostToolUseFailure", bash("false NUMBER") + `,"error":"Exit code 1"`}).measure()
	megabyte := strings.Repeat(`a line of a file, with \"quotes\"\n`, 1<<15)
	write := `"tool_name":"Write","tool_input":{"file_path":"big.txt","content":"` + megabyte + `"}`
	hook("a Write of 1 MB", event{"PreToolUse", write}).measure()

	earlier := hook("an earlier call", afterTests())
	for n := range 10_000 {
		timed(earlier.command(n, r.Program, "hook"), 0)
	}
	hook("after 10,000 calls", beforeBash("go vet ./...")).measure()
	r.Write(".oac-guard/config.toml", "protect = ['db/**']\n[[guard.rules]]\nid = 'ours.deploy'\ncommand = 'make deploy'\n")
	hook("with rules in the config", beforeBash("go vet ./...")).measure()
}
