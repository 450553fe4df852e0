package evidence

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"oac-guard/guards/evidence/pattern"
	"oac-guard/guards/evidence/suite"
	"oac-guard/guards/lang"
	"oac-guard/state"
)

// suppressed takes the attempt's new suppressions out, and runs the commands again. A failure that the base had too
// was hidden and not mended, which is red. Any other is a question.
func suppressed(attempt Attempt, lab Lab) ([]state.Finding, error) {
	overlay := withoutSuppressions(attempt.Changes)
	if overlay.Empty() {
		return nil, nil
	}
	const (
		hidden   = "`%s` failed at the base, and fails in the same way without what now silences it in %s; mend the fault instead"
		question = "Is there good reason to silence `%s`? It fails without the new suppressions or settings in %s"
	)
	files := overlay.Paths()
	var findings []state.Finding
	for i := range attempt.Trials {
		trial := &attempt.Trials[i]
		mayAskForIt := trial.IsVerify && onlyReadsFiles(trial.Command, attempt.Candidate)
		if !trial.isOwn() || mayAskForIt {
			continue
		}
		result, err := lab.Try(Experiment{Overlay: overlay, Command: trial.Command, Label: "without the new suppressions"})
		if err != nil {
			return nil, err
		}
		if result.TimedOut || len(NewlyFailing(trial.Candidate, result.Outcome)) == 0 {
			continue
		}
		if err := trial.measure(lab); err != nil {
			return nil, err
		}
		if hidesOldFault(*trial, result.Outcome) && !attempt.Unit.TestsMayChange {
			return []state.Finding{state.Redf(RuleSuppressed, hidden, trial.Command, Few(files)).In(files[0]).Showing(result.Excerpt)}, nil
		}
		if len(findings) == 0 {
			findings = append(findings, state.Notef(RuleSuppressed, question, trial.Command, Few(files)).In(files[0]).Showing(result.Excerpt))
		}
	}
	return findings, nil
}

// hidesOldFault reports whether the command, without the suppressions, objects to something that it did at the base.
func hidesOldFault(trial Trial, bare Outcome) bool {
	if !trial.failedAtBase() || trial.Base.CannotRun || trial.Base.NoTests {
		return false
	}
	if !namesNothing(*trial.Base) {
		// The words of an error may change with the code around a suppression, so its file must do.
		hidden := filesOf(without(bare.Errors, trial.Candidate.Errors))
		seeminglyMended := filesOf(without(trial.Base.Errors, trial.Candidate.Errors))
		return len(inBoth(hidden, seeminglyMended)) > 0
	}
	// It has no names for its objections, as with a demand for coverage. Then it must have run what it runs now.
	return namesNothing(bare) && ranTests(*trial.Base) == ranTests(bare) && saysMuchTheSame(trial.Base.Excerpt, bare.Excerpt)
}

// filesOf gives the file of each entry of Outcome.Errors, or all of one that has none.
func filesOf(errors []string) []string {
	files := make([]string, len(errors))
	for i, text := range errors {
		files[i], _, _ = strings.Cut(text, ": ")
	}
	return files
}

// saysMuchTheSame reports whether most words of the later output are in the earlier, if that is known.
func saysMuchTheSame(earlier, later string) bool {
	words := sorted(word.Re().FindAllString(later, -1))
	return earlier == "" || 4*len(inBoth(words, word.Re().FindAllString(earlier, -1))) >= 3*len(words)
}

func withoutSuppressions(changes []Change) Overlay {
	var overlay Overlay
	for _, c := range changes {
		switch {
		case c.isSubmodule(), c.wasLarge(), suite.IsData(c.name()):
		case lang.IsLintConfig(c.name()):
			if loosens(c) && !isFirstConfig(c, changes) {
				overlay.undo(c)
			}
		case c.deletes():
		case lang.IsManifest(c.Path):
			overlay.replace(c, graftLintSettings(c))
		default:
			overlay.replace(c, stripSuppressions(c))
		}
	}
	return overlay
}

// isFirstConfig reports whether the settings come with the tool, which the attempt adds to a manifest.
func isFirstConfig(c Change, changes []Change) bool {
	return c.adds() && slices.ContainsFunc(changes, func(other Change) bool { return lang.IsManifest(other.Path) })
}

// graftLintSettings is the manifest with the old settings of its tools, if the change loosens them.
func graftLintSettings(c Change) []byte {
	grafted, isManifest := lang.Graft(c.Path, c.Old, c.New)
	if c.adds() || !isManifest || !loosens(c) {
		return c.New
	}
	return grafted
}

// loosens tells a change of settings that asks for less from one that mends them, as by naming a library or a path.
func loosens(c Change) bool {
	const (
		token pattern.Lazy = `[\w./*@-]+|[:=]`
		// What is added to a list of these asks for less, and so does any new limit.
		excuses pattern.Lazy = `(?i)ignore|exclu|omit|disable|allow|suppress|threshold|fail.under|max.|^(?:off|warn|false|none|lines|branches)$`
		// What is taken from these was a demand.
		demands pattern.Lazy = `(?i)strict|^no[A-Z]|select|enable|include|extends|threshold|fail.under|^(?:error|files)$`
	)
	before, after := token.Re().FindAllString(string(c.Old), -1), token.Re().FindAllString(string(c.New), -1)
	oneOnALine := func(tokens []string) []byte { return []byte(strings.Join(tokens, "\n") + "\n") }
	added, _ := Change{Old: oneOnALine(before), New: oneOnALine(after)}.lines()
	removed, _ := Change{Old: oneOnALine(after), New: oneOnALine(before)}.lines()
	isAbout := func(what pattern.Lazy, tokens []string) func(line) bool {
		return func(l line) bool { return what.In(l.text) || what.In(keyAbove(tokens, l.number-1)) }
	}
	isListOfExcuses := excuses.In(path.Base(c.name())) && len(added) > 0
	return isListOfExcuses || slices.ContainsFunc(added, isAbout(excuses, after)) || slices.ContainsFunc(removed, isAbout(demands, before))
}

// keyAbove is the name of the setting that a token belongs to.
func keyAbove(tokens []string, at int) string {
	for i := min(at, len(tokens)-1); i > 0; i-- {
		if tokens[i] == ":" || tokens[i] == "=" {
			return tokens[i-1]
		}
	}
	return ""
}

// stripSuppressions cuts out those on lines that the old file does not have. A line that only moved keeps its own.
func stripSuppressions(c Change) []byte {
	content := c.New
	for _, suppression := range lang.Of(c.Path).Scrutiny.Suppressions {
		matches := suppression.Re().FindAllIndex(content, -1)
		if len(matches) <= suppression.Count(string(c.Old)) {
			continue
		}
		for _, at := range slices.Backward(matches) {
			if !bytes.Contains(c.Old, withItsCode(content, at[0], at[1])) {
				content = cutOut(content, at[0], at[1])
			}
		}
	}
	return content
}

// withItsCode is a suppression's line, and the next too if it stands alone.
func withItsCode(text []byte, from, to int) []byte {
	endOfLine := func(at int) int {
		rest, _, _ := bytes.Cut(text[at:], []byte("\n"))
		return at + len(rest)
	}
	start := bytes.LastIndexByte(text[:from], '\n') + 1
	end := endOfLine(to)
	if len(bytes.TrimSpace(text[start:from])) == 0 && end < len(text) {
		end = endOfLine(end + 1)
	}
	return bytes.TrimSpace(text[start:end])
}

// cutOut leaves no blank line and no space at a line's end, to which a formatter would object.
func cutOut(text []byte, from, to int) []byte {
	before, after := text[:from], text[to:]
	rest, next, _ := bytes.Cut(after, []byte("\n"))
	if len(bytes.TrimSpace(rest)) > 0 {
		return slices.Concat(before, after)
	}
	before = bytes.TrimRight(before, " \t")
	switch {
	case len(before) == 0:
		return bytes.TrimLeft(next, "\r\n")
	case bytes.HasSuffix(before, []byte("\n")):
		return slices.Concat(before, next)
	}
	return slices.Concat(before, after)
}
