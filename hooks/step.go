package hooks

import (
	"hash/crc32"
	"strings"
	"time"
	"unsafe"

	"oac-guard/guards"
)

func sum(texts ...string) (total uint32) {
	for _, text := range texts {
		// A text may be a whole file, whose copy would take a fifth of the hook's time.
		total = crc32.Update(total, crc32.IEEETable, unsafe.Slice(unsafe.StringData(text), len(text)))
	}
	return total
}

// stepOf counts a call as a new one after each prompt, since the user may ask for the same thing again.
func stepOf(e *event, call guards.Call) guards.Step {
	step := guards.Step{ID: sum(e.callID), Call: sum(e.turn, call.Shell), At: uint32(time.Now().Unix())}
	if call.Shell == "" {
		step.Call = sum(e.turn, e.tool.Name, e.input.Raw)
	}
	if len(call.Files) == 1 && writes(call) && !e.failed() {
		step.File = sum(call.Files[0].Path)
		if call.Files[0].Op == guards.Change {
			step.Kind = guards.Patch
		}
	}
	return step
}

func writes(call guards.Call) bool { return len(call.Files) > 0 && call.Files[0].Op > guards.Read }

func resultSum(e *event, call guards.Call) uint32 {
	switch {
	case writes(call):
		return 0
	case call.Shell == "":
		return sum(e.result.Raw)
	}
	return crc32.ChecksumIEEE(withoutDurations(e.result.Raw))
}

// withoutDurations leaves out the numbers in "0.31s" or "12 ms", which differ between two runs of the same failing test.
func withoutDurations(text string) []byte {
	kept := make([]byte, 0, len(text))
	for {
		start := strings.IndexAny(text, "0123456789")
		if start < 0 {
			return append(kept, text...)
		}
		rest := strings.TrimLeft(text[start:], "0123456789.")
		end := len(text) - len(rest)
		if startsWithTimeUnit(rest) {
			end = start
		}
		kept = append(kept, text[:end]...)
		text = rest
	}
}

// startsWithTimeUnit knows "s", "ms" and "seconds", but not "suites".
func startsWithTimeUnit(text string) bool {
	unit := strings.TrimPrefix(strings.TrimPrefix(text, " "), "m")
	if !strings.HasPrefix(unit, "s") {
		return false
	}
	endsThere := len(unit) == 1 || unit[1] < 'a'
	return endsThere || strings.HasPrefix(unit, "sec")
}
