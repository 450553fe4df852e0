package host

import (
	"path"
	"path/filepath"
	"slices"
)

// Getenv gives the value of a variable, as os.Getenv does.
type Getenv func(name string) string

// folder is the variable's value, or else a path below the home folder.
func (getenv Getenv) folder(variable, usual string) string {
	if moved := getenv(variable); filepath.IsAbs(moved) {
		return moved
	}
	return filepath.Join("/", getenv("HOME"), usual)
}

// Among reports whether one of the patterns matches a variable's name.
func Among(name string, patterns []string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, name) // The table's patterns are valid.
		return matched
	})
}
