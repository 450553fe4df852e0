package merge

import (
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"oac-guard/loop/git"
	"oac-guard/state/hint"
)

// step is what happens to one path in the checkout.
type step struct {
	path string
	// found is the file that is there now, or nil.
	found fs.FileInfo
	// The path gets the result's file, or else content if that is set, or else nothing.
	fromResult bool
	content    []byte
}

func (s step) writes() bool { return s.fromResult || s.content != nil }

// survey is what the merge changes, beside what the checkout has at those paths.
type survey struct {
	Request
	changes map[string]git.Change
	// found and onDisk have the files and links that are there, and no folder.
	found  map[string]fs.FileInfo
	onDisk map[string]git.Entry
	// shown has the files of Request.Shown.
	shown map[string]git.Entry
	steps map[string]step
}

// prepare works out how the checkout gets to a commit, and refuses if anything of the owner's is in the way.
func (r Request) prepare(into target, commit string, units []string) (*update, error) {
	changes, err := r.Repo.Changes(into.start, commit)
	if err != nil {
		return nil, err
	}
	s := &survey{Request: r, changes: map[string]git.Change{}, steps: map[string]step{}}
	for _, change := range changes {
		s.changes[change.Path()] = change
	}
	if err := s.look(into.start); err != nil {
		return nil, err
	}
	staged, err := r.Repo.Staged(into.start)
	if err != nil {
		return nil, err
	}
	if err := s.checkStaged(staged); err != nil {
		return nil, err
	}
	settled, err := s.carryPlan(units)
	if err != nil {
		return nil, err
	}
	for _, change := range changes {
		if slices.Contains(settled, change.Path()) {
			continue
		}
		if err := s.decide(change); err != nil {
			return nil, err
		}
	}
	u := &update{repo: r.Repo, commit: commit, changes: changes, staged: staged}
	for _, name := range slices.Sorted(maps.Keys(s.steps)) {
		if err := s.checkRoom(s.steps[name]); err != nil {
			return nil, err
		}
		u.steps = append(u.steps, s.steps[name])
	}
	return u, nil
}

func (s *survey) look(head string) (err error) {
	paths := slices.Collect(maps.Keys(s.changes))
	for _, file := range s.Plan.Files {
		paths = append(paths, file.Path)
	}
	s.found = map[string]fs.FileInfo{}
	for _, name := range paths {
		info := lstatWithin(s.Repo.Root, name)
		if info != nil && (info.Mode().IsRegular() || info.Mode()&fs.ModeSymlink != 0) {
			s.found[name] = info
		}
	}
	s.forgetOtherSpellings()
	if s.onDisk, err = s.Repo.OnDisk(head, slices.Collect(maps.Keys(s.found))); err != nil {
		return err
	}
	if s.Shown == "" {
		return nil
	}
	entries, err := s.Repo.Entries(s.Shown)
	s.shown = map[string]git.Entry{}
	for _, entry := range entries {
		s.shown[entry.Path] = entry
	}
	return err
}

// lstatWithin describes a path, or is nil if there is none. What lies behind a link is not the checkout's.
func lstatWithin(root, name string) fs.FileInfo {
	if parent := path.Dir(name); parent != "." {
		if info := lstatWithin(root, parent); info == nil || !info.IsDir() {
			return nil
		}
	}
	info, err := os.Lstat(filepath.Join(root, name))
	if err != nil {
		return nil
	}
	return info
}

// forgetOtherSpellings keeps a disk that ignores case from showing the old button.js as the new Button.js.
func (s *survey) forgetOtherSpellings() {
	removed := map[string]fs.FileInfo{}
	for name, info := range s.found {
		if change, changes := s.changes[name]; changes && change.New.ID == "" {
			removed[strings.ToLower(name)] = info
		}
	}
	for name, info := range s.found {
		if old := removed[strings.ToLower(name)]; s.changes[name].New.ID != "" && old != nil && os.SameFile(old, info) {
			delete(s.found, name)
		}
	}
}

// checkStaged refuses to replace a staged version that neither the result nor the file itself holds.
func (s *survey) checkStaged(staged []git.Change) error {
	newFolders := map[string]bool{}
	for name, change := range s.changes {
		for folder := path.Dir(name); change.New.ID != "" && folder != "."; folder = path.Dir(folder) {
			newFolders[folder] = true
		}
	}
	for _, mine := range staged {
		name := mine.Path()
		change, changes := s.changes[name]
		isKept := mine.New == change.New || (mine.New.ID != "" && mine.New == s.onDisk[name])
		collides := mine.New.ID != "" && (newFolders[name] || s.liesBelowNewFile(name))
		if (changes && !isKept) || collides {
			return hint.Errorf("you have staged a change to %s, which the merge changes too", name).
				Then("nothing was changed; commit or unstage it, then merge again")
		}
	}
	return nil
}

func (s *survey) liesBelowNewFile(name string) bool {
	for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
		if s.changes[folder].New.ID != "" {
			return true
		}
	}
	return false
}

// carryPlan ticks and files away the owner's uncommitted version of the plan, and names the paths that this settles.
func (s *survey) carryPlan(units []string) (settled []string, err error) {
	for i, file := range s.Plan.Files {
		found := s.found[file.Path]
		if found == nil || !found.Mode().IsRegular() {
			continue
		}
		change, changes := s.changes[file.Path]
		target := file.Path
		if filed := s.changes[file.Filed]; filed.New.ID != "" && change.New.ID == "" && s.found[file.Filed] == nil {
			target = file.Filed
		} else if !changes || change.New.ID == "" {
			continue
		}
		if s.onDisk[file.Path] == change.Old {
			continue
		}
		owners, err := os.ReadFile(filepath.Join(s.Repo.Root, file.Path))
		if err != nil {
			return nil, err
		}
		s.steps[file.Path] = step{path: file.Path, found: found}
		s.steps[target] = step{path: target, found: s.found[target], content: s.Plan.ticked(i, owners, units)}
		settled = append(settled, file.Path, target)
	}
	return settled, nil
}

// decide takes a step for one change, unless the file is as it should be.
func (s *survey) decide(change git.Change) error {
	name := change.Path()
	mine := s.onDisk[name]
	next := step{path: name, found: s.found[name], fromResult: change.New.ID != ""}
	switch {
	case next.found == nil && !next.fromResult:
	case next.found == nil && change.New.Mode == filemode.Submodule && isFolder(s.Repo.Root, name):
	case next.found == nil, mine == change.Old:
		s.steps[name] = next
	case mine == change.New:
	case s.Shown == "":
		return inTheWay(name, change.Old.ID != "")
	case mine.ID == change.New.ID:
	case mine.ID == s.shown[name].ID:
		s.steps[name] = next
	default:
		return s.combine(next, change)
	}
	return nil
}

// combine keeps the owner's own uncommitted edits in a file that holds a session's work too.
func (s *survey) combine(next step, change git.Change) error {
	shown := s.shown[next.path]
	if shown.ID == change.New.ID && shown.ID != "" {
		return nil
	}
	areAllFiles := shown.ID != "" && change.New.ID != "" && next.found.Mode().IsRegular()
	if !areAllFiles || change.New.Mode == filemode.Symlink || change.New.Mode == filemode.Submodule {
		return inTheWay(next.path, change.Old.ID != "")
	}
	base, err := s.Repo.Content(shown)
	if err != nil {
		return err
	}
	theirs, err := s.Repo.Content(change.New)
	if err != nil {
		return err
	}
	ours, err := os.ReadFile(filepath.Join(s.Repo.Root, next.path))
	if err != nil {
		return err
	}
	merged, fit, err := s.Repo.MergeText(base, ours, theirs)
	if err != nil {
		return err
	}
	if !fit {
		return inTheWay(next.path, true)
	}
	s.steps[next.path] = step{path: next.path, found: next.found, content: append([]byte{}, merged...)}
	return nil
}

// checkRoom refuses a new file where the owner has a folder of their own files, or below a file of theirs.
func (s *survey) checkRoom(next step) error {
	if !next.writes() || next.found != nil {
		return nil
	}
	goes := func(name string) bool {
		planned, found := s.steps[name]
		return found && !planned.writes()
	}
	for folder := path.Dir(next.path); folder != "."; folder = path.Dir(folder) {
		if info := lstatWithin(s.Repo.Root, folder); info != nil && !info.IsDir() && !goes(folder) {
			return inTheWay(folder, false)
		}
	}
	info := lstatWithin(s.Repo.Root, next.path)
	if info == nil || info.Mode().IsRegular() || info.Mode()&fs.ModeSymlink != 0 {
		return nil
	}
	if !info.IsDir() {
		return inTheWay(next.path, false)
	}
	return fs.WalkDir(os.DirFS(s.Repo.Root), next.path, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !goes(name) {
			return inTheWay(name, false)
		}
		return err
	})
}

func isFolder(root, name string) bool {
	info := lstatWithin(root, name)
	return info != nil && info.IsDir()
}

func inTheWay(name string, tracked bool) error {
	if tracked {
		return hint.Errorf("you have uncommitted changes in %s, which the merge changes too", name).
			Then("nothing was changed; commit or stash them, then merge again")
	}
	return hint.Errorf("%s is in the way, and git holds no copy of it", name).Then("nothing was changed; move it aside, then merge again")
}
