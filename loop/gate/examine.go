package gate

import (
	"context"
	"errors"
	"slices"
	"sync"

	"oac-guard/guards/evidence"
	"oac-guard/loop/git"
	"oac-guard/state"
	"oac-guard/state/plan"
)

// Subject is an attempt's work, with what the run knows that bears on it.
type Subject struct {
	Unit plan.Unit
	Past state.Past
	state.Work
	// Message is for a commit that takes the candidate's place.
	Message string
	// Start is the commit that the run began from.
	Start string
	// Checks are as they did on the tip.
	Checks []state.Check
	// Held is set when the work stands on tests that are meant to fail for now.
	Held *Held
	// Earlier are the verify commands of accepted units to run again, as far as time allows.
	Earlier []Proven
	// Artifacts is the attempt's folder, and Shown the pixels of the screenshots of accepted units.
	Artifacts string
	Shown     map[string]bool
	// ApprovedPlan reads the plan as the owner approved it.
	ApprovedPlan func() (plan.Source, error)
}

// Held is the test-first work below a candidate.
type Held struct {
	// Checks are as they did on the last held commit.
	Checks []state.Check
	Verify []Proven
	// LastChance is set when no other unit is left that could turn the tests green.
	LastChance bool
}

// Report is what the gate found.
type Report struct {
	state.Evidence
	// Reopened are earlier units whose proof broke before this attempt.
	Reopened []*state.Reopened
	// Paths are the changed files.
	Paths []string
}

// exam is one examination under way.
type exam struct {
	*Gate
	Subject
	report  Report
	syncing sync.WaitGroup
	objects *git.Objects
	changes []evidence.Change
	// trials are the commands that passed on the candidate, or failed as they may.
	trials []evidence.Trial
}

// VerifyBase runs the unit's verify on its base, for Examine to find. It is meant to run while the builder works.
func (g *Gate) VerifyBase(ctx context.Context, base string, unit plan.Unit) {
	for _, command := range unit.Verify {
		if _, err := g.on(ctx, base, command, "the base"); err != nil {
			return // Examine meets the same error, and reports it.
		}
	}
}

// Examine applies every mechanical rule, the cheap ones first, and stops after the first step that finds something red.
// A *SetupError means that the base cannot be set up either, which is not the unit's fault.
func (g *Gate) Examine(ctx context.Context, s Subject) (report Report, err error) {
	e := &exam{Gate: g, Subject: s, objects: g.Slot.Repo.Objects()}
	defer func() { err = errors.Join(err, e.objects.Close()) }()
	defer e.syncing.Wait()
	if s.Changed() && g.Slot.Check.Exists() {
		g.at = ""
		// The files are laid out while the diff is read. If that fails, so does the set-up's own Sync.
		e.syncing.Go(func() { _ = g.Slot.Check.Sync(s.Commit) })
	}
	for _, step := range []func(context.Context) error{
		e.readChanges, e.diffRules, e.treeIsNew, e.screenshots, e.onlyTests, e.setUp,
		e.verify, e.checks, e.noChange, e.testFirst, e.earlier, e.yardstick, e.hollow, e.adopt,
	} {
		if err := step(ctx); err != nil {
			return Report{}, err
		}
		if state.Any(e.report.Findings, state.Red) {
			break
		}
	}
	e.report.Commit, e.report.Signature = e.Commit, evidence.Signature(e.report.Findings)
	e.report.Ran, g.ran = g.ran, nil
	if !state.Any(e.report.Findings, state.Red) {
		e.report.Proof = e.proof()
	}
	return e.report, nil
}

func (e *exam) find(findings ...state.Finding) {
	e.report.Findings = append(e.report.Findings, findings...)
}

// treeIsNew refuses an attempt that returns to a tree which was already refused.
func (e *exam) treeIsNew(context.Context) error {
	if earlier, refused := e.Past.RefusedTree(e.report.Tree); refused {
		e.find(state.Redf(state.RuleOscillation, "this is the same tree as attempt %d, which was refused; try another approach", earlier))
		// What was wrong still is, and the next brief must say so.
		e.find(slices.DeleteFunc(slices.Clone(e.Past.Findings), func(f state.Finding) bool { return f.Rule == state.RuleOscillation })...)
	}
	return nil
}

// setUp blames the attempt for a failing set-up only if the base has no such trouble.
func (e *exam) setUp(ctx context.Context) error {
	e.syncing.Wait()
	if e.VerifyBase(ctx, e.Base, e.Unit); e.at == e.Commit {
		return nil
	}
	err := e.CheckOut(ctx, e.Commit)
	if _, failed := errors.AsType[*SetupError](err); !failed {
		return err
	}
	if err := e.CheckOut(ctx, e.Base); err != nil {
		return err
	}
	err = e.CheckOut(ctx, e.Commit)
	if failed, ok := errors.AsType[*SetupError](err); ok {
		e.find(failed.Finding)
		return nil
	}
	return err
}

func (e *exam) proof() state.Proof {
	redBefore := func(command string) bool {
		before, known := e.known[trial{e.Base, command}]
		return known && !before.proves()
	}
	switch {
	case len(e.Unit.Verify) > 0 && (e.report.Holds && e.Unit.ExpectRed || !e.Changed() && e.Unit.Kind == "" || slices.ContainsFunc(e.Unit.Verify, redBefore)):
		return state.ByVerify
	case e.Unit.Proven() || slices.ContainsFunc(e.report.Checks, func(c state.Check) bool { return c.Green }):
		return state.ByChecks
	}
	return state.ByReview
}
