package loop

import (
	"cmp"
	"fmt"

	"oac-guard/loop/approval"
	"oac-guard/loop/git"
	"oac-guard/loop/report"
	"oac-guard/state"
	"oac-guard/state/journal"
)

// Report is the report on the run. Of a damaged one it tells as much as can be trusted.
func (l *Loop) Report() (report.Report, error) {
	var chronicle report.Chronicle
	err := l.absorb(l.Journal.Replay(func(before *state.Run, record journal.Record, e state.Event) { chronicle.Add(before, e, record.At) }))
	t, lost := approval.Load(l.Journal)
	return chronicle.Report(l.View(), func(id string) []string {
		if lost != nil {
			return nil
		}
		unit, _ := t.Unit(id)
		return unit.Manual
	}), err
}

// Verification is the journal held against the repository.
type Verification struct {
	Records  int      `json:"records"`
	Commits  int      `json:"commits"`
	Problems []string `json:"problems"`
}

// Verify checks every seal in the journal, and that the branch has exactly the commits that the journal let in.
func (l *Loop) Verify() (v Verification, err error) {
	v.Problems = []string{}
	fault := func(format string, args ...any) { v.Problems = append(v.Problems, fmt.Sprintf(format, args...)) }
	admitted := map[string]bool{}
	err = l.absorb(l.Journal.Replay(func(before *state.Run, record journal.Record, e state.Event) {
		v.Records = record.Seq
		for _, commit := range admittedBy(before, e) {
			admitted[commit] = true
		}
	}))
	if _, lost := approval.Load(l.Journal); l.absorb(lost) == nil && l.Damage != nil {
		fault("the state was tampered with: %s", l.Damage.What)
	}
	run, repo := l.State(), l.repo()
	if err != nil || run.Tip == "" {
		return v, err
	}
	// After a merge the branch may be gone, and the run's own ref still holds the work.
	head := cmp.Or(repo.Resolve("refs/heads/"+run.Branch), repo.Resolve(git.RunRef(run.ID, "tip")))
	commits, err := repo.Since(run.Base, head)
	if v.Commits = len(commits); err != nil {
		fault("the repository lacks the run's commits: %v", err)
	}
	onBranch := map[string]bool{run.Base: true}
	for _, commit := range commits {
		if onBranch[commit] = true; !admitted[commit] {
			fault("%s has the commit %.12s, which did not pass the gate", run.Branch, commit)
		}
	}
	for i := range run.Units {
		if u := &run.Units[i]; u.Proven() && !onBranch[u.Commit] {
			fault("%s lacks the commit %.12s of unit %s", run.Branch, u.Commit, u.ID)
		}
	}
	return v, nil
}

func admittedBy(before *state.Run, e state.Event) (commits []string) {
	switch {
	case e.Accepted != nil:
		return []string{cmp.Or(before.Attempt(e.Accepted.Attempt), &state.Attempt{}).Commit}
	case e.PlanMarked != nil:
		return []string{e.PlanMarked.Commit}
	case e.OwnerActed != nil:
		return []string{e.OwnerActed.Lands.Commit}
	case e.Restacked != nil:
		return e.Restacked.Commits
	case e.Repaired != nil:
		for _, unit := range e.Repaired.Run.Units {
			commits = append(commits, unit.Commit)
		}
	}
	return commits
}
