package outline

import "strings"

// fenceOn reads a line such as "```go", and gives "```" and "go". The fence is "" for any other line.
func fenceOn(line string) (fence, info string) {
	line = strings.TrimSpace(line)
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return "", ""
	}
	info = strings.TrimLeft(line, line[:1])
	if strings.Contains(info, "`") {
		return "", ""
	}
	return line[:len(line)-len(info)], strings.TrimSpace(info)
}

func closes(open, fence, info string) bool { return info == "" && strings.HasPrefix(fence, open) }

// CloseFences ends a code block that is still open at the end of a text, so that what follows the text is not code.
func CloseFences(text string) string {
	if !strings.Contains(text, "```") && !strings.Contains(text, "~~~") {
		return text
	}
	open, indent := "", ""
	for line := range strings.Lines(string(withNestedFences(text))) {
		_, afterBullet := cutBullet(strings.TrimSpace(line))
		fence, info := fenceOn(afterBullet)
		switch {
		case fence == "":
		case open == "":
			open = fence
			indent = strings.Repeat(" ", strings.Index(line, fence))
		case closes(open, fence, info):
			open = ""
		}
	}
	if open == "" {
		return text
	}
	return text + "\n" + indent + open
}

// withNestedFences reads ```bash inside ```markdown as its author meant it, where CommonMark would end the outer block
// with the inner one. It turns the outer fences into tildes, so no byte moves.
func withNestedFences(source string) []byte {
	data := []byte(source)
	if !strings.Contains(source, "```m") {
		return data
	}
	var outer struct {
		at, depth int
		nests     bool
	}
	at := 0
	for line := range strings.Lines(source) {
		fence, info := fenceOn(line)
		switch {
		case fence != "```":
		case outer.depth == 0 && isMarkdown(info):
			outer.at = at + strings.Index(line, fence)
			outer.depth = 1
			outer.nests = false
		case outer.depth == 0:
		case info != "":
			outer.depth++
			outer.nests = true
		default:
			outer.depth--
			if outer.depth == 0 && outer.nests {
				copy(data[outer.at:], "~~~")
				copy(data[at+strings.Index(line, fence):], "~~~")
			}
		}
		at += len(line)
	}
	return data
}

func isMarkdown(language string) bool {
	return language == "md" || language == "markdown" || language == "mdx"
}

// unwrap blanks the fence around a whole document, as agents put one when they answer with a plan.
func unwrap(source string) string {
	first, rest, _ := strings.Cut(strings.TrimSpace(source), "\n")
	open, language := fenceOn(first)
	if open == "" || !isMarkdown(language) {
		return source
	}
	last := rest[strings.LastIndexByte(rest, '\n')+1:]
	if fence, info := fenceOn(last); !closes(open, fence, info) {
		return source
	}
	start := strings.Index(source, first)
	end := strings.LastIndex(source, last)
	inner := source[start+len(first) : end]
	if CloseFences(inner) != inner {
		return source // The first fence is an example's, and so is the last.
	}
	return strings.Repeat(" ", start+len(first)-strings.Count(source[:start], "\n")) +
		strings.Repeat("\n", strings.Count(source[:start], "\n")) + inner + strings.Repeat(" ", len(source)-end)
}
