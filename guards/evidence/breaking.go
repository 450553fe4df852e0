package evidence

import (
	"maps"
	"slices"
	"time"

	"oac-guard/guards/lang/probe"
	"oac-guard/state"
)

const (
	// brokenAlone is how many functions are broken one at a time. All others are then broken together.
	brokenAlone = 3
	// A broken function may loop for ever. It gets this many times as long as its control took, and some seconds more.
	hangFactor = 3
	hangGrace  = 15 * time.Second
)

// verdict is what breaking the change showed. The later ones say more.
type verdict int

const (
	// notRun: the commands are no tests of the changed functions. Below it, zero stands for nothing to break.
	notRun verdict = iota + 1
	// inconclusive: the probes could not be used, or time ran out.
	inconclusive
	unnoticed
	noticed
)

// breakage is a verdict with the functions and the command that it is about.
type breakage struct {
	verdict   verdict
	functions []function
	command   string
}

func (b breakage) names() string {
	var names []string
	for _, f := range b.functions {
		names = append(names, f.String())
	}
	return Few(names)
}

func (b breakage) finding() state.Finding {
	const message = "no test notices when the result of %s is made wrong (`%s` still passes); write a test that calls it and checks the result"
	return state.Notef(RuleUnnoticed, message, b.names(), b.command).At(b.functions[0].file, b.functions[0].line)
}

// control is a command's run with the probes in, and nothing broken.
type control struct {
	Result
	ran map[int]bool
	// disturbed is set when it names failures that the candidate does not have.
	disturbed bool
}

func (p *prover) control(command string) (control, error) {
	if known, found := p.controls[command]; found {
		return known, nil
	}
	result, err := p.try(p.probes.overlay(), command, "the control, with nothing broken", 0)
	if err != nil {
		return control{}, err
	}
	fresh := result.Failing
	for _, trial := range p.attempt.Trials {
		fresh = without(fresh, trial.Candidate.Failing)
	}
	// A demand for coverage may fail a run whose tests all pass.
	failsOtherwise := !result.Passed && !ranTests(result.Outcome)
	c := control{Result: result, ran: probe.Ran(result.Notes), disturbed: len(fresh) > 0 || failsOtherwise || result.TimedOut}
	p.controls[command] = c
	return c, nil
}

// breakChange makes changed functions' results wrong, until one of the witnesses notices.
func (p *prover) breakChange(witnesses []witness) (breakage, error) {
	if p.probes == nil && p.unparsed {
		p.tell("No parser could read the changed code, so no function was broken.")
		return breakage{verdict: inconclusive}, nil
	}
	if p.probes == nil {
		return breakage{}, nil
	}
	var most breakage
	ran := map[int]bool{}
	for i, w := range witnesses {
		if slices.ContainsFunc(witnesses[:i], func(earlier witness) bool { return earlier.command == w.command }) {
			continue
		}
		found, err := p.breakFor(w, ran)
		if err != nil {
			return breakage{}, err
		}
		if found.verdict > most.verdict {
			most = found
		}
		if most.verdict == noticed {
			break
		}
	}
	if len(ran) == 0 && most.verdict == unnoticed && p.startBuilding() {
		return p.breakChange(witnesses)
	}
	p.tellOf(most, ran)
	return most, nil
}

// breakFor tries one witness, and adds the sites that it runs to ran.
func (p *prover) breakFor(w witness, ran map[int]bool) (breakage, error) {
	found := breakage{verdict: notRun, functions: p.probes.functions, command: w.command}
	if onlyReadsFiles(w.command, p.attempt.Candidate) || (w.isLinter() && !p.probes.addFunction()) {
		return found, nil
	}
	if p.spent > experimentBudget {
		return breakage{verdict: inconclusive}, nil
	}
	c, err := p.control(w.command)
	if err != nil {
		return breakage{}, err
	}
	maps.Copy(ran, c.ran)
	if len(c.ran) == 0 && !ranTests(w.candidate) {
		return found, nil
	}
	if c.disturbed {
		return breakage{verdict: inconclusive}, nil
	}
	rounds := p.probes.rounds(c.ran)
	if p.testFailsWithout {
		rounds = append(rounds, p.probes.roundOfEffects(c.ran)...)
	}
	for _, round := range rounds {
		if p.spent > experimentBudget {
			return breakage{verdict: inconclusive}, nil
		}
		tried := breakage{verdict: noticed, functions: round.functions, command: w.command}
		result, err := p.try(p.probes.overlay(round.sites...), w.command, "breaking "+tried.names(), hangFactor*c.Took+hangGrace)
		if err != nil || result.TimedOut || len(NewlyFailing(c.Outcome, result.Outcome)) > 0 {
			return tried, err
		}
	}
	found.verdict = unnoticed
	return found, nil
}

// round is the functions that are broken in one run.
type round struct {
	functions []function
	sites     []int
}

// rounds break the result of each function that ran. One that gave no result returns at once instead. If none seems to
// have run, the probes may have been unable to say so, and one round breaks them all.
func (p *probes) rounds(ran map[int]bool) []round {
	var rounds []round
	var rest round
	for _, f := range p.functions {
		site := f.entry
		if ran[f.result] || (len(ran) == 0 && f.result >= 0) {
			site = f.result
		}
		switch {
		case ran[site] && len(rounds) < brokenAlone:
			rounds = append(rounds, round{[]function{f}, []int{site}})
		case ran[site] || len(ran) == 0:
			rest.functions = append(rest.functions, f)
			rest.sites = append(rest.sites, site)
		}
	}
	if len(rest.sites) > 0 {
		rounds = append(rounds, rest)
	}
	return rounds
}

// roundOfEffects has the functions return at once whose change may lie in what they do, and not in what they give.
// There is none if no such function gave a result, since the other rounds have then done the same.
func (p *probes) roundOfEffects(ran map[int]bool) []round {
	var effects round
	for _, f := range p.functions {
		if f.keepsItsReturns && ran[f.entry] && ran[f.result] {
			effects.functions = append(effects.functions, f)
			effects.sites = append(effects.sites, f.entry)
		}
	}
	if len(effects.sites) == 0 {
		return nil
	}
	return []round{effects}
}

func (p *prover) tellOf(b breakage, ran map[int]bool) {
	switch b.verdict {
	case noticed:
		p.tell("`%s` notices a wrong result of %s.", b.command, b.names())
	case unnoticed:
		p.tell("`%s` does not notice a wrong result of %s.", b.command, b.names())
	case notRun:
		p.tell("`%s` does not run %s.", b.command, b.names())
	case inconclusive:
		p.tell("No function could be broken: the tests do not pass with probes in the code, or they take too long.")
	}
	if places := p.probes.notRun(ran); len(ran) > 0 && len(places) > 0 {
		p.tell("These tests do not run the new code at %s.", Few(places))
	}
}
