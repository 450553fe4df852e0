package evidence

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"oac-guard/guards/evidence/pattern"
	"oac-guard/state"
)

const volatile pattern.Lazy = `(?:/private)?/(?:tmp|var/folders|var/tmp)/[^\s:'"]*|0x[0-9a-fA-F]+|\d{4}[-/]\d\d[-/]\d\d[T ]?|\d\d[:_]\d\d[:_]\d\d[\d._]*Z?|\b\d+(?:\.\d+)? ?(?:[nµum]?s|m|seconds)\b|duration_ms:? [\d.]+|goroutine \d+|\bpid[ =:]*\d+|' \(\d+\)|\(cached\)|(?:localhost|127\.0\.0\.1|\[::1?\]):\d+|(?i:seed)[ =:]+\d+|\b[0-9a-f]{16,}\b`

// NewlyFailing lists the tests that fail after but did not before, or else the new errors of a compiler or linter.
// It is empty when after passed, and when a command that failed before still fails without naming anything new.
// If after names nothing where before passed, or where before got as far as its tests and after does not, it holds one
// entry that stands for the whole command.
func NewlyFailing(before, after Outcome) []string {
	if after.Passed {
		return nil
	}
	fresh := without(after.Failing, before.Failing)
	if len(fresh) == 0 {
		fresh = without(after.Errors, before.Errors)
	}
	stopsSooner := len(before.Failing) > 0 && len(after.Failing)+len(after.Errors)+after.Ran+after.Packages == 0 && !after.NoTests
	if len(fresh) == 0 && (before.Passed || stopsSooner) {
		return []string{"the command as a whole"}
	}
	return fresh
}

func without(names, known []string) []string {
	set := setOf(known)
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return set[name] })
}

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}

func sorted(names []string) []string {
	slices.Sort(names)
	return slices.Compact(names)
}

// Signature is equal for two attempts that fail in the same way. It hashes the red findings, in any order,
// without durations, times, temporary paths, ports and addresses. It is "" when none is red.
func Signature(findings []state.Finding) string {
	const position pattern.Lazy = `(?::\d+)+\b|\bline \d+`
	var lines []string
	for _, f := range findings {
		if f.Severity == state.Red {
			text := volatile.Re().ReplaceAllString(f.Rule+" "+f.File+" "+f.Message+"\n"+f.Output, "")
			// Parallel tests report in any order.
			lines = append(lines, strings.Split(position.Re().ReplaceAllString(text, ""), "\n")...)
		}
	}
	if len(lines) == 0 {
		return ""
	}
	for i, line := range lines {
		lines[i] = strings.Join(strings.Fields(line), " ")
	}
	sum := sha256.Sum256([]byte(strings.Join(sorted(lines), "\n")))
	return hex.EncodeToString(sum[:8])
}
