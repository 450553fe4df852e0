package state

import (
	"slices"
	"strings"
)

// Basis is what the gate's experiments showed of a unit: whose test proves it, or why none does.
// It is empty for a unit that was accepted without them.
type Basis string

// Only the first two prove a unit.
const (
	OwnersTest   Basis = "owner-test"
	BuildersTest Basis = "builder-test"
	NoTest       Basis = "no-test"
	PassesBefore Basis = "passes-before"
	NotRunBefore Basis = "not-run-before"
	OnlyTests    Basis = "only-tests"
	TestsFirst   Basis = "tests-first"
	NotRun       Basis = "not-run"
	Unnoticed    Basis = "unnoticed"
	Untried      Basis = "untried"
	Unchanged    Basis = "unchanged"
)

// Proves reports whether an experiment showed that the unit's tests depend on its change.
func (b Basis) Proves() bool { return b == OwnersTest || b == BuildersTest }

// Author says who wrote the test that proves the unit: "owner", "builder", or "" if none does.
func (b Basis) Author() string {
	switch b {
	case OwnersTest:
		return "owner"
	case BuildersTest:
		return "builder"
	}
	return ""
}

// WhyNot says why the unit is not proven, or "" if it is.
func (b Basis) WhyNot() string {
	switch b {
	case OwnersTest, BuildersTest:
		return ""
	case NoTest:
		return "no test or verify bears on the change"
	case PassesBefore:
		return "its tests pass without the change too"
	case NotRunBefore:
		return "its verify could not run before the change, so it was never red"
	case OnlyTests:
		return "only tests changed, and they were never red"
	case TestsFirst:
		return "it only writes tests, for a later unit to turn green"
	case NotRun:
		return "its verify does not run the changed code"
	case Unnoticed:
		return "no test notices when the change is broken"
	case Untried:
		return "its tests do not load without the change, and breaking it could not be tried"
	case Unchanged:
		return "it changed nothing"
	}
	return "no experiment was made"
}

// Notes of the gate's that leave nothing in doubt.
const (
	RuleAdopted = "gate.adopted"
	ruleMore    = "gate.more"
)

// IsDoubt reports whether the finding is something that the gate saw, and could neither refuse nor clear.
func (f Finding) IsDoubt() bool {
	onlyInforms := f.Rule == RuleAdopted || f.Rule == ruleMore
	return strings.HasPrefix(f.Rule, "gate.") && f.Severity != Red && !onlyInforms
}

// Doubts picks the findings that are doubts.
func Doubts(findings []Finding) []Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f Finding) bool { return !f.IsDoubt() })
}

// Label is the unit's basis for as long as its accepted work stands.
func (u *Unit) Label() Basis {
	if u.Proof == "" || u.Proof == ByPlan {
		return ""
	}
	return u.Basis
}

// OpenDoubts are those that the unit was accepted with.
func (u *Unit) OpenDoubts() []Finding {
	if u.Proof == "" {
		return nil
	}
	return Doubts(u.History().Findings)
}

// Rules about a builder that did not end by itself.
const (
	RuleAgentFailed  = "agent.failed"
	RuleAgentTimeout = "agent.timeout"
)

// builderFindings are those about how the builder ended. A crash or a timeout only informs once the unit's own verify
// proves what was left.
func (a *Attempt) builderFindings() []Finding {
	if a.Built == nil {
		return nil
	}
	findings := slices.Clone(a.Built.Findings)
	if a.Evidence == nil || a.Evidence.Proof != ByVerify || !a.Evidence.Basis.Proves() {
		return findings
	}
	for i, finding := range findings {
		if finding.Rule == RuleAgentFailed || finding.Rule == RuleAgentTimeout {
			findings[i].Severity = Green
		}
	}
	return findings
}

// refusedTree is the attempt's tree, if something red was found in the tree itself.
func (a *Attempt) refusedTree() string {
	if a.Evidence == nil {
		return ""
	}
	ofTree := Attempt{Evidence: a.Evidence, Answers: a.Answers}
	if !Any(ofTree.Findings(), Red) {
		return ""
	}
	return a.Evidence.Tree
}

// InDoubt lists the units on the run's branch that were accepted with a doubt, in the plan's order.
func (r *Run) InDoubt() []*Unit {
	var units []*Unit
	for i := range r.Units {
		if u := &r.Units[i]; u.Past != nil && u.Commit != "" && len(u.OpenDoubts()) > 0 {
			units = append(units, u)
		}
	}
	return units
}
