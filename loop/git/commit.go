package git

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"oac-guard/state"
)

// Entry is a file in a tree. One with no ID is absent.
type Entry struct {
	Path string
	Mode filemode.FileMode
	ID   string
}

func entryOf(path, octalMode, id string) Entry {
	mode, _ := filemode.New(octalMode) // git prints no other kind.
	return Entry{Path: path, Mode: mode, ID: id}
}

// Commit makes a commit of a tree. With no parent it is a root.
func (r *Repo) Commit(tree, parent, message string) (string, error) {
	commit, err := r.commitTree(tree, message, parent)
	if err != nil {
		return "", err
	}
	return commit, r.hold(commit)
}

// Unheld is the repository without its Holder, for commits of the owner's uncommitted files.
func (r *Repo) Unheld() *Repo {
	return &Repo{Checkout: r.Checkout, Author: r.Author, Lock: r.Lock}
}

func (r *Repo) hold(commit string) error {
	if r.Holder == "" {
		return nil
	}
	return r.keep(r.Holder, commit, "--create-reflog")
}

// commitTree makes a commit that nothing holds.
func (r *Repo) commitTree(tree, message string, parents ...string) (string, error) {
	args := append([]string{"commit-tree", "--no-gpg-sign", tree}, parentOptions(parents)...)
	return r.do(call{args: args, stdin: strings.NewReader(message), settings: settings{inUTF8}})
}

// inUTF8 is true of every message that oac-guard writes or reads, whatever the owner's own are in.
var inUTF8 = setting{"i18n.commitEncoding", "UTF-8"}

func parentOptions(parents []string) []string {
	var options []string
	for _, parent := range parents {
		if parent != "" {
			options = append(options, "-p", parent)
		}
	}
	return options
}

// EmptyRoot makes a first commit for a repository that has none.
func (r *Repo) EmptyRoot() (string, error) {
	tree, err := r.EmptyTree()
	if err != nil {
		return "", err
	}
	return r.Commit(tree, "", "Start the repository\n")
}

// EmptyTree is the ID of the tree with no files.
func (r *Repo) EmptyTree() (string, error) { return r.git("mktree") }

// Tree is the ID of a commit's tree, or "" if there is no such commit.
func (r *Repo) Tree(commit string) string {
	tree, _ := r.git("rev-parse", "--quiet", "--verify", commit+"^{tree}")
	return tree
}

// Replay puts the change of one commit on top of another. Where the two conflict, the files hold conflict markers.
func (r *Repo) Replay(work state.Work, onto, message string) (commit string, conflicts []string, err error) {
	if !work.Changed() {
		return onto, nil, nil
	}
	if work.Base == onto {
		return work.Commit, nil, nil
	}
	for range triesDespiteGC {
		commit, conflicts, err = r.replay(work, onto, message)
		if err == nil || !r.awaitGC() {
			break
		}
	}
	return commit, conflicts, err
}

func (r *Repo) replay(work state.Work, onto, message string) (commit string, conflicts []string, err error) {
	tree, conflicts, err := r.ApplyTo(onto, work)
	if err != nil {
		return "", nil, err
	}
	if tree == r.Tree(onto) {
		return onto, conflicts, nil
	}
	commit, err = r.Commit(tree, onto, message)
	return commit, conflicts, err
}

// ApplyTo is the tree of onto with the work's change, and the paths where the two conflict.
func (r *Repo) ApplyTo(onto string, work state.Work) (tree string, conflicts []string, err error) {
	// merge-tree finds the merge base by itself, so give it a side whose only parent is the right one.
	ours, err := r.commitTree(onto+"^{tree}", "base\n", work.Base)
	if err != nil {
		return "", nil, err
	}
	return r.MergeTrees(ours, work.Commit)
}

// MergeTrees is the tree that merging two commits gives, and the paths where they conflict.
func (r *Repo) MergeTrees(ours, theirs string) (tree string, conflicts []string, err error) {
	out, err := r.git("merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs)
	if err != nil && !saidNo(err) {
		return "", nil, err
	}
	result := fields(out)
	if len(result) == 0 {
		return "", nil, fmt.Errorf("cannot merge %s: %w", theirs, err)
	}
	if err != nil && len(result) == 1 {
		// Some conflicts, such as a folder that was split in two, lie in no one file.
		return result[0], []string{"a renamed folder"}, nil
	}
	return result[0], result[1:], nil
}

// Store writes content to the repository as `git add` would for a file at path, and gives its ID.
func (r *Repo) Store(path string, data []byte) (string, error) {
	return r.do(call{args: []string{"hash-object", "-w", "--stdin", "--path", path}, stdin: bytes.NewReader(data)})
}

// Content is a stored file as a checkout would write it.
func (r *Repo) Content(file Entry) ([]byte, error) {
	var data bytes.Buffer
	_, err := r.do(call{args: []string{"cat-file", "--filters", "--path=" + file.Path, file.ID}, stdout: &data})
	return data.Bytes(), err
}

// Edit gives the tree of a commit with some entries replaced or removed.
func (r *Repo) Edit(commit string, entries []Entry) (tree string, err error) {
	scratch, err := r.newScratchIndex()
	if err != nil {
		return "", err
	}
	defer scratch.remove()
	if _, err := scratch.git("read-tree", commit); err != nil {
		return "", err
	}
	if _, err := scratch.do(setEntries(entries, formatOf(commit))); err != nil {
		return "", err
	}
	return scratch.git("write-tree")
}

// scratchIndex stands in for the checkout's own index, which stays as it is.
type scratchIndex struct {
	repo *Repo
	dir  string
}

func (r *Repo) newScratchIndex() (scratchIndex, error) {
	dir, err := os.MkdirTemp("", "oac-index-")
	return scratchIndex{repo: r, dir: dir}, err
}

func (s scratchIndex) file() string { return filepath.Join(s.dir, "index") }

func (s scratchIndex) remove() { _ = os.RemoveAll(s.dir) }

func (s scratchIndex) git(args ...string) (string, error) { return s.do(call{args: args}) }

func (s scratchIndex) do(c call) (string, error) {
	c.index = s.file()
	return s.repo.do(c)
}

// Entries lists the files at or below some paths in a commit.
func (r *Repo) Entries(commit string, paths ...string) ([]Entry, error) {
	out, err := r.git(append([]string{"ls-tree", "-r", "-z", "--full-tree", commit, "--"}, paths...)...)
	var entries []Entry
	for _, line := range fields(out) {
		meta, path, _ := strings.Cut(line, "\t")
		parts := strings.Fields(meta) // mode, kind, ID
		entries = append(entries, entryOf(path, parts[0], parts[2]))
	}
	return entries, err
}
