package home

import (
	"path/filepath"
	"strings"
)

// AsOnDisk gives an absolute path without links in the case that its names have on the disk. A Mac's disk takes PLAN.md and
// plan.md for one file, so only then can two paths be compared as texts. Elsewhere the path comes back as it is.
func AsOnDisk(path string) string {
	if !ignoresCase {
		return path
	}
	return respell(path, nameOnDisk)
}

// respell keeps the part of a path that does not exist. lookUp gives the system's own path for one that does.
func respell(path string, lookUp func(string) (string, bool)) string {
	if spelled, found := lookUp(path); found && strings.EqualFold(spelled, path) {
		return spelled
	}
	// The system may also name a file by another of its hard links.
	parent := filepath.Dir(path)
	if parent == path {
		return path
	}
	return filepath.Join(respell(parent, lookUp), filepath.Base(path))
}
