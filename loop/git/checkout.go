package git

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// Head is the checkout's commit and branch. The commit is empty before the first one, and the branch when detached.
func (r *Repo) Head() (commit, branch string, err error) {
	commit, err = r.git("rev-parse", "--quiet", "--verify", "HEAD^{commit}")
	if err != nil && !saidNo(err) {
		return "", "", err
	}
	ref, err := r.git("symbolic-ref", "--quiet", plumbing.HEAD.String())
	if err != nil && !saidNo(err) {
		return "", "", err
	}
	return commit, strings.TrimPrefix(ref, BranchRef("")), nil
}

// Identity is the owner's git identity, or oac-guard's own if they have set none.
func (r *Repo) Identity() Identity {
	ident, err := r.git("-c", "user.useConfigOnly=true", "var", "GIT_AUTHOR_IDENT")
	if err != nil {
		return Identity{Name: "oac-guard", Email: "oac-guard@localhost"}
	}
	name, rest, _ := strings.Cut(ident, " <")
	email, _, _ := strings.Cut(rest, ">")
	return Identity{Name: name, Email: email}
}

// Uncommitted lists the checkout's paths that differ from HEAD, with untracked ones if asked.
func (r *Repo) Uncommitted(untracked bool) (paths []string, err error) {
	mode := "--untracked-files=no"
	if untracked {
		mode = "--untracked-files=normal"
	}
	out, err := r.git("status", "--porcelain", "-z", "--no-renames", mode)
	for _, entry := range fields(out) {
		paths = append(paths, entry[len("XY "):])
	}
	return paths, err
}

// Differs reports whether anything at or below the paths is not as HEAD has it, untracked files included.
func (r *Repo) Differs(paths ...string) bool {
	out, err := r.git(append([]string{"status", "--porcelain", "--untracked-files=normal", "--ignored", "--"}, paths...)...)
	return err != nil || out != ""
}

// Unfinished names what the owner's git is in the middle of, such as "a rebase", or is "".
func (r *Repo) Unfinished() (string, error) {
	for _, trace := range []struct{ file, what string }{
		{"rebase-merge", "a rebase"}, {"rebase-apply", "a rebase"}, {"MERGE_HEAD", "a merge"},
		{"CHERRY_PICK_HEAD", "a cherry-pick"}, {"REVERT_HEAD", "a revert"}, {"sequencer", "a cherry-pick or a revert"},
	} {
		if exists(filepath.Join(r.GitDir, trace.file)) {
			return trace.what, nil
		}
	}
	unmerged, err := r.git("ls-files", "--unmerged")
	if unmerged != "" {
		return "resolving a conflict", err
	}
	return "", err
}

// Staged is how the checkout's index differs from a commit or a tree.
func (r *Repo) Staged(head string) ([]Change, error) {
	out, err := r.git("diff-index", "--cached", "-z", "--no-renames", "--raw", "--ita-invisible-in-index", head, "--")
	changes, _ := parseChanges(out)
	return changes, err
}

// OnDisk gives the entries that `git add` would make of some of the checkout's files, ignored or not. It reads
// every one of them, whatever the owner's index assumes, and stores none.
func (r *Repo) OnDisk(head string, paths []string) (map[string]Entry, error) {
	scratch, err := r.newScratchIndex()
	if err != nil {
		return nil, err
	}
	defer scratch.remove()
	if _, err := scratch.git("read-tree", head); err != nil {
		return nil, err
	}
	before, err := readIndex(scratch.file(), formatOf(head))
	if err != nil {
		return nil, err
	}
	_, err = scratch.do(call{args: []string{"update-index", "--add", "--replace", "--info-only", "-z", "--stdin"}, stdin: pathList(paths)})
	if err != nil {
		return nil, err
	}
	after, err := readIndex(scratch.file(), formatOf(head))
	if err != nil {
		return nil, err
	}
	entries := map[string]Entry{}
	for _, path := range paths {
		entries[path] = after.find(path)
	}
	for _, entry := range onlyConverted(r.Root, addedOrChanged(before, after), scratch.do) {
		entries[entry.Path] = entry
	}
	return entries, nil
}

// Render writes some of a commit's files into an empty folder, as a checkout of the owner's would have them.
func (r *Repo) Render(commit string, paths []string, dir string) error {
	scratch, err := r.newScratchIndex()
	if err != nil {
		return err
	}
	defer scratch.remove()
	if _, err := scratch.git("read-tree", commit); err != nil {
		return err
	}
	write, err := r.withOwnersFilters(call{args: []string{"checkout-index", "-z", "--stdin"}, stdin: pathList(paths), tree: dir})
	if err != nil {
		return err
	}
	_, err = scratch.do(write)
	return err
}

// Stage sets entries in the checkout's index, and leaves its files alone. It starts no filter, since the script
// of one may have just been replaced.
func (r *Repo) Stage(entries []Entry, like string) error {
	set, err := r.withoutFilters(setEntries(entries, formatOf(like)))
	if err != nil {
		return err
	}
	if _, err := r.do(set); err != nil {
		return err
	}
	_, _ = r.do(call{args: []string{"update-index", "-q", "--ignore-submodules", "--refresh"}, settings: set.settings}) // It only saves time.
	return nil
}

// MoveBranch moves a branch, if it still is at from, which is empty for a branch with no commit.
func (r *Repo) MoveBranch(branch, from, to, why string) error {
	if _, err := r.git("update-ref", "-m", why, BranchRef(branch), to, from); err != nil || from == "" {
		return err
	}
	_, _ = r.git("update-ref", "--no-deref", "ORIG_HEAD", from) // The branch's log has it too.
	return nil
}

// MergeText brings two edits of one text together, and reports whether they fit.
func (r *Repo) MergeText(base, ours, theirs []byte) (merged []byte, fit bool, err error) {
	dir, err := os.MkdirTemp("", "oac-text-")
	if err != nil {
		return nil, false, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	args := []string{"merge-file", "--quiet", "--stdout"}
	for i, text := range [][]byte{ours, base, theirs} {
		path := filepath.Join(dir, []string{"ours", "base", "theirs"}[i])
		if err := os.WriteFile(path, text, 0o600); err != nil {
			return nil, false, err
		}
		args = append(args, path)
	}
	var out bytes.Buffer
	_, err = r.do(call{args: args, stdout: &out})
	if _, refused := errors.AsType[*Error](err); refused {
		return nil, false, nil // They conflict, or are not text.
	}
	return out.Bytes(), err == nil, err
}
