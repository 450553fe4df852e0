package gate

import (
	"context"
	"slices"

	"oac-guard/guards/evidence"
	"oac-guard/state"
)

// attempt is the facts so far, as the rules take them.
func (e *exam) attempt() evidence.Attempt {
	attempt := evidence.Attempt{
		Unit:      e.unit,
		Changes:   e.changes,
		Base:      e.reader(e.work.Base),
		Candidate: e.reader(e.work.Commit),
		Trials:    e.trials,
	}
	if e.subject.Start != e.work.Base {
		attempt.Start = e.reader(e.subject.Start)
	}
	return attempt
}

// judge has the rules make their experiments on a candidate whose commands pass.
func (e *exam) judge(ctx context.Context) error {
	judgement, err := evidence.Judge(e.attempt(), e.newLab(ctx))
	if err != nil {
		return err
	}
	e.find(judgement.Findings...)
	e.report.Proof = e.proof()
	return nil
}

func (e *exam) proof() state.Proof {
	redBefore := slices.ContainsFunc(e.unit.Verify, func(command string) bool {
		before, known := e.gate.known[commandOn{e.work.Base, command}]
		return known && !before.verifies()
	})
	failsAsMeant := e.report.Holds && e.unit.ExpectRed
	doneEarlier := !e.work.Changed() && e.unit.Kind == ""
	shown := failsAsMeant || doneEarlier || redBefore
	switch {
	case len(e.unit.Verify) > 0 && shown:
		return state.ByVerify
	case e.someCommandPassed():
		return state.ByChecks
	}
	return state.ByReview
}
