package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Search is what find, fd or a search tool's glob looks for.
type Search struct {
	Names    []string // patterns, one of which the name fits; none means any name
	Inside   bool     // what lies in a folder of such a name is found too
	Excluded []string // patterns for the files and folders that are left out
	Depth    int      // how many levels it goes down; 0 for all
	Narrowed bool     // other tests leave some files out
	Unread   bool     // Finds does not follow one of those tests, such as age or a filter in the pipe
	Empty    bool     // only empty files and folders

	OnlyFiles, OnlyFolders bool
}

// maxGlobNames bounds what the braces in a search tool's globs make.
const maxGlobNames = 64

// SearchByGlobs is the search for the files that globs such as "src/**/*.{ts,tsx}" and "!*.md" name.
func SearchByGlobs(globs []string) *Search {
	search := Search{OnlyFiles: true}
	for _, glob := range globs {
		if excluded, isNegated := strings.CutPrefix(glob, "!"); isNegated {
			search.Excluded = append(search.Excluded, lastName(strings.TrimSuffix(excluded, "/**")))
		} else {
			search.addChoices(glob)
		}
	}
	return &search
}

// addChoices adds one name for each choice in a glob's braces.
func (s *Search) addChoices(glob string) {
	before, rest, opens := strings.Cut(glob, "{")
	choices, after, closes := strings.Cut(rest, "}")
	if !opens || !closes {
		s.Names = append(s.Names, path.Base(glob))
		return
	}
	for choice := range strings.SplitSeq(choices, ",") {
		if len(s.Names) < maxGlobNames {
			s.addChoices(before + choice + after)
		}
	}
}

// Finds reports whether the search may find a path, given from the folder in which it looks.
func (s *Search) Finds(file string, isDir bool) bool {
	isWrongKind := s.OnlyFolders
	if isDir {
		isWrongKind = s.OnlyFiles
	}
	parts := strings.Split(file, "/")
	tooDeep := s.Depth > 0 && len(parts) > s.Depth
	if isWrongKind || tooDeep || fitsAny(s.Excluded, parts) {
		return false
	}
	if !s.Inside {
		parts = parts[len(parts)-1:]
	}
	return len(s.Names) == 0 || fitsAny(s.Names, parts)
}

// fitsAny ignores case, as -iname and a Mac's disk do.
func fitsAny(patterns, names []string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		pattern = strings.ToLower(pattern)
		return slices.ContainsFunc(names, func(name string) bool { return doublestar.MatchUnvalidated(pattern, strings.ToLower(name)) })
	})
}
