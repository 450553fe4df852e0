package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"oac-guard/state"
	"oac-guard/state/flow"
)

// Review is the outcome of `oac-guard review`, and its JSON.
type Review struct {
	Verdict  flow.Verdict    `json:"verdict"`
	Subject  string          `json:"subject"`
	Roles    []ReviewSummary `json:"roles"`
	Findings []MergedFinding `json:"findings"`
	CostUSD  float64         `json:"cost_usd"`
}

// ReviewSummary is what one role said as a whole.
type ReviewSummary struct {
	Node    string       `json:"node"`
	Role    string       `json:"role"`
	Verdict flow.Verdict `json:"verdict"`
	Summary string       `json:"summary"`
}

// MergedFinding is all that was said about one line, under the gravest severity given.
type MergedFinding struct {
	state.Finding
	Roles []string `json:"roles"`
}

// NewReview merges the gate's and the answers' findings by file and line, and puts the gravest first.
func NewReview(subject string, ofGate []state.Finding, answers []state.Answer, costUSD float64) Review {
	r := Review{Subject: subject, CostUSD: costUSD, Roles: []ReviewSummary{}, Findings: []MergedFinding{}}
	all := slices.Concat(state.Only(ofGate, state.Red), state.Doubts(ofGate))
	for _, f := range all {
		r.Findings = withFinding(r.Findings, f, "gate")
	}
	for _, answer := range answers {
		all = append(all, answer.Findings...)
		r.Roles = append(r.Roles, ReviewSummary{answer.Node, answer.Role, state.VerdictOn(answer.Findings), answer.Summary})
		for _, f := range answer.Findings {
			f.File = strings.TrimPrefix(f.File, "./")
			r.Findings = withFinding(r.Findings, f, answer.Role)
		}
	}
	slices.SortStableFunc(r.Findings, func(a, b MergedFinding) int {
		return cmp.Or(a.Severity.Rank()-b.Severity.Rank(), strings.Compare(a.File, b.File), a.Line-b.Line)
	})
	r.Verdict = state.VerdictOn(all)
	return r
}

// withFinding merges a finding into the one on the same line of a file. Findings with no line merge only if they say the same.
func withFinding(merged []MergedFinding, f state.Finding, role string) []MergedFinding {
	onALine := f.File != "" && f.Line > 0
	i := slices.IndexFunc(merged, func(m MergedFinding) bool {
		return m.Place() == f.Place() && (onALine || m.Message == f.Message)
	})
	if i < 0 {
		return append(merged, MergedFinding{f, []string{role}})
	}
	merged[i].merge(f, role)
	return merged
}

func (m *MergedFinding) merge(f state.Finding, role string) {
	if f.Severity.Rank() < m.Severity.Rank() {
		m.Severity = f.Severity
		m.Rule = f.Rule
	}
	if !strings.Contains(m.Message, f.Message) {
		m.Message += "\n" + f.Message
	}
	if !slices.Contains(m.Roles, role) {
		m.Roles = append(m.Roles, role)
	}
}

// Write prints the findings, each role's summary, and the verdict.
func (r Review) Write(w io.Writer, style Style) {
	for _, f := range r.Findings {
		fmt.Fprintf(w, "%s %s\n%s\n", style.paint(severityColor(f.Severity), string(f.Severity)),
			Line(f.Place()+" ("+strings.Join(f.Roles, ", ")+")"), indented(f.Message+"\n"+f.Output, "    "))
	}
	for _, role := range r.Roles {
		fmt.Fprintf(w, "%s says %s: %s\n", Line(role.Role), role.Verdict, Line(role.Summary))
	}
	verdict := style.paint(verdictColor(r.Verdict), string(r.Verdict))
	fmt.Fprintf(w, "\n%s: %s, %s\n", verdict, counted(len(r.Findings), "finding"), dollars(r.CostUSD))
}
