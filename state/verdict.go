package state

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"oac-guard/state/flow"
)

// Rules whose findings the machine itself makes or reads.
const (
	RuleOscillation = "gate.oscillation"
	RuleNoChange    = "gate.no-change"
	RuleBlocked     = "agent.blocked"
	RuleEscalation  = "agent.escalation"
	RuleHookMissing = "hook.missing"
	RuleRethink     = "review.rethink"
	RuleFlowLimit   = "flow.limit"
)

const (
	sameFailures   = 3
	maxHelperDepth = 2
	// maxFindings keeps a flood of findings out of the journal and the next brief.
	maxFindings = 40
)

// Conclude decides what follows the attempt's node, once it needs nothing more.
func (r *Run) Conclude(a *Attempt, f *flow.Flow, now time.Time) Event {
	node := f.Node(a.Node)
	past := r.Unit(a.Unit).History()
	findings := a.Findings()
	saysBlocked := a.Built != nil && a.Built.Blocked != ""
	switch {
	case a.Built != nil && a.Built.Request != nil:
		return r.escalation(a, node)
	case past.Fallback != nil && (Any(findings, Red) || saysBlocked):
		return Event{FellBack: &FellBack{a.Serial}}
	case saysBlocked:
		return a.parked(Redf(RuleBlocked, "the agent says it is blocked: %s", a.Built.Blocked), a.Built.Blocked)
	case Any(findings, Red):
		return r.failure(a, f, node.Fail)
	case Any(findings, Yellow) && r.mayIterate(a, f, now):
		return Event{Refused: &Refused{
			Attempt: a.Serial, Verdict: flow.Iterate, Status: Pending, Next: node.Iterate,
			Findings: worstFirst(findings), Work: a.Work, Fallback: node.Pass == flow.Done,
		}}
	}
	limit := past.flowLimit(f, "", node.Pass)
	switch {
	case limit == "":
		return Event{Moved: &Moved{a.Serial, node.Pass}}
	case past.Fallback != nil:
		return Event{FellBack: &FellBack{a.Serial}}
	}
	return a.parked(Redf(RuleFlowLimit, "%s", limit), limit)
}

// mayIterate reports whether yellow findings earn the unit one more round.
func (r *Run) mayIterate(a *Attempt, f *flow.Flow, now time.Time) bool {
	unit := r.Unit(a.Unit)
	next := f.Node(a.Node).Iterate
	if next == "" || unit.History().Iterated {
		return false
	}
	return r.canSpare(unit, now) && unit.History().flowLimit(f, edgeName(a.Node, flow.Iterate), next) == ""
}

// Land decides the end of a cleared attempt, whose evidence is about its work as it stands on the newest base.
// as is for Accepted.
func (r *Run) Land(a *Attempt, f *flow.Flow, as string) Event {
	switch {
	case !Any(a.Findings(), Red):
		return Event{Accepted: &Accepted{Attempt: a.Serial, As: as}}
	case r.Unit(a.Unit).History().Fallback != nil:
		return Event{FellBack: &FellBack{a.Serial}}
	}
	return r.failure(a, f, f.Node(a.Node).Fail)
}

func (a *Attempt) parked(cause Finding, why string) Event {
	return Event{Refused: &Refused{Attempt: a.Serial, Verdict: flow.Fail, Status: Blocked, Why: why,
		Findings: worstFirst(append([]Finding{cause}, a.Findings()...)), Work: a.Work}}
}

// failure sends the unit to the node next, or blocks it when another attempt is not allowed or would not help.
func (r *Run) failure(a *Attempt, f *flow.Flow, next string) Event {
	e := a.refused(next)
	unit := r.Unit(a.Unit)
	past := unit.History()
	isLast := unit.attemptsThisRound()+1 >= r.Limits.Attempts
	unprovable := a.Evidence != nil && a.Evidence.Unprovable
	askedEnough := isLast || unit.Manual || past.wasRefusedFor(RuleNoChange)
	sameWay := count(past.Refused, func(x Refusal) bool { return x.Signature == e.Refusal.Signature })
	limit := past.flowLimit(f, edgeName(a.Node, flow.Fail), next)
	switch {
	case unprovable && askedEnough:
		e.Status = NeedsOwner
		e.Why = "the agent changed nothing, and no verify can show that nothing was needed"
	case e.Refusal.Rule == RuleOscillation && past.wasRefusedFor(RuleOscillation):
		e.Why = "it keeps coming back to trees that were refused"
	case sameWay+1 >= sameFailures:
		e.Why = fmt.Sprintf("it failed the same way %d times", sameFailures)
		e.Findings = append(e.Findings, Redf(RuleOscillation, "%s", e.Why))
	case isLast:
		e.Why = "its last attempt failed"
	case next == "":
		e.Why = fmt.Sprintf("it failed at %s, from where its flow has no way back", a.Node)
	case limit != "":
		e.Why = limit
		e.Findings = append(e.Findings, Redf(RuleFlowLimit, "%s", limit))
	default:
		e.Status = Pending
	}
	return Event{Refused: e}
}

// refused describes the attempt's failure, and blocks its unit until the caller says otherwise.
func (a *Attempt) refused(next string) *Refused {
	findings := worstFirst(a.Findings())
	refusal := &Refusal{Attempt: a.Number, Rule: findings[0].Rule}
	e := &Refused{Attempt: a.Serial, Verdict: flow.Fail, Status: Blocked, Next: next, Findings: findings, Refusal: refusal, Work: a.Work}
	if a.Evidence != nil {
		refusal.Tree = a.refusedTree()
		refusal.Signature = a.Evidence.Signature
		e.Work.Commit = cmp.Or(a.Evidence.Mended, a.Commit)
	}
	if refusal.Signature == "" {
		refusal.Signature = firstLine(findings[0].Rule + " " + findings[0].Message)
	}
	if slices.ContainsFunc(a.Answers, func(x Answer) bool { return x.Rethink }) {
		e.Work = Work{}
	}
	return e
}

func (p Past) wasRefusedFor(rule string) bool {
	return slices.ContainsFunc(p.Refused, func(x Refusal) bool { return x.Rule == rule })
}

// flowLimit names the limit that taking the edge into the node would pass.
func (p Past) flowLimit(f *flow.Flow, edge, node string) string {
	switch {
	case f.AttemptsOnly || node == flow.Done:
	case count(p.Edges, func(e string) bool { return e == edge }) >= flow.MaxEdgePasses:
		return fmt.Sprintf("it took the edge %s %d times", edge, flow.MaxEdgePasses)
	case count(p.Entered, func(n string) bool { return n == node }) >= flow.MaxNodeEntries:
		return fmt.Sprintf("it entered %s %d times", node, flow.MaxNodeEntries)
	case len(p.Entered) >= f.MaxSteps:
		return fmt.Sprintf("it took all %d steps of its flow", f.MaxSteps)
	}
	return ""
}

// canSpare reports whether one more attempt at the unit leaves enough for every pending unit to have one,
// with half as much money and time again for those that need two.
func (r *Run) canSpare(unit *Unit, now time.Time) bool {
	needed := r.Count(Pending) + 1
	share := 1.5 * float64(needed) / float64(r.Ticks+len(r.Open))
	hasTicks := unit.attemptsThisRound()+1 < r.Limits.Attempts && r.Ticks+len(r.Open)+needed <= r.Limits.Ticks
	hasMoney := r.CostUSD*share <= r.Limits.BudgetUSD-r.CostUSD
	hasTime := float64(r.Worked)*share/float64(r.Limits.Jobs) < float64(r.Limits.Deadline.Sub(now))
	return hasTicks && hasMoney && hasTime
}

func (r *Run) escalation(a *Attempt, node *flow.Node) Event {
	request := *a.Built.Request
	request.From = a.Unit
	var chain []string
	for asked := r.Unit(a.Unit).History().Request; asked != nil && asked.From != ""; asked = r.Unit(asked.From).History().Request {
		chain = append(chain, asked.Role)
	}
	id := a.Unit + "+" + request.Role
	var why string
	switch {
	case slices.Contains(chain, request.Role) || slices.Contains(node.Roles, request.Role) || r.Unit(id) != nil:
		why = fmt.Sprintf("it asked for %s, which has been at this work already", request.Role)
	case len(chain) >= maxHelperDepth:
		why = fmt.Sprintf("it asked for %s, but helpers go only %d deep", request.Role, maxHelperDepth)
	default:
		return Event{Escalated: &Escalated{a.Serial, Spec{ID: id, Title: request.What}, request}}
	}
	return a.parked(Redf(RuleEscalation, "%s: %s", why, request.What), why)
}

func worstFirst(findings []Finding) []Finding {
	slices.SortStableFunc(findings, func(a, b Finding) int { return a.Severity.Rank() - b.Severity.Rank() })
	if more := len(findings) - maxFindings; more > 0 {
		return append(findings[:maxFindings], Notef(ruleMore, "%d more findings are in the journal", more))
	}
	return findings
}

func count[T any](items []T, match func(T) bool) (n int) {
	for _, item := range items {
		if match(item) {
			n++
		}
	}
	return n
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

// Reopen sends back, once each, those of the units whose work is still accepted.
func (r *Run) Reopen(broken []*Reopened) (events []Event) {
	seen := map[string]bool{}
	for _, e := range broken {
		unit := r.Unit(e.Unit)
		if unit == nil || !unit.Proven() || seen[e.Unit] {
			continue
		}
		seen[e.Unit] = true
		events = append(events, Event{Reopened: e})
	}
	return events
}
