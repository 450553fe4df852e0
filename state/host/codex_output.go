package host

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

func readCodex(out Output) Reading {
	var t transcript
	for event := range events(out.Stdout) {
		addCodexEvent(&t, event)
	}
	records := readCodexRecords(out.Temp)
	t.ToolCalls = max(t.ToolCalls, len(records.calls))
	t.Denials = records.denials
	t.reset = records.reset
	// An agent can write the records, so they never lower the cost.
	t.Cost = Cost{USD: max(t.Cost.USD, records.costUSD), Known: records.costUSD > 0, Estimated: true}
	if strings.Contains(t.complaint, noRenewal) {
		t.kind = FaultLogin
		t.complaint = "the server refused Codex's login, and it could not be renewed; run `codex login`"
	}
	return t.conclude(out)
}

func addCodexEvent(t *transcript, event gjson.Result) {
	switch event.Get("type").Str {
	case "item.completed":
		switch item := event.Get("item"); item.Get("type").Str {
		case "agent_message":
			t.Text = item.Get("text").Str
			t.complaint = ""
		case "command_execution", "file_change":
			t.ToolCalls++
			t.complaint = ""
		}
	case "turn.completed":
		t.completed = true
		t.Cost.USD += codexEstimate(event.Get("usage"))
	case "error":
		t.complaint = event.Get("message").Str
	case "turn.failed":
		t.complaint = cmp.Or(event.Get("error.message").Str, "the turn failed")
	}
}

func codexEstimate(usage gjson.Result) float64 {
	return estimateUSD(usage.Get("input_tokens"), usage.Get("cached_input_tokens"), usage.Get("output_tokens"))
}

// codexRecords is what the client's records of a call's threads hold and its output lacks: the cost of subagents and of a
// turn that failed, the calls that it refused, and the exact time of a reset.
type codexRecords struct {
	costUSD float64
	// calls describes each tool call, by its id.
	calls   map[string]string
	denials []string
	reset   time.Time
}

func readCodexRecords(temp string) codexRecords {
	records := codexRecords{calls: map[string]string{}}
	if temp == "" {
		return records
	}
	sessions := filepath.Join(codexHomeIn(temp), "sessions")
	files, _ := fs.Glob(os.DirFS(sessions), "*/*/*/*.jsonl") // The pattern is a valid one.
	// A subagent's record may start with a copy of its parent's.
	billed := map[string]bool{}
	for _, file := range files {
		for line := range events(readText(filepath.Join(sessions, file))) {
			payload := line.Get("payload")
			if line.Get("type").Str != "token_usage_record" {
				records.add(payload)
				continue
			}
			if response := payload.Get("response_id").Str; !billed[response] {
				billed[response] = response != ""
				records.costUSD += codexEstimate(payload.Get("usage"))
			}
		}
	}
	return records
}

// codexRefusal is as in `exec_command failed: CreateProcess { message: "Rejected(…` or "patch rejected: …".
var codexRefusal = pattern{text: `^\w+ failed[^\n]*Rejected\(|^(?:patch|exec command) rejected`}

func (r *codexRecords) add(payload gjson.Result) {
	id := payload.Get("call_id").Str
	switch payload.Get("type").Str {
	case "function_call", "custom_tool_call":
		r.calls[id] = describeCall(payload.Get("name").Str, gjson.Parse(payload.Get("arguments").Str))
	case "function_call_output", "custom_tool_call_output":
		if codexRefusal.matches(payload.Get("output").Str) {
			r.denials = append(r.denials, r.calls[id])
		}
	case "token_count":
		for _, window := range payload.Get("rate_limits.[primary,secondary]").Array() {
			reset := time.Unix(window.Get("resets_at").Int(), 0)
			if window.Get("used_percent").Num >= 100 && reset.After(r.reset) {
				r.reset = reset
			}
		}
	}
}

func narrateCodex(event gjson.Result) []string {
	item := event.Get("item")
	switch event.Get("type").Str {
	case "item.started":
		return []string{item.Get("command").Str}
	case "item.completed":
		return append(texts(item.Get("changes.#.path")), item.Get("text").Str)
	}
	return nil
}
