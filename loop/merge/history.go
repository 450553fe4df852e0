package merge

import (
	"slices"
	"strings"

	"oac-guard/loop/git"
	"oac-guard/state"
)

// Commit is one on the run's own line. Unit is nil if no unit made it.
type Commit struct {
	git.Revision
	Unit *state.Unit
}

// History lists the commits from the run's base to its tip, the oldest first, without those that merges brought along.
func History(repo *git.Repo, run *state.Run) ([]Commit, error) {
	own, err := Request{Repo: repo, Run: run}.unitCommits()
	if err != nil {
		return nil, err
	}
	revisions, err := repo.Log("--first-parent", run.Tip, "^"+run.Base)
	commits := make([]Commit, len(revisions))
	for i, revision := range revisions {
		commits[i] = Commit{Revision: revision, Unit: own.unitOf(revision)}
	}
	return commits, err
}

// RevertedUnits names the units whose last commit is undone by a `git revert` that source has and the tip lacks.
func RevertedUnits(repo *git.Repo, run *state.Run, source string) (ids []string, err error) {
	const revertLine = "This reverts commit "
	reverts, err := repo.Log("--fixed-strings", "--grep="+revertLine, source, "^"+run.Tip)
	if err != nil || len(reverts) == 0 {
		return nil, err
	}
	// A revert may itself be reverted, so they are read from the newest back.
	undone := map[string]bool{}
	for _, revert := range slices.Backward(reverts) {
		_, rest, _ := strings.Cut(revert.Message, revertLine)
		if !undone[revert.ID] && len(rest) >= len(revert.ID) {
			undone[rest[:len(revert.ID)]] = true
		}
	}
	history, err := History(repo, run)
	for _, commit := range history {
		if undone[commit.ID] && commit.Unit != nil && commit.Unit.Commit == commit.ID {
			ids = append(ids, commit.Unit.ID)
		}
	}
	return ids, err
}
