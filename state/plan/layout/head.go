package layout

import (
	"slices"
	"strings"
	"unicode"

	"oac-guard/state/cmdline"
	"oac-guard/state/plan/outline"
)

// subLines are the settings of the native format, which any Markdown plan may use.
var subLines = []string{
	"verify", "verify-once", "verify once", "verify_once", "verification", "validate", "validation",
	"eval", "after", "touch", "freeze", "flow", "role", "tests", "expect", "manual",
}

// IsSubLine reports whether a text is a setting such as "verify: make test".
func IsSubLine(text string) bool {
	key, _ := outline.CutKey(text)
	return key != "" && slices.Contains(subLines, strings.ToLower(key))
}

const unitTypes = "implement build feat feature fix review code-review audit test test-red red test-verify ui implement-ui " +
	"ui-implement frontend docs chore refactor design spec verify check accept acceptance gate qa e2e e2e-verify manual human perf setup"

// IsType reports whether plans use a word as a unit's type, so that a line with it is not prose that happens to have the shape.
func IsType(word string) bool { return cmdline.Among(word, unitTypes) }

// cutWord splits off the letters, digits and inner punctuation at the start, and drops emphasis around them.
func cutWord(text string) (word, rest string) {
	text = strings.TrimLeft(text, outline.Emphasis)
	end := strings.IndexFunc(text, func(r rune) bool { return !isWordPart(r) })
	if end < 0 {
		end = len(text)
	}
	word = strings.TrimRight(text[:end], ".-_")
	return word, strings.TrimLeft(text[len(word):], "*_`")
}

func isWordPart(r rune) bool {
	switch r {
	case '.', '-', '_':
		return true
	}
	return unicode.IsLetter(r) || isDigit(r)
}

// nativeHead reads `ID: type — text`.
func nativeHead(text string) (Head, bool) {
	const longestID = 64
	id, rest := cutWord(text)
	rest = strings.TrimLeft(rest, outline.Emphasis)
	typed := strings.TrimLeft(rest, ":：")
	if typed == rest || id == "" || len(id) > longestID {
		return Head{}, false
	}
	kind, rest := cutWord(typed)
	rest = strings.TrimLeft(rest, outline.Emphasis)
	title := strings.TrimLeft(rest, dashes)
	if title == rest || kind == "" || IsScope(text) {
		return Head{}, false
	}
	head := Head{ID: id, Type: strings.ToLower(kind), Title: tidyTitle(title)}
	if strings.ContainsFunc(id, isDigit) {
		return head, true
	}
	return head, IsType(head.Type) && !IsSubLine(text) && roleOfKey(id) == NoRole
}

// roleOfKey tells the "Context" of "Context: build — it is slow" from an id.
func roleOfKey(key string) Role {
	if role, exact := roleOf(key); exact && role != Work && role != Tests {
		return role
	}
	return NoRole
}

// boxHead reads the id and the marks that may open a box's text: `T001 [P]`, `2.1`, `F1.` or `US-3:`.
func boxHead(text string) Head {
	head := Head{Title: tidyTitle(text)}
	id, rest := cutWord(text)
	title := strings.TrimLeft(rest, ".):：")
	isDotted := strings.Contains(id, ".") && strings.Trim(id, "0123456789.") == ""
	setApart := title != rest || isSpecKitID(id) || isDotted
	if setApart && endsInNumber(id) {
		head = Head{ID: id, Title: tidyTitle(title)}
	}
	const marksEnd = 12
	if before, after, found := strings.Cut(head.Title, "[P]"); found && len(before) < marksEnd {
		head.Parallel = true
		head.Title = strings.TrimSpace(before + strings.TrimSpace(after))
	}
	return head
}

// endsInNumber is true of "F1" and "T012b".
func endsInNumber(id string) bool {
	const longest = 24
	number := strings.TrimRight(id, "abcdef")
	return number != "" && len(id) <= longest && isDigit(rune(number[len(number)-1]))
}

func isSpecKitID(id string) bool { return len(id) >= 4 && id[0] == 'T' && isDigit(rune(id[1])) }

// IsScope reports whether a text is a scope item such as "SCOPE-1: orders can be exported".
func IsScope(text string) bool {
	const prefix = "scope-"
	text = strings.TrimLeft(text, outline.Emphasis)
	return len(text) > len(prefix) && strings.EqualFold(text[:len(prefix)], prefix)
}

// LooksLikeUnit reports whether a line would be a unit in some plan, even if it is in code or a comment here.
func LooksLikeUnit(line *outline.Line) bool {
	if line.Kind == outline.Heading || strings.HasPrefix(line.Text, "#") {
		m := readMark(line.Text)
		least := namesTask
		if isHidden := line.Kind != outline.Heading && strings.HasPrefix(line.Text, "##"); isHidden {
			least = namesWork
		}
		if m != nil && m.word >= least {
			return true
		}
	}
	if _, isNative := nativeHead(line.Text); isNative || line.Box.Exists() {
		return true
	}
	if line.Bullet == "" {
		return false
	}
	id := boxHead(line.Text).ID
	hasOddBox := len(line.Text) > 3 && line.Text[0] == '[' && line.Text[2:4] == "] "
	return hasOddBox || strings.Contains(id, ".") || isSpecKitID(id)
}
