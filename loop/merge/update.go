package merge

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"

	"oac-guard/loop/git"
	"oac-guard/state/hint"
)

// update takes the checkout's files and index to a commit. It writes every new file elsewhere first, and then only
// renames, so that each thing it does can be taken back.
type update struct {
	repo    *git.Repo
	commit  string
	changes []git.Change
	// staged is how the index differed from HEAD.
	staged []git.Change
	steps  []step

	scratch string
	undo    []func() error
}

// apply ends by calling finish. If anything fails, the checkout is put back.
func (u *update) apply(finish func() error) (err error) {
	if u.scratch, err = makeScratch(u.repo); err != nil {
		return err
	}
	if err := u.writeNewFiles(); err != nil {
		return errors.Join(err, os.RemoveAll(u.scratch))
	}
	// The rest takes a moment, and Ctrl-C must not leave it half done.
	held := make(chan os.Signal, 1)
	signal.Notify(held, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	defer signal.Stop(held)
	if err = u.swap(); err == nil {
		err = finish()
	}
	if err != nil {
		if failed := u.takeBack(); failed != nil {
			return hint.Errorf("%w; and the checkout could not be put back: %w", err, failed).
				Then("the files that were replaced are in %s", u.oldFile(""))
		}
	}
	_ = os.RemoveAll(u.scratch) // It holds nothing that git or the checkout lacks.
	return err
}

// makeScratch makes a folder on the checkout's disk, as a rename cannot leave that.
func makeScratch(repo *git.Repo) (string, error) {
	var root, gitDir syscall.Stat_t
	if err := syscall.Stat(repo.Root, &root); err != nil {
		return "", err
	}
	if syscall.Stat(repo.GitDir, &gitDir) == nil && root.Dev == gitDir.Dev {
		return os.MkdirTemp(repo.GitDir, "oac-merge-")
	}
	return os.MkdirTemp(repo.Root, ".oac-merge-")
}

func (u *update) inCheckout(name string) string { return filepath.Join(u.repo.Root, name) }

func (u *update) oldFile(name string) string { return filepath.Join(u.scratch, "old", name) }

func (u *update) newFile(i int) string {
	if u.steps[i].fromResult {
		return filepath.Join(u.scratch, "new", u.steps[i].path)
	}
	return filepath.Join(u.scratch, strconv.Itoa(i))
}

// writeNewFiles runs the filters, while the checkout still has the owner's own scripts.
func (u *update) writeNewFiles() error {
	var paths []string
	for i, s := range u.steps {
		if s.fromResult {
			paths = append(paths, s.path)
		}
		if s.content == nil {
			continue
		}
		mode := fs.FileMode(0o666)
		if s.found != nil {
			mode = s.found.Mode().Perm()
		}
		if err := os.WriteFile(u.newFile(i), s.content, mode); err != nil {
			return err
		}
	}
	dir := filepath.Join(u.scratch, "new")
	if err := os.Mkdir(dir, 0o777); err != nil {
		return err
	}
	return u.repo.Render(u.commit, paths, dir)
}

func (u *update) swap() error {
	for _, s := range u.steps {
		if err := u.moveOut(s); err != nil {
			return err
		}
	}
	for i, s := range u.steps {
		if !s.writes() {
			continue
		}
		if err := u.moveIn(u.newFile(i), u.inCheckout(s.path)); err != nil {
			return err
		}
	}
	if err := u.stage(); err != nil {
		return err
	}
	for _, change := range u.changes {
		if change.New.ID == "" {
			u.removeEmptyFolders(change.Path())
		}
	}
	return nil
}

func (u *update) moveOut(s step) error {
	if s.found == nil {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(u.oldFile(s.path)), 0o700); err != nil {
		return err
	}
	if err := u.rename(u.inCheckout(s.path), u.oldFile(s.path)); err != nil {
		return err
	}
	moved, err := os.Lstat(u.oldFile(s.path))
	if err != nil {
		return err
	}
	if moved.Size() != s.found.Size() || !moved.ModTime().Equal(s.found.ModTime()) {
		return changedMeanwhile(s.path)
	}
	return nil
}

func (u *update) moveIn(from, to string) error {
	if err := u.makeFolder(filepath.Dir(to)); err != nil {
		return err
	}
	if _, err := os.Lstat(to); err == nil && !u.removeEmptyTree(to) {
		return changedMeanwhile(to)
	}
	return u.rename(from, to)
}

func changedMeanwhile(name string) error {
	return hint.Errorf("%s changed during the merge", name).Then("nothing was changed; merge again")
}

func (u *update) rename(from, to string) error {
	if err := os.Rename(from, to); err != nil {
		return err
	}
	u.undo = append(u.undo, func() error { return os.Rename(to, from) })
	return nil
}

func (u *update) makeFolder(dir string) error {
	if info, err := os.Lstat(dir); err == nil && info.IsDir() {
		return nil
	}
	if err := u.makeFolder(filepath.Dir(dir)); err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o777); err != nil {
		return err
	}
	u.undo = append(u.undo, func() error { return os.Remove(dir) })
	return nil
}

// removeFolder removes a folder if it is empty, and never a file.
func (u *update) removeFolder(dir string) bool {
	info, err := os.Lstat(dir)
	if err != nil || syscall.Rmdir(dir) != nil {
		return false
	}
	u.undo = append(u.undo, func() error { return os.Mkdir(dir, info.Mode().Perm()) })
	return true
}

func (u *update) removeEmptyTree(dir string) bool {
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
		return false
	}
	children, _ := os.ReadDir(dir) // One that cannot be read stays.
	for _, child := range children {
		u.removeEmptyTree(filepath.Join(dir, child.Name()))
	}
	return u.removeFolder(dir)
}

// removeEmptyFolders removes those that a removed path has left empty, but not the one that the owner's shell is in.
func (u *update) removeEmptyFolders(name string) {
	current, _ := os.Stat(".") // With none, no folder is spared.
	for ; name != "."; name = filepath.Dir(name) {
		if info := lstatWithin(u.repo.Root, name); info != nil && (os.SameFile(info, current) || !u.removeFolder(u.inCheckout(name))) {
			return
		}
	}
}

func (u *update) stage() error {
	staged := map[string]git.Entry{}
	for _, change := range u.staged {
		staged[change.Path()] = change.New
	}
	var before, after []git.Entry
	for _, change := range u.changes {
		old, isStaged := staged[change.Path()]
		if !isStaged {
			old = change.Old
		}
		before = append(before, git.Entry{Path: change.Path(), Mode: old.Mode, ID: old.ID})
		after = append(after, git.Entry{Path: change.Path(), Mode: change.New.Mode, ID: change.New.ID})
	}
	if err := u.repo.Stage(after, u.commit); err != nil {
		return fmt.Errorf("cannot update the index: %w", err)
	}
	u.undo = append(u.undo, func() error { return u.repo.Stage(before, u.commit) })
	return nil
}

func (u *update) takeBack() error {
	var failed error
	for _, undo := range slices.Backward(u.undo) {
		failed = errors.Join(failed, undo())
	}
	return failed
}
