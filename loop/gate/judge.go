package gate

import (
	"context"
	"errors"
	"slices"

	"oac-guard/guards/evidence"
	"oac-guard/state"
)

// Questions picks the doubts that a reviewer can answer by reading.
func Questions(findings []state.Finding) []state.Finding {
	return slices.DeleteFunc(state.Doubts(findings), func(f state.Finding) bool { return f.Rule == RuleFlaky || f.Rule == RuleNotRed })
}

// attempt is the facts so far, as the rules take them.
func (e *exam) attempt() evidence.Attempt {
	attempt := evidence.Attempt{
		Unit:      e.unit,
		Changes:   e.changes,
		Base:      e.reader(e.work.Base),
		Candidate: e.reader(e.work.Commit),
		List:      e.lister(e.work.Base),
		Trials:    e.trials,
	}
	if e.subject.Start != e.work.Base {
		attempt.Start = e.reader(e.subject.Start)
		attempt.EarlierChanges = e.earlierChanges
	}
	return attempt
}

// earlierChanges are those of the run's earlier units.
func (e *exam) earlierChanges() []evidence.Change {
	diff, _ := e.gate.Slot.Repo.Diff(state.Work{Base: e.subject.Start, Commit: e.work.Base}) // It has just made the other diff.
	return e.changesOf(diff)
}

// judge has the rules make their experiments on a candidate whose commands pass, and gives it its label.
func (e *exam) judge(ctx context.Context) error {
	lab := e.newLab(ctx)
	judgement, err := evidence.Judge(e.attempt(), lab)
	if err = errors.Join(err, lab.clear()); err != nil {
		return err
	}
	e.find(judgement.Findings...)
	e.report.Experiments = append(e.report.Experiments, judgement.Experiments...)
	e.report.Basis = judgement.Basis
	switch {
	case judgement.Basis.Proves():
		e.report.Proof = judgement.Proof
	case e.someCommandPassed():
		e.report.Proof = state.ByChecks
	default:
		e.report.Proof = state.ByReview
	}
	return nil
}
