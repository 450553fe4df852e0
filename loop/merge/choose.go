package merge

import (
	"fmt"
	"slices"
	"strings"

	"oac-guard/loop/git"
	"oac-guard/state"
)

// choice is what a merge is to bring.
type choice struct {
	// branch is the run's branch as the owner sees it, or "" if they have deleted it.
	branch        string
	editedByOwner bool
	// whole is a commit whose history has nothing to leave out. If it is empty, picks are made again one by one.
	whole string
	picks []git.Revision
	units []string
	notes []string
}

// choose takes the run's branch as the owner sees it, less skipped units and whatever they dropped from their own.
func (r Request) choose(into target) (choice, error) {
	c := choice{branch: r.Repo.Resolve(git.BranchRef(r.Run.Branch))}
	source, unpublished := r.source(c.branch)
	c.editedByOwner = source != r.Run.Tip
	own, err := r.unitCommits()
	if err != nil {
		return c, err
	}
	offered, err := r.offered(into, source, unpublished)
	if err != nil {
		return c, err
	}
	dropped, err := r.droppedAmong(into, offered)
	if err != nil {
		return c, err
	}
	for _, commit := range offered {
		switch skipped := own.skippedUnitOf(commit); {
		case skipped != "":
			c.notes = append(c.notes, fmt.Sprintf("Left out %.12s, as its unit %s is skipped.", commit.ID, skipped))
		case dropped[commit.ID]:
			c.notes = append(c.notes, fmt.Sprintf("Left out %.12s, which brings what you dropped from %s.", commit.ID, into.branch))
		default:
			c.picks = append(c.picks, commit)
		}
	}
	if len(c.picks) == len(offered) && !unpublished && r.standsOn(into, offered) {
		c.whole = source
	}
	if !r.Repo.Contains(into.start, r.Run.Base) && len(c.picks) > 0 && r.Run.Merged == nil {
		c.notes = append(c.notes, fmt.Sprintf("Brought only the run's work: %s lacks %.12s, which it began from.", into.branch, r.Run.Base))
	}
	present, err := r.runCommitsIn(into)
	c.units = own.unitsAmong(append(present, c.picks...))
	c.notes = append(c.notes, r.unitsDroppedSinceLastMerge(into, c.units)...)
	return c, err
}

// source is the commit to merge. The run's later commits are unpublished if the owner's changes kept its branch from following.
func (r Request) source(branch string) (commit string, unpublished bool) {
	tip := r.Run.Tip
	if branch == "" || branch == r.Published || branch == tip {
		return tip, false
	}
	if r.Published == tip || r.Repo.Contains(branch, tip) {
		return branch, false
	}
	if r.Repo.Contains(tip, branch) && r.Repo.Contains(branch, r.Published) {
		return tip, false
	}
	return branch, true
}

// offered lists, oldest first, the commits that the run and the owner have added and that no merge has brought yet.
func (r Request) offered(into target, source string, unpublished bool) ([]git.Revision, error) {
	known := []string{"--first-parent", "^" + into.start, "^" + r.Run.Base}
	settled, err := r.mergedBefore(into, source)
	if err != nil {
		return nil, err
	}
	for _, commit := range settled {
		known = append(known, "^"+commit)
	}
	commits, err := r.Repo.Log(append(known, source)...)
	if err != nil || !unpublished {
		return commits, err
	}
	later, err := r.Repo.Log(append(known, "^"+source, "^"+r.Published, r.Run.Tip)...)
	return append(commits, later...), err
}

// mergedBefore gives the commits that the last merge into this branch has dealt with. What the owner did with them
// since is their decision. But if they undid all of it and ask again with nothing new, they want it back.
func (r Request) mergedBefore(into target, source string) ([]string, error) {
	last := r.Run.Merged
	if last == nil {
		return nil, nil
	}
	if !r.Repo.Contains(into.start, last.Commit) {
		present, err := r.runCommitsIn(into)
		nothingNew := last.Tip == r.Run.Tip && (source == last.Tip || source == last.Branch)
		wantsItBack := nothingNew && len(present) == 0
		if err != nil || last.Into != into.branch || wantsItBack {
			return nil, err
		}
	}
	return slices.DeleteFunc([]string{last.Tip, last.Branch}, func(commit string) bool { return r.Repo.Resolve(commit) == "" }), nil
}

// standsOn reports whether the owner's branch has all that lies below the commits.
func (r Request) standsOn(into target, commits []git.Revision) bool {
	return len(commits) > 0 && len(commits[0].Parents) > 0 && r.Repo.Contains(into.start, commits[0].Parents[0])
}

// droppedAmong finds the commits that would bring back what the owner dropped. Those got into the run's branch
// by a rebase, and so lie below the run's own, or by a merge.
func (r Request) droppedAmong(into target, commits []git.Revision) (map[string]bool, error) {
	found := map[string]bool{}
	mayBringOthers := func(commit git.Revision) bool { return r.isOwners(commit) || len(commit.Parents) > 1 }
	if !slices.ContainsFunc(commits, mayBringOthers) || r.Repo.Resolve(git.BranchRef(into.branch)) == "" {
		return found, nil
	}
	dropped, err := r.Repo.Dropped(into.branch)
	if err != nil {
		return nil, err
	}
	wasDropped := func(commit string) bool { return slices.Contains(dropped, commit) }
	belowTheRun := true
	for _, commit := range commits {
		belowTheRun = belowTheRun && r.isOwners(commit)
		found[commit.ID] = belowTheRun && wasDropped(commit.ID)
		for _, side := range commit.Parents[min(1, len(commit.Parents)):] {
			brought, err := r.Repo.Log(side, "^"+commit.Parents[0], "^"+into.start)
			if err != nil {
				return nil, err
			}
			if slices.ContainsFunc(brought, func(v git.Revision) bool { return wasDropped(v.ID) }) {
				found[commit.ID] = true
			}
		}
	}
	return found, nil
}

// isOwners is true of every commit that the run did not make.
func (r Request) isOwners(commit git.Revision) bool { return commit.Trailer(runTrailer) != r.Run.ID }

// runCommitsIn lists the run's commits that the owner's branch has, also those that were signed or rebased.
func (r Request) runCommitsIn(into target) ([]git.Revision, error) {
	return r.Repo.Log("--fixed-strings", "--grep="+runTrailer+": "+r.Run.ID, into.start, "^"+r.Run.Base)
}

func (r Request) unitsDroppedSinceLastMerge(into target, units []string) []string {
	if r.Run.Merged == nil || r.Run.Merged.Into != into.branch {
		return nil
	}
	isAccountedFor := func(id string) bool {
		unit := r.Run.Unit(id)
		return slices.Contains(units, id) || unit == nil || !isFinished(unit)
	}
	gone := slices.DeleteFunc(slices.Clone(r.Run.Merged.Units), isAccountedFor)
	if len(gone) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("Did not bring %s again: you dropped or squashed that since the last merge.", strings.Join(gone, ", "))}
}

func isFinished(unit *state.Unit) bool {
	return unit.Status == state.Forced || (unit.Status == state.Done && unit.Proof != state.ByPlan)
}
