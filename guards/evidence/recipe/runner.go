// Package recipe owns what a command really runs: it follows the command through task runners such as make, through
// package scripts, and through shell scripts.
package recipe

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"oac-guard/guards/evidence/pattern"
	"oac-guard/guards/lang"
	"oac-guard/state/cmdline"
)

const (
	checkName    pattern.Lazy = `(?i)(?:^|[/_.:-])(?:(?:run)?tests?|specs?|checks?|verify|validate|lint|ci|smoke|e2e)(?:$|[/_.:-])`
	testName     pattern.Lazy = `(?i)(?:^|[/_.:-])(?:run)?tests?(?:$|[/_.:-])`
	interpreters pattern.Lazy = `^(?:(?:ba|da|z|k)?sh|source|\.|python[\d.]*|node|tsx|ts-node|ruby|perl|php)$`

	packageManagers = "npm pnpm yarn bun"
)

// Words are a call's words with quotes removed and wrappers such as env and npx dropped. Expansions stay as written.
func Words(call *syntax.CallExpr) []string {
	var words []string
	for _, word := range call.Args {
		words = append(words, strings.Map(dropQuote, asWritten(word)))
	}
	command, _ := cmdline.Unwrap(words)
	return command
}

func asWritten(word *syntax.Word) string {
	// A printer is costly to make, and most words are plain.
	if plain := word.Lit(); plain != "" {
		return plain
	}
	var text strings.Builder
	_ = syntax.NewPrinter().Print(&text, word) // A Builder takes every write.
	return text.String()
}

func dropQuote(char rune) rune {
	if char == '"' || char == '\'' {
		return -1
	}
	return char
}

// line is the call on one line, with the program's folder dropped.
func line(words []string) string {
	if len(words) == 0 {
		return ""
	}
	return strings.Join(slices.Concat([]string{path.Base(words[0])}, words[1:]), " ")
}

// RunsTests reports whether the call starts a known test runner.
func RunsTests(words []string) bool { return lang.RunsTests(words) }

// IsCheck reports whether the call's exit status is a verdict on the project: a runner, a build, or a script named like a check.
func IsCheck(words []string) bool {
	if len(words) == 0 {
		return false
	}
	program := path.Base(words[0])
	runsTasks := cmdline.Among(program, packageManagers) || taskRunnerNamed(program) != nil
	if runsTasks && slices.ContainsFunc(words[1:], NamedLikeCheck) {
		return true
	}
	return RunsTests(words) || lang.Compiles(words) || NamedLikeCheck(scriptOf(words))
}

// NamedLikeCheck reports whether a path or a target says that it tests, checks or verifies.
func NamedLikeCheck(name string) bool { return checkName.In(name) }

// NamedLikeTest reports whether a path or a target says that it tests.
func NamedLikeTest(name string) bool { return testName.In(name) }

// scriptOf is the file that the call runs, directly or through an interpreter, or "".
func scriptOf(words []string) string {
	if !interpreters.In(path.Base(words[0])) {
		if strings.Contains(words[0], "/") {
			return words[0]
		}
		return ""
	}
	for _, word := range words[1:] {
		if cmdline.Among(word, "-c -m -n") {
			return ""
		}
		if !strings.HasPrefix(word, "-") && word != "pipefail" {
			return word
		}
	}
	return ""
}
