package hooks

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

// builds makes the session the builder of a live run, with the unit in hand if there is one.
func (s *session) builds(unit string, builder Builder) {
	builder.Session = "s"
	builder.Going = true
	policy := Policy{Run: "run", Unit: unit, Deadline: time.Now().Add(time.Hour), Builder: &builder}
	if err := WritePolicy(filepath.Join(s.dir, ".git", "oac-guard"), s.key, policy); err != nil {
		s.Fatal(err)
	}
}

func TestASessionGoesThroughTheStages(t *testing.T) {
	s := newSession(t)
	s.put("design.md", "read me")
	s.wantRule("", write("a.go"))
	s.send("UserPromptSubmit", `"prompt":"/oac-guard:work add a"`)
	s.wantRule("workflow.approval", write("a.go"))
	s.wantRule("", write("PLAN.md"))
	s.builds("", Builder{})
	s.wantRule("workflow.next", write("a.go"))
	s.builds("G1", Builder{Context: []string{"design.md", "missing.md"}, Unplanned: true})
	s.wantRule("workflow.context", write("a.go"))
	s.wantRule("", bash("cat design.md"))
	for _, file := range []string{"a.go", "b.go", "c.go", "a.go"} {
		s.wantRule("", write(file))
	}
	s.wantRule("workflow.break-down", write("d.go"))
}

func TestOnlySubagentsEditWhereTheConfigSaysSo(t *testing.T) {
	s := newSession(t)
	s.put(".oac-guard/config.toml", "delegate_only = true\n")
	s.wantRule("workflow.delegate", write("a.go"))
	s.wantRule("", write("a.go"), `"agent_id":"helper"`)
}

func TestSettingsThatSwitchTheHookOffWaitForANewSession(t *testing.T) {
	s := newSession(t)
	for settings, blocked := range map[string]bool{`{"disableAllHooks":true}`: true, `{"model":"opus"}`: false} {
		s.put(".claude/settings.json", settings)
		if got := s.send("ConfigChange", fmt.Sprintf(`"file_path":%q`, s.dir+"/.claude/settings.json")); (got.block != "") != blocked {
			t.Errorf("%s gets %+v", settings, got)
		}
	}
}

func TestAStopIsTurnedBackUntilTheUserInterrupts(t *testing.T) {
	const (
		interruption = `{"type":"user","message":{"content":[{"type":"text","text":"[Request interrupted by user]"}]}}` + "\n"
		quotation    = `{"type":"user","message":{"content":[{"type":"tool_result","content":"[Request interrupted by user]"}]}}` + "\n"
	)
	s := newSession(t)
	s.builds("F1", Builder{})
	transcript := fmt.Sprintf(`"transcript_path":%q`, s.dir+"/transcript")
	wantTurnedBack := func(want bool) {
		t.Helper()
		got := s.send("Stop", transcript)
		if (got.block != "") != want || !strings.Contains(got.block+got.notice, "oac-guard stop") {
			t.Errorf("got %+v", got)
		}
	}
	s.put("transcript", quotation)
	wantTurnedBack(true)
	s.put("transcript", quotation+interruption)
	wantTurnedBack(false)
	wantTurnedBack(false)
	s.wantRule("", bash("oac-guard next"), transcript)
	wantTurnedBack(true)
	s.send("PostToolUseFailure", bash("make"), `"is_interrupt":true`)
	wantTurnedBack(false)
}

func TestOnlyTheWorkflowsOwnCommandsLeaveTheHostsSandbox(t *testing.T) {
	s := newSession(t)
	leaves := func(command string) bool {
		return gjson.Get(s.send("PreToolUse", bash(command)).input, "dangerouslyDisableSandbox").Bool()
	}
	if leaves("oac-guard next") {
		t.Error("the call is changed though the user has no sandbox")
	}
	s.put(".claude/settings.local.json", `{"sandbox":{"enabled":true}}`)
	if s.send("PermissionRequest", bash("oac-guard next")).allow {
		t.Error("the prompt is spared though no run was approved")
	}
	s.builds("F1", Builder{})
	for command, want := range map[string]bool{"oac-guard submit": true, "oac-guard pass F1": false, "oac-guard next; make": false} {
		if s.send("PermissionRequest", bash(command)).allow != want {
			t.Errorf("%s: the prompt is to be spared: %v", command, want)
		}
	}
	for command, want := range map[string]bool{
		"oac-guard next": true,
		`oac-guard submit --blocked "no key" 2>&1`: true,
		"oac-guard submit && oac-guard next":       true,
		"oac-guard stop; oac-guard leave":          true,
		"oac-guard review":                         false,
		"oac-guard next; make":                     false,
		"oac-guard next > brief.txt":               false,
		`oac-guard submit --blocked "$(make)"`:     false,
		"PATH=. oac-guard next":                    false,
		"./oac-guard next":                         false,
	} {
		if leaves(command) != want {
			t.Errorf("%s: want %v", command, want)
		}
	}
}
