package merge

import (
	"fmt"
	"slices"

	"oac-guard/loop/git"
)

// Sharing says where the run's work is to be offered to others.
type Sharing struct {
	// Base is the remote's branch that is to get the work, as last fetched, or "".
	Base string
	// Pushed are the commits at which the work was offered before. Their history is used again where it is still right.
	Pushed []string
}

// Share makes the commit to push, by the rules of a merge: the run's branch as the owner sees it, less what is skipped
// or dropped, proven and signed. It moves no branch, and touches no file.
func Share(r Request, s Sharing) (Result, error) {
	unmerged := *r.Run
	unmerged.Merged = nil
	r.Run = &unmerged
	into := r.sharingTarget(s)
	chosen, err := r.choose(into)
	if err != nil {
		return Result{}, err
	}
	commit, err := r.build(into, chosen)
	if err != nil {
		return Result{}, err
	}
	result := Result{Moved: commit != into.start, Notes: chosen.notes}
	result.Units = chosen.units
	if !result.Moved {
		return result, nil
	}
	if err := r.prove(into, commit, chosen); err != nil {
		return Result{}, err
	}
	if result.Signed, err = r.Repo.Signs(); err != nil {
		return Result{}, err
	}
	var earlier []git.Revision
	if len(s.Pushed) > 0 {
		if earlier, err = r.Repo.Log(append(slices.Clone(s.Pushed), "^"+into.start)...); err != nil {
			return Result{}, err
		}
	}
	if result.Commit, err = r.remake(into, commit, result.Signed, earlier); err != nil {
		return Result{}, err
	}
	if s.Base != "" && !r.Repo.Contains(s.Base, into.start) {
		note := fmt.Sprintf("Commits of yours on %s that the remote lacks go along, as the work stands on them.", into.branch)
		result.Notes = append(result.Notes, note)
	}
	advice, err := r.submoduleAdvice(into, result.Commit, "")
	result.Notes = append(result.Notes, advice...)
	return result, err
}

// sharingTarget is the commit that the shared work stands on: where the run's branch parts from the remote's.
// If the owner has dropped what the run began from, it is the head of their branch.
func (r Request) sharingTarget(s Sharing) target {
	into := target{branch: r.Run.From, start: r.Run.Base}
	local := r.Repo.Resolve(git.BranchRef(r.Run.From))
	source, _ := r.source(r.Repo.Resolve(git.BranchRef(r.Run.Branch)))
	switch {
	case s.Base != "" && r.Repo.Contains(s.Base, r.Run.Base):
		if fork := r.Repo.Fork(s.Base, source); fork != "" && r.Repo.Contains(fork, r.Run.Base) {
			into.start = fork
		}
	case local != "" && !r.Repo.Contains(local, r.Run.Base):
		into.start = local
	}
	into.head = into.start
	return into
}
