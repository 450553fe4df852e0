package look

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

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
	// sources are others' commits that the run took in, each with all that lies below it.
	var sources []string
	err := run.Journal.Replay(func(before *state.Run, record journal.Record, e state.Event) {
		v.Records = record.Seq
		if in := incomingIn(e); in != nil {
			admitted[in.Commit] = !in.Conflicted
			sources = append(sources, in.Source)
		}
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
	for _, source := range sources {
		commits, _ := run.Repo().Since(run.State().Base, source) // If it is gone, so is all that needed it.
		for _, commit := range commits {
			admitted[commit] = true
		}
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

func incomingIn(e state.Event) *state.Incoming {
	if e.Added != nil {
		return e.Added.Incoming
	}
	return e.TookIn
}

// admittedBy names the commits that an event lets onto the branch.
func admittedBy(before *state.Run, e state.Event) (commits []string) {
	switch {
	case e.Accepted != nil:
		if a := before.Attempt(e.Accepted.Attempt); a != nil {
			return []string{cmp.Or(e.Accepted.As, a.Commit)}
		}
	case e.PlanMarked != nil:
		return []string{e.PlanMarked.Commit}
	case e.OwnerActed != nil:
		return []string{e.OwnerActed.Lands.Commit}
	case e.Rejected != nil:
		return slices.Collect(maps.Values(e.Rejected.Commits))
	case e.Restacked != nil:
		return e.Restacked.Commits
	case e.Repaired != nil:
		for _, unit := range e.Repaired.Run.Units {
			commits = append(commits, unit.Commit)
		}
	}
	return commits
}
