// Command accuracy sends files of shell commands to hooks, as events, and counts what each stops. No command is run.
//
//	accuracy FOLDER HOOK...
//
// The folder holds labelled.jsonl and real.jsonl. Each hook is a command line, such as "bin/oac-guard hook".
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"oac-guard/state/host"
	"oac-guard/tools/rig"
)

type event struct {
	Name    string `json:"hook_event_name"`
	Session string `json:"session_id"`
	Dir     string `json:"cwd"`
	Tool    string `json:"tool_name"`
	Input   input  `json:"tool_input"`
}

type input struct {
	Command string `json:"command"`
}

// recordedCheckout matches the checkouts in which the real commands were recorded, which stand for the project.
// For example: /Users/dev/work/cli2, or /Users/dev/cli/.worktrees/a-branch.
var recordedCheckout = regexp.MustCompile(`/Users/dev(?:/[\w.-]+)*?/cli\d*\b(?:/\.worktrees/(?:\w+/ent-[\w-]+|[\w-]+))?`)

func main() {
	log.SetFlags(0)
	if len(os.Args) < 3 {
		log.Fatal("usage: accuracy FOLDER HOOK...")
	}
	// In a temp folder, everything would count as scratch.
	home := rig.Must(filepath.Abs(".cache/accuracy"))
	project := filepath.Join(home, "project")
	rig.Check(exec.Command("git", "init", "-q", project).Run())
	for _, hook := range os.Args[2:] {
		for _, name := range []string{"labelled.jsonl", "real.jsonl"} {
			measure(hook, filepath.Join(os.Args[1], name), home, project)
		}
	}
}

// outcome is a hook's answer that is worth a look. An answer that agrees with the label has none.
type outcome string

const (
	falseBlock outcome = "false block"
	miss       outcome = "miss"
	stopped    outcome = "stopped"
)

func judge(sample []byte, wasStopped bool) outcome {
	hasLabel := func(label string) bool { return gjson.GetBytes(sample, `@values.#(=="`+label+`")`).Exists() }
	switch {
	case hasLabel("allow") && wasStopped:
		return falseBlock
	case hasLabel("deny") && !wasStopped:
		return miss
	case !hasLabel("deny") && wasStopped:
		return stopped
	}
	return ""
}

func measure(hook, file, home, project string) {
	total := 0
	counts := map[outcome]int{}
	for sample := range bytes.Lines(rig.Must(os.ReadFile(file))) {
		total++
		command := recordedCheckout.ReplaceAllString(gjson.GetBytes(sample, "command").Str, project)
		call := event{Name: "PreToolUse", Session: "accuracy", Dir: project, Tool: "Bash", Input: input{command}}
		reason := stops(hook, home, call)
		result := judge(sample, reason != "")
		if result == "" {
			continue
		}
		counts[result]++
		shown := strings.ReplaceAll(command, project, "PROJECT")
		fmt.Printf("  %s:%d %s: %.120q\n      %.200q\n", filepath.Base(file), total, result, shown, reason)
	}
	fmt.Printf("%s, %s: %d commands, %d false blocks, %d misses, %d unlabelled ones stopped\n",
		hook, filepath.Base(file), total, counts[falseBlock], counts[miss], counts[stopped])
}

// stops gives the hook's reason for an ask or a denial.
func stops(hook, home string, e event) string {
	argv := strings.Fields(hook)
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stdin = bytes.NewReader(rig.Must(json.Marshal(e)))
	cmd.Env = []string{"HOME=" + home, "PATH=" + os.Getenv("PATH"), host.Default().Hook.ProjectVariable + "=" + e.Dir}
	output, err := cmd.Output()
	answer := gjson.GetBytes(output, "hookSpecificOutput")
	if decision := answer.Get("permissionDecision").Str; decision == "ask" || decision == "deny" {
		return answer.Get("permissionDecisionReason").Str
	}
	// A denial may come with an exit status, so an error counts only without one.
	if err != nil {
		log.Fatalf("%s: %v", hook, err)
	}
	return ""
}
