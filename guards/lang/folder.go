package lang

import (
	"io/fs"
	"iter"
	"path"
	"slices"
	"strings"

	"oac-guard/state/cmdline"
)

const (
	// maxFileSize is the size past which a file is not read.
	maxFileSize = 4 << 20
	// maxWalk bounds the names that one search for source files sees.
	maxWalk = 50_000

	// foreignFolders hold other people's code, test data or build output.
	foreignFolders = "node_modules vendor third_party third-party venv site-packages testdata fixtures dist build target out"
	// illustrations hold projects that are there to be read.
	illustrations = "doc docs example examples sample samples template templates"
)

// Folder is a folder of a repository. What cannot be read there counts as absent.
type Folder struct {
	// Path is from the repository's top, which is ".".
	Path string
	tree *tree
}

// tree lists each folder once, so that asking for many names costs no more than asking for one.
type tree struct {
	files     fs.FS
	installed func(program string) bool
	listings  map[string][]fs.DirEntry
}

// Top is the top folder of a repository. installed tells whether the machine has a program.
func Top(files fs.FS, installed func(program string) bool) Folder {
	return Folder{Path: ".", tree: &tree{files: files, installed: installed, listings: map[string][]fs.DirEntry{}}}
}

// Sub is the folder at a relative path.
func (f Folder) Sub(name string) Folder { return Folder{path.Join(f.Path, name), f.tree} }

// IsTop reports whether this is the repository's top.
func (f Folder) IsTop() bool { return f.Path == "." }

// Above lists the folders that hold this one, the nearest first.
func (f Folder) Above() []Folder {
	var above []Folder
	for !f.IsTop() {
		f = Folder{path.Dir(f.Path), f.tree}
		above = append(above, f)
	}
	return above
}

// Down is the path from this folder to one below it.
func (f Folder) Down(below Folder) string { return strings.TrimPrefix(below.Path, f.Path+"/") }

// Up is the path from this folder to one above it, with a slash at its end: "../../".
func (f Folder) Up(above Folder) string {
	return strings.Repeat("../", len(f.Above())-len(above.Above()))
}

// Installed reports whether the machine has a program.
func (f Folder) Installed(program string) bool { return f.tree.installed(program) }

// Entries are the folder's files and folders, sorted by name.
func (f Folder) Entries() []fs.DirEntry {
	entries, listed := f.tree.listings[f.Path]
	if !listed {
		entries, _ = fs.ReadDir(f.tree.files, f.Path)
		f.tree.listings[f.Path] = entries
	}
	return entries
}

// First is the first of the relative paths that exists, or "".
func (f Folder) First(names ...string) string {
	for _, name := range names {
		if f.exists(name) {
			return name
		}
	}
	return ""
}

func (f Folder) exists(name string) bool {
	first, rest, goesOn := strings.Cut(path.Clean(name), "/")
	listed := slices.ContainsFunc(f.Entries(), func(entry fs.DirEntry) bool { return entry.Name() == first })
	if !listed || !goesOn {
		return listed
	}
	return f.Sub(first).exists(rest)
}

// Has reports whether one of the relative paths exists.
func (f Folder) Has(names ...string) bool { return f.First(names...) != "" }

// Named lists the folder's own entries that match a glob.
func (f Folder) Named(glob string) []string {
	var names []string
	for _, entry := range f.Entries() {
		if matches(glob, entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	return names
}

// Bytes is a file's content, or nil if there is no such file.
func (f Folder) Bytes(name string) []byte {
	if !f.exists(name) {
		return nil
	}
	file := path.Join(f.Path, name)
	info, err := fs.Stat(f.tree.files, file)
	if err != nil {
		return nil
	}
	if !info.Mode().IsRegular() || info.Size() > maxFileSize {
		return nil
	}
	data, _ := fs.ReadFile(f.tree.files, file)
	return data
}

// Read is a file's text, without a byte order mark and with plain line ends.
func (f Folder) Read(name string) string {
	text := strings.TrimPrefix(string(f.Bytes(name)), "\ufeff")
	return strings.ReplaceAll(text, "\r\n", "\n")
}

// Sources yields the project's own files below the folder, by their paths from it.
func (f Folder) Sources() iter.Seq[string] {
	return func(yield func(string) bool) {
		seen := 0
		for queue := []string{"."}; len(queue) > 0 && seen < maxWalk; queue = queue[1:] {
			for _, entry := range f.Sub(queue[0]).Entries() {
				seen++
				name := path.Join(queue[0], entry.Name())
				if !entry.IsDir() && !yield(name) {
					return
				}
				if entry.IsDir() && !isForeign(entry.Name()) {
					queue = append(queue, name)
				}
			}
		}
	}
}

// HasSource reports whether one of the project's own files below the folder matches a glob.
func (f Folder) HasSource(globs ...string) bool {
	for name := range f.Sources() {
		if Globs(globs).Match(name) {
			return true
		}
	}
	return false
}

// Subprojects are the folders directly below that may hold a project of the owner's.
func (f Folder) Subprojects() []Folder {
	excluded := f.submodules()
	for line := range strings.Lines(f.Read(".gitignore")) {
		excluded = append(excluded, strings.Trim(strings.TrimSpace(line), "/"))
	}
	var found []Folder
	for _, entry := range f.Entries() {
		name := entry.Name()
		if entry.IsDir() && MayHoldProject(name) && !slices.Contains(excluded, name) {
			found = append(found, f.Sub(name))
		}
	}
	return found
}

func (f Folder) submodules() []string {
	var paths []string
	for line := range strings.Lines(f.Read(".gitmodules")) {
		key, value, _ := strings.Cut(line, "=")
		if strings.TrimSpace(key) == "path" {
			paths = append(paths, path.Clean(strings.TrimSpace(value)))
		}
	}
	return paths
}

// MayHoldProject reports whether a folder of this name may hold code that the owner works on.
func MayHoldProject(name string) bool { return !isForeign(name) && !cmdline.Among(name, illustrations) }

func isForeign(name string) bool {
	hidden := strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_")
	return hidden || cmdline.Among(name, foreignFolders)
}
