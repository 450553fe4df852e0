package git

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"oac-guard/state"
)

// WorkingOnHead is Working on the checkout's HEAD, or on a new root in a repository with no commit.
func (r *Repo) WorkingOnHead(skip func(path string) bool) (work state.Work, err error) {
	if work.Base, _, err = r.Head(); err != nil {
		return work, err
	}
	if work.Base == "" {
		if work.Base, err = r.Unheld().EmptyRoot(); err != nil {
			return work, err
		}
	}
	work.Commit, err = r.Working(work.Base, skip)
	return work, err
}

// Working commits the checkout's files as they are, on top of parent, and changes nothing of the checkout.
// No ref holds the commit. Untracked files for which skip is true are left out.
func (r *Repo) Working(parent string, skip func(path string) bool) (commit string, err error) {
	scratch, err := r.newScratchIndex()
	if err != nil {
		return "", err
	}
	defer scratch.remove()
	if err := scratch.copyOwners(); err != nil {
		return "", err
	}
	tree, err := scratch.addWorking(skip)
	if err != nil {
		return "", err
	}
	changes, err := r.Changes(parent, tree)
	if err != nil {
		return "", err
	}
	undo := onlyConverted(r.Root, changes, scratch.do)
	if len(undo) > 0 {
		if tree, err = r.Edit(tree, undo); err != nil {
			return "", err
		}
	}
	if tree == r.Tree(parent) {
		return parent, nil
	}
	return r.commitTree(tree, "The working tree\n", parent)
}

// copyOwners starts from the checkout's index, which spares reading every file.
func (s scratchIndex) copyOwners() error {
	owners := filepath.Join(s.repo.GitDir, "index")
	info, err := os.Stat(owners)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if err := copyFile(owners, s.file()); err != nil {
		return err
	}
	// Its time tells git which entries it may trust.
	return os.Chtimes(s.file(), info.ModTime(), info.ModTime())
}

func (s scratchIndex) addWorking(skip func(path string) bool) (tree string, err error) {
	excludes := filepath.Join(s.dir, "exclude")
	if err := os.WriteFile(excludes, s.repo.excludes(), 0o600); err != nil {
		return "", err
	}
	untracked, err := s.do(call{
		args:     []string{"ls-files", "-z", "--others", "--exclude-standard"},
		settings: settings{{"core.excludesFile", excludes}},
	})
	if err != nil {
		return "", err
	}
	added := slices.DeleteFunc(fields(untracked), func(path string) bool { return strings.HasSuffix(path, "/") || skip(path) })
	if _, err := s.git("add", "--update"); err != nil {
		return "", err
	}
	if _, err := s.do(call{args: []string{"update-index", "--add", "--remove", "-z", "--stdin"}, stdin: pathList(added)}); err != nil {
		return "", err
	}
	return s.git("write-tree")
}

// Apply makes the work's change to the checkout's files, whole or not at all. The index stays as it is.
func (r *Repo) Apply(work state.Work) error {
	patch, err := r.git("diff-tree", "-r", "--patch", "--binary", "--no-ext-diff", "--no-textconv", work.Base, work.Commit)
	if err != nil || patch == "" {
		return err
	}
	_, err = r.do(call{args: []string{"apply", "--whitespace=nowarn"}, stdin: strings.NewReader(patch + "\n")})
	return err
}

// Between is the change from one commit's files to another's, however the two are related. No ref holds its commit.
func (r *Repo) Between(from, to, message string) (state.Work, error) {
	work := state.Work{Base: from, Commit: from}
	trees, err := r.git("rev-parse", from+"^{tree}", to+"^{tree}")
	if err != nil {
		return work, err
	}
	fromTree, toTree, _ := strings.Cut(trees, "\n")
	if fromTree == toTree {
		return work, nil
	}
	work.Commit, err = r.commitTree(toTree, message, from)
	return work, err
}

// Beyond is a part of the checkout whose files no commit of it can hold: a submodule with uncommitted changes, or a
// repository that is no submodule.
type Beyond struct {
	Path string `json:"path"`
	// Tree is what the submodule's files are.
	Tree string `json:"tree,omitempty"`
}

// BeyondWorking lists what Working leaves out in that way.
func (r *Repo) BeyondWorking(skip func(path string) bool) ([]Beyond, error) {
	untracked, err := r.git("ls-files", "-z", "--others", "--exclude-standard")
	if err != nil {
		return nil, err
	}
	var all []Beyond
	for _, path := range fields(untracked) {
		if dir, isRepository := strings.CutSuffix(path, "/"); isRepository {
			all = append(all, Beyond{Path: dir})
		}
	}
	modules := r.modulesAt(r.Root)
	for _, path := range slices.Sorted(maps.Keys(modules)) {
		store := r.storeOf(modules[path])
		if store.Root == store.GitDir {
			continue
		}
		files, err := store.WorkingOnHead(skip)
		if err != nil {
			return nil, err
		}
		if files.Changed() {
			all = append(all, Beyond{Path: path, Tree: store.Tree(files.Commit)})
		}
	}
	return all, nil
}
