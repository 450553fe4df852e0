package hooks

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"oac-guard/state/config"
	"oac-guard/state/home"
)

// attempt is an agent in a tick's workspace.
type attempt struct {
	*session
	policy Policy
}

func newAttempt(t *testing.T) *attempt {
	a := &attempt{session: newSession(t)}
	defaults := config.Defaults()
	a.policy = Policy{
		Run: "run", Unit: "F1", Checkout: a.dir, Deadline: time.Now().Add(time.Hour), Activity: t.TempDir(),
		Subagents: SubagentsOf(defaults.Subagents, defaults.Agent),
	}
	a.dir = filepath.Join(home.Data(), "runs", "run", "0", "work")
	a.put("a.txt", "a")
	a.change(func(*Policy) {})
	return a
}

func (a *attempt) change(change func(*Policy)) {
	change(&a.policy)
	if err := WritePolicy(filepath.Dir(a.dir), a.key, a.policy); err != nil {
		a.Fatal(err)
	}
}

func (a *attempt) wantHalted(why string) {
	a.Helper()
	if got := a.wantRule("guard.halted", bash("ls")); !got.end || !strings.Contains(got.Subject, why) {
		a.Errorf("got %+v, want an end with %q", got, why)
	}
}

func TestNoCallIsMadeOnceTheRunMayNotGoOn(t *testing.T) {
	a := newAttempt(t)
	a.wantRule("", bash("ls"))
	a.change(func(p *Policy) { p.Deadline = time.Now().Add(-time.Second) })
	a.wantHalted("deadline")
	a.change(func(p *Policy) { p.Halted = "the run was stopped" })
	a.wantHalted("the run was stopped")
}

func TestAPolicyThatWasChangedOrRemovedAllowsNothing(t *testing.T) {
	a := newAttempt(t)
	file := filepath.Join(filepath.Dir(a.dir), PolicyFile)
	sealed, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	a.put("../"+PolicyFile, strings.Replace(string(sealed), "F1", "F2", 1))
	a.wantHalted("cannot be trusted")
	if err := os.Remove(file); err != nil {
		t.Fatal(err)
	}
	a.wantHalted("cannot be trusted")
}

func TestThePolicyReachesTheGuardsAndDenialsReachTheTick(t *testing.T) {
	a := newAttempt(t)
	a.change(func(p *Policy) {
		p.Plan = []string{"PLAN.md"}
		p.Freeze = []string{"src/frozen.go"}
		p.Touch = []string{"src"}
		p.Web = []string{"docs.example.test"}
	})
	if ReadActivity(a.policy.Activity).Loaded {
		t.Error("the hook counts as loaded before any event")
	}
	fetch := func(url string) string { return toolFields("WebFetch", `{"url":"`+url+`"}`) }
	for _, call := range []string{write("src/a.go"), fetch("https://docs.example.test/a")} {
		a.wantRule("", call)
	}
	stopped := []string{write("PLAN.md"), write("src/frozen.go"), write("other.go"), fetch("https://example.test"), bash("git push")}
	for _, call := range stopped {
		if got := a.send("PreToolUse", call).replyTo(a.host.Hook, "PreToolUse"); got.exit != exitDenied {
			t.Errorf("%s gets %+v", call, got)
		}
	}
	if activity := ReadActivity(a.policy.Activity); !activity.Loaded || len(activity.Denials) != len(stopped) {
		t.Errorf("the tick sees %+v", activity)
	}
}

func TestAReviewerWritesNothing(t *testing.T) {
	a := newAttempt(t)
	a.dir = filepath.Join(filepath.Dir(a.dir), "check")
	a.wantRule("", toolFields("Read", `{"file_path":"a.txt"}`))
	if got := a.send("PreToolUse", write("a.txt")); !got.objects() {
		t.Errorf("got %+v", got)
	}
}

func TestSteeringIsPassedOnOnceAndAgainAfterACompaction(t *testing.T) {
	a := newAttempt(t)
	a.change(func(p *Policy) {
		p.Reminder = "the brief"
		p.Steering = []string{"use tabs"}
	})
	for i, want := range []string{"The run's owner says: use tabs", ""} {
		if got := a.wantRule("", bash("ls")).context; got != want {
			t.Errorf("call %d is told %q", i, got)
		}
	}
	if got := a.send("SessionStart").context; got != "the brief\nuse tabs" {
		t.Errorf("a new context is told %q", got)
	}
}

func TestAnAgentThatKeepsCirclingIsEnded(t *testing.T) {
	a := newAttempt(t)
	a.bash("go test", "FAIL")
	if ended := ReadActivity(a.policy.Activity).Ended; ended != "" {
		t.Fatalf("one failure ends it: %s", ended)
	}
	for range 20 {
		a.bash("go test", "FAIL")
	}
	if got := a.wantRule("loop.circling", bash("go test")); !got.end || ReadActivity(a.policy.Activity).Ended == "" {
		t.Errorf("got %+v", got)
	}
	a.change(func(p *Policy) { p.Guard.Lift = []string{"loop.circling"} })
	a.wantRule("", bash("go test"))
}

func TestSettingsDoNotChangeDuringAnAttempt(t *testing.T) {
	if got := newAttempt(t).send("ConfigChange"); !strings.Contains(got.block, "guard.settings") {
		t.Errorf("got %+v", got)
	}
}

func TestSubagentsAreHeldToTheirTierAndDepth(t *testing.T) {
	a := newAttempt(t)
	for input, want := range map[string]string{
		`{"model":"haiku"}`:           "",
		`{"subagent_type":"Explore"}`: "",
		`{"prompt":"p"}`:              `{"prompt":"p","model":"sonnet"}`,
		`{"model":"opus"}`:            `{"model":"sonnet"}`,
	} {
		if got := a.wantRule("", toolFields("Agent", input)).input; got != want {
			t.Errorf("%s becomes %s", input, got)
		}
	}
	a.wantRule("agent.subagent-tier", toolFields("Workflow", `{}`))
	a.wantRule("", toolFields("Workflow", `{"model":"haiku"}`))
	a.wantRule("agent.subagent-depth", toolFields("Agent", `{}`), `"agent_id":"helper"`)
	a.change(func(p *Policy) { p.Subagents.Depth = 0 })
	for _, tool := range []string{"Agent", "task", "spawn_agent", "invoke_agent"} {
		a.wantRule("agent.subagent-depth", toolFields(tool, `{}`))
	}
}
