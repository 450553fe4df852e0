package look

import (
	"cmp"
	"fmt"

	"oac-guard/loop/approval"
	"oac-guard/loop/git"
	"oac-guard/loop/live"
	"oac-guard/state"
	"oac-guard/state/journal"
)

// Verification is the journal held against the repository.
type Verification struct {
	Records  int      `json:"records"`
	Commits  int      `json:"commits"`
	Problems []string `json:"problems"`
}

func (v *Verification) problem(format string, args ...any) {
	v.Problems = append(v.Problems, fmt.Sprintf(format, args...))
}

// Verify checks every seal in the journal, and that the branch has exactly the commits that the journal let in.
func Verify(run *live.Run) (Verification, error) {
	v := Verification{Problems: []string{}}
	admitted := map[string]bool{}
	err := run.Journal.Replay(func(before *state.Run, record journal.Record, e state.Event) {
		v.Records = record.Seq
		for _, commit := range admittedBy(before, e) {
			admitted[commit] = true
		}
	})
	if err := run.KeepDamage(err); err != nil {
		return v, err
	}
	_, err = approval.Load(run.Journal)
	if err := run.KeepDamage(err); err != nil {
		return v, err
	}
	if run.Damage != nil {
		v.problem("the state was tampered with: %s", run.Damage.What)
	}
	if run.State().Tip != "" {
		v.checkBranch(run.State(), run.Repo(), admitted)
	}
	return v, nil
}

func (v *Verification) checkBranch(run *state.Run, repo *git.Repo, admitted map[string]bool) {
	// After a merge the branch may be gone, and the run's own ref still holds the work.
	head := cmp.Or(repo.Resolve("refs/heads/"+run.Branch), repo.Resolve(git.RunRef(run.ID, "tip")))
	commits, err := repo.Since(run.Base, head)
	if err != nil {
		v.problem("the repository lacks the run's commits: %v", err)
	}
	v.Commits = len(commits)
	onBranch := map[string]bool{run.Base: true}
	for _, commit := range commits {
		onBranch[commit] = true
		if !admitted[commit] {
			v.problem("%s has the commit %.12s, which did not pass the gate", run.Branch, commit)
		}
	}
	for _, unit := range run.Units {
		if unit.Proven() && !onBranch[unit.Commit] {
			v.problem("%s lacks the commit %.12s of unit %s", run.Branch, unit.Commit, unit.ID)
		}
	}
}

// admittedBy names the commits that an event lets onto the branch.
func admittedBy(before *state.Run, e state.Event) (commits []string) {
	switch {
	case e.Accepted != nil:
		if a := before.Attempt(e.Accepted.Attempt); a != nil {
			return []string{a.Commit}
		}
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
