package agent

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"oac-guard/loop/proc"
	"oac-guard/state/host"
)

// maxText bounds, in bytes, what is kept of an agent's last message.
const maxText = 8000

// Ending is how a call ended.
type Ending string

// Finished says only that the agent stopped normally, not that it did the work.
const (
	Finished    Ending = "finished"
	Failed      Ending = "failed"
	TimedOut    Ending = "timed out"
	Silent      Ending = "silent"
	OutOfBudget Ending = "out of budget"
	Cancelled   Ending = "cancelled"
	HostFault   Ending = "host fault"
)

// Fault is a failure of the host, for which the unit is not to blame.
type Fault = host.Fault

// Result is what came of a call. Its texts are the agent's or the host's: bounded, but not yet safe for a terminal.
type Result struct {
	Ending Ending
	// Error says why the call did not finish.
	Error string
	// Fault is set exactly when the ending is HostFault.
	Fault *host.Fault
	// Blocked is the agent's reason for not going on.
	Blocked string
	// Answer is nil when the agent gave none.
	Answer json.RawMessage
	// Text is the agent's last message.
	Text string
	// CostUSD is only a lower bound unless CostKnown. Estimated says that it was worked out from token counts.
	CostUSD              float64
	CostKnown, Estimated bool
	// Denials are the calls that the host's own rules refused.
	Denials   []string
	ToolCalls int
	Leftovers int
	Took      time.Duration

	lacksProgram bool
}

// maxDenials are kept of one call.
const maxDenials = 50

func unspent() Result { return Result{Ending: Failed, CostKnown: true} }

// resultOf lets the reason for which the keeper ended an agent stand over the agent's last words.
func resultOf(reading host.Reading, ending proc.Ending, call Call) Result {
	r := Result{
		Text: host.ClipStart(reading.Text, maxText), ToolCalls: reading.ToolCalls,
		CostUSD: reading.Cost.USD, CostKnown: reading.Cost.Known, Estimated: reading.Cost.Estimated,
		lacksProgram: reading.LacksProgram,
	}
	for _, denial := range reading.Denials[:min(len(reading.Denials), maxDenials)] {
		r.Denials = append(r.Denials, host.Clip(denial, host.MaxDetail/2))
	}
	limits := call.Config.Limits
	switch {
	case ending == proc.Cancelled:
		return r.endedAs(Cancelled, "the agent was interrupted")
	case reading.Fault != nil:
		// Even after a timeout: the host was still failing, so the lost time is not the unit's fault.
		return r.faulted(reading.Fault)
	case reading.Settled:
		return r.finished(reading, call)
	case ending == proc.TimedOut:
		r = r.endedAs(TimedOut, fmt.Sprintf("the agent did not finish within %s (limits.agent_timeout)", limits.AgentTimeout))
	case ending == proc.Silent:
		r = r.endedAs(Silent, fmt.Sprintf("the agent printed nothing for %s (limits.idle_timeout)", limits.IdleTimeout))
	case reading.OutOfBudget:
		return r.endedAs(OutOfBudget, "the agent spent all that was left of the budget")
	case reading.Finished:
		return r.finished(reading, call)
	default:
		r = r.endedAs(Failed, strings.TrimSuffix(reading.Failure, ": "))
	}
	if reading.Idle {
		return r.BlameHost()
	}
	return r
}

// BlameHost makes a fault of the failure of an agent that had done nothing. Whatever the wording, the unit is not the cause.
func (r Result) BlameHost() Result {
	fault := &host.Fault{Kind: host.FaultNetwork, Detail: "before it had done anything, " + r.Error}
	if r.lacksProgram {
		fault.Kind = host.FaultLogin // Waiting would not mend a mistyped command.
	}
	return r.faulted(fault)
}

func (r Result) endedAs(ending Ending, why string) Result {
	r.Ending = ending
	r.Error = host.Clip(why, host.MaxDetail)
	return r
}

func (r Result) faulted(fault *host.Fault) Result {
	r.Fault = fault
	return r.endedAs(HostFault, fault.Detail)
}

func (r Result) finished(reading host.Reading, call Call) Result {
	r.Ending = Finished
	r.Answer = reading.Answer
	r.Blocked = host.Clip(reading.Blocked, host.MaxDetail)
	if call.Schema == "" {
		r.Blocked = cmp.Or(r.Blocked, blockedReason(reading.Text))
	} else if r.Answer == nil {
		r.Answer = lastObject(reading.Text)
	}
	return r
}

// after adds what an earlier start of the same call took.
func (r Result) after(earlier Result) Result {
	r.CostUSD += earlier.CostUSD
	r.Estimated = r.Estimated || earlier.Estimated
	r.Denials = append(earlier.Denials, r.Denials...)
	r.ToolCalls += earlier.ToolCalls
	r.Leftovers += earlier.Leftovers
	r.Took += earlier.Took
	return r
}

// blockedReason finds the line that every builder's brief offers, outside any code fence.
func blockedReason(message string) string {
	fenced := false
	for line := range strings.Lines(message) {
		line = strings.TrimLeft(line, "\ufeff \t")
		if strings.HasPrefix(line, "```") {
			fenced = !fenced
		}
		// Models like to set such a word in bold, in code or as a heading.
		rest, found := strings.CutPrefix(strings.TrimLeft(line, "*_`# "), "BLOCKED")
		reason, hasColon := strings.CutPrefix(strings.TrimLeft(rest, "*_`"), ":")
		if found && hasColon && !fenced {
			return cmp.Or(host.Clip(trimMarks(reason), host.MaxDetail), host.NoReason)
		}
	}
	return ""
}

// trimMarks takes off what is left of the marks around the word or the line, and keeps those of code within the reason.
func trimMarks(reason string) string {
	reason = strings.Trim(reason, "* \r\n")
	if strings.Count(reason, "`")%2 == 0 {
		return reason
	}
	if rest, opens := strings.CutPrefix(reason, "` "); opens {
		return rest
	}
	return strings.TrimSuffix(reason, "`")
}

// lastObject is the JSON that a message ends with, on one line or several, in a code fence or not.
func lastObject(message string) json.RawMessage {
	message = "\n" + strings.TrimRight(message, "` \r\n")
	object := host.Object(message[strings.LastIndex(message, "\n{")+1:])
	if !object.Exists() {
		return nil
	}
	return json.RawMessage(object.Raw)
}
