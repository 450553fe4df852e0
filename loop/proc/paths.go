package proc

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Holds reports whether a path is the folder or lies below it. Both are clean and absolute.
func Holds(folder, path string) bool {
	rest, found := strings.CutPrefix(path, strings.TrimSuffix(folder, "/"))
	if !found || folder == "" {
		return false
	}
	return rest == "" || rest[0] == '/'
}

// AnyHolds reports whether one of the folders holds the path.
func AnyHolds(folders []string, path string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return Holds(folder, path) })
}

// Nearest is the path itself if it exists, else its closest parent that does.
func Nearest(path string) string {
	for path != filepath.Dir(path) {
		if _, err := os.Stat(path); err == nil {
			break
		}
		path = filepath.Dir(path)
	}
	return path
}

// Resolved follows the links in as much of an absolute path as exists.
func Resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	path = filepath.Clean(path)
	existing := Nearest(path)
	target, err := filepath.EvalSymlinks(existing)
	if err != nil {
		return path
	}
	return filepath.Join(target, strings.TrimPrefix(path, existing))
}

// outermost drops each path that lies inside another, or is not absolute.
func outermost(paths []string) (outer []string) {
	var clean []string
	for _, path := range paths {
		if filepath.IsAbs(path) {
			clean = append(clean, filepath.Clean(path))
		}
	}
	// A folder sorts before all that it holds.
	slices.Sort(clean)
	for _, path := range clean {
		if !AnyHolds(outer, path) {
			outer = append(outer, path)
		}
	}
	return outer
}

// inside lists the paths that one of the folders holds.
func inside(folders, paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !AnyHolds(folders, path) })
}

// outside lists the paths that none of the folders holds.
func outside(folders, paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return AnyHolds(folders, path) })
}

// stepsToward lists the entries of a folder that are, or lead to, one of the paths.
func stepsToward(folder string, paths []string) (steps []string) {
	for _, path := range paths {
		if path == folder || !Holds(folder, path) {
			continue
		}
		name, _, _ := strings.Cut(strings.TrimPrefix(path[len(folder):], "/"), "/")
		if step := filepath.Join(folder, name); !slices.Contains(steps, step) {
			steps = append(steps, step)
		}
	}
	return steps
}
