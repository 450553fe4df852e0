package command

import "strings"

// Span is a code span, with the text between it and its neighbours.
type Span struct{ Before, Code, After string }

// Spans finds the code spans of a line.
func Spans(text string) (spans []Span) {
	for {
		open := strings.IndexByte(text, '`')
		if open < 0 {
			return spans
		}
		inside := strings.TrimLeft(text[open:], "`")
		ticks := text[open : len(text)-len(inside)]
		code, rest, closed := strings.Cut(inside, ticks)
		if !closed {
			return spans
		}
		if len(spans) > 0 {
			spans[len(spans)-1].After = text[:open]
		}
		spans = append(spans, Span{Before: text[:open], Code: strings.TrimPrefix(strings.TrimSpace(code), "$ "), After: rest})
		text = rest
	}
}

// leads reports whether the span stands where a sentence tells the reader to run something.
func (s Span) leads() bool {
	before := strings.ToLower(strings.TrimRight(s.Before, " \t\n*_"))
	if before == "" || strings.ContainsAny(before[len(before)-1:], ":;,.+&") {
		return true
	}
	return leadWords.has(before[strings.LastIndexAny(before, " \n*")+1:])
}

// clauseBefore is the text between the last of some punctuation marks and the span.
func (s Span) clauseBefore(marks string) string {
	return s.Before[strings.LastIndexAny(s.Before, marks)+1:]
}
