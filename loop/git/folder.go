package git

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"oac-guard/state"
	"oac-guard/state/home"
)

// Folder is a copy of a commit's files that others may change. oac-guard's own index of it lies beside it, out of their reach.
type Folder struct {
	Dir  string
	repo *Repo
}

// Folder is the one at dir, which Sync makes if need be.
func (r *Repo) Folder(dir string) *Folder { return &Folder{dir, r} }

func (f *Folder) index() string { return f.Dir + ".index" }

func excludesOf(index string) string { return strings.TrimSuffix(index, ".index") + ".exclude" }

// holds names the commit whose files the folder holds. It is absent while the folder is lent.
func (f *Folder) holds() string { return f.Dir + ".holds" }

func (f *Folder) git(args ...string) (string, error) {
	// The slot's lock makes this the index's only user, so a lock on it is stale.
	_ = os.Remove(f.index() + ".lock")
	return f.repo.do(call{args: args, tree: f.Dir, index: f.index()})
}

// Exists reports whether the folder was made, and is still there.
func (f *Folder) Exists() bool {
	info, dirErr := os.Lstat(f.Dir)
	_, indexErr := os.Stat(f.index())
	return dirErr == nil && info.IsDir() && indexErr == nil
}

// Sync makes the folder hold exactly the commit's files, and what git ignores.
func (f *Folder) Sync(commit string) error {
	if !f.Exists() {
		return f.create(commit)
	}
	if at, _ := os.ReadFile(f.holds()); string(at) == commit {
		return nil
	}
	if err := f.MarkDirty(); err != nil {
		return err
	}
	if _, err := f.git("read-tree", "--reset", "-u", commit); err != nil {
		return err
	}
	if err := f.clean(); err != nil {
		return err
	}
	return f.mark(commit)
}

func (f *Folder) mark(commit string) error { return os.WriteFile(f.holds(), []byte(commit), 0o600) }

// MarkDirty notes that something else is about to write in the folder.
func (f *Folder) MarkDirty() error { return os.RemoveAll(f.holds()) }

// Untracked lists the files that are neither in the commit nor ignored. A folder of nothing else is one entry.
func (f *Folder) Untracked() ([]string, error) {
	out, err := f.git("ls-files", "-z", "--others", "--exclude-standard", "--directory", "--no-empty-directory")
	return fields(out), err
}

// clean removes untracked files. A nested repository is set aside, as no snapshot holds its files.
func (f *Folder) clean() error {
	out, err := f.git("ls-files", "-z", "--others", "--exclude-standard")
	if err != nil || out == "" {
		return err
	}
	for _, path := range fields(out) {
		if strings.HasSuffix(path, "/") {
			aside := fmt.Sprintf("%s.aside-%d", f.Dir, time.Now().UnixNano())
			if err := os.Rename(filepath.Join(f.Dir, path), aside); err != nil {
				return err
			}
		}
	}
	_, err = f.git("clean", "-fdq")
	return err
}

// Changed lists what differs from the commit that the folder was synced to. If nothing does, the next Sync to it is free.
func (f *Folder) Changed(commit string) ([]string, error) {
	out, err := f.git("ls-files", "-z", "--modified", "--others", "--exclude-standard")
	if err != nil || out != "" {
		return fields(out), err
	}
	return nil, f.mark(commit)
}

// Snapshot is what an agent left in a folder.
type Snapshot struct {
	// Commit is the base itself when no file differs from it.
	Commit string
	// Unread is git's account of files that it could not take.
	Unread string
}

// Snapshot commits the folder's files on top of base, whatever was done with its own git.
func (f *Folder) Snapshot(base, message string) (s Snapshot, err error) {
	_, err = f.git("add", "--all", "--ignore-errors")
	if failed, ok := errors.AsType[*Error](err); ok && saidNo(err) {
		s.Unread = failed.Stderr
	} else if err != nil {
		return s, err
	}
	baseTree := make(chan string, 1)
	go func() {
		tree, _ := f.repo.git("rev-parse", base+"^{tree}")
		baseTree <- tree
	}()
	tree, err := f.git("write-tree")
	if s.Commit = base; tree != <-baseTree && err == nil {
		s.Commit, err = f.repo.Commit(tree, base, message)
	}
	if err != nil || s.Unread != "" {
		return s, err
	}
	return s, f.mark(s.Commit)
}

// HandOver readies the folder for an agent: it holds the work's files, and its git shows them as changes to the base.
func (f *Folder) HandOver(work state.Work) error {
	if err := errors.Join(f.Sync(work.Commit), f.MarkDirty()); err != nil {
		return err
	}
	// Back at the base, the index lets go of a file that an earlier attempt added and this one ignores.
	if work.Changed() {
		if _, err := f.git("read-tree", "--reset", work.Base); err != nil {
			return err
		}
	}
	return f.Point(work.Base)
}

// Ignore keeps paths out of snapshots and safe from Sync.
func (f *Folder) Ignore(paths []string) error {
	file, err := os.OpenFile(excludesOf(f.index()), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	literal := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `, "\n", "?")
	for _, path := range paths {
		if _, err = fmt.Fprintf(file, "/%s\n", literal.Replace(path)); err != nil {
			break
		}
	}
	return errors.Join(err, file.Close())
}

// Remove deletes the folder and what oac-guard knows of it.
func (f *Folder) Remove() error {
	return errors.Join(f.MarkDirty(), os.RemoveAll(f.index()), RemoveTree(f.Dir))
}

// RemoveTree is os.RemoveAll, also for read-only folders such as Go's module cache.
func RemoveTree(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(dir)
}

// byproducts are what tools leave behind. They are never an agent's work, even where no .gitignore says so.
const byproducts = "node_modules/\n__pycache__/\n.pytest_cache/\n.mypy_cache/\n.ruff_cache/\n.venv/\n*.egg-info/\n.DS_Store\n"

func (f *Folder) create(commit string) error {
	if err := errors.Join(f.Remove(), os.MkdirAll(f.Dir, 0o700)); err != nil {
		return err
	}
	if err := os.WriteFile(excludesOf(f.index()), f.repo.excludes(), 0o600); err != nil {
		return err
	}
	if err := f.include(); err != nil {
		return err
	}
	if _, err := f.git("read-tree", "--reset", "-u", commit); err != nil {
		return err
	}
	return f.mark(commit)
}

// excludes are the owner's own patterns, and the byproducts.
func (r *Repo) excludes() []byte {
	path, _ := r.git("config", "--path", "core.excludesFile")
	if path == "" {
		path = filepath.Join(filepath.Dir(home.Config()), "git", "ignore")
	}
	patterns, _ := os.ReadFile(path)
	return append(patterns, "\n"+byproducts...)
}
