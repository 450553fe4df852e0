package git

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
)

// refPrefix starts the names of oac-guard's own refs.
const refPrefix = "refs/oac-guard/"

// RunRef is one of a run's own refs.
func RunRef(run, name string) string { return refPrefix + run + "/" + name }

// HolderRef is the Holder for the commits that are made in one slot.
func HolderRef(run string, slot int) string { return RunRef(run, fmt.Sprintf("made-%d", slot)) }

// BranchRef is a branch's full name, which no tag can be taken for.
func BranchRef(branch string) string { return plumbing.NewBranchReferenceName(branch).String() }

// RefSafe turns any text into one part of a ref's name.
func RefSafe(text string) string {
	const maxLength = 48
	isSeparator := func(r rune) bool { return !strings.ContainsRune("abcdefghijklmnopqrstuvwxyz0123456789", r) }
	name := strings.Join(strings.FieldsFunc(strings.ToLower(text), isSeparator), "-")
	return strings.TrimRight(name[:min(len(name), maxLength)], "-")
}

// FreeBranch is oac/<name>, with a suffix if that is taken.
func (r *Repo) FreeBranch(name string) (string, error) {
	out, err := r.git("for-each-ref", "--format=%(refname:lstrip=2)", BranchRef("oac"), BranchRef("oac-*"))
	if err != nil {
		return "", err
	}
	branches := strings.Split(out, "\n")
	stem := "oac/" + name
	// A branch named oac leaves no room for any below it.
	if slices.Contains(branches, "oac") {
		stem = "oac-" + name
	}
	branch := stem
	isInTheWay := func(other string) bool { return other == branch || strings.HasPrefix(other, branch+"/") }
	for n := 2; slices.ContainsFunc(branches, isInTheWay); n++ {
		branch = fmt.Sprintf("%s-%d", stem, n)
	}
	return branch, nil
}

// Keep points one of a run's own refs at a commit. The caller is the only writer of that ref,
// so a lock on it was left by a git that was killed.
func (r *Repo) Keep(ref, commit string) error { return r.keep(ref, commit) }

func (r *Repo) keep(ref, commit string, options ...string) error {
	_ = os.Remove(filepath.Join(r.commonDir(), ref+".lock"))
	if _, err := r.git(slices.Concat([]string{"update-ref"}, options, []string{ref, commit})...); err != nil {
		return err
	}
	err := r.checkWhole(commit)
	if err != nil {
		_, _ = r.git("update-ref", "-d", ref) // It would break the owner's own git.
	}
	return err
}

// Resolve is the commit that a revision names, or "" if there is none.
func (r *Repo) Resolve(revision string) string {
	commit, _ := r.git("rev-parse", "--quiet", "--verify", "--end-of-options", revision+"^{commit}")
	return commit
}

// published is where a run's tip and its branch stand.
type published struct {
	tip, branch string
	// checkedOutIn is the working tree that is on the branch, if any.
	checkedOutIn string
}

// Publish points the run's tip at a commit, and lets the branch follow. It says why when the branch stays behind.
// followed is where the branch was last moved to, if that is known.
func (r *Repo) Publish(run, branch, followed, tip string) (behind string, err error) {
	tipRef := RunRef(run, "tip")
	last, err := r.readPublished(tipRef, BranchRef(branch))
	if err != nil {
		return "", err
	}
	movedByOthers := last.branch != "" && last.branch != last.tip && last.branch != followed
	switch {
	case last.branch == tip:
	case last.checkedOutIn != "":
		behind = "it is checked out in " + last.checkedOutIn
	case movedByOthers && !r.Contains(tip, last.branch):
		behind = "it has commits that are not the run's"
	case movedByOthers && followed != "" && !r.Contains(last.branch, followed):
		behind = "you have moved it back"
	default:
		err := r.moveTogether(tipRef, BranchRef(branch), last.branch, tip)
		if err == nil {
			return "", nil
		}
		behind = err.Error()
	}
	if last.tip == tip {
		return behind, nil
	}
	return behind, r.Keep(tipRef, tip)
}

func (r *Repo) moveTogether(tipRef, branchRef, branchWas, commit string) error {
	_ = os.Remove(filepath.Join(r.commonDir(), tipRef+".lock"))
	dropStaleLock(filepath.Join(r.commonDir(), branchRef+".lock"))
	updates := fmt.Sprintf("update %s %s\nupdate %s %s %s\n", tipRef, commit, branchRef, commit, branchWas)
	_, err := r.do(call{args: []string{"update-ref", "-m", "oac-guard", "--stdin"}, stdin: strings.NewReader(updates)})
	return err
}

func (r *Repo) readPublished(tipRef, branchRef string) (published, error) {
	if last, plain := r.peekPublished(tipRef, branchRef); plain {
		return last, nil
	}
	out, err := r.git("for-each-ref", "--format=%(refname) %(objectname) %(worktreepath)", branchRef, tipRef)
	var last published
	for line := range strings.SplitSeq(out, "\n") {
		ref, rest, _ := strings.Cut(line, " ")
		commit, where, _ := strings.Cut(rest, " ")
		switch ref {
		case branchRef:
			last.branch = commit
			last.checkedOutIn = where
		case tipRef:
			last.tip = commit
		}
	}
	return last, err
}

// peekPublished saves a git in the common case: both refs are files that agree, and each working tree is on
// another branch. The move itself still compares and swaps.
func (r *Repo) peekPublished(tipRef, branchRef string) (last published, plain bool) {
	common := r.commonDir()
	read := func(name string) string { return strings.TrimSpace(readRegular(filepath.Join(common, name))) }
	last = published{tip: read(tipRef), branch: read(branchRef)}
	if last.tip == "" || last.tip != last.branch {
		return last, false
	}
	heads := []string{read("HEAD")}
	linked, _ := os.ReadDir(filepath.Join(common, "worktrees")) // There may be none.
	for _, worktree := range linked {
		heads = append(heads, read(filepath.Join("worktrees", worktree.Name(), "HEAD")))
	}
	return last, !slices.Contains(heads, "") && !slices.Contains(heads, "ref: "+branchRef)
}

// dropStaleLock removes a lock on the run's own branch that outlasts what any living git would need.
func dropStaleLock(lock string) {
	const patience = 2 * time.Second
	info, err := os.Stat(lock)
	if err != nil {
		return
	}
	time.Sleep(min(patience, patience-time.Since(info.ModTime())))
	if now, err := os.Stat(lock); err == nil && os.SameFile(info, now) {
		_ = os.Remove(lock) // If it stays, git says so.
	}
}

// BranchIsAt reports whether a branch is at a commit. Where its ref is a file of its own, that starts no git.
func (r *Repo) BranchIsAt(branch, commit string) bool {
	if at := strings.TrimSpace(readRegular(filepath.Join(r.commonDir(), BranchRef(branch)))); at != "" {
		return at == commit
	}
	return r.Resolve(BranchRef(branch)) == commit
}
