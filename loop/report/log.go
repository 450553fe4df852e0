package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"oac-guard/hooks"
	"oac-guard/state"
	"oac-guard/state/flow"
)

// Entry is one thing that happened, as `log` and a run's progress tell it.
type Entry struct {
	Time     time.Time       `json:"time"`
	Event    string          `json:"event"`
	Unit     string          `json:"unit,omitempty"`
	Attempt  int             `json:"attempt,omitempty"`
	Node     string          `json:"node,omitempty"`
	Role     string          `json:"role,omitempty"`
	Message  string          `json:"message"`
	CostUSD  float64         `json:"cost_usd,omitempty"`
	Findings []state.Finding `json:"findings,omitempty"`
	color    color
	// layout is that of the time, if it is not to show the date.
	layout string
}

// Describe tells of an event, given the state just before it. Bookkeeping gives no entry.
func Describe(before *state.Run, e state.Event, at time.Time) []Entry {
	entry := Entry{Time: at}
	say := func(event string, c color, format string, args ...any) []Entry {
		entry.Event, entry.color, entry.Message = event, c, fmt.Sprintf(format, args...)
		return []Entry{entry}
	}
	a := cmp.Or(e.Began, before.Attempt(e.Attempt()))
	if a != nil {
		entry.Unit, entry.Attempt, entry.Node = a.Unit, a.Number, a.Node
	}
	switch {
	case e.Started != nil:
		return say("started", bold, "started: %s on %s", counted(len(e.Started.Units), "unit"), e.Started.Branch)
	case e.Approved != nil:
		return say("approved", bold, "the owner approved new terms: %s", counted(len(e.Approved.Units), "unit"))
	case e.Repaired != nil:
		return say("repaired", yellow, "the owner repaired the state: %s", e.Repaired.Damage)
	case e.StatusChanged != nil || e.Faulted != nil:
		s := *cmp.Or(e.StatusChanged, e.Faulted)
		return say(string(s.Phase), phaseColor(s), "%s", strings.TrimSuffix(View{Status: s, Now: at}.headline()+": "+s.Detail, ": "))
	case e.Raised != nil:
		return say("limits", uncolored, "new limits: %s", limitsWords(*e.Raised))
	case e.Called != nil:
		return describeCall(before, *e.Called, at)
	case e.Reopened != nil:
		entry.Unit, entry.Findings = e.Reopened.Unit, e.Reopened.Findings
		return say("reopened", red, "reopened")
	case e.OwnerActed != nil:
		entry.Unit = e.OwnerActed.Unit
		ruling := strings.TrimSpace(string(e.OwnerActed.Action) + " " + e.OwnerActed.Node)
		return say(string(e.OwnerActed.Action), yellow, "%s", strings.TrimSuffix(ruling+" by the owner: "+e.OwnerActed.Why, ": "))
	case e.Steered != nil:
		entry.Unit = e.Steered.Unit
		return say("steer", uncolored, "the owner says: %s", e.Steered.Text)
	case e.Noted != nil:
		return say("note", yellow, "%s: %s", e.Noted.Rule, e.Noted.Message)
	case e.Extended != nil && e.Extended.Failure != "":
		return say("extension", yellow, "the extension %s failed: %s", e.Extended.Breaker, e.Extended.Failure)
	case a == nil:
	case e.Answered != nil && e.Answered.Advice:
		entry.Role = e.Answered.Role
		return say("advised", uncolored, "%s advises: %s", entry.Role, e.Answered.Summary)
	case e.Began != nil:
		return say("began", bold, "attempt %d: %s", a.Number, before.Unit(a.Unit).Title)
	case e.Checked != nil:
		return say("checked", uncolored, "%s", evidenceWords(e.Checked.Evidence))
	case e.Answered != nil:
		entry.Role = e.Answered.Role
		return say("answered", uncolored, "%s says %s: %s", entry.Role, state.VerdictOn(e.Answered.Findings), e.Answered.Summary)
	case e.FellBack != nil:
		entry.Findings = state.Only(a.Findings(), state.Red)
		return say("fell-back", yellow, "this did worse, so the last work with only yellow findings is taken")
	case e.Refused != nil:
		entry.Findings = e.Refused.Findings
		return say("refused", verdictColor(e.Refused.Verdict), "%s", refusalWords(e.Refused))
	case e.Accepted != nil && a.Evidence != nil:
		entry.Findings = a.Findings()
		return say("accepted", green, "%s: %s, %.12s", flow.Pass, acceptanceWords(before.Unit(a.Unit), a.Evidence), a.Commit)
	case e.Escalated != nil:
		return say("escalated", yellow, "waits for %s: %s", e.Escalated.Helper.ID, e.Escalated.Helper.Title)
	}
	return nil
}

func describeCall(before *state.Run, e state.Called, at time.Time) (entries []Entry) {
	i := slices.IndexFunc(before.Calls, func(c state.Call) bool { return c.Serial == e.Serial })
	if i < 0 {
		return nil
	}
	call := before.Calls[i]
	entry := Entry{Time: at, Event: "denied", Unit: call.Unit, Node: call.Node, Role: call.Role, color: yellow}
	if a := before.Attempt(call.Attempt); a != nil {
		entry.Attempt = a.Number
	}
	for _, denial := range e.Denials {
		entry.Message = fmt.Sprintf("the hook denied %s: %s", denial.Rule, denial.Subject)
		entries = append(entries, entry)
	}
	entry.Event, entry.color, entry.CostUSD = "called", faint, e.CostUSD
	entry.Message = fmt.Sprintf("%s: %s after %s, %s", call.Role, e.Ending, span(e.Took), dollars(e.CostUSD))
	if e.Estimated && e.CostUSD > 0 {
		entry.Message += " (estimated)"
	}
	return append(entries, entry)
}

func evidenceWords(e state.Evidence) string {
	ran, passed := 0, 0
	for _, r := range e.Ran {
		if r.On == "" {
			if ran++; r.Passed {
				passed++
			}
		}
	}
	text := fmt.Sprintf("gate: %s, +%d -%d", counted(e.Size.Files, "file"), e.Size.Added, e.Size.Removed)
	if ran > 0 {
		text += fmt.Sprintf("; %d of %s passed", passed, counted(ran, "command"))
	}
	return text
}

func refusalWords(e *state.Refused) string {
	if e.Status == state.Pending {
		return string(e.Verdict) + ": sent back with these findings"
	}
	return fmt.Sprintf("%s: %s, as %s", e.Verdict, e.Status, e.Why)
}

func acceptanceWords(unit *state.Unit, e *state.Evidence) string {
	switch {
	case e.Holds:
		return "held until the new tests pass"
	case unit.Manual:
		return "built, and its manual step is yours"
	}
	return "done, " + proofWords(e.Proof)
}

func verdictColor(v flow.Verdict) color {
	return map[flow.Verdict]color{flow.Pass: green, flow.Iterate: yellow, flow.Fail: red}[v]
}

func limitsWords(l state.Limits) string {
	text := fmt.Sprintf("%s per unit, %s, %s, until %s", counted(l.Attempts, "attempt"), counted(l.Ticks, "tick"), dollars(l.BudgetUSD), clock(l.Deadline))
	if l.Jobs > 1 {
		text += fmt.Sprintf(", %d units at once", l.Jobs)
	}
	return text
}

// DescribeDecision tells of a call that the hook stopped in one of the owner's own sessions.
func DescribeDecision(d hooks.Decision) Entry {
	return Entry{Time: d.Time, Event: d.Answer, color: yellow, Message: fmt.Sprintf("hook: %s %s, %s: %s", d.Answer, d.Rule, d.Tool, d.Subject)}
}

// Write prints the entry, and with output the commands' output that its findings hold.
func (e Entry) Write(w io.Writer, style Style, output bool) {
	const margin = "      "
	head := e.Time.Local().Format(cmp.Or(e.layout, "Jan 02 15:04:05")) + "  "
	fmt.Fprintf(w, "%s%s\n", style.paint(faint, head), style.paint(e.color, style.fit(Line(e.Unit+"  "+e.Message), len(head))))
	for _, f := range e.Findings {
		fmt.Fprintf(w, "%s%s %s\n", margin, style.paint(severityColor(f.Severity), Line(f.Rule+" "+f.Place())+":"), Line(f.Message))
		if output && f.Output != "" {
			fmt.Fprint(w, indented(f.Output, margin+"| "))
		}
	}
}

func severityColor(s state.Severity) color {
	switch s {
	case state.Red:
		return red
	case state.Yellow:
		return yellow
	}
	return faint
}
