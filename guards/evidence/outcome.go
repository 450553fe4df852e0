package evidence

import (
	"strings"

	"oac-guard/guards/evidence/pattern"
)

// Outcome is what one run of a command showed. It is stored as JSON.
type Outcome struct {
	// Passed: the command exited 0, and no runner's summary reports a failure that a script swallowed.
	// It says nothing of NoTests: a check passes on Passed alone, and a verify needs Passed && !NoTests.
	Passed bool `json:"passed"`
	// NoTests: a test runner ran, and no test did. The exit status may be 0 (go, cargo) or not (pytest, jest).
	NoTests bool `json:"no_tests,omitempty"`
	// CannotRun: a program, a make target or a package script is missing.
	CannotRun bool `json:"cannot_run,omitempty"`
	// Ran counts the tests that passed or failed. It is 0 when unknown, unless NoTests is set.
	Ran int `json:"ran,omitempty"`
	// Skipped counts the tests that were collected and did not run, where the runner says.
	Skipped int `json:"skipped,omitempty"`
	// Packages counts the Go packages that have tests, since go test counts tests only with -v.
	Packages int `json:"packages,omitempty"`
	// Failing names the tests that failed, and the packages or files that did not build or load. Sorted.
	Failing []string `json:"failing,omitempty"`
	// Errors are the messages of compilers, linters and loaders, without line numbers. Sorted.
	Errors []string `json:"errors,omitempty"`
	// Excerpt is at most 2 KB of output that shows the failure. It is empty when tests ran and passed.
	Excerpt string `json:"excerpt,omitempty"`
}

const (
	maxExcerpt = 2000
	// maxOutput bounds what is read: the start and the end of anything longer.
	maxOutput = 4 << 20

	colour         pattern.Lazy = `\x1b\[[0-9;?]*[A-Za-z]|\r`
	missingProgram pattern.Lazy = `: (?:command )?not found$|No rule to make target '[^']*'\.  Stop|no makefile found|Missing script:|: No module named \w+$|^make.*Error 127$`
	expectsFailure pattern.Lazy = `!|\|\||\$\?|grep|\bif |rerun|retr[yi]`
	wantsNoTests   pattern.Lazy = `-run[= ]['"]?(?:\^?\$|(?i:none|x{3,})\b)|-bench\b|--no-run|--collect-only|--?list\b`
	failureLine    pattern.Lazy = `^\s*(?:--- FAIL|not ok |● |✖ |FAIL\b|ERROR\b|panic:|Traceback|error(?:\[\w+\])?:|---- .* ----$|=+ (?:FAILURES|ERRORS)|\d+ failing|\S+:\d+:\d+: )`
)

// ReadOutcome reads a command's exit status and its output (stdout and stderr together). It knows go test, pytest,
// unittest, node --test, jest, vitest, mocha, cargo test and TAP (bats), whatever started them.
func ReadOutcome(command string, exit int, output []byte) Outcome {
	text := string(output)
	if len(text) > maxOutput {
		text = text[:maxOutput/2] + "\n" + text[len(text)-maxOutput/2:]
	}
	text = unwrapGoJSON(colour.Re().ReplaceAllString(text, ""))
	seen := readRunners(text)
	outcome := Outcome{
		Passed:    exit == 0 && (!seen.failed || expectsFailure.In(command)),
		CannotRun: exit != 0 && seen.ran+seen.packages == 0 && (exit == 126 || exit == 127 || missingProgram.In(text)),
		Ran:       seen.ran,
		Packages:  seen.packages,
	}
	if !outcome.Passed {
		outcome.Failing, outcome.Errors = failingIn(text), errorsIn(text)
	}
	outcome.NoTests = seen.runner && !seen.some && len(outcome.Failing)+len(outcome.Errors) == 0 && !wantsNoTests.In(command)
	if !outcome.Passed || outcome.NoTests {
		outcome.Excerpt = excerpt(text)
	}
	return outcome
}

// excerpt keeps the first failure and the summary at the end.
func excerpt(text string) string {
	const gap, tail = "\n[…]\n", 500
	text = strings.TrimSpace(strings.ToValidUTF8(text, "?"))
	if len(text) <= maxExcerpt {
		return text
	}
	first := failureLine.Re().FindStringIndex(text)
	if first == nil || len(text)-first[0] <= maxExcerpt {
		return strings.ToValidUTF8(text[len(text)-maxExcerpt:], "")
	}
	return strings.ToValidUTF8(text[first[0]:][:maxExcerpt-tail-len(gap)]+gap+text[len(text)-tail:], "")
}
