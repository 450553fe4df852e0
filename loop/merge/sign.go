package merge

import (
	"slices"

	"oac-guard/loop/git"
	"oac-guard/state/hint"
)

// remake gives the new commits again, signed if asked, with the same files, authors and messages. An earlier commit
// that is the same in all these takes a new one's place, so that a branch which others have seen only grows.
func (r Request) remake(into target, commit string, sign bool, earlier []git.Revision) (string, error) {
	selection := []string{commit}
	if into.head != "" {
		selection = append(selection, "^"+into.head)
	}
	commits, err := r.Repo.Log(selection...)
	if err != nil {
		return "", err
	}
	isOwners, err := r.ownersOnBranch(into)
	if err != nil {
		return "", err
	}
	remade := map[string]string{}
	for _, old := range commits {
		revision := withParentsFrom(remade, old)
		// What the owner has committed themselves stays as they made it, unless it must move.
		mayStay := slices.Equal(revision.Parents, old.Parents) && (!sign || isOwners[old.ID])
		if id := r.sameAmong(earlier, revision, sign && !mayStay); id != "" {
			remade[old.ID] = id
			continue
		}
		if mayStay {
			remade[old.ID] = old.ID
			continue
		}
		if remade[old.ID], err = r.Repo.Make(revision, sign); err != nil {
			return "", hint.Errorf("cannot sign the commits: %w", err).Then("nothing was changed; unlock your key, then try again")
		}
	}
	return remade[commit], nil
}

func withParentsFrom(remade map[string]string, revision git.Revision) git.Revision {
	revision.Parents = slices.Clone(revision.Parents)
	for i, parent := range revision.Parents {
		if id, found := remade[parent]; found {
			revision.Parents[i] = id
		}
	}
	return revision
}

// ownersOnBranch tells which commits the owner has put on the run's branch.
func (r Request) ownersOnBranch(into target) (map[string]bool, error) {
	found := map[string]bool{}
	branch := r.Repo.Resolve(git.BranchRef(r.Run.Branch))
	if branch == "" {
		return found, nil
	}
	commits, err := r.Repo.Log(branch, "^"+into.start)
	for _, commit := range commits {
		found[commit.ID] = r.isOwners(commit)
	}
	return found, err
}

// sameAmong finds a commit that differs from the revision only in when it was made, or is "".
func (r Request) sameAmong(commits []git.Revision, revision git.Revision, mustBeSigned bool) string {
	for _, other := range commits {
		isSame := other.Tree == revision.Tree && other.Message == revision.Message && slices.Equal(other.Parents, revision.Parents)
		if isSame && (!mustBeSigned || r.Repo.IsSigned(other.ID)) {
			return other.ID
		}
	}
	return ""
}
