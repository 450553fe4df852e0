package git

import (
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"oac-guard/state"
)

// Edits is the change between two commits of the checkout's files, less what git itself did to them meanwhile by a
// switch, a pull, a reset or a stash. head is where HEAD stood at the first, or "" if that is not known.
// No ref holds its commits. It names the files in which an edit cannot be told from the rest.
func (r *Repo) Edits(files state.Work, head string) (edits state.Work, entangled []string, err error) {
	moves, err := r.movesSince(head)
	if err != nil {
		return edits, nil, err
	}
	stashed, err := r.stashedSince(files.Base)
	if err != nil || len(moves)+len(stashed) == 0 {
		return files, nil, err
	}
	// unedited is what the files would be now, had nobody edited any.
	unedited := files.Base
	var conflicts []string
	for _, move := range moves {
		var more []string
		if unedited, more, err = r.follow(unedited, move); err != nil {
			return edits, nil, err
		}
		conflicts = append(conflicts, more...)
	}
	untouched, err := r.untouched(files, unedited, append(stashed, conflicts...))
	if err != nil {
		return edits, nil, err
	}
	for _, entry := range untouched {
		conflicts = slices.DeleteFunc(conflicts, func(path string) bool { return path == entry.Path })
	}
	tree, err := r.Edit(unedited, untouched)
	if err != nil {
		return edits, nil, err
	}
	if unedited, err = r.commitTree(tree, "The working tree\n"); err != nil {
		return edits, nil, err
	}
	edits, err = r.Between(unedited, files.Commit, "The edits\n")
	return edits, conflicts, err
}

// follow does to a commit of the checkout's files what a move of HEAD does.
func (r *Repo) follow(files string, move state.Work) (commit string, conflicts []string, err error) {
	change, err := r.Between(move.Base, move.Commit, "A move\n")
	if err != nil {
		return "", nil, err
	}
	tree, conflicts, err := r.ApplyTo(files, change)
	if err != nil {
		return "", nil, err
	}
	commit, err = r.commitTree(tree, "The working tree\n")
	return commit, conflicts, err
}

// untouched gives, as they are now, the files that differ from unedited and yet hold no edit: those that are as before,
// and those of the doubtful ones that are as HEAD has them.
func (r *Repo) untouched(files state.Work, unedited string, doubtful []string) ([]Entry, error) {
	edited, err := r.pathsChanged(files.Base, files.Commit)
	if err != nil {
		return nil, err
	}
	uncommitted, err := r.pathsChanged(plumbing.HEAD.String(), files.Commit)
	if err != nil {
		return nil, err
	}
	changes, err := r.Changes(unedited, files.Commit)
	var entries []Entry
	for _, change := range changes {
		path := change.Path()
		if !edited[path] || (!uncommitted[path] && slices.Contains(doubtful, path)) {
			entries = append(entries, Entry{Path: path, Mode: change.New.Mode, ID: change.New.ID})
		}
	}
	return entries, err
}

func (r *Repo) pathsChanged(from, to string) (map[string]bool, error) {
	changes, err := r.Changes(from, to)
	paths := map[string]bool{}
	for _, change := range changes {
		paths[change.Path()] = true
	}
	return paths, err
}

// movesSince lists, oldest first, where HEAD has gone other than by a commit, which changes no file.
// Moves in a row are one, so that a rebase counts by what it brings in.
func (r *Repo) movesSince(head string) ([]state.Work, error) {
	now := r.Resolve(plumbing.HEAD.String())
	if head == "" || now == "" || now == head {
		return nil, nil
	}
	out, err := r.git("log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", plumbing.HEAD.String(), "--")
	if err != nil {
		return nil, err
	}
	newestFirst := strings.Split(out, "\n")
	start := slices.IndexFunc(newestFirst, func(line string) bool { return strings.HasPrefix(line, head) })
	if start < 0 {
		// With no log to tell, all of the way was a move.
		return []state.Work{{Base: head, Commit: now}}, nil
	}
	var moves []state.Work
	from := head
	for _, line := range slices.Backward(newestFirst[:start]) {
		to, how, _ := strings.Cut(line, " ")
		last := len(moves) - 1
		switch {
		case strings.HasPrefix(how, "commit:") || strings.HasPrefix(how, "commit (amend):"):
		case last >= 0 && moves[last].Commit == from:
			moves[last].Commit = to
		default:
			moves = append(moves, state.Work{Base: from, Commit: to})
		}
		from = to
	}
	return moves, nil
}

// stashedSince lists the paths in the stashes that are no older than a commit.
func (r *Repo) stashedSince(commit string) ([]string, error) {
	if r.Resolve("refs/stash") == "" {
		return nil, nil
	}
	since, err := r.git("log", "-1", "--no-show-signature", "--format=%ct", commit, "--")
	if err != nil {
		return nil, err
	}
	stashes, err := r.git("rev-list", "--walk-reflogs", "--max-age="+since, "refs/stash", "--")
	if err != nil {
		return nil, err
	}
	var paths []string
	for stash := range strings.FieldsSeq(stashes) {
		out, err := r.git("stash", "show", "--include-untracked", "--name-only", "--no-renames", "-z", stash)
		if err != nil {
			return nil, err
		}
		paths = append(paths, fields(out)...)
	}
	return paths, nil
}
