package host

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// claudeCostKey is in the client's result line and in no other.
const claudeCostKey = "total_cost_usd"

// claudeStream is what the client's stream-json output tells.
type claudeStream struct {
	// result is the last one; its cost covers everything before it.
	result gjson.Result
	// retry is the last failed request, and reset the end of a usage limit, if the model has not answered since.
	retry gjson.Result
	reset time.Time
	// unbilled is the estimated cost of each message since the last result. A message comes once for each of its blocks.
	unbilled map[string]float64
	text     string
	// calls describes each tool call, by its id.
	calls   map[string]string
	denials []string
}

func isClaudeResult(event gjson.Result) bool { return event.Get("type").Str == "result" }

func readClaudeStream(stdout string) claudeStream {
	s := claudeStream{unbilled: map[string]float64{}, calls: map[string]string{}}
	for event := range events(stdout) {
		switch event.Get("type").Str {
		case "result":
			s.result = event
			clear(s.unbilled)
		case "system":
			s.addNotice(event)
		case "rate_limit_event":
			if limit := event.Get("rate_limit_info"); limit.Get("status").Str == "rejected" {
				s.reset = time.Unix(limit.Get("resetsAt").Int(), 0)
			}
		case "assistant":
			if !event.Get("is_api_error_message").Bool() {
				s.addMessage(event.Get("message"))
			}
		}
	}
	return s
}

func (s *claudeStream) addNotice(event gjson.Result) {
	switch event.Get("subtype").Str {
	case "api_retry":
		s.retry = event
	case "permission_denied":
		if event.Get("decision_reason_type").Str != "hook" {
			s.denials = append(s.denials, cmp.Or(s.calls[event.Get("tool_use_id").Str], event.Get("tool_name").Str))
		}
	}
}

func (s *claudeStream) addMessage(message gjson.Result) {
	s.retry = gjson.Result{}
	s.reset = time.Time{}
	id := message.Get("id").Str
	s.unbilled[id] = max(s.unbilled[id], claudeEstimate(message))
	for _, block := range message.Get("content").Array() {
		switch block.Get("type").Str {
		case "tool_use":
			s.calls[block.Get("id").Str] = describeCall(block.Get("name").Str, block.Get("input"))
		case "text":
			s.text = block.Get("text").Str
		}
	}
}

func readClaude(out Output) Reading {
	s := readClaudeStream(out.Stdout)
	r := Reading{Text: cmp.Or(s.result.Get("result").Str, s.text), Cost: s.cost(out), ToolCalls: len(s.calls), Denials: s.denials}
	r.Idle = r.ToolCalls == 0 && !out.Cut
	r.Fault = s.fault(out)
	reason := s.result.Get("terminal_reason").Str
	switch {
	case r.Fault != nil:
		r.Fault.resetAt(s.reset, out.Now)
	case !s.result.Exists():
		r.Failure = out.noResult()
	case reason == "budget_exhausted" || s.result.Get("subtype").Str == "error_max_budget_usd":
		r.OutOfBudget = true
	case out.Exit != 0 || s.stoppedEarly():
		r.Failure = fmt.Sprintf("the agent stopped early (%s): %s", cmp.Or(reason, fmt.Sprint("status ", out.Exit)), s.errorText())
	default:
		r.Finished = true
		r.Settled = len(s.unbilled) == 0
		if answer := s.result.Get("structured_output"); answer.IsObject() {
			r.Answer = json.RawMessage(answer.Raw)
		}
	}
	return r
}

// stoppedEarly also knows a prompt that a hook blocked, which ends as a success of no turns.
func (s claudeStream) stoppedEarly() bool {
	completed := cmp.Or(s.result.Get("terminal_reason").Str, "completed") == "completed"
	return !completed || s.result.Get("is_error").Bool() || s.result.Get("num_turns").Raw == "0"
}

func (s claudeStream) errorText() string {
	return cmp.Or(s.result.Get("result").Str, s.result.Get("errors.0").Str)
}

// cost covers subagents: the result counts them, and their messages are in the stream.
func (s claudeStream) cost(out Output) Cost {
	cost := out.statedCost(s.result.Get(claudeCostKey))
	for _, usd := range s.unbilled {
		cost.USD += usd
		cost.Estimated = true
	}
	if !s.result.Exists() {
		cost.Known = !out.Cut
	}
	return cost
}

// fault goes by the client's own fields and error text, and never by a message of the model's.
func (s claudeStream) fault(out Output) *Fault {
	failed := s.result.Get("is_error").Bool()
	reason := s.result.Get("terminal_reason").Str
	status := int(s.result.Get("api_error_status").Int())
	unanswered := failed || !s.result.Exists()
	switch {
	case failed && reason == "api_error":
		return reportedFault(status, s.errorText(), out.Now)
	case failed && reason == "":
		return knownFault(status, s.errorText(), out.Now)
	case s.retry.Exists() && unanswered:
		cause := cmp.Or(s.retry.Get("error").Str, "an error")
		return reportedFault(int(s.retry.Get("error_status").Int()), "API Error: the client was still retrying after "+cause, out.Now)
	case out.neverStarted():
		return out.startFault()
	case !out.hasEvents():
		return out.plainFault()
	}
	return nil
}

// claudePrices are list prices in dollars for a million input tokens. The first row whose name is in the model's applies.
var claudePrices = []struct {
	model string
	input float64
}{{"haiku", 1}, {"sonnet", 3}, {"fable", 10}, {"", 5}}

// claudeEstimate prices one message. The count of output tokens is streamed before the output is, so its length stands in.
func claudeEstimate(message gjson.Result) float64 {
	const outputRate, cacheWriteRate, cacheReadRate, bytesPerToken = 5, 1.25, 0.1, 4
	count := func(kind string) float64 { return min(tokens(message.Get("usage."+kind+"_tokens")), 1e7) }
	input := count("input") + cacheWriteRate*count("cache_creation_input") + cacheReadRate*count("cache_read_input")
	output := max(count("output"), float64(len(message.Get("content").Raw)/bytesPerToken))
	for _, price := range claudePrices {
		if strings.Contains(message.Get("model").Str, price.model) {
			return (input + outputRate*output) * price.input / 1e6
		}
	}
	return 0
}

func narrateClaude(event gjson.Result) (lines []string) {
	if event.Get("type").Str != "assistant" {
		return nil
	}
	for _, block := range event.Get("message.content").Array() {
		switch block.Get("type").Str {
		case "tool_use":
			lines = append(lines, describeCall(block.Get("name").Str, block.Get("input")))
		case "text":
			lines = append(lines, block.Get("text").Str)
		}
	}
	return lines
}
