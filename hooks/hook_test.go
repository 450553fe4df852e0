package hooks

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"oac-guard/guards"
	"oac-guard/guards/facts"
	"oac-guard/state/config"
	"oac-guard/state/home"
	"oac-guard/state/host"
)

// session sends events as one agent of a host does.
type session struct {
	*testing.T
	host  *host.Host
	dir   string
	key   home.Key
	calls atomic.Int32
}

// newSession is in a checkout of the user's own, in a new home folder.
func newSession(t *testing.T) *session {
	user := facts.Resolve(t.TempDir())
	t.Setenv("HOME", user)
	for _, name := range []string{"XDG_STATE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "CLAUDE_CONFIG_DIR"} {
		t.Setenv(name, "")
	}
	key, err := home.EnsureKey(home.State())
	if err != nil {
		t.Fatal(err)
	}
	s := &session{T: t, host: host.Default(), dir: filepath.Join(user, "project"), key: key}
	s.put(".git/HEAD", "ref: refs/heads/main\n")
	return s
}

func (s *session) put(name, text string) {
	if err := home.Replace(filepath.Join(s.dir, name), []byte(text)); err != nil {
		s.Fatal(err)
	}
}

// send takes the event's own fields, as members of a JSON object.
func (s *session) send(name string, fields ...string) answer {
	fields = append(fields, fmt.Sprintf(`"cwd":%q,"hook_event_name":%q`, s.dir, name))
	e, err := readEvent(s.host, `{"session_id":"s",`+strings.Join(fields, ",")+"}")
	if err != nil {
		s.Error(err)
		return answer{}
	}
	return respond(e, func(name string) string {
		if name == "HOME" {
			return os.Getenv(name)
		}
		return ""
	})
}

func toolFields(tool, input string) string {
	return fmt.Sprintf(`"tool_name":%q,"tool_input":%s`, tool, input)
}

func bash(command string) string { return toolFields("Bash", fmt.Sprintf(`{"command":%q}`, command)) }

func write(file string) string { return toolFields("Write", fmt.Sprintf(`{"file_path":%q}`, file)) }

// wantRule checks the rule that stops a call, which is empty for one that passes.
func (s *session) wantRule(rule string, fields ...string) answer {
	s.Helper()
	a := s.send("PreToolUse", fields...)
	if a.ID != rule {
		s.Errorf("%s: got %+v, want the rule %q", fields, a, rule)
	}
	return a
}

// call gives "." for a call that passes, "n" for one that draws a nudge, and "D" for a denial.
// The hook is registered twice, which must make no difference.
func (s *session) call(tool, result string) string {
	fields := []string{tool, fmt.Sprintf(`"tool_use_id":"%d","tool_response":%q`, s.calls.Add(1), result)}
	s.send("PreToolUse", fields...)
	if s.send("PreToolUse", fields...).objects() {
		return "D"
	}
	s.send("PostToolUse", fields...)
	if s.send("PostToolUse", fields...).context != "" {
		return "n"
	}
	return "."
}

func (s *session) bash(command, result string) string { return s.call(bash(command), result) }

func (s *session) write(file string, content int) string {
	return s.call(toolFields("Write", fmt.Sprintf(`{"file_path":%q,"content":"%d"}`, file, content)), "")
}

func TestCircling(t *testing.T) {
	for name, c := range map[string]struct {
		round func(s *session, n int) string
		want  string
	}{
		"the same failure":  {func(s *session, n int) string { return s.bash("go test", fmt.Sprintf("FAIL 0.%ds", n)) }, `^\.\.n+D+$`},
		"a cycle of three":  {func(s *session, _ int) string { return s.bash("ls", "a") + s.bash("pwd", "b") + s.bash("id", "c") }, `^\.{8}n.*D`},
		"a file going A, B": {func(s *session, n int) string { return s.write("a.go", n%2) }, `^\.+n.*D`},
		"polling":           {func(s *session, _ int) string { return s.bash("sleep 60; tail build.log", "building") }, `^\.+$`},
		"new results":       {func(s *session, n int) string { return s.bash("tail build.log", fmt.Sprint("step ", n)) }, `^\.+$`},
		"edit, then test":   {func(s *session, n int) string { return s.write("a.go", n) + s.bash("go test", "FAIL") }, `^\.+$`},
		"a batch of files": {func(s *session, n int) string {
			return s.bash("grep -r old .", "many") + s.write(fmt.Sprint(n, ".go"), 1)
		}, `^\.+$`},
	} {
		s := newSession(t)
		var got string
		for n := range 20 {
			got += c.round(s, n)
		}
		if !regexp.MustCompile(c.want).MatchString(got) {
			t.Errorf("%s gives %s", name, got)
		}
	}
}

func TestMemoryIsBoundedAndConcurrentHooksLoseNothing(t *testing.T) {
	s := newSession(t)
	for round, want := range []int{50, guards.Remembered} {
		var hooks sync.WaitGroup
		for n := range 50 {
			hooks.Go(func() { s.bash(fmt.Sprint("echo ", round, n), "") })
		}
		hooks.Wait()
		data, _ := os.ReadFile(memoryFile(home.Project(s.dir), "s", ""))
		if got := len(decodeMemory(data).steps); got != want {
			t.Errorf("%d steps are remembered, not %d", got, want)
		}
	}
}

func TestAPolicyIsReadWhole(t *testing.T) {
	list := []string{"a", "b\n\"ü\""}
	// The fields are not named, so that a new one cannot be forgotten.
	want := Policy{
		"run", "checkout", "unit", "halted", time.Unix(1e9, 0).UTC(), "reminder", list, list, list, list, list, config.Guard{Lift: list},
		&Builder{"session", true, 2, true, list}, Subagents{1, list}, list, list, "activity", "state",
	}
	data, err := json.Marshal(want)
	if diff := cmp.Diff(want, decodePolicy(string(data))); diff != "" || err != nil {
		t.Error(diff, err)
	}
}

// Each row's tools and events are tried, so a new host needs no test here.
func TestEveryHostsToolsAreJudgedAndAnswered(t *testing.T) {
	subjects := map[host.Action]string{
		host.RunShell: "cat .env", host.ReadFile: ".env", host.ChangeFile: ".env", host.ReplaceFile: ".env",
		host.ApplyPatch: "*** Begin Patch\n*** Update File: .env\n",
	}
	for _, h := range host.Hooked() {
		s := newSession(t)
		s.host = h
		beforeCall := h.Hook.Events[0]
		for _, tool := range h.Hook.Tools {
			if subjects[tool.Action] == "" {
				continue
			}
			input := fmt.Sprintf(`{%q:%q}`, tool.Subject, subjects[tool.Action])
			r := s.send(beforeCall.Name, toolFields(tool.Name, input)).replyTo(h.Hook, beforeCall.Name)
			asks := gjson.Get(r.stdout, "hookSpecificOutput.permissionDecision").Str == "ask"
			denies := Denies([]byte(r.stdout)) && r.exit == exitDenied
			if !denies && !(asks && h.Hook.CanAsk) { //nolint:staticcheck // It reads as it is meant.
				t.Errorf("%s, %s: got %+v", h.Name, tool.Name, r)
			}
			if a := s.send(beforeCall.Name, toolFields(tool.Name, strings.Replace(input, ".env", "a.txt", 1))); a.objects() {
				t.Errorf("%s, %s: a plain file gets %+v", h.Name, tool.Name, a)
			}
		}
	}
}

func TestACallThatCannotBeReadWholeIsStopped(t *testing.T) {
	padding := strings.Repeat(" ", 4096)
	for _, h := range host.Hooked() {
		if r := tooBig(h, `{"hook_event_name":"`+h.Hook.Events[0].Name+`"`+padding); !strings.Contains(r.stdout, guards.RuleTooBig.ID) {
			t.Errorf("%s: got %+v", h.Name, r)
		}
		if r := tooBig(h, `{"hook_event_name":"`+h.Hook.Events[1].Name+`"`+padding); r.exit != exitFailed {
			t.Errorf("%s: after a call, got %+v", h.Name, r)
		}
	}
}

func TestThePluginRegistersEveryEvent(t *testing.T) {
	registered, err := plugin.ReadFile("plugin/hooks/hooks.json")
	if err != nil {
		t.Fatal(err)
	}
	client := host.Default().Hook
	for _, event := range client.Events {
		got := gjson.GetBytes(registered, "hooks."+event.Name+".0").Raw
		if canonical(got) != canonical(client.Group(event, "oac-guard", false)) {
			t.Errorf("%s has %s", event.Name, got)
		}
	}
}

func FuzzEvent(f *testing.F) {
	f.Setenv("XDG_STATE_HOME", f.TempDir())
	f.Add(Probe("/nowhere"))
	f.Add(`{"hook_event_name":"Stop","session_id":null}`)
	f.Add(`{"hook_event_name":"PostToolUse","tool_name":"apply_patch","tool_input":{"command":"*** Add File: a"},"tool_response":[1]}`)
	f.Fuzz(func(t *testing.T, text string) {
		e, err := readEvent(host.Default(), text)
		if err != nil {
			return
		}
		a := respond(e, func(string) string { return "" })
		r := a.replyTo(host.Default().Hook, e.name)
		if r.stdout != "" && !json.Valid([]byte(r.stdout)) {
			t.Errorf("the answer is %q", r.stdout)
		}
		denies := a.Answer == guards.Deny && e.moment == host.BeforeCall
		if (r.exit == exitDenied) != denies {
			t.Errorf("the answer is %q, with exit status %d", r.stdout, r.exit)
		}
	})
}
