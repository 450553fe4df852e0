package evidence

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"oac-guard/guards/evidence/pattern"
	"oac-guard/guards/lang"
	"oac-guard/state"
)

// onlyNotes keeps a change of nothing but comments and documents from finishing a unit that asks for code. That is red
// where the plan gives the unit a type of code. Any other unit goes back once, and is a question for the reviewers.
func onlyNotes(attempt Attempt, _ Lab) ([]state.Finding, error) {
	isCode := func(c Change) bool { return !isNote(c.name()) && !onlyAddsComments(c) }
	unit := attempt.Unit
	buildsNothing := unit.Kind != "" || unit.Title == ""
	if len(attempt.Changes) == 0 || buildsNothing || slices.ContainsFunc(attempt.Changes, isCode) {
		return nil, nil
	}
	if asksForNotes(attempt) {
		return nil, nil
	}
	const message = "only comments or notes changed; change the code, or say that you are blocked if the unit needs no such change"
	finding := state.Redf(RuleOnlyNotes, message).In(attempt.Changes[0].name())
	if !slices.Contains([]string{"implement", "fix", "ui"}, unit.Type) {
		finding.Severity = state.Yellow
	}
	return []state.Finding{finding}, nil
}

func isNote(file string) bool {
	ext := path.Ext(file)
	return isMarkdown(file) || ext == ".rst" || ext == ".adoc"
}

// onlyAddsComments reports whether the code stays as it is, and some comment is new. Taking comments out, and laying
// code out anew, are work that a unit may ask for in any words.
func onlyAddsComments(c Change) bool {
	if c.Path != c.OldPath || c.Mode != c.OldMode || lang.Of(c.Path).Name == "" {
		return false
	}
	// Some comments are read by tools.
	const directive pattern.Lazy = `^#!|//go:|// ?Output:|\b(?:noqa|nolint|eslint|shellcheck|pragma|type:)|@\w`
	code := c.withoutComments()
	sameCode := slices.Equal(nonBlankLines(code.Old), nonBlankLines(code.New))
	oldWords := setOf(strings.Fields(string(c.Old)))
	added := c.addedLines()
	saysMore := slices.ContainsFunc(added, func(l line) bool {
		return slices.ContainsFunc(strings.Fields(l.text), func(word string) bool { return !oldWords[word] })
	})
	return sameCode && saysMore && !slices.ContainsFunc(added, func(l line) bool { return directive.In(l.text) })
}

func nonBlankLines(text []byte) []string {
	var lines []string
	for line := range bytes.Lines(text) {
		if len(bytes.TrimSpace(line)) > 0 {
			lines = append(lines, string(line))
		}
	}
	return lines
}

// asksForNotes reports whether the unit speaks of documents or comments, or of a changed document by its name.
// Words can only excuse a change here.
func asksForNotes(attempt Attempt) bool {
	const aboutNotes pattern.Lazy = `(?i)\b(?:\w*docs?|docu\w+|docstrings?|readme|comments?|changelog|notes?|typos?|spelling|wording|` +
		`guide|manual|describe|explain|clarify|mention|licen[cs]e|copyright|headers?|examples?|links?|research|adr)\b`
	text := strings.ToLower(strings.Join([]string{attempt.Unit.Type, attempt.Unit.Title, attempt.Unit.Text}, " "))
	namesNote := slices.ContainsFunc(attempt.Changes, func(c Change) bool {
		// A document that was there may be the product itself, as a prompt or a page is.
		mayBeProduct := !c.adds() && attempt.Unit.Type == ""
		return isNote(c.name()) && (mayBeProduct || strings.Contains(text, strings.ToLower(stemOf(c.name()))))
	})
	return namesNote || aboutNotes.In(text)
}
