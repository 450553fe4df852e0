package evidence

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"oac-guard/guards/lang"
	"oac-guard/state"
)

// experimentBudget is the time after which no further experiment starts that the label can do without.
const experimentBudget = 3 * time.Minute

// prover finds out whether some test depends on the attempt's change, in two steps. With the product's changes taken
// out, a test must fail. With a changed function's result made slightly wrong, a test must notice.
type prover struct {
	attempt Attempt
	lab     Lab
	written writtenTests
	// withoutChange takes the product's changes out, and leaves the attempt's tests.
	withoutChange Overlay
	// probes is nil if no changed function can be broken.
	probes *probes
	// unparsed is set if a changed file could not be read for want of a parser.
	unparsed bool
	// editedOldTests is set when the base's tests fail on the candidate.
	editedOldTests bool
	// testFailsWithout is set once a test has run on the base's code, and failed.
	testFailsWithout bool

	controls map[string]control
	// build goes before each command, once the tests have turned out to run what an earlier check built.
	build     string
	spent     time.Duration
	judgement Judgement
}

// witness is a command that may prove the unit.
type witness struct {
	command  string
	isVerify bool
	// candidate is its outcome with the change, and base that on the base, if it is known.
	candidate Outcome
	base      *Outcome
	took      time.Duration
}

func (t Trial) witness() witness {
	return witness{command: t.Command, isVerify: t.IsVerify, candidate: t.Candidate, base: t.Base, took: t.Took}
}

// isLinter reports whether the command objected to the base's code without running a test.
func (w witness) isLinter() bool {
	if w.base == nil || ranTests(w.candidate) {
		return false
	}
	return len(w.base.Errors) > 0 && len(w.base.Failing) == 0
}

// redness is a witness that fails without the change.
type redness struct {
	witness witness
	basis   state.Basis
	// onlyAtLoading is set when no test got as far as to fail.
	onlyAtLoading bool
	// testFails is set when one did, by name.
	testFails bool
}

// prove gives the attempt its label. It never finds anything red.
func prove(attempt Attempt, lab Lab, editedOldTests bool) (Judgement, error) {
	p := &prover{attempt: attempt, lab: lab, editedOldTests: editedOldTests, controls: map[string]control{}}
	p.written = findWrittenTests(attempt)
	p.withoutChange = takeOutProduct(attempt, p.written)
	if err := p.decide(); err != nil {
		return Judgement{}, err
	}
	if p.build != "" {
		// What was built from broken code must not stay behind.
		_, err := lab.Try(Experiment{Command: p.build, Label: "the candidate again"})
		return p.judgement, err
	}
	return p.judgement, nil
}

func (p *prover) decide() error {
	witnesses := p.givenWitnesses()
	switch {
	case len(p.written.changes) == 0:
		return p.decideByOldTests(witnesses)
	case p.withoutChange.Empty():
		p.decideOnTestsAlone(witnesses)
		return nil
	}
	if err := p.findProbes(); err != nil {
		return err
	}
	own, err := p.writtenWitnesses()
	if err != nil {
		return err
	}
	red, err := p.firstRed(slices.Concat(witnesses, own))
	if err != nil {
		return err
	}
	if red == nil {
		return p.decideOnGreenTests(slices.Concat(own, witnesses))
	}
	return p.confirm(*red, slices.Concat(own, witnesses))
}

// givenWitnesses are the unit's verify, and the checks in which a test has turned green.
func (p *prover) givenWitnesses() []witness {
	var witnesses []witness
	for _, t := range p.attempt.Trials {
		mendsTest := hasFailingTest(Outcome{Failing: without(t.failingAtBase(), t.Candidate.Failing)})
		if t.IsVerify || mendsTest {
			witnesses = append(witnesses, t.witness())
		}
	}
	return witnesses
}

// decideByOldTests is for an attempt that wrote no test, so that the base itself is the experiment.
func (p *prover) decideByOldTests(witnesses []witness) error {
	p.judgement.Basis = state.NoTest
	for _, w := range witnesses {
		switch {
		case p.failedAtBase(w):
			if err := p.findProbes(); err != nil {
				return err
			}
			return p.confirm(p.oldRedness(w), witnesses)
		case w.base != nil && !w.base.Passed:
			p.judgement.Basis = state.NotRunBefore
		case p.judgement.Basis == state.NoTest:
			p.judgement.Basis = state.PassesBefore
		}
	}
	return nil
}

// failedAtBase reports whether the command ran there and failed. It may have lacked the very program that is the change.
func (p *prover) failedAtBase(w witness) bool {
	if w.base == nil || w.base.Passed || w.base.NoTests {
		return false
	}
	return !w.base.CannotRun || slices.ContainsFunc(p.withoutChange.Delete, func(file string) bool { return namesPath(w.command, file) })
}

func (p *prover) oldRedness(w witness) redness {
	p.tell("`%s` fails on the base.", w.command)
	red := redness{witness: w, basis: state.OwnersTest, testFails: hasFailingTest(*w.base)}
	if p.attempt.wasWrittenInRun(w.command, w.base.Failing) {
		red.basis = state.BuildersTest
	}
	return red
}

// decideOnTestsAlone is for an attempt with no product change to take out. New tests can still meet a demand that was
// there before them, such as one for coverage.
func (p *prover) decideOnTestsAlone(witnesses []witness) {
	p.judgement.Basis = state.OnlyTests
	for _, w := range witnesses {
		if !p.failedAtBase(w) || p.editedOldTests {
			continue
		}
		if ranTests(*w.base) && len(w.base.Failing) == 0 {
			p.accept(p.oldRedness(w))
			return
		}
	}
	for _, w := range witnesses {
		if w.isVerify && p.written.addsTests {
			const question = "Do the tests that `%s` runs show this unit done? They are new, and pass with no change to the code"
			p.find(state.Notef(RuleProvesNothing, question, w.command))
			return
		}
	}
}

// firstRed finds a witness that fails without the product's changes.
func (p *prover) firstRed(witnesses []witness) (*redness, error) {
	for _, w := range witnesses {
		if p.failedAtBase(w) && !p.editedOldTests && !p.written.bearOn(w) {
			return new(p.oldRedness(w)), nil
		}
	}
	tried := map[string]bool{}
	for _, w := range witnesses {
		if tried[w.command] || (len(tried) > 0 && p.spent > experimentBudget) {
			continue
		}
		tried[w.command] = true
		result, err := p.try(p.withoutChange, w.command, "the new tests without the change", p.patience(w))
		if err != nil {
			return nil, err
		}
		if failures := NewlyFailing(w.candidate, result.Outcome); len(failures) > 0 && !result.NoTests {
			p.tell("`%s` fails with the attempt's tests on the base's code: %s.", w.command, Few(failures))
			red := redness{witness: w, basis: state.BuildersTest}
			red.onlyAtLoading = failsAtLoading(result.Outcome)
			red.testFails = hasFailingTest(result.Outcome)
			return &red, nil
		}
	}
	if p.startBuilding() {
		return p.firstRed(witnesses)
	}
	return nil, nil
}

// patience is how long a witness gets without the change, where a test of a hang must hang. It allows for compiling anew.
func (p *prover) patience(w witness) time.Duration {
	if p.build != "" {
		return 0
	}
	return hangFactor*w.took + 2*time.Minute
}

func failsAtLoading(o Outcome) bool { return !namesNothing(o) && !hasFailingTest(o) }

// decideOnGreenTests is for tests that pass without the change. That is as it should be after a refactoring, so only
// tests that do not notice a broken change either send the unit back.
func (p *prover) decideOnGreenTests(witnesses []witness) error {
	p.judgement.Basis = state.PassesBefore
	if len(witnesses) == 0 {
		p.judgement.Basis = state.NoTest
		return nil
	}
	command := witnesses[0].command
	p.tell("`%s` passes with the attempt's tests on the base's code.", command)
	changedCode := pick(p.withoutChange.Paths(), func(file string) bool { return lang.Of(file).Name != "" })
	if !p.written.addsTests || len(changedCode) == 0 {
		return nil
	}
	if !slices.ContainsFunc(changedCode, canProbe) {
		const message = "`%s` passes with the changes to %s taken out; write a test that fails without them"
		p.sendBack(state.Notef(RuleUnnoticed, message, command, Few(changedCode)).In(changedCode[0]))
		return nil
	}
	broken, err := p.breakChange(witnesses)
	if broken.verdict == unnoticed {
		p.sendBack(broken.finding())
		return err
	}
	const question = "Do the new tests show this unit done? `%s` passes with them on the code as it was before"
	p.find(state.Notef(RuleProvesNothing, question, command))
	return err
}

// confirm lets a red witness prove the unit, unless breaking the change shows that it does not look at the result.
func (p *prover) confirm(red redness, witnesses []witness) error {
	p.testFailsWithout = red.testFails
	broken, err := p.breakChange(witnesses)
	if err != nil {
		return err
	}
	// A compiler or a linter can show that old code was mended, but not that new code works.
	onlyMends := red.basis == state.OwnersTest && !p.probes.addFunction() && !onlyReadsFiles(red.witness.command, p.attempt.Candidate)
	switch {
	case broken.verdict == unnoticed:
		p.sendBack(broken.finding())
	case broken.verdict == notRun && p.written.addsTests:
		p.sendBack(broken.finding())
	case broken.verdict == notRun && !onlyMends:
		p.judgement.Basis = state.NotRun
	case broken.verdict == inconclusive && red.onlyAtLoading:
		p.judgement.Basis = state.Untried
	default:
		p.accept(red)
	}
	return nil
}

func (p *prover) accept(red redness) {
	p.judgement.Basis = red.basis
	p.judgement.Proof = state.ByTests
	if red.witness.isVerify {
		p.judgement.Proof = state.ByVerify
	}
}

// sendBack earns the unit one more round, after which it lands as not proven.
func (p *prover) sendBack(finding state.Finding) {
	finding.Severity = state.Yellow
	p.judgement.Basis = state.Unnoticed
	p.find(finding)
}

func (p *prover) find(finding state.Finding) {
	p.judgement.Findings = append(p.judgement.Findings, finding)
}

func (p *prover) tell(format string, args ...any) {
	p.judgement.Experiments = append(p.judgement.Experiments, fmt.Sprintf(format, args...))
}

func (p *prover) try(overlay Overlay, command, label string, limit time.Duration) (Result, error) {
	if p.build != "" {
		command = p.build + " && (" + command + ")"
	}
	result, err := p.lab.Try(Experiment{Overlay: overlay, Command: command, Label: label, Limit: limit})
	p.spent += result.Took
	return result, err
}

// startBuilding has the project's build go before each further command, and reports whether that is new. Tests that
// seem not to see the source may be running what was built from it.
func (p *prover) startBuilding() bool {
	if p.build != "" || p.spent > experimentBudget {
		return false
	}
	var builds []string
	for _, trial := range p.attempt.Trials {
		if trial.Candidate.Passed && !ranTests(trial.Candidate) && isBuild(trial.Command) {
			builds = append(builds, "("+trial.Command+")")
		}
	}
	p.build = strings.Join(builds, " && ")
	clear(p.controls)
	return p.build != ""
}
