package evidence

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"oac-guard/guards/lang"
	"oac-guard/state"
)

// NewlyFailing lists the tests that fail after but did not before, or else the new errors of a compiler or linter.
// It is empty when after passed, and when a command that failed before still fails without naming anything new.
// If after names nothing where before passed, or where before got as far as its tests and after does not, it holds one
// entry that stands for the whole command.
func NewlyFailing(before, after Outcome) []string {
	if after.Passed {
		return nil
	}
	if tests := without(after.Failing, before.Failing); len(tests) > 0 {
		return tests
	}
	if errors := without(after.Errors, before.Errors); len(errors) > 0 {
		return errors
	}
	if before.Passed || stopsSooner(before, after) {
		return []string{"the command as a whole"}
	}
	return nil
}

func stopsSooner(before, after Outcome) bool {
	reachesTests := ranTests(after) || after.NoTests
	return len(before.Failing) > 0 && namesNothing(after) && !reachesTests
}

func namesNothing(o Outcome) bool { return len(o.Failing)+len(o.Errors) == 0 }
func ranTests(o Outcome) bool     { return o.Tested || o.Ran+o.Packages > 0 }

// Comparison is a check's outcome on a candidate, held against that on the base.
type Comparison struct {
	// Worse names what the attempt made fail.
	Worse []string
	// surfaced names failures that are new to the output, but that something now mended may have hidden.
	surfaced []string
	// unread is set when the check is still red, and its output does not name all that fails.
	unread  bool
	excerpt string
}

// Compare tells what an attempt made worse from what was wrong already. Of a check that was green, any failure is worse.
func Compare(before, after Outcome, changes []Change) Comparison {
	if after.Passed || before.Passed || stopsSooner(before, after) {
		return Comparison{Worse: NewlyFailing(before, after)}
	}
	c := Comparison{unread: after.Unread || after.Partial, excerpt: after.Excerpt}
	c.sortTests(before, after, changes)
	c.sortErrors(before, after, changes)
	return c
}

// NeedsCloserLook reports whether the names that a run remembers of a red check are too little to compare with.
// They do not say how often each came up, and an older program may have read fewer.
func NeedsCloserLook(before, after Outcome, changes []Change) bool {
	if after.Passed {
		return false
	}
	hasNamesakes := after.Failed > len(after.Failing)
	return hasNamesakes || len(NewlyFailing(before, after)) > 0 || slices.ContainsFunc(after.Problems, newLinesOf(changes).hold)
}

func (c *Comparison) sortTests(before, after Outcome, changes []Change) {
	fresh := without(after.Failing, before.Failing)
	if len(fresh) == 0 {
		if before.Failed > 0 && after.Failed > before.Failed && !after.Unread {
			c.Worse = []string{fmt.Sprintf("%d tests fail where %d did", after.Failed, before.Failed)}
		}
		return
	}
	loadsMore := slices.ContainsFunc(without(before.Failing, after.Failing), lang.IsLoadFailure)
	getsFurther := !ranTests(before) && len(without(before.Errors, after.Errors)) > 0
	if !loadsMore && !getsFurther {
		c.Worse = fresh
		return
	}
	tests := newLedger(changes)
	for _, name := range fresh {
		if lang.IsLoadFailure(name) || tests.isNew(name) || tests.isEdited(name) {
			c.Worse = append(c.Worse, name)
		} else {
			c.surfaced = append(c.surfaced, name)
		}
	}
}

// sortErrors goes by where each error is that comes up more often than before.
func (c *Comparison) sortErrors(before, after Outcome, changes []Change) {
	counts := countErrors(before)
	oldKinds := map[string]bool{}
	for _, text := range before.Errors {
		oldKinds[kindOfError(text)] = true
	}
	countsNow := countErrors(after)
	somethingMended := slices.ContainsFunc(before.Errors, func(text string) bool { return countsNow[text] < counts[text] })
	newLines := newLinesOf(changes)
	for _, text := range after.Errors {
		// Of a remembered outcome it is only known that an error came up.
		repeatsUnknown := len(before.Problems) == 0 && counts[text] > 0
		if countsNow[text] <= counts[text] || repeatsUnknown {
			continue
		}
		isWritten := slices.ContainsFunc(after.Problems, func(p lang.Problem) bool { return p.String() == text && newLines.hold(p) })
		switch {
		case isWritten:
			c.Worse = append(c.Worse, text)
		case oldKinds[kindOfError(text)]:
			// A linter shows only a few of each kind, and not always the same few.
		case somethingMended:
			c.surfaced = append(c.surfaced, text)
		default:
			c.Worse = append(c.Worse, text)
		}
	}
}

func countErrors(o Outcome) map[string]int {
	counts := map[string]int{}
	for _, problem := range o.Problems {
		counts[problem.String()]++
	}
	for _, text := range o.Errors {
		counts[text] = max(counts[text], 1)
	}
	return counts
}

// kindOfError is an entry of Outcome.Errors without its file.
func kindOfError(text string) string {
	if _, message, hasFile := strings.Cut(text, ": "); hasFile {
		return message
	}
	return text
}

// newLines finds the lines that an attempt wrote. One that it only moved, within a file or to another, is not new.
type newLines struct {
	changes []Change
	numbers map[string]map[int]bool
}

func newLinesOf(changes []Change) *newLines { return &newLines{changes: changes} }

func (n *newLines) find() {
	removed := map[string]int{}
	added := map[string][]line{}
	for _, c := range n.changes {
		var gone []line
		added[c.Path], gone = c.lines()
		for _, l := range gone {
			removed[strings.TrimSpace(l.text)]++
		}
	}
	n.numbers = map[string]map[int]bool{}
	for _, c := range n.changes {
		n.numbers[c.Path] = map[int]bool{}
		for _, l := range added[c.Path] {
			text := strings.TrimSpace(l.text)
			removed[text]--
			n.numbers[c.Path][l.number] = removed[text] < 0
		}
	}
}

// hold reports whether the problem is on a new line. A tool may name the file from a folder below the top.
func (n *newLines) hold(p lang.Problem) bool {
	if n.numbers == nil {
		n.find()
	}
	for file, numbers := range n.numbers {
		if numbers[p.Line] && strings.HasSuffix("/"+file, "/"+path.Clean(p.File)) {
			return true
		}
	}
	return false
}

// Findings are the doubts that are left about a check that is no worse.
func (c Comparison) Findings(command string) []state.Finding {
	const (
		surfaced = "Did this change cause these failures? `%s` was red before, where what is now mended may have hidden them: %s"
		unread   = "Does `%s` fail only as it did before this change? It was red then too, and its output does not name all that fails"
	)
	switch {
	case len(c.surfaced) > 0:
		return []state.Finding{state.Notef(RuleSurfaced, surfaced, command, Few(c.surfaced)).Showing(c.excerpt)}
	case c.unread:
		return []state.Finding{state.Notef(RuleUnread, unread, command).Showing(c.excerpt)}
	}
	return nil
}
