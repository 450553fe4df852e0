package git

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"oac-guard/state"
	"oac-guard/state/home"
)

const modulesFile = ".gitmodules"

// submodule is a folder within a folder, with records and a store of its own.
type submodule struct {
	*Folder
	Module
	// commit is the one that the outer folder's index names.
	commit string
}

// submoduleRecords holds the records of the submodules that were laid out.
func (f *Folder) submoduleRecords() string { return f.records + ".submodules" }

func (f *Folder) folderOf(module Module) *Folder {
	return &Folder{
		Dir:     filepath.Join(f.Dir, module.Path),
		repo:    f.repo.storeOf(module),
		records: filepath.Join(f.submoduleRecords(), url.PathEscape(module.Path)),
		parent:  f,
		address: f.repo.addressOf(module, f.address),
	}
}

// submodules are those of the folder's index. Without a .gitmodules file that costs one look at the disk.
func (f *Folder) submodules(format objectFormat) ([]submodule, error) {
	if !exists(filepath.Join(f.Dir, modulesFile)) {
		return nil, nil
	}
	entries, err := readIndex(f.indexFile(), format)
	return f.submodulesIn(entries), err
}

func (f *Folder) submodulesIn(entries index) []submodule {
	declarations := entries.find(modulesFile)
	if declarations.ID == "" {
		return nil
	}
	modules := f.repo.modulesIn(declarations.ID)
	var subs []submodule
	for _, link := range entries.gitlinks() {
		if module, declared := modules[link.Path]; declared && f.hasRealFolder(link.Path) {
			subs = append(subs, submodule{Folder: f.folderOf(module), Module: module, commit: link.ID})
		}
	}
	return subs
}

// presentSubmodules are those whose files were laid out.
func (f *Folder) presentSubmodules() ([]submodule, error) {
	if !exists(f.submoduleRecords()) {
		return nil, nil
	}
	config, err := f.repo.config()
	if err != nil {
		return nil, err
	}
	subs, err := f.submodules(formatNamed(config.get("extensions.objectformat")))
	return slices.DeleteFunc(subs, func(sub submodule) bool { return !sub.Exists() }), err
}

// hasRealFolder is false for a link, which an agent could have pointed at any folder of the owner's.
func (f *Folder) hasRealFolder(path string) bool {
	for ; path != "."; path = filepath.Dir(path) {
		if info, err := os.Lstat(filepath.Join(f.Dir, path)); err != nil || !info.IsDir() {
			return false
		}
	}
	return true
}

// ownGitDir is the git directory that agents and the set-up use in the folder. It is "" unless it is theirs.
func (f *Folder) ownGitDir() string {
	checkout, found := home.Enclosing(f.Dir)
	if !found || checkout.Root != f.Dir {
		return ""
	}
	gitDir, err := filepath.EvalSymlinks(checkout.GitDir)
	if err != nil {
		return ""
	}
	top, err := filepath.EvalSymlinks(f.top().Dir)
	if err != nil || !strings.HasPrefix(gitDir, top+"/") {
		return ""
	}
	return gitDir
}

// obtain makes sure that the store has the submodule's commit. oac-guard fetches nothing itself: the set-up or
// an agent does that in the sandbox.
func (s submodule) obtain() (bool, error) {
	sources := []string{s.parent.repo.ownStore(s.Module)}
	if gitDir := s.ownGitDir(); gitDir != "" {
		sources = append(sources, gitDir)
	}
	return s.repo.obtain(s.commit, sources...)
}

// fromParent gives paths within the submodule as the outer folder names them.
func (s submodule) fromParent(paths []string) []string {
	outer := make([]string, len(paths))
	for i, path := range paths {
		outer[i] = s.Path + "/" + path
	}
	return outer
}

// within picks those of the outer folder's paths that lie in the submodule, and names them from there.
func (s submodule) within(paths []string) []string {
	var inner []string
	for _, path := range paths {
		if rest, inside := strings.CutPrefix(path, s.Path+"/"); inside {
			inner = append(inner, rest)
		}
	}
	return inner
}

// syncSubmodules lays out each submodule whose commit is at hand, and leaves the others to the set-up.
func (f *Folder) syncSubmodules(format objectFormat) error {
	subs, err := f.submodules(format)
	if err != nil {
		return err
	}
	if err := f.forgetSubmodulesBut(subs); err != nil {
		return err
	}
	for _, sub := range subs {
		if err := sub.sync(); err != nil {
			return fmt.Errorf("in the submodule %s: %w", sub.Path, err)
		}
	}
	return nil
}

func (s submodule) sync() error {
	atHand, err := s.obtain()
	if err != nil || !atHand {
		return err
	}
	wasThere := s.Exists()
	if err := s.layOut(s.commit); err != nil || wasThere {
		return err
	}
	leftBySetUp, err := s.Untracked()
	if err != nil {
		return err
	}
	return s.Ignore(leftBySetUp)
}

// forgetSubmodulesBut turns the submodules that the folder has lost into plain files. Their stores hold their work.
func (f *Folder) forgetSubmodulesBut(kept []submodule) error {
	records, _ := os.ReadDir(f.submoduleRecords()) // Most have none.
	for _, record := range records {
		name, isIndex := strings.CutSuffix(record.Name(), ".index")
		path, _ := url.PathUnescape(name) // folderOf has escaped it.
		if !isIndex || slices.ContainsFunc(kept, func(sub submodule) bool { return sub.Path == path }) {
			continue
		}
		if f.hasRealFolder(path) {
			if err := RemoveTree(filepath.Join(f.Dir, path, ".git")); err != nil {
				return err
			}
		}
		if err := os.Remove(filepath.Join(f.submoduleRecords(), record.Name())); err != nil {
			return err
		}
	}
	return nil
}

func (f *Folder) changedInSubmodules() ([]string, error) {
	subs, err := f.presentSubmodules()
	if err != nil {
		return nil, err
	}
	var changed []string
	for _, sub := range subs {
		inside, err := sub.Changed(sub.commit)
		if err != nil {
			return nil, err
		}
		changed = append(changed, sub.fromParent(inside)...)
	}
	return changed, nil
}

// handOverSubmodules shows an earlier attempt's edits in a submodule as uncommitted, so that the unit stays one commit there too.
func (f *Folder) handOverSubmodules(work state.Work) error {
	subs, err := f.presentSubmodules()
	if err != nil {
		return err
	}
	for _, sub := range subs {
		inner := state.Work{Base: sub.commit, Commit: sub.commit}
		if work.Changed() && f.madeWith(work.Commit, sub) {
			inner.Base = sub.repo.Resolve(sub.commit + "^")
		}
		if err := sub.HandOver(inner); err != nil {
			return err
		}
	}
	return nil
}

// madeWith reports whether the submodule's commit is one that a snapshot made together with the outer one.
func (f *Folder) madeWith(commit string, sub submodule) bool {
	outer, outerErr := f.repo.Message(commit)
	inner, innerErr := sub.repo.Message(sub.commit)
	if outerErr != nil || innerErr != nil || outer != inner {
		return false
	}
	atBase, _ := f.repo.git("rev-parse", "--quiet", "--verify", commit+"^:"+sub.Path) // A new one has none.
	return atBase != sub.commit
}

// sortGitlinks parts the index's gitlinks into those that stay, and removals for those that are now files or gone.
func (f *Folder) sortGitlinks(entries index) (kept []string, removals []Entry) {
	for _, link := range entries.gitlinks() {
		if f.isStillGitlink(link.Path) {
			kept = append(kept, link.Path)
		} else {
			removals = append(removals, Entry{Path: link.Path})
		}
	}
	return kept, removals
}

func (f *Folder) isStillGitlink(path string) bool {
	dir := filepath.Join(f.Dir, path)
	if !f.hasRealFolder(path) {
		return false
	}
	if exists(filepath.Join(dir, ".git")) || isEmpty(dir) {
		return true
	}
	_, declared := f.repo.modulesAt(f.Dir)[path]
	return declared
}

func isEmpty(dir string) bool {
	children, err := os.ReadDir(dir)
	return err == nil && len(children) == 0
}

// saveSubmodules commits what was edited in each submodule, on top of its HEAD, and gives the gitlinks that follow.
func (f *Folder) saveSubmodules(left *Snapshot, staged index, message string) ([]Entry, error) {
	var moved []Entry
	for _, sub := range f.submodulesIn(staged) {
		if isEmpty(sub.Dir) {
			continue
		}
		inside, err := sub.saveEdits(message)
		if err != nil {
			return nil, fmt.Errorf("in the submodule %s: %w", sub.Path, err)
		}
		if inside.Unread != "" {
			left.Unread = strings.TrimSpace(fmt.Sprintf("%s\nin the submodule %s: %s", left.Unread, sub.Path, inside.Unread))
		}
		if inside.Commit != sub.commit {
			moved = append(moved, Entry{Path: sub.Path, Mode: filemode.Submodule, ID: inside.Commit})
			left.Submodules = slices.Concat(left.Submodules, []string{sub.Path}, sub.fromParent(inside.Submodules))
		}
	}
	return moved, nil
}

func (s submodule) saveEdits(message string) (Snapshot, error) {
	atHand, err := s.obtain()
	if err != nil {
		return Snapshot{}, err
	}
	if !atHand || (!s.Exists() && s.ownGitDir() == "") {
		return Snapshot{Commit: s.commit, Unread: "it has files, but is not checked out; run `git submodule update --init` first"}, nil
	}
	if !s.Exists() {
		if err := s.create(); err != nil {
			return Snapshot{}, err
		}
	}
	if _, err := s.git("read-tree", "--reset", s.commit); err != nil {
		return Snapshot{}, err
	}
	return s.save(s.commit, message, madeRef)
}
