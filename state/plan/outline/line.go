package outline

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Kind is what a line is part of.
type Kind uint8

// The kinds of lines.
const (
	Prose Kind = iota
	Item       // the first line of a list item
	Heading
	Code    // inside a code block
	Comment // inside an HTML comment
	Quote   // inside a block quote
)

// Line is one line that holds text. Blank lines, rules and the fences themselves are left out.
type Line struct {
	Text       string // without indent, bullet, box or heading marks
	Language   string // of a code block
	Bullet     string // such as "-" or "3.", even in code, a comment or a quote
	Box        Box
	Number     int // from 1
	Start, End int // byte offsets of the whole line, without its line break
	Indent     int // in columns
	Level      int // of a heading
	Kind       Kind
	Opens      bool // it is the first line of its paragraph, item or block
	Unclosed   bool // it is in a fence or a comment that its author forgot to close
}

// Speaks reports whether the line is the plan's own words, and not code, a comment or a quote.
func (l *Line) Speaks() bool { return l.Kind <= Heading }

// Continues reports whether the line carries on the paragraph or the item above it.
func (l *Line) Continues() bool { return l.Kind == Prose && !l.Opens }

// Box is a check box. The zero value is no box.
type Box struct {
	Start, End int // byte offsets of what is between the brackets
	Ticked     bool
	Optional   bool // written "[ ]*"
}

// Exists reports whether the line has a box.
func (b Box) Exists() bool { return b.Start > 0 }

// Split takes one line apart as if it stood alone. Offsets are from its start.
func Split(line string) Line { return readLine(line, 0, Prose) }

func readLine(raw string, start int, kind Kind) Line {
	line := Line{Kind: kind, Start: start, End: start + len(raw)}
	rest := strings.TrimLeftFunc(raw, func(r rune) bool { return unicode.IsSpace(r) || (r == '>' && kind == Quote) })
	for _, r := range raw[:len(raw)-len(rest)] {
		line.Indent++
		if r == '\t' {
			line.Indent = (line.Indent + 3) / 4 * 4
		}
	}
	line.Bullet, rest = cutBullet(rest)
	if line.Bullet != "" || kind == Prose {
		line.Box, rest = cutBox(rest, line.End-len(rest))
	}
	if kind == Prose && (line.Bullet != "" || line.Box.Exists()) {
		line.Kind = Item
	}
	line.Text = strings.TrimRightFunc(rest, unicode.IsSpace)
	return line
}

func cutBullet(text string) (bullet, rest string) {
	rest = strings.TrimLeft(text, "0123456789")
	markers := "-*+•–—"
	if len(rest) < len(text) {
		markers = ".)"
	}
	marker, size := utf8.DecodeRuneInString(rest)
	if size == 0 || !strings.ContainsRune(markers, marker) {
		return "", text
	}
	bullet = text[:len(text)-len(rest)+size]
	rest = strings.TrimLeftFunc(rest[size:], unicode.IsSpace)
	if len(bullet)+len(rest) < len(text) {
		return bullet, rest
	}
	if box, _ := cutBox(rest, 0); box.Exists() { // "-[ ] text"
		return bullet, rest
	}
	return "", text
}

// cutBox reads a box at the start of text, which is at the given offset of the file.
func cutBox(text string, offset int) (Box, string) {
	if !strings.HasPrefix(text, "[") {
		return Box{}, text
	}
	mark, _, closed := strings.Cut(text[1:min(len(text), 10)], "]")
	if !closed {
		return Box{}, text
	}
	rest := text[len(mark)+2:]
	box := Box{Start: offset + 1, End: offset + 1 + len(mark)}
	switch strings.TrimSpace(mark) {
	case "x", "X", "✓", "✔", "✔️", "✅":
		box.Ticked = true
	case "", "-", "~", "/", ">", "!", "?": // Open, or begun and not finished.
	default:
		return Box{}, text
	}
	if isLink := strings.HasPrefix(rest, "("); isLink {
		return Box{}, text
	}
	for _, star := range [...]string{"* ", `\* `, "*\t"} {
		if after, found := strings.CutPrefix(rest, star); found {
			box.Optional = true
			rest = after
		}
	}
	return box, strings.TrimLeftFunc(rest, unicode.IsSpace)
}

// WithoutMarks empties each box that has only bullets and the like before it on its line, and ends each line with a line feed.
func WithoutMarks(source string) string {
	var text strings.Builder
	for line := range strings.Lines(WithLineFeeds(source)) {
		line = strings.TrimRight(line, "\r\n")
		if at := strings.IndexByte(line, '['); at >= 0 && !strings.ContainsFunc(line[:at], unicode.IsLetter) {
			if box, _ := cutBox(line[at:], at); box.Exists() {
				line = line[:box.Start] + line[box.End:]
			}
		}
		text.WriteString(line + "\n")
	}
	return text.String()
}

// Emphasis holds the marks and spaces that may stand around a word.
const Emphasis = "*_` \t\u00a0"

// CutKey reads `key: value`, in bold too, and with a remark in brackets after the key. The key is "" if there is none.
func CutKey(text string) (key, value string) {
	const longest = 60
	head := text[:min(len(text), longest)]
	at := strings.IndexByte(head, ':')
	if wide := strings.Index(head, "："); wide >= 0 && (at < 0 || wide < at) {
		at = wide
	}
	if at < 0 {
		return "", ""
	}
	key, _, _ = strings.Cut(text[:at], "(")
	value = strings.TrimLeft(text[at:], ":：")
	boldIsOpen := (strings.Count(text[:at], "*")+strings.Count(text[:at], "__"))%4 != 0
	if boldIsOpen {
		value = strings.TrimLeft(value, "*_")
	}
	return strings.Trim(key, Emphasis), strings.TrimSpace(value)
}
