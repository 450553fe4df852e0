package merge

import (
	"fmt"
	"strings"

	"oac-guard/loop/git"
	"oac-guard/state"
	"oac-guard/state/hint"
)

// build makes the commit that the owner's branch is to be at. It keeps the run's own commits where it can.
func (r Request) build(into target, c choice) (string, error) {
	if c.whole == "" {
		return r.pickAll(into, c)
	}
	if r.Repo.Contains(c.whole, into.start) {
		return c.whole, nil
	}
	tree, conflicts, err := r.Repo.MergeTrees(into.start, c.whole)
	if err != nil {
		return "", err
	}
	tree, conflicts, err = r.settlePlan(merging{tree: tree, conflicts: conflicts, ours: into.start, theirs: c.whole}, c)
	if err != nil {
		return "", err
	}
	if len(conflicts) > 0 {
		return "", OutOfStep(fmt.Sprintf("the work conflicts with %s in %s", into.branch, someOf(conflicts)))
	}
	message := fmt.Sprintf("Merge %s\n\n%s: %s\n", r.Run.Branch, runTrailer, r.Run.ID)
	return r.Repo.Make(git.Revision{Tree: tree, Parents: []string{into.start, c.whole}, Message: message}, false)
}

// pickAll makes each chosen commit again, on top of the owner's branch.
func (r Request) pickAll(into target, c choice) (string, error) {
	onto := into.start
	for _, commit := range c.picks {
		if len(commit.Parents) == 0 {
			return "", hint.Errorf("%s no longer stands on the run's work", r.Run.Branch).
				Then("merge it with git, or delete it to have the run's own work merged")
		}
		if r.onlyCatchesUp(into, commit) {
			continue
		}
		tree, conflicts, err := r.Repo.ApplyTo(onto, state.Work{Base: commit.Parents[0], Commit: commit.ID})
		if err != nil {
			return "", err
		}
		tree, conflicts, err = r.settlePlan(merging{tree: tree, conflicts: conflicts, ours: onto, theirs: commit.ID}, c)
		if err != nil {
			return "", err
		}
		if len(conflicts) > 0 {
			return "", hint.Errorf("%.12s (%s) does not fit on %s, in %s", commit.ID, commit.Subject(), into.branch, someOf(conflicts)).
				Then("nothing was changed; it may need a commit that is left out. To resolve this by hand, run `git cherry-pick %s`", idsOf(c.picks))
		}
		if tree == r.Repo.Tree(onto) {
			continue
		}
		commit.Tree = tree
		commit.Parents = []string{onto}
		if onto, err = r.Repo.Make(commit, false); err != nil {
			return "", err
		}
	}
	return onto, nil
}

// onlyCatchesUp is true of a merge of the owner's branch into the run's.
func (r Request) onlyCatchesUp(into target, commit git.Revision) bool {
	return len(commit.Parents) == 2 && r.Repo.Contains(into.start, commit.Parents[1])
}

func someOf(paths []string) string {
	const shown = 3
	if len(paths) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(paths[:shown], ", "), len(paths)-shown)
	}
	return strings.Join(paths, ", ")
}

func idsOf(commits []git.Revision) string {
	ids := make([]string, len(commits))
	for i, commit := range commits {
		ids[i] = fmt.Sprintf("%.12s", commit.ID)
	}
	return strings.Join(ids, " ")
}
