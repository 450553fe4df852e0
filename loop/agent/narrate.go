package agent

import (
	"bytes"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"oac-guard/state/host"
)

// Narrate tells, a line at a time, what the agent of a call has said and done since an offset in its output.
func Narrate(files string, from int64) (lines []string, next int64) {
	file, err := os.Open(filepath.Join(files, StdoutFile))
	if err != nil {
		return nil, from
	}
	defer file.Close() //nolint:errcheck // It is only read.

	data, _ := io.ReadAll(io.NewSectionReader(file, from, math.MaxInt64-from)) // The next look tries again.
	data = data[:bytes.LastIndexByte(data, '\n')+1]
	for line := range strings.Lines(string(data)) {
		for _, told := range narrateLine(line) {
			if told = host.Clip(told, host.MaxDetail); told != "" {
				lines = append(lines, told)
			}
		}
	}
	return lines, from + int64(len(data))
}

// narrateLine asks each host in turn, since an agent command may pass on the events of any.
func narrateLine(line string) []string {
	event := host.Object(line)
	if !event.Get("type").Exists() {
		return []string{line}
	}
	for _, h := range host.All() {
		if told := h.Narrate(event); slices.ContainsFunc(told, func(text string) bool { return text != "" }) {
			return told
		}
	}
	return nil
}
