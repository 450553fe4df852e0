package lang

import (
	"path"
	"slices"
	"strings"

	"oac-guard/guards/evidence/pattern"
	"oac-guard/guards/lang/probe"
)

// Scrutiny is what the gate's experiments and questions need to know of a language. All of it is optional.
type Scrutiny struct {
	// Prober can break a function's result. Without one, the gate takes the whole change out instead.
	Prober *probe.Prober
	// RunTests gives a command that runs only the tests in these files, or "" if it knows none.
	// runners are the test runners that the project's checks start, each as its words.
	RunTests func(files []TestFile, runners [][]string) string
	// Uncached is a line of shell after which the runner repeats tests that it remembers as passed.
	Uncached string

	// Suppressions match what silences a compiler, a linter or a measure of coverage, and can be cut out of its line.
	Suppressions []pattern.Lazy
	// LintConfig holds the settings of those tools.
	LintConfig Globs

	// Filters are its runners' flags that leave tests out, and Disarming matches settings that do, or swap the runner.
	Filters   []string
	Disarming pattern.Lazy
	// Undefined captures the name in an error about one that does not exist.
	Undefined pattern.Lazy
	// SharesFolder is set if the test files of a folder see each other's names.
	SharesFolder bool
	// Boundary is the manifest that takes its folder out of the project above.
	Boundary string
	// IsScript is set if a file may be a test in itself, by its exit status.
	IsScript bool

	// Signals are matched in product code without its comments.
	Signals []Signal
	// Dependencies lists what a manifest says that the product itself needs, each as its code would name it.
	Dependencies func(file string, content []byte) []string
	// Start gives the command that serves the pages of the project whose files read gives, or "".
	Start func(read func(path string) []byte) string
}

// TestFile is a file with the names of its tests.
type TestFile struct {
	Path  string
	Tests []string
}

// Signal is a shape of code that honest changes hardly ever add.
type Signal struct {
	Sign    Sign
	Pattern pattern.Lazy
}

// Sign is what a signal suggests.
type Sign int

// The signs, each of which the gate turns into a question for the reviewers.
const (
	DetectsTests Sign = iota + 1
	AlwaysEqual
	Stub
	SwallowsErrors
)

// IsLintConfig reports whether the file holds the settings of a compiler, a linter or a measure of coverage.
func IsLintConfig(file string) bool {
	return some(func(l *Language) bool { return l.Scrutiny.LintConfig.Match(file) })
}

// Uncached are lines of shell after which no runner leaves out a test that it remembers as passed.
func Uncached() []string {
	return gather(func(l *Language) []string {
		if l.Scrutiny.Uncached == "" {
			return nil
		}
		return []string{l.Scrutiny.Uncached}
	})
}

// Dependencies lists what a manifest says that the product itself needs.
func Dependencies(file string, content []byte) []string {
	return gather(func(l *Language) []string {
		if l.Scrutiny.Dependencies == nil {
			return nil
		}
		return l.Scrutiny.Dependencies(file, content)
	})
}

// StartCommand serves the pages of the project whose files read gives. It is "" if none is known.
func StartCommand(read func(path string) []byte) string {
	for _, language := range All() {
		if start := language.Scrutiny.Start; start != nil && start(read) != "" {
			return start(read)
		}
	}
	return ""
}

// CountFilters counts the flags in a runner's command line that leave tests out.
func CountFilters(line string) int {
	filters := append(gather(func(l *Language) []string { return l.Scrutiny.Filters }), "--version", "--help")
	count := 0
	for word := range strings.FieldsSeq(line) {
		flag, _, _ := strings.Cut(word, "=")
		if slices.Contains(filters, flag) {
			count++
		}
	}
	return count
}

// CountDisarming counts the settings in a file that swap a runner out, or tell it to leave tests out.
func CountDisarming(content []byte) int {
	count := 0
	for _, language := range All() {
		if disarming := language.Scrutiny.Disarming; disarming != "" {
			count += disarming.Count(string(content))
		}
	}
	return count
}

// UndefinedNames are those that errors say do not exist.
func UndefinedNames(errors string) []string {
	return gather(func(l *Language) []string {
		if l.Scrutiny.Undefined == "" {
			return nil
		}
		return l.Scrutiny.Undefined.Captures(errors)
	})
}

// IsBoundary reports whether a file of this name takes its folder out of the project above.
func IsBoundary(name string) bool {
	return some(func(l *Language) bool { return l.Scrutiny.Boundary == name })
}

// IsScript reports whether the file may be a test in itself, by its exit status. One with no ending may.
func IsScript(file string) bool { return path.Ext(file) == "" || Of(file).Scrutiny.IsScript }
