package lang

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"oac-guard/guards/evidence/pattern"
)

// Quote joins words into a command for any POSIX shell.
func Quote(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		var err error
		if quoted[i], err = syntax.Quote(word, syntax.LangPOSIX); err != nil {
			// The library writes no line break as it is.
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

// withFiles makes a Scrutiny.RunTests for runners that take files as arguments. It keeps the project's own call, with
// the files in place of the tests that the call names.
func withFiles(runner pattern.Lazy) func([]TestFile, [][]string) string {
	return func(files []TestFile, runners [][]string) string {
		i := slices.IndexFunc(runners, func(words []string) bool { return runner.In(strings.Join(words, " ")) })
		if i < 0 {
			return ""
		}
		var paths []string
		for _, file := range files {
			paths = append(paths, file.Path)
		}
		call := runners[i]
		options := slices.DeleteFunc(slices.Clone(call[1:]), func(word string) bool { return namesTests(word, paths) })
		return Quote(slices.Concat(call[:1], options, paths)...)
	}
}

// namesTests reports whether an argument picks tests: a glob, a test file, or a folder that holds one of the files.
func namesTests(word string, files []string) bool {
	if strings.HasPrefix(word, "-") {
		return false
	}
	picked, _, _ := strings.Cut(word, "::")
	if strings.ContainsAny(picked, "*$") || NamedLikeTest(picked) {
		return true
	}
	folder := path.Clean(picked)
	return folder == "." || slices.ContainsFunc(files, func(file string) bool { return strings.HasPrefix(file+"/", folder+"/") })
}
