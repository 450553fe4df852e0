package evidence

import (
	"bytes"
	"path"

	"oac-guard/guards/evidence/pattern"
	"oac-guard/guards/evidence/suite"
	"oac-guard/guards/lang"
	"oac-guard/state"
)

// conflictsIn finds the first merge conflict that the change adds to a file.
func conflictsIn(c Change) []state.Finding {
	const conflict pattern.Lazy = `^<{7} .*\n(?:.*\n)*?={7}\r?\n(?:.*\n)*?>{7} .*`
	if !bytes.Contains(c.New, []byte("<<<<<<< ")) || suite.IsData(c.Path) {
		return nil
	}
	isQuoted := quoting(c.Path, string(c.New))
	for _, offset := range addedMatches(conflict, c) {
		if !isQuoted(offset) {
			finding := state.Redf(RuleConflict, "%s holds an unresolved merge conflict; resolve it and remove the markers", c.Path)
			return []state.Finding{finding.At(c.Path, lineAt(c.New, offset))}
		}
	}
	return nil
}

// addedMatches are the offsets in the new content of the matches that the old content lacks.
func addedMatches(what pattern.Lazy, c Change) []int {
	had := setOf(what.Re().FindAllString(string(c.Old), -1))
	var offsets []int
	for _, at := range what.Re().FindAllIndex(c.New, -1) {
		if !had[string(c.New[at[0]:at[1]])] {
			offsets = append(offsets, at[0])
		}
	}
	return offsets
}

// quoting tells, for rising offsets, whether each is in a code block of a document or in a string of a program.
func quoting(file, text string) func(offset int) bool {
	const codeFence pattern.Lazy = "^\\s*(?:```|~~~)"
	switch {
	case isMarkdown(file):
		var seen, fences int
		return func(offset int) bool {
			fences += codeFence.Count(text[seen:offset])
			seen = offset
			return fences%2 == 1
		}
	case hasFreeText(file):
		return func(int) bool { return suite.RoleOf(file) != suite.Product }
	}
	code := suite.Code(file, text)
	return func(offset int) bool { return code[offset] != text[offset] }
}

func isMarkdown(file string) bool {
	ext := path.Ext(file)
	return ext == ".md" || ext == ".mdx" || ext == ".markdown"
}

// hasFreeText reports whether the file can hold any text without quotes, as a here-document does.
func hasFreeText(file string) bool {
	ext := path.Ext(file)
	return ext == ".txt" || ext == ".txtar" || lang.Of(file).Scrutiny.IsScript
}
