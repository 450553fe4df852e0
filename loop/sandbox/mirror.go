package sandbox

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// A folder with more entries than these is linked as a whole, which is quick and leaves it read-only.
const (
	largestToolFolder = 200
	largestSubfolder  = 32
)

// mirror fills the sandbox's home folder after the owner's. Files become links, so settings and installed programs
// are found where they always are, and cannot be changed. A tool's folder is made anew, so the tool can add to it.
// A cache leads to one of the side's own.
//
// Children may have put anything there, so every change goes through an os.Root, which no link leads out of.
type mirror struct {
	home, caches *os.Root
	// whole are folders that are linked as they are, and apart files that someone else sees to. Both are the owner's paths.
	whole, apart []string
	// bare are folders that start empty, and reset those that lose all but their links in each tick.
	bare, reset []string
	// quick leaves the folders alone that were mirrored before.
	quick bool
}

// fill mirrors a folder's entries.
func (m *mirror) fill(folder node) error {
	entries, _ := os.ReadDir(folder.owners) // What the owner cannot list, no tool misses.
	for _, entry := range entries {
		n := folder.child(entry.Name())
		if err := m.add(n, isFolder(n, entry)); err != nil {
			return err
		}
	}
	return nil
}

// isFolder follows a link only where people move a tool's folder that way. Elsewhere it could lead in a circle.
func isFolder(n node, entry fs.DirEntry) bool {
	if entry.Type() != fs.ModeSymlink {
		return entry.IsDir()
	}
	if !isToolFolder(n.usual) && !isCache(n.usual) && !leadsToKnown(n.usual) {
		return false
	}
	info, err := os.Stat(n.owners)
	return err == nil && info.IsDir()
}

func (m *mirror) add(n node, isFolder bool) error {
	switch {
	case slices.Contains(m.apart, n.owners), !isFolder && isTransient(n.usual):
		return nil
	case slices.Contains(m.whole, n.owners), !isFolder:
		return link(m.home, n.own, n.owners)
	case isCache(n.usual):
		return m.addCache(n)
	case slices.Contains(m.bare, n.owners):
		return makeFolder(m.home, n.own)
	case slices.Contains(m.reset, n.owners):
		return m.addLinks(n)
	case m.quick && m.has(n) && !isTop(n.usual):
		return nil
	case !opens(n):
		return link(m.home, n.own, n.owners)
	}
	if err := makeFolder(m.home, n.own); err != nil {
		return err
	}
	return m.fill(n)
}

func (m *mirror) has(n node) bool {
	_, err := m.home.Lstat(n.own)
	return err == nil
}

// isTop holds for the folders in which a tool that was installed during the run would appear.
func isTop(usual string) bool { return usual == ".local" || slices.Contains(toolBases, usual) }

// opens reports whether a folder is made anew, rather than linked.
func opens(n node) bool {
	switch {
	case leadsToKnown(n.usual):
		return true
	case n.usual[0] != '.':
		return false
	case isToolFolder(n.usual):
		return countEntries(n.owners, largestToolFolder, false) <= largestToolFolder
	}
	return countEntries(n.owners, largestSubfolder, true) <= largestSubfolder
}

// countEntries stops counting once it is past the limit.
func countEntries(path string, limit int, deep bool) int {
	folder, err := os.Open(path)
	if err != nil {
		return limit + 1
	}
	entries, _ := folder.ReadDir(limit + 1)
	_ = folder.Close() // It was only read.
	count := len(entries)
	for _, entry := range entries {
		if deep && entry.IsDir() && count <= limit {
			count += countEntries(filepath.Join(path, entry.Name()), limit-count, deep)
		}
	}
	return count
}

func (m *mirror) addLinks(folder node) error {
	if err := remove(m.home, folder.own); err != nil {
		return err
	}
	for _, entry := range entriesOf(folder.owners) {
		n := folder.child(entry.Name())
		if err := link(m.home, n.own, n.owners); err != nil {
			return err
		}
	}
	return nil
}

func (m *mirror) addCache(n node) error {
	if err := makeFolder(m.caches, n.own); err != nil {
		return err
	}
	return link(m.home, n.own, filepath.Join(m.caches.Name(), n.own))
}

// link makes name a link to the target, whatever it was.
func link(root *os.Root, name, target string) error {
	if present, _ := root.Readlink(name); present == target {
		return nil
	}
	if root.Symlink(target, name) == nil {
		return nil
	}
	if err := makeFolder(root, filepath.Dir(name)); err != nil {
		return err
	}
	if err := remove(root, name); err != nil {
		return err
	}
	return unlessThere(root.Symlink(target, name))
}

// makeFolder makes name and its parents folders, whatever they were.
func makeFolder(root *os.Root, name string) error {
	if root.Mkdir(name, 0o700) == nil {
		return nil
	}
	if info, err := root.Lstat(name); err == nil && info.IsDir() {
		return nil
	}
	if parent := filepath.Dir(name); parent != name {
		if err := makeFolder(root, parent); err != nil {
			return err
		}
	}
	if info, err := root.Lstat(name); err == nil && !info.IsDir() {
		_ = root.Remove(name) // If it stays, it is no harm to anyone outside.
	}
	return unlessThere(root.Mkdir(name, 0o700))
}

// unlessThere allows for another slot that does the same to the caches.
func unlessThere(err error) error {
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

// remove is RemoveAll, also for read-only folders such as Go's module cache.
func remove(root *os.Root, name string) error {
	if root.RemoveAll(name) == nil {
		return nil
	}
	_ = fs.WalkDir(root.FS(), name, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = root.Chmod(path, 0o700)
		}
		return nil
	})
	return root.RemoveAll(name)
}
