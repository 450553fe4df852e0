package git

import (
	"encoding/hex"
	"path/filepath"
)

// Git converts a file on its way in: it mends line endings, and runs filters. So it can call a file changed that nobody
// touched. That happens to one that was committed before its attributes were, and to one whose filter salts it.

// runner runs a git in one working tree.
type runner func(call) (string, error)

// asCheckedOut reports whether a file in dir has the very bytes that are stored for it, or that a checkout gives.
// staged is the ID that git has made of the file, if that is known.
func asCheckedOut(dir string, stored Entry, staged string, run runner) bool {
	if stored.ID == "" {
		return false
	}
	format := formatOf(stored.ID)
	raw, size, err := format.hashFile(filepath.Join(dir, stored.Path))
	if err != nil || raw == staged {
		return false
	}
	if raw == stored.ID {
		return true
	}
	checkedOut := format.blobHasher(size)
	_, err = run(call{args: []string{"cat-file", "--filters", "--path=" + stored.Path, stored.ID}, stdout: checkedOut})
	return err == nil && hex.EncodeToString(checkedOut.Sum(nil)) == raw
}

// onlyConverted picks the changes that git has made by itself, and gives the entries that undo them.
func onlyConverted(dir string, changes []Change, run runner) []Entry {
	var undo []Entry
	for _, change := range changes {
		if change.Old.ID == change.New.ID || !change.New.Mode.IsFile() {
			continue
		}
		if asCheckedOut(dir, change.Old, change.New.ID, run) {
			undo = append(undo, Entry{Path: change.New.Path, Mode: change.New.Mode, ID: change.Old.ID})
		}
	}
	return undo
}
