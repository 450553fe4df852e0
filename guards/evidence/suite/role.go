// Package suite owns what can be read from tests without running them: which files are tests, which tests a file
// holds, and what switches them off. What differs between languages is in the table of package lang.
package suite

import (
	"path"
	"slices"
	"strings"

	"oac-guard/guards/evidence/recipe"
	"oac-guard/guards/lang"
	"oac-guard/state/cmdline"
)

// Role is what a file is to a project's tests.
type Role int

// A Rust file with inline tests is Product; Parse still finds them.
const (
	Product Role = iota
	// Tests is a file from which a runner collects tests.
	Tests
	// Support is the tests' data, golden files and shared code.
	Support
	// Config steers a runner or a linter, or takes its place.
	Config
)

// Names of folders.
const (
	// ownData belongs to tests wherever it lies, and looseData only below a folder of tests.
	ownData   = "testdata test-data test_data __fixtures__ test-fixtures test_fixtures __snapshots__"
	looseData = "fixtures golden goldens"
	// testFolders leaves out spec, which as often holds a Go package or an API description.
	testFolders = "test tests __tests__ e2e Tests unittests"
)

// RoleOf tells a file's role from its path.
func RoleOf(file string) Role {
	switch {
	case isGolden(file) || isBelow(file, ownData+" __mocks__"):
		return Support
	case lang.IsRunnerConfig(file) || recipe.DefinesTasks(file) || Shadows(file):
		return Config
	case lang.NamedLikeTest(file):
		return Tests
	case !isBelow(file, testFolders+" spec") || lang.Of(file).NotTests.Match(file):
		return Product
	case lang.Of(file).WholeTestFolders && !IsData(file):
		return Tests
	case path.Ext(file) == ".md" || !isBelow(file, testFolders):
		return Product
	}
	return Support
}

func isBelow(file, folders string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(name string) bool { return cmdline.Among(name, folders) })
}

func isGolden(file string) bool { return cmdline.Among(path.Ext(file), ".golden .snap") }

// IsData reports whether the path is in a folder of fixtures, or is a golden file.
func IsData(file string) bool { return isGolden(file) || isBelow(file, ownData+" "+looseData) }

// Shadows reports whether a file at this path is loaded in place of a runner, or before it.
func Shadows(file string) bool { return lang.Shadows(file) }
