package evidence

import (
	"cmp"

	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// MaxFileSize is the size in bytes past which a file is very large. No rule needs the content of a larger one.
const MaxFileSize = 10 << 20

// Change is one entry of the diff from the base to the candidate. Paths are relative to the root, with slashes.
type Change struct {
	// Path is "" when the file was deleted, and OldPath when it was added. Otherwise they differ only for a rename.
	Path, OldPath string
	OldMode, Mode filemode.FileMode
	// Old and New are the contents (a symlink's target). They are nil when absent or larger than MaxFileSize.
	Old, New []byte
	// Size is the new size in bytes.
	Size int64
}

// Reader reads a file of the base or of the candidate. It returns nil if the path is absent or not a file,
// and an empty slice that is not nil for an empty file.
type Reader func(path string) []byte

// Lister gives the paths of the files at any depth below a folder.
type Lister func(folder string) []string

// Renames reports whether the change gives a file another path.
func (c Change) Renames() bool { return c.Path != "" && c.OldPath != "" && c.Path != c.OldPath }

// paths are the one or two paths that the change touches.
func (c Change) paths() []string {
	if c.Renames() {
		return []string{c.OldPath, c.Path}
	}
	return []string{c.name()}
}

func (c Change) name() string { return cmp.Or(c.Path, c.OldPath) }

func (c Change) adds() bool    { return c.OldPath == "" }
func (c Change) deletes() bool { return c.Path == "" }

// arrives reports whether the change puts something at a path that was free.
func (c Change) arrives() bool { return c.adds() || c.Renames() }

// leaves reports whether the change frees a path.
func (c Change) leaves() bool { return c.deletes() || c.Renames() }

// wasLarge reports whether the old content is unknown for its size.
func (c Change) wasLarge() bool { return !c.adds() && c.Old == nil }

func (c Change) isSubmodule() bool {
	return c.Mode == filemode.Submodule || c.OldMode == filemode.Submodule
}
