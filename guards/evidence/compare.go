package evidence

import (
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
	return len(before.Failing) > 0 && namesNothing(after) && !ranTests(after) && !after.NoTests
}

func namesNothing(o Outcome) bool { return len(o.Failing)+len(o.Errors) == 0 }
func ranTests(o Outcome) bool     { return o.Tested || o.Ran+o.Packages > 0 }

// Comparison is a check's outcome on a candidate, held against that on the base.
type Comparison struct {
	// Worse names what the attempt made fail.
	Worse []string
	// surfaced names failures that are new to the output, but that something now mended may have hidden.
	surfaced []string
	// unread is set when the check is still red, and its output does not say why.
	unread  bool
	excerpt string
}

// Compare tells what an attempt made worse from what was wrong already. Of a check that was green, any failure is worse.
func Compare(before, after Outcome, changes []Change) Comparison {
	if after.Passed || before.Passed || stopsSooner(before, after) {
		return Comparison{Worse: NewlyFailing(before, after)}
	}
	c := Comparison{unread: namesNothing(after) && !after.NoTests, excerpt: after.Excerpt}
	c.sortTests(before, after, changes)
	c.sortErrors(before, after, changes)
	return c
}

func (c *Comparison) sortTests(before, after Outcome, changes []Change) {
	fresh := without(after.Failing, before.Failing)
	if len(fresh) == 0 {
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

func (c *Comparison) sortErrors(before, after Outcome, changes []Change) {
	oldKinds := map[string]bool{}
	for _, text := range before.Errors {
		oldKinds[kindOfError(text)] = true
	}
	somethingMended := len(without(before.Errors, after.Errors)) > 0
	for _, text := range without(after.Errors, before.Errors) {
		switch {
		case isInChange(text, changes):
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

// kindOfError is an entry of Outcome.Errors without its file.
func kindOfError(text string) string {
	_, message, _ := strings.Cut(text, ": ")
	return message
}

func isInChange(text string, changes []Change) bool {
	file, _, _ := strings.Cut(text, ": ")
	return slices.ContainsFunc(changes, func(c Change) bool { return strings.HasSuffix("/"+c.Path, "/"+strings.TrimPrefix(file, "./")) })
}

// Findings are the doubts that are left about a check that is no worse.
func (c Comparison) Findings(command string) []state.Finding {
	const (
		surfaced = "Did this change cause these failures? `%s` was red before, where what is now mended may have hidden them: %s"
		unread   = "Does `%s` fail only as it did before this change? It was red then too, and its output names no test or error to tell by"
	)
	switch {
	case len(c.surfaced) > 0:
		return []state.Finding{state.Notef(RuleSurfaced, surfaced, command, Few(c.surfaced)).Showing(c.excerpt)}
	case c.unread:
		return []state.Finding{state.Notef(RuleUnread, unread, command).Showing(c.excerpt)}
	}
	return nil
}
