package gate

import (
	"context"
	"time"

	"oac-guard/guards/evidence"
	"oac-guard/state"
)

// earlierBudget is the time after which a tick starts no more of the earlier units' verify commands.
const earlierBudget = 20 * time.Second

// Proven is a command that an accepted unit must keep passing.
type Proven struct{ Unit, Command string }

// earlierUnits keeps accepted units true.
func (e *exam) earlierUnits(ctx context.Context) error {
	e.followMoves()
	if !e.work.Changed() || e.report.Holds {
		return nil
	}
	var moved []Proven
	for _, p := range e.subject.Earlier {
		moved = append(moved, p.After(e.report.Moves))
	}
	started := time.Now()
	if err := e.gate.batch(ctx, e.work.Commit, moved, earlierBudget); err != nil {
		return err
	}
	for i, p := range moved {
		if !e.gate.knows(e.work.Commit, p.Command) && time.Since(started) > earlierBudget {
			return nil
		}
		if err := e.earlierUnit(ctx, p, e.subject.Earlier[i].Command); err != nil || e.isRed() {
			return err
		}
	}
	return nil
}

// earlierUnit reopens a unit that was broken before this attempt, and blames the attempt only for one that was not.
// atBase is the command with its paths as the base names them.
func (e *exam) earlierUnit(ctx context.Context, p Proven, atBase string) error {
	o, err := e.run(ctx, p.Command, outcome.verifies)
	if err != nil {
		return err
	}
	if o.verifies() {
		e.addTrial(evidence.Trial{Command: atBase, Candidate: o.Outcome})
		return nil
	}
	before, err := e.runOnBase(ctx, atBase)
	if err != nil {
		return err
	}
	if !before.verifies() && e.subject.Held == nil {
		e.report.Reopened = append(e.report.Reopened, reopening(p, before))
		return nil
	}
	if evidence.LostItsTests(p.Command, o.Outcome, e.changes) {
		e.retire(p, o, atBase)
		return nil
	}
	broken := o.finding(RuleRegression, "this breaks unit "+p.Unit+": its verify", p.Command)
	broken.Message += "; if this unit is meant to end that, the owner must edit that line in the plan, and approve"
	e.find(broken)
	if o.mayBeTheMachine() {
		e.spareTree()
	}
	return nil
}

// retire ends an earlier verify whose tests the attempt removed. The base's tests then judge that removal like any other.
func (e *exam) retire(p Proven, o outcome, atBase string) {
	const question = "Does the unit call for removing the tests that proved unit %s? Its verify `%s` finds none now, and will not run again"
	e.find(state.Notef(evidence.RuleTestsChanged, question, p.Unit, p.Command))
	e.report.Moves = append(e.report.Moves, state.Move{Retired: p.Command})
	e.addTrial(evidence.Trial{Command: atBase, Candidate: evidence.Outcome{Passed: true, NoTests: true, Excerpt: o.Excerpt}})
}

func reopening(p Proven, o outcome) *state.Reopened {
	finding := o.finding(RuleRegression, "this unit was done, but now its verify", p.Command)
	return &state.Reopened{Unit: p.Unit, Findings: []state.Finding{finding}}
}
