package agent

import (
	"strings"
	"testing"

	"oac-guard/loop/proc"
	"oac-guard/state/host"
)

// lastMessage is how each client prints a finished turn that ends with TEXT.
var lastMessage = map[string]string{
	"claude":   `{"type":"result","is_error":false,"terminal_reason":"completed","total_cost_usd":1,"result":"TEXT"}`,
	"opencode": `{"type":"text","part":{"text":"TEXT"}}` + "\n" + `{"type":"step_finish","part":{"reason":"stop"}}`,
	"codex":    `{"type":"item.completed","item":{"type":"agent_message","text":"TEXT"}}` + "\n" + `{"type":"turn.completed"}`,
	"gemini":   `{"type":"message","role":"assistant","content":"TEXT"}` + "\n" + `{"type":"result","status":"success"}`,
	"command":  "working\nTEXT\n" + `{"cost_usd":1}`,
}

func TestBlockedWorksOnEveryHost(t *testing.T) {
	for name, stdout := range lastMessage {
		reading := host.Named(name).Read(host.Output{Stdout: strings.Replace(stdout, "TEXT", "BLOCKED: needs a key", 1)})
		if got := resultOf(reading, proc.Exited, Call{}); got.Ending != Finished || got.Blocked != "needs a key" {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestBlockedReason(t *testing.T) {
	for message, want := range map[string]string{
		"Tried it.\r\nBLOCKED: needs a device\r\n": "needs a device",
		"**BLOCKED:** no key":                      "no key",
		"**BLOCKED**: no key":                      "no key",
		"`BLOCKED: no key`":                        "no key",
		"`BLOCKED:` no key":                        "no key",
		"  BLOCKED: set `KEY`":                     "set `KEY`",
		"## BLOCKED: no key":                       "no key",
		"BLOCKED:":                                 host.NoReason,
		"BLOCKED_USERS: done":                      "",
		"I was not BLOCKED: it works":              "",
		"```\nBLOCKED: an example\n```":            "",
	} {
		if got := blockedReason(message); got != want {
			t.Errorf("%q: got %q", message, got)
		}
	}
}

func TestAClientThatFailsBeforeItHasDoneAnythingIsAtFault(t *testing.T) {
	for _, h := range host.Hooked() {
		for _, ending := range []proc.Ending{proc.Exited, proc.Silent, proc.TimedOut} {
			out := host.Output{Stdout: `{"type":"started"}`, Stderr: "words that nobody knows"}
			if ending == proc.Exited {
				out.Exit = 7
			}
			if got := resultOf(h.Read(out), ending, Call{}); got.Ending != HostFault {
				t.Errorf("%s, %s: got %+v", h.Name, ending, got)
			}
		}
	}
}

func TestAClientThatWasEnded(t *testing.T) {
	const (
		// working costs $3: a million input tokens of a Sonnet.
		working = `{"type":"assistant","message":{"id":"m1","model":"sonnet","content":[{"type":"tool_use"}],` +
			`"usage":{"input_tokens":1000000}}}` + "\n"
		retrying = `{"type":"system","subtype":"api_retry","error_status":529,"error":"overloaded"}` + "\n"
	)
	finished := lastMessage["claude"] + "\n"
	for name, c := range map[string]struct {
		stdout string
		ending Ending
		usd    int
	}{
		"before a word":          {"", HostFault, 0},
		"one message, in blocks": {working + working, Silent, 3},
		"in mid-line":            {working + finished[:40], Silent, 3},
		"while it retried":       {working + retrying, HostFault, 3},
		"after it recovered":     {retrying + working, Silent, 3},
		"after its result":       {working + finished + `{"type":"system","subtype":"status"}`, Finished, 1},
		"in a second turn":       {finished + working, Silent, 4},
	} {
		got := resultOf(host.Default().Read(host.Output{Stdout: c.stdout}), proc.Silent, Call{})
		if got.Ending != c.ending || int(got.CostUSD) != c.usd || !got.CostKnown {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestEveryHostsWordsAreNarrated(t *testing.T) {
	for name, stdout := range lastMessage {
		if name == "claude" {
			stdout = `{"type":"assistant","message":{"content":[{"type":"text","text":"TEXT"}]}}`
		}
		var told []string
		for line := range strings.Lines(stdout) {
			told = append(told, narrateLine(line)...)
		}
		if !strings.Contains(strings.Join(told, " "), "TEXT") {
			t.Errorf("%s: got %q", name, told)
		}
	}
}
