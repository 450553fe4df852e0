package host

import (
	"encoding/json"
	"fmt"
	"iter"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"oac-guard/state/short"
)

// MaxDetail bounds, in bytes, what is kept of an error or a reason.
const MaxDetail = 1000

// maxCallUSD is more than one call can plausibly cost, unless its budget was larger still.
const maxCallUSD = 10_000

// killedExit is the status after SIGKILL, which says nothing about the client.
const killedExit = 137

// Output is what a client left behind.
type Output struct {
	Stdout, Stderr string
	// Cut is set if the middle of Stdout was left out.
	Cut bool
	// Exit is 0 for a client that was ended from outside.
	Exit int
	// Temp is the call's temp folder, if it is still there. The agent could have written any of it.
	Temp      string
	BudgetUSD float64
	Now       time.Time
}

// Reading is what that comes to. At most one of Finished, OutOfBudget, Fault and Failure is set.
type Reading struct {
	// Finished says only that the agent stopped normally.
	Finished, OutOfBudget bool
	Fault                 *Fault
	Failure               string
	// Settled is set if the model's last word was a finished turn, even if the client then never exited.
	Settled bool
	// Idle is set if the output shows that the agent called no tool.
	Idle bool
	// LacksProgram: it failed as a shell does that cannot start a program.
	LacksProgram bool
	// Text is the agent's last message. Answer and Blocked are set by a host that states them apart from it.
	Text    string
	Answer  json.RawMessage
	Blocked string
	Cost    Cost
	// Denials are the calls that the client itself refused, each as its tool and its subject.
	Denials   []string
	ToolCalls int
}

// Cost is only a lower bound unless it is Known. Estimated says that it was worked out from token counts.
type Cost struct {
	USD              float64
	Known, Estimated bool
}

// statedCost refuses a figure that would refill the budget or is plainly not in dollars.
func (o Output) statedCost(stated gjson.Result) Cost {
	plausible := stated.Num >= 0 && stated.Num <= max(maxCallUSD, 2*o.BudgetUSD)
	if stated.Type != gjson.Number || !plausible {
		return Cost{}
	}
	return Cost{USD: stated.Num, Known: true}
}

// tokens reads a count, within what one call can plausibly use.
func tokens(count gjson.Result) float64 { return min(max(count.Num, 0), 1e10) }

// estimateUSD prices the tokens of a client that states no cost, at the list price of a large model.
func estimateUSD(input, cached, output gjson.Result) float64 {
	const inputUSD, cachedUSD, outputUSD = 2.5e-6, 0.25e-6, 15e-6
	return max(tokens(input)-tokens(cached), 0)*inputUSD + tokens(cached)*cachedUSD + tokens(output)*outputUSD
}

// transcript is what a row gathers from a client that prints a line of JSON for each event.
type transcript struct {
	Reading
	// completed is whether the last turn came to its end.
	completed bool
	// complaint is the client's own error, unless the model has answered since. Where a row knows more of it,
	// it sets the status of the request that failed, the kind of fault, or the time of the reset.
	complaint string
	status    int
	kind      FaultKind
	reset     time.Time
}

// conclude says how the call ended.
func (t transcript) conclude(out Output) Reading {
	r := t.Reading
	r.Idle = r.ToolCalls == 0 && !out.Cut
	r.Cost.Known = r.Cost.Known || t.completed || r.Idle
	switch {
	case t.completed && out.Exit == 0:
		r.Finished = true
		r.Settled = true
	case t.complaint != "":
		r.Fault = t.fault(out.Now)
		if r.Fault == nil {
			r.Failure = "the agent stopped early: " + t.complaint
		}
	case out.neverStarted():
		r.Fault = out.startFault()
	default:
		r.Failure = out.noResult()
	}
	return r
}

func (t transcript) fault(now time.Time) *Fault {
	fault := reportedFault(t.status, "API Error: "+t.complaint, now)
	if t.kind != "" {
		fault = newFault(t.kind, t.complaint, now)
	}
	if fault != nil {
		fault.resetAt(t.reset, now)
	}
	return fault
}

func (o Output) hasEvents() bool {
	for range events(o.Stdout) {
		return true
	}
	return false
}

func (o Output) neverStarted() bool { return o.Exit != 0 && o.Exit != killedExit && !o.hasEvents() }

func (o Output) noResult() string {
	return fmt.Sprintf("the client exited with status %d and no result: %s", o.Exit, ClipStart(o.Stderr, MaxDetail/2))
}

// lastWords is the end of what a failed program printed.
func (o Output) lastWords() string {
	if text := ClipStart(o.Stderr, MaxDetail/2); text != "" {
		return text
	}
	return ClipStart(o.Stdout, MaxDetail/2)
}

// events are the lines of a text that are JSON objects.
func events(text string) iter.Seq[gjson.Result] {
	return func(yield func(gjson.Result) bool) {
		for line := range strings.Lines(text) {
			event := Object(line)
			if event.Exists() && !yield(event) {
				return
			}
		}
	}
}

// Object is the text as JSON, or nothing if it is not one whole object.
func Object(text string) gjson.Result {
	text = strings.TrimSpace(text)
	if !strings.HasPrefix(text, "{") || !json.Valid([]byte(text)) {
		return gjson.Result{}
	}
	return gjson.Parse(text)
}

func cutLastLine(text string) (before, last string) {
	text = strings.TrimSpace(text)
	start := strings.LastIndexByte(text, '\n') + 1
	return text[:start], text[start:]
}

// describeCall is a tool's name with the argument that says most about the call.
func describeCall(tool string, input gjson.Result) string {
	for _, name := range []string{"command", "cmd", "file_path", "filePath", "pattern", "description", "url"} {
		if subject := input.Get(name).Str; subject != "" {
			return tool + " " + subject
		}
	}
	return tool
}

// Clip keeps the start of a text.
func Clip(text string, limit int) string {
	return strings.ToValidUTF8(short.Text(strings.TrimSpace(text), limit), "")
}

// ClipStart keeps the end of a text.
func ClipStart(text string, limit int) string {
	text = strings.TrimSpace(text)
	if len(text) > limit {
		text = "…" + text[len(text)-limit:]
	}
	return strings.ToValidUTF8(text, "")
}
