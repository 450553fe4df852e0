package facts

import (
	"os"
	"path"
	"strings"
)

// maxListed bounds the names that one glob looks at.
const maxListed = 4096

// Glob expands an absolute pattern as a shell would, as far as the first few thousand names that it has to look at.
func Glob(pattern string) []string {
	folders := lister{left: maxListed}
	found := []string{""}
	for part := range strings.SplitSeq(strings.Trim(pattern, "/"), "/") {
		var next []string
		for _, dir := range found {
			next = append(next, folders.matching(dir, part)...)
		}
		found = next
	}
	return found
}

// Entry is a file or a folder.
type Entry struct {
	Path  string
	IsDir bool
}

// Tree lists what lies below some folders, the nearest first, as far as the first few thousand names.
// It follows no link, and goes into no folder for whose name skip holds.
func Tree(dirs []string, skip func(name string) bool) (found []Entry) {
	folders := lister{left: maxListed}
	listed := map[string]bool{}
	for i := 0; i < len(dirs); i++ {
		if listed[dirs[i]] {
			continue
		}
		listed[dirs[i]] = true
		for _, entry := range folders.list(dirs[i]) {
			file := path.Join(dirs[i], entry.Name())
			found = append(found, Entry{Path: file, IsDir: entry.IsDir()})
			if entry.IsDir() && !skip(entry.Name()) {
				dirs = append(dirs, file)
			}
		}
	}
	return found
}

// lister reads folders until it has seen so many names.
type lister struct{ left int }

// matching gives the paths in dir that one part of a pattern stands for.
func (l *lister) matching(dir, part string) []string {
	if !strings.ContainsAny(part, "*?[") {
		return []string{dir + "/" + part}
	}
	var paths []string
	for _, entry := range l.list(dir + "/") {
		if shellMatches(part, entry.Name()) {
			paths = append(paths, dir+"/"+entry.Name())
		}
	}
	return paths
}

func (l *lister) list(dir string) []os.DirEntry {
	if l.left <= 0 || !IsDir(dir) {
		return nil
	}
	folder, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer func() { _ = folder.Close() }()
	entries, _ := folder.ReadDir(l.left) // What could be read is all that a shell would see too.
	l.left -= len(entries)
	return entries
}

// shellMatches reports whether a shell would expand pattern to name: a leading dot must be spelled out.
func shellMatches(pattern, name string) bool {
	if strings.HasPrefix(name, ".") && !strings.HasPrefix(pattern, ".") {
		return false
	}
	ok, _ := path.Match(strings.ReplaceAll(pattern, "[!", "[^"), name)
	return ok
}
