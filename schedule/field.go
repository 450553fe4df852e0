package schedule

import (
	"strconv"
	"strings"
)

// field is one of a cron expression's five.
type field struct {
	text string
	// bits has one for each value at which the field fires.
	bits      uint64
	low, high int
}

func (f field) values() []int {
	var values []int
	for v := f.low; v <= f.high; v++ {
		if f.bits&(1<<v) != 0 {
			values = append(values, v)
		}
	}
	return values
}

func (f field) all() bool { return len(f.values()) == f.high-f.low+1 }

// widened is the field with every value.
func (f field) widened() field { return field{text: "*", bits: ^uint64(0), low: f.low, high: f.high} }

// list writes the values with commas between them, or * for all.
func (f field) list(name func(int) string) string {
	if f.all() {
		return "*"
	}
	var names []string
	for _, v := range f.values() {
		names = append(names, name(v))
	}
	return strings.Join(names, ",")
}

// portable keeps the field's spelling if every cron reads it, and else spells its values out.
func (f field) portable() string {
	for item := range strings.SplitSeq(f.text, ",") {
		if !f.isPortable(item) {
			return f.list(strconv.Itoa)
		}
	}
	return f.text
}

// isPortable is true of "5", "1-5", "*", "1-5/2" and "*/2", and not of "mon", "?" or "5/2".
func (f field) isPortable(item string) bool {
	span, step, hasStep := strings.Cut(item, "/")
	if hasStep && !f.isNumber(step) {
		return false
	}
	if span == "*" {
		return true
	}
	if from, to, isRange := strings.Cut(span, "-"); isRange {
		return f.isNumber(from) && f.isNumber(to)
	}
	return f.isNumber(span) && !hasStep
}

func (f field) isNumber(text string) bool {
	n, err := strconv.ParseUint(text, 10, 8)
	return err == nil && len(text) <= 2 && int(n) <= f.high
}
