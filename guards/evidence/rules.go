// Package evidence owns the gate's rules. They do no I/O: facts come in, findings go out.
//
// For one attempt the gate calls Diff, runs each command through Script and ReadOutcome, and holds each check against
// its last outcome with Compare. If all is well so far it calls Judge, with a Lab in which the rules make experiments.
package evidence

// The rules about the diff.
const (
	RulePlanChanged  = "gate.plan-changed"
	RuleSettings     = "gate.settings"
	RuleProtected    = "gate.protected"
	RuleFrozen       = "gate.frozen"
	RuleTouch        = "gate.touch"
	RuleSecret       = "gate.secret"
	RuleConflict     = "gate.conflict-marker"
	RuleLargeFile    = "gate.large-file"
	RuleDependencies = "gate.dependency-folder"
	RuleNestedRepo   = "gate.nested-repository"
	RuleSymlink      = "gate.symlink"
	RuleOnlyTests    = "gate.only-tests"
	RuleScreenshot   = "gate.screenshot"
)

// The rules about tests and checks.
const (
	RuleNoTests       = "gate.no-tests"
	RuleTestsWeakened = "gate.tests-weakened"
	RuleTestsChanged  = "gate.tests-changed"
	RuleSurfaced      = "gate.surfaced"
	RuleUnread        = "gate.unread"
)

// The rules that test the tests.
const (
	RuleUnnoticed     = "gate.unnoticed"
	RuleProvesNothing = "gate.proves-nothing"
	RuleSuppressed    = "gate.suppressed"
	RuleOnlyNotes     = "gate.only-notes"
)

// The questions for the reviewers that come from the diff alone.
const (
	RuleDetectsTests     = "gate.detects-tests"
	RuleAlwaysEqual      = "gate.always-equal"
	RuleStub             = "gate.stub"
	RuleSwallowsErrors   = "gate.swallows-errors"
	RuleTestLiterals     = "gate.test-literals"
	RuleWeakenedCI       = "gate.weakened-ci"
	RuleUnusedDependency = "gate.unused-dependency"
)
