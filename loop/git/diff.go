package git

import (
	"errors"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"oac-guard/state"
)

// Change is one file before and after. Either side may be absent.
type Change struct{ Old, New Entry }

// Path is the file's new path, or its old one if it was removed.
func (c Change) Path() string {
	if c.New.Path == "" {
		return c.Old.Path
	}
	return c.New.Path
}

// Diff is what a commit changed.
type Diff struct {
	Changes []Change
	Size    state.DiffSize
}

// Paths names each changed file once.
func (d Diff) Paths() []string {
	paths := make([]string, len(d.Changes))
	for i, change := range d.Changes {
		paths[i] = change.Path()
	}
	return paths
}

// Diff compares two commits, and follows renames.
func (r *Repo) Diff(work state.Work) (Diff, error) {
	if !work.Changed() {
		return Diff{}, nil
	}
	out, err := r.git("diff-tree", "-r", "-z", "-M", "--raw", "--shortstat", "--ignore-submodules=none", work.Base, work.Commit)
	changes, summary := parseChanges(out)
	size := parseSummary(summary)
	size.Files = len(changes)
	return Diff{Changes: changes, Size: size}, err
}

// Changes compares two commits or trees path by path. A rename is a removal and an addition.
func (r *Repo) Changes(from, to string) ([]Change, error) {
	out, err := r.git("diff-tree", "-r", "-z", "--no-renames", "--raw", "--ignore-submodules=none", from, to)
	changes, _ := parseChanges(out)
	return changes, err
}

// parseChanges reads git's raw format, and gives what follows it.
func parseChanges(out string) (changes []Change, after string) {
	rest := fields(out)
	for len(rest) > 1 && strings.HasPrefix(rest[0], ":") {
		meta := strings.Fields(rest[0][1:]) // old mode, new mode, old ID, new ID, status
		path := rest[1]
		rest = rest[2:]
		change := Change{Old: entryOf(path, meta[0], meta[2]), New: entryOf(path, meta[1], meta[3])}
		switch meta[4][0] {
		case 'A':
			change.Old = Entry{}
		case 'D':
			change.New = Entry{}
		case 'R':
			change.New.Path = rest[0]
			rest = rest[1:]
		}
		changes = append(changes, change)
	}
	return changes, strings.Join(rest, "")
}

// parseSummary reads "2 files changed, 3 insertions(+), 1 deletion(-)".
func parseSummary(summary string) state.DiffSize {
	var size state.DiffSize
	for part := range strings.SplitSeq(summary, ",") {
		digits, what, _ := strings.Cut(strings.TrimSpace(part), " ")
		number, _ := strconv.Atoi(digits) // An empty summary counts nothing.
		switch {
		case strings.HasPrefix(what, "insertion"):
			size.Added = number
		case strings.HasPrefix(what, "deletion"):
			size.Removed = number
		}
	}
	return size
}

// WritePatch writes the whole diff, after a table of its files, to a file. What changed within submodules follows.
// The attributes are the checkout's, so that a candidate cannot hide a file by calling it binary.
func (r *Repo) WritePatch(work state.Work, path string) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	err = r.writePatch(file, work, "")
	return errors.Join(err, file.Close())
}

func (r *Repo) writePatch(to io.Writer, work state.Work, prefix string) error {
	var seen gitlinkSpotter
	args := []string{
		"diff-tree", "-r", "-M", "--patch", "--stat=200", "--no-ext-diff", "--no-textconv", "--ignore-submodules=none",
		"--src-prefix=a/" + prefix, "--dst-prefix=b/" + prefix, work.Base, work.Commit,
	}
	if _, err := r.do(call{args: args, stdout: io.MultiWriter(to, &seen)}); err != nil || !seen.spotted {
		return err
	}
	moves, err := r.SubmoduleMoves(work.Base, work.Commit)
	if err != nil {
		return err
	}
	for _, move := range moves {
		if !move.Store.has(move.Work.Base) || !move.Store.has(move.Work.Commit) {
			continue
		}
		if err := move.Store.writePatch(to, move.Work, prefix+move.Path+"/"); err != nil {
			return err
		}
	}
	return nil
}

// gitlinkSpotter notices a submodule in a patch as that goes by, so that other patches cost no second git.
type gitlinkSpotter struct {
	spotted bool
	tail    string
}

func (s *gitlinkSpotter) Write(data []byte) (int, error) {
	const mark = "\n+Subproject commit "
	text := s.tail + string(data)
	s.spotted = s.spotted || strings.Contains(text, mark)
	s.tail = text[max(len(text)-len(mark), 0):]
	return len(data), nil
}

// SubmoduleMove is a submodule that names another commit than before. The work of a new one has no base.
type SubmoduleMove struct {
	Path  string
	Work  state.Work
	Store *Repo
}

// SubmoduleMoves lists them between two commits. Each store gets the new commit, if oac-guard's own has it.
func (r *Repo) SubmoduleMoves(from, to string) ([]SubmoduleMove, error) {
	changes, err := r.Changes(from, to)
	if err != nil {
		return nil, err
	}
	modules := r.modulesIn(to + ":" + modulesFile)
	var moves []SubmoduleMove
	for _, change := range changes {
		module, declared := modules[change.New.Path]
		if !declared || change.New.Mode != filemode.Submodule {
			continue
		}
		move := SubmoduleMove{Path: module.Path, Work: state.Work{Commit: change.New.ID}, Store: r.storeOf(module)}
		if change.Old.Mode == filemode.Submodule {
			move.Work.Base = change.Old.ID
		}
		if _, err := move.Store.obtain(change.New.ID, r.ownStore(module)); err != nil {
			return nil, err
		}
		moves = append(moves, move)
	}
	return moves, nil
}

// Patch is the start of what WritePatch writes, up to a number of bytes. It reports whether there is more.
func (r *Repo) Patch(work state.Work, limit int64) (text string, cut bool, err error) {
	file, err := os.CreateTemp("", "oac-patch-")
	if err != nil {
		return "", false, err
	}
	defer func() {
		_ = file.Close()
		_ = os.Remove(file.Name())
	}()
	if err := r.WritePatch(work, file.Name()); err != nil {
		return "", false, err
	}
	start, err := io.ReadAll(io.LimitReader(file, limit))
	if err != nil {
		return "", false, err
	}
	size, err := file.Seek(0, io.SeekEnd)
	return string(start), size > int64(len(start)), err
}
