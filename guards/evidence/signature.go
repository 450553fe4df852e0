package evidence

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"oac-guard/guards/evidence/pattern"
	"oac-guard/state"
)

// What differs between two runs that fail in the same way.
const (
	tempPath  pattern.Lazy = `(?:/private)?/(?:tmp|var/folders|var/tmp)/[^\s:'"]*`            // /tmp/x123/a.txt
	timestamp pattern.Lazy = `\d{4}[-/]\d\d[-/]\d\d[T ]?|\d\d[:_]\d\d[:_]\d\d[\d._]*Z?`       // 2024-01-02T10:11:12Z
	duration  pattern.Lazy = `\b\d+(?:\.\d+)? ?(?:[nµum]?s|m|seconds)\b|duration_ms:? [\d.]+` // 0.03s
	processID pattern.Lazy = `goroutine \d+|\bpid[ =:]*\d+|' \(\d+\)`                         // pid 123
	address   pattern.Lazy = `0x[0-9a-fA-F]+|(?:localhost|127\.0\.0\.1|\[::1?\]):\d+`         // localhost:41234
	randomID  pattern.Lazy = `(?i:seed)[ =:]+\d+|\b[0-9a-f]{16,}\b|\(cached\)`                // seed=42
	volatile               = tempPath + "|" + timestamp + "|" + duration + "|" + processID + "|" + address + "|" + randomID
)

func steadyPart(text string) string { return volatile.Re().ReplaceAllString(text, "") }

// Signature is equal for two attempts that fail in the same way. It hashes the red findings, in any order,
// without durations, times, temporary paths, ports and addresses. It is "" when none is red.
func Signature(findings []state.Finding) string {
	const lineNumber pattern.Lazy = `(?::\d+)+\b|\bline \d+` // a.go:3:14
	var lines []string
	for _, f := range state.Only(findings, state.Red) {
		text := steadyPart(f.Rule + " " + f.File + " " + f.Message + "\n" + f.Output)
		for line := range strings.SplitSeq(lineNumber.Re().ReplaceAllString(text, ""), "\n") {
			lines = append(lines, strings.Join(strings.Fields(line), " "))
		}
	}
	if len(lines) == 0 {
		return ""
	}
	// Parallel tests report in any order.
	sum := sha256.Sum256([]byte(strings.Join(sorted(lines), "\n")))
	return hex.EncodeToString(sum[:8])
}
