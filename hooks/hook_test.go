package hooks

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"oac-guard/guards"
	"oac-guard/guards/facts"
	"oac-guard/state/config"
	"oac-guard/state/home"
)

// session sends events as one agent of a host does.
type session struct {
	*testing.T
	dir   string
	calls atomic.Int32
}

func newSession(t *testing.T) *session {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	return &session{T: t, dir: t.TempDir()}
}

func (s *session) send(name string, id int32, tool, input, result string) answer {
	e, err := readEvent(fmt.Sprintf(`{"session_id":"s","cwd":%q,"hook_event_name":%q,"tool_use_id":"%d","tool_name":%q,"tool_input":%s,"tool_response":%q}`,
		s.dir, name, id, tool, input, result))
	if err != nil {
		s.Error(err)
	}
	return respond(&e, func(string) string { return "" })
}

// call gives "." for a call that passes, "n" for one that draws a nudge, and "D" for a denial.
// The hook is registered twice, which must make no difference.
func (s *session) call(tool, input, result string) string {
	id := s.calls.Add(1)
	if s.send("PreToolUse", id, tool, input, ""); s.send("PreToolUse", id, tool, input, "").Answer != 0 {
		return "D"
	}
	if s.send("PostToolUse", id, tool, input, result); s.send("PostToolUse", id, tool, input, result).context != "" {
		return "n"
	}
	return "."
}

func (s *session) bash(command, result string) string {
	return s.call("Bash", fmt.Sprintf(`{"command":%q}`, command), result)
}

func (s *session) write(file string, content int) string {
	return s.call("Write", fmt.Sprintf(`{"file_path":%q,"content":"%d"}`, file, content), "")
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
		s, got := newSession(t), ""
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
		data, _ := os.ReadFile(memoryFile(home.Project(facts.Resolve(s.dir)), "s", ""))
		if got := len(decodeMemory(data).steps); got != want {
			t.Errorf("%d steps are remembered, not %d", got, want)
		}
	}
}

func TestOrdersAreReadWhole(t *testing.T) {
	list := []string{"a", "b\n\"ü\""}
	want := Policy{"run", "checkout", "unit", "halted", time.Unix(1e9, 0).UTC(), "anchor", list, list, list, list, list, config.Guard{Lift: list},
		&Builder{"session", true, 2, true, list}, Subagents{1, list}, list, list, "activity", "state"}
	data, err := json.Marshal(want)
	if diff := cmp.Diff(want, decodeOrders(string(data))); diff != "" || err != nil {
		t.Error(diff, err)
	}
}

func TestSubagentsAreHeldToTheirTierAndDepth(t *testing.T) {
	limits := SubagentsOf(config.Defaults())
	for text, want := range map[string]string{
		`"tool_input":{"model":"haiku"}`: "", `"tool_input":{"prompt":"p"}`: `{"prompt":"p","model":"sonnet"}`,
		`"tool_input":{"model":"opus"}`: `{"model":"sonnet"}`, `"agent_id":"a","tool_input":{}`: "agent.subagent-depth",
	} {
		e, _ := readEvent(`{"tool_name":"Agent",` + text + `}`)
		if a := limits.hold(&e); a.input+a.ID != want {
			t.Errorf("%s gives %+v", text, a)
		}
	}
}

func FuzzEvent(f *testing.F) {
	f.Setenv("XDG_STATE_HOME", f.TempDir())
	f.Add(Probe("/nowhere"))
	f.Add(`{"hook_event_name":"Stop","session_id":null}`)
	f.Add(`{"hook_event_name":"PostToolUse","tool_name":"apply_patch","tool_input":{"command":"*** Add File: a"},"tool_response":[1]}`)
	f.Fuzz(func(t *testing.T, text string) {
		e, err := readEvent(text)
		if err != nil {
			return
		}
		a := respond(&e, func(string) string { return "" })
		stdout, _, exit := a.encode(config.HostClaude, e.name)
		if stdout != "" && !json.Valid([]byte(stdout)) || (exit == exitDenied) != (a.Answer == guards.Deny) || exit == exitDenied && e.moment != beforeCall {
			t.Errorf("the answer is %q, with exit status %d", stdout, exit)
		}
	})
}
