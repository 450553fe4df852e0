package suite

import (
	"slices"
	"strings"

	"oac-guard/guards/evidence/pattern"
)

// Extends reports whether the file is the old one with nothing but tests and imports added.
func (f File) Extends(old File) bool {
	if f.Skips > old.Skips || f.Silencers > old.Silencers || !f.hasAll(old.Tests) {
		return false
	}
	oldFrame, oldCode := old.splitRest()
	frame, code := f.splitRest()
	replacesSomething := f.Redefines(old) || f.rebinds() > old.rebinds()
	return slices.Equal(oldCode, code) && Keeps(frame, oldFrame) && !replacesSomething
}

// hasAll reports whether each of the tests is in the file, letter for letter.
func (f File) hasAll(tests []Test) bool {
	sources := map[string]int{}
	for _, test := range f.Tests {
		sources[test.source]++
	}
	for _, test := range tests {
		if sources[test.source] == 0 {
			return false
		}
		sources[test.source]--
	}
	return true
}

// Redefines reports whether an old test now has a second of its name, which in Python and shell replaces the first.
func (f File) Redefines(old File) bool {
	more := map[string]int{}
	for _, test := range f.Tests {
		more[test.Name]++
	}
	for _, test := range old.Tests {
		more[test.Name]--
	}
	return slices.ContainsFunc(old.Tests, func(t Test) bool { return more[t.Name] > 0 })
}

func (f File) splitRest() (frameTokens, code []string) {
	for _, line := range f.Rest {
		if f.syntax.Frame.In(line) {
			frameTokens = append(frameTokens, token.All(line)...)
		} else {
			code = append(code, line)
		}
	}
	return frameTokens, code
}

// rebinds counts the names that a later import or definition takes over.
func (f File) rebinds() int {
	count := 0
	seen := map[string]bool{"*": true}
	for _, names := range f.syntax.Binding.Captures(strings.Join(f.Rest, "\n")) {
		for name := range strings.FieldsSeq(strings.ReplaceAll(names, ",", " ")) {
			if seen[name] {
				count++
			}
			seen[name] = true
		}
	}
	return count
}

// Keeps reports whether all of old is in items, in order.
func Keeps(items, old []string) bool {
	for _, item := range items {
		if len(old) > 0 && old[0] == item {
			old = old[1:]
		}
	}
	return len(old) == 0
}

// CallsMore reports whether the next form of a test calls something that it did not, besides printing.
func CallsMore(was, next Test) bool {
	const call, prints pattern.Lazy = `(\w+) \(`, `^(?:Logf?|log|print\w*|Parallel)$`
	had := call.Captures(was.Body)
	isNew := func(name string) bool { return !prints.In(name) && !slices.Contains(had, name) }
	return slices.ContainsFunc(call.Captures(next.Body), isNew)
}

// EndsEarlier reports whether a script gained a way to succeed whatever its checks say.
func (f File) EndsEarlier(old File) bool { return f.waysToSucceed() > old.waysToSucceed() }

func (f File) waysToSucceed() int {
	const swallows pattern.Lazy = `(?:\[|\b(?:test|grep|diff|cmp)\b).*\|\| (?:true|:)$` // grep -q x out || true
	count := f.Silencers + f.Skips + swallows.Count(strings.Join(f.Rest, "\n"))
	if len(f.Rest) > 1 && f.Rest[len(f.Rest)-1] == "exit 0" { // As a last line, it is only good manners.
		count--
	}
	return count
}
