package git

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"oac-guard/state"
)

// Commit makes a commit of a tree. With no parent it is a root.
func (r *Repo) Commit(tree, parent, message string) (string, error) {
	args := []string{"commit-tree", "--no-gpg-sign", tree}
	if parent != "" {
		args = append(args, "-p", parent)
	}
	return r.do(call{args: args, stdin: message})
}

// EmptyRoot makes a first commit for a repository that has none.
func (r *Repo) EmptyRoot() (string, error) {
	tree, err := r.git("mktree")
	if err != nil {
		return "", err
	}
	return r.Commit(tree, "", "Start the repository\n")
}

// Replay puts the change of one commit on top of another. Where the two conflict, the files hold conflict markers.
func (r *Repo) Replay(work state.Work, onto, message string) (commit string, conflicts []string, err error) {
	if !work.Changed() {
		return onto, nil, nil
	}
	if work.Base == onto {
		return work.Commit, nil, nil
	}
	// merge-tree finds the merge base by itself, so give it a side whose only parent is the right one.
	ours, err := r.Commit(onto+"^{tree}", work.Base, "base\n")
	if err != nil {
		return "", nil, err
	}
	out, err := r.git("merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, work.Commit)
	if err != nil && !saidNo(err) {
		return "", nil, err
	}
	result := fields(out)
	if len(result) == 0 {
		return "", nil, fmt.Errorf("cannot merge %s: %w", work.Commit, err)
	}
	if same, _ := r.git("rev-parse", onto+"^{tree}"); same == result[0] {
		return onto, result[1:], nil
	}
	commit, err = r.Commit(result[0], onto, message)
	return commit, result[1:], err
}

// Entry is a file in a tree. One with no ID is absent.
type Entry struct {
	Path string
	Mode filemode.FileMode
	ID   string
}

// Store writes content to the repository as `git add` would for a file at path, and gives its ID.
func (r *Repo) Store(path string, data []byte) (string, error) {
	return r.do(call{args: []string{"hash-object", "-w", "--stdin", "--path", path}, stdin: string(data)})
}

// Edit gives the tree of a commit with some entries replaced or removed.
func (r *Repo) Edit(commit string, entries []Entry) (tree string, err error) {
	scratch, err := os.MkdirTemp("", "oac-index-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	index := filepath.Join(scratch, "index")
	var edits strings.Builder
	for _, e := range entries {
		if e.ID == "" {
			e.Mode, e.ID = filemode.Empty, strings.Repeat("0", len(commit))
		}
		fmt.Fprintf(&edits, "%s %s\t%s\x00", e.Mode, e.ID, e.Path)
	}
	if _, err := r.do(call{args: []string{"read-tree", commit}, index: index}); err != nil {
		return "", err
	}
	if _, err := r.do(call{args: []string{"update-index", "-z", "--index-info"}, index: index, stdin: edits.String()}); err != nil {
		return "", err
	}
	return r.do(call{args: []string{"write-tree"}, index: index})
}

// Entries lists the files at or below a path in a commit.
func (r *Repo) Entries(commit, path string) (entries []Entry, err error) {
	out, err := r.git("ls-tree", "-r", "-z", "--full-tree", commit, "--", path)
	for _, line := range fields(out) {
		meta, path, _ := strings.Cut(line, "\t")
		parts := strings.Fields(meta)
		entries = append(entries, Entry{Path: path, Mode: modeOf(parts[0]), ID: parts[2]})
	}
	return entries, err
}

// Message is a commit's message.
func (r *Repo) Message(commit string) (string, error) {
	return r.git("log", "-1", "--no-show-signature", "--format=%B", commit)
}

// Since lists the commits that head has and base lacks.
func (r *Repo) Since(base, head string) ([]string, error) {
	out, err := r.git("rev-list", head, "^"+base, "--")
	return strings.Fields(out), err
}

func modeOf(octal string) filemode.FileMode {
	mode, _ := filemode.New(octal)
	return mode
}
