package oneshot

import (
	"cmp"
	"fmt"
	"strings"

	"oac-guard/loop/git"
	"oac-guard/state"
	"oac-guard/state/hint"
	"oac-guard/state/secret"
)

// subject is the code that a job judges.
type subject struct {
	// words say what it is.
	words string
	work  state.Work
	paths []string
	// wholePath is set when the code there is judged as it stands, and not a change to it.
	wholePath string
}

// codeAt is all of the checkout's code at or below a path.
func codeAt(repo *git.Repo, path string) (subject, error) {
	now, err := repo.WorkingOnHead(secret.IsFile)
	if err != nil {
		return subject{}, err
	}
	entries, err := repo.Entries(now.Commit, path)
	if err != nil || len(entries) == 0 {
		return subject{}, hint.Errorf("the repository has no file at %s", path).Then("name a file or a folder in it")
	}
	s := subject{words: "the code at " + path, work: state.Work{Base: now.Commit, Commit: now.Commit}, wholePath: path}
	for _, entry := range entries {
		s.paths = append(s.paths, entry.Path)
	}
	return s, nil
}

// changeIn is the change in a range. With none it is the uncommitted work, or else the branch.
func changeIn(repo *git.Repo, revisions string) (s subject, err error) {
	if revisions == "" {
		s.words = "the uncommitted work"
		if s.work, err = repo.WorkingOnHead(secret.IsFile); err != nil {
			return s, err
		}
	}
	if !s.work.Changed() {
		if s.work, err = resolveRange(repo, cmp.Or(revisions, "HEAD")); err != nil {
			return s, err
		}
		s.words = fmt.Sprintf("the changes %.12s..%.12s", s.work.Base, s.work.Commit)
	}
	diff, err := repo.Diff(s.work)
	if err != nil {
		return s, err
	}
	s.paths = diff.Paths()
	return s, nil
}

// resolveRange reads A..B and A...B as what B has added since they parted. One revision is what HEAD has added to it,
// or what it has added to the main branch.
func resolveRange(repo *git.Repo, text string) (state.Work, error) {
	from, to, isRange := strings.Cut(strings.Replace(text, "...", "..", 1), "..")
	base := repo.Resolve(cmp.Or(from, "HEAD"))
	tip := repo.Resolve(cmp.Or(to, "HEAD"))
	if base == "" || tip == "" {
		return state.Work{}, hint.Errorf("%q names no commit", text).
			Then("give a branch, or a range such as main..HEAD; a shallow clone may lack it")
	}
	trunk := repo.Trunk()
	isBelowHead := base != tip && repo.Contains(tip, base)
	if !isRange && base != trunk && !isBelowHead {
		base, tip = cmp.Or(trunk, tip), base
	}
	return state.Work{Base: cmp.Or(repo.Fork(base, tip), base), Commit: tip}, nil
}
