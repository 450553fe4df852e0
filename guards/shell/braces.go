package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// braces gives the words that {a,b} makes. A sequence such as {1..9} stays one word, as a pattern.
func (w *walker) braces(word *syntax.Word) [][]syntax.WordPart {
	unchanged := [][]syntax.WordPart{word.Parts}
	opened := countOpeningBraces(word)
	if opened == 0 {
		return unchanged
	}
	if opened > maxNesting {
		w.spend(maxWork)
		return unchanged
	}
	split := *word // SplitBraces rewrites its word, and a loop comes to this one again.
	if !syntax.SplitBraces(&split) {
		return unchanged
	}
	return w.alternatives(split.Parts)
}

func countOpeningBraces(word *syntax.Word) int {
	count := 0
	for _, part := range word.Parts {
		if literal, ok := part.(*syntax.Lit); ok {
			count += strings.Count(literal.Value, "{")
		}
	}
	return count
}

// alternatives puts each choice in the place of the first braces, and then does the same for the next ones.
func (w *walker) alternatives(parts []syntax.WordPart) [][]syntax.WordPart {
	at := slices.IndexFunc(parts, isBraces)
	if at < 0 {
		return [][]syntax.WordPart{slices.DeleteFunc(slices.Clone(parts), isEmptyText)}
	}
	braces := parts[at].(*syntax.BraceExp)
	choices := braces.Elems
	if braces.Sequence {
		choices = []*syntax.Word{{Parts: []syntax.WordPart{&syntax.Lit{Value: "?*"}}}}
	}
	var all [][]syntax.WordPart
	for _, choice := range choices {
		if !w.spend(workPerWord * len(parts)) {
			break
		}
		chosen := slices.Concat(parts[:at], choice.Parts, parts[at+1:])
		all = append(all, w.alternatives(chosen)...)
	}
	return all
}

func isBraces(part syntax.WordPart) bool {
	_, ok := part.(*syntax.BraceExp)
	return ok
}

func isEmptyText(part syntax.WordPart) bool {
	literal, ok := part.(*syntax.Lit)
	return ok && literal.Value == ""
}
