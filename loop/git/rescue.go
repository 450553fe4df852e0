package git

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// MayHoldWork reports whether anything is left of the folder.
func (f *Folder) MayHoldWork() bool { return exists(f.Dir) || f.hasSetAside() }

func (f *Folder) hasSetAside() bool {
	aside, _ := fs.Glob(os.DirFS(filepath.Dir(f.Dir)), filepath.Base(f.Dir)+asideInfix+"*") // The pattern is valid.
	return len(aside) > 0
}

// Rescue puts under refs below prefix all that only the folder holds: its files, and its own git's branches, HEAD
// and stashes, also in its submodules. base is the parent for its files, unless it is known which commit they came from.
// After an error, the folder may still hold the only copy of something.
func (f *Folder) Rescue(prefix, base string) error {
	if f.hasSetAside() || !f.Exists() {
		return errors.New("it has files that git cannot take")
	}
	if commit := readRegular(f.holdsFile()); commit != "" {
		base = commit
	}
	f.MarkIdle()
	if !f.holds(base) {
		left, err := f.Snapshot(base, "What was left in a workspace\n", prefix+"/files")
		if err != nil {
			return err
		}
		if left.Unread != "" {
			return errors.New(left.Unread)
		}
	}
	return f.rescueOwnGit(prefix, formatOf(base))
}

func (f *Folder) rescueOwnGit(prefix string, format objectFormat) error {
	entries, err := readIndex(f.indexFile(), format)
	if err != nil {
		return err
	}
	subs := slices.DeleteFunc(f.submodulesIn(entries), func(sub submodule) bool { return !sub.Exists() })
	for _, link := range entries.gitlinks() {
		isSaved := slices.ContainsFunc(subs, func(sub submodule) bool { return sub.Path == link.Path })
		if !isSaved && !isEmpty(filepath.Join(f.Dir, link.Path)) {
			return fmt.Errorf("%s is a repository of its own", link.Path)
		}
	}
	for _, sub := range subs {
		if err := sub.rescueOwnGit(prefix, formatOf(sub.commit)); err != nil {
			return err
		}
		// A submodule's clone is what people delete and fetch again when it gives trouble, so one copy there is too few.
		if sub.repo.madeHere(sub.commit) && !sub.repo.IsFetched(sub.commit) {
			return fmt.Errorf("the submodule %s has a commit that was never pushed, %.12s", sub.Path, sub.commit)
		}
	}
	gitDir := f.ownGitDir()
	if gitDir == "" {
		return nil
	}
	// Its git borrows all the objects that it did not make itself.
	if made, _ := fs.Glob(os.DirFS(gitDir), "objects/[^i]*/*"); len(made) == 0 {
		return nil
	}
	tips := tipsOf(gitDir, format)
	if err := f.repo.copyObjects(gitDir, slices.Collect(maps.Values(tips))); err != nil {
		return err
	}
	for name, commit := range tips {
		if err := f.repo.Keep(prefix+"/"+name, commit); err != nil {
			return err
		}
	}
	return nil
}

// tipsOf reads a git directory's branches, detached HEAD and stashes from its files, by names such as "heads/work".
func tipsOf(gitDir string, format objectFormat) map[string]string {
	tips := map[string]string{}
	addBranch := func(ref plumbing.ReferenceName, commit string) {
		if ref.IsBranch() && ref.Validate() == nil {
			tips[strings.TrimPrefix(ref.String(), "refs/")] = strings.TrimSpace(commit)
		}
	}
	for line := range strings.Lines(readRegular(filepath.Join(gitDir, "packed-refs"))) {
		commit, ref, _ := strings.Cut(strings.TrimSpace(line), " ")
		addBranch(plumbing.ReferenceName(ref), commit)
	}
	// The walk passes over what it cannot read, and a folder reads as no ID.
	_ = fs.WalkDir(os.DirFS(gitDir), "refs/heads", func(ref string, _ fs.DirEntry, _ error) error {
		addBranch(plumbing.ReferenceName(ref), readRegular(filepath.Join(gitDir, ref)))
		return nil
	})
	tips["head"] = strings.TrimSpace(readRegular(filepath.Join(gitDir, "HEAD")))
	for line := range strings.Lines(readRegular(filepath.Join(gitDir, "logs", "refs", "stash"))) {
		if ids := strings.Fields(line); len(ids) > 1 {
			tips[fmt.Sprintf("stash-%.12s", ids[1])] = ids[1]
		}
	}
	maps.DeleteFunc(tips, func(_, commit string) bool { return !format.isID(commit) })
	return tips
}
