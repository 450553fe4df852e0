package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"oac-guard/state/plan/command"
	"oac-guard/state/plan/outline"
)

// subLines are the settings of the native format, which any Markdown dialect may use.
var subLines = []string{"verify", "verify-once", "eval", "after", "touch", "freeze", "flow", "role", "tests", "expect", "manual"}

// keyOf gives the meaning of a line's key, or "".
func keyOf(key string) string {
	switch key = strings.ToLower(key); key {
	case "verify once", "verify_once":
		return "verify-once"
	case "verification", "validate", "validation":
		return "verify"
	case "depends on", "depends", "dependencies", "blocked by":
		return "depends"
	case "acceptance criteria", "acceptance", "success criteria", "done when":
		return "criteria"
	case "modify", "context", "read first", "files to modify", "files read only":
		return "context"
	case "must not do", "must not", "constraints", "references", "recommended agent profile", "blocks", "commit":
		return "aside"
	case "run", "expected", "what to do", "files", "qa scenarios", "parallelization":
		return key
	}
	if slices.Contains(subLines, key) {
		return key
	}
	return ""
}

// cutKey reads `key: value`, in bold too, and with a remark in brackets after the key.
func cutKey(text string) (key, value string, ok bool) {
	const longest = 60
	at := strings.IndexAny(text[:min(len(text), longest)], ":：")
	if at < 0 {
		return "", "", false
	}
	key, _, _ = strings.Cut(text[:at], "(")
	value, _ = cutColon(text[at:])
	if marks := strings.Count(text[:at], "*") + strings.Count(text[:at], "__"); marks%4 != 0 {
		value = strings.TrimLeft(value, "*_")
	}
	return strings.Trim(key, emphasis), strings.TrimSpace(value), true
}

func isSubLine(text string) bool {
	key, _, _ := cutKey(text)
	return slices.Contains(subLines, keyOf(key))
}

// readBody reads the lines below a unit's first. With wraps, prose at the start is the rest of its title.
func (m *markdown) readBody(e *entry, lines []outline.Line, wraps bool) error {
	for ; wraps && len(lines) > 0 && lines[0].Kind == outline.Prose && !lines[0].Opens && !isSubLine(lines[0].Text); lines = lines[1:] {
		if len(e.words.Lead) < maxGoal {
			e.words.Lead += "\n" + lines[0].Text
		}
	}
	// label is a key with no value, whose values are the lines below it.
	var label string
	var labelled outline.Line
	for i := 0; i < len(lines); i++ {
		line := lines[i]
		written, value, keyed := cutKey(line.Text)
		key := keyOf(written)
		if line.Kind != outline.Code && line.Indent <= labelled.Indent && (labelled.Kind == outline.Item || line.Kind != outline.Item && line.Opens) {
			label = ""
		}
		switch {
		case line.Kind == outline.Code && (label == "verify" || label == "verify-once"):
			end := blockEnd(lines[i:])
			for _, text := range m.commands.Script(textsOf(lines[i : i+end])) {
				m.take(e, m.commands.Read(m.atHome(e, text)), label == "verify-once")
			}
			i += end - 1
		case line.Kind == outline.Code:
			i += m.block(e, lines[i:]) - 1
		case line.Kind > outline.Code:
		case line.Kind == outline.Heading:
			label, labelled = keyOf(line.Text), outline.Line{Indent: -1}
		case keyed && value == "" && key != "":
			label, labelled = key, line
		case key == "run":
			e.words.Steps = append(e.words.Steps, "run")
			for _, span := range command.Spans(value) {
				m.stepCommand(e, span.Code, expectation(lines[i+1:]))
			}
		default:
			if key == "" || label == "aside" && key != "depends" {
				m.noteMisspelling(e, line, written)
				key, value = label, line.Text
			}
			for ; key != "" && i+1 < len(lines) && lines[i+1].Kind == outline.Prose && !lines[i+1].Opens && !hasKey(lines[i+1].Text); i++ {
				value += " " + lines[i+1].Text
			}
			if err := m.set(e, key, value, line); err != nil {
				return err
			}
		}
	}
	return nil
}

func hasKey(text string) bool {
	key, _, _ := cutKey(text)
	return keyOf(key) != ""
}

func (m *markdown) set(e *entry, key, value string, line outline.Line) error {
	word := strings.ToLower(strings.Trim(value, emphasis+"."))
	switch key {
	case "verify", "verify-once":
		if line.Box.Exists() {
			e.words.Steps = append(e.words.Steps, "verify")
		}
		m.verifyLine(e, value, key == "verify-once")
	case "eval":
		add(&e.Eval, value)
	case "criteria":
		m.criterion(e, value)
	case "after":
		e.waitsFor, e.waitLine = append(slices.Clip(e.waitsFor), splitIDs(value)...), line.Number
	case "depends":
		e.waitsFor, e.loose = append(slices.Clip(e.waitsFor), splitIDs(value)...), true
	case "touch":
		return m.globs(&e.Touch, value, line)
	case "freeze":
		return m.globs(&e.Freeze, value, line)
	case "flow":
		e.Flow = word
	case "role":
		e.Role = word
	case "manual":
		if e.stated = append(e.stated, key); word != "none" && word != "no" {
			add(&e.Manual, value)
		}
	case "context":
		for _, span := range command.Spans(value) {
			file, _, _ := strings.Cut(span.Code, ":")
			add(&e.Context, file)
		}
		for file := range strings.SplitSeq(value, ",") {
			if file = strings.TrimSpace(file); strings.ContainsAny(file, "./") && !strings.ContainsAny(file, " `") {
				add(&e.Context, file)
			}
		}
	case "aside", "expected":
	default:
		switch setting := key + ": " + strings.ReplaceAll(word, " ", "-"); setting {
		case "tests: may-change", "tests: fixed":
			e.TestsMayChange, e.stated = setting == "tests: may-change", append(e.stated, key)
		case "expect: red", "expect: green":
			e.ExpectRed, e.stated = setting == "expect: red", append(e.stated, key)
		default:
			e.words.Steps = append(e.words.Steps, line.Text)
		}
	}
	return nil
}

func (m *markdown) globs(list *[]string, value string, line outline.Line) error {
	depth := 0
	for _, glob := range strings.FieldsFunc(value, func(r rune) bool {
		switch r {
		case '{':
			depth++
		case '}':
			depth--
		}
		return r <= ' ' || r == '`' || depth == 0 && (r == ',' || r == ';')
	}) {
		if !doublestar.ValidatePattern(glob) {
			return m.errorf(0, line.Number, "%q is not a valid glob", glob).Then("close its brackets and braces")
		}
		add(list, glob)
	}
	return nil
}

// noteMisspelling tells of a key that is one slip away from a sub-line's, since a verify that never runs is a silent loss.
func (m *markdown) noteMisspelling(e *entry, line outline.Line, key string) {
	for _, meant := range []string{"verify", "verify-once", "after", "touch", "freeze", "expect", "manual"} {
		if key = strings.ToLower(key); key != meant && oneSlip(key, meant) {
			m.note(NoteUnknownKey, &entry{Unit: Unit{ID: e.ID, Line: line.Number}}, fmt.Sprintf("`%s:` is only text; did you mean `%s:`?", key, meant))
		}
	}
}

// oneSlip reports whether two words differ by one letter, or by two that changed places.
func oneSlip(a, b string) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return len(a) <= 1 && len(b) <= 1 || len(a) == 2 && b == a[1:]+a[:1]
}

func blockEnd(lines []outline.Line) int {
	for i := 1; i < len(lines); i++ {
		if lines[i].Kind != outline.Code || lines[i].Opens {
			return i
		}
	}
	return len(lines)
}

func textsOf(lines []outline.Line) (texts []string) {
	for _, line := range lines {
		texts = append(texts, line.Text)
	}
	return texts
}

// block takes the tests, linters and builds of a shell block, and gives the number of its lines.
func (m *markdown) block(e *entry, lines []outline.Line) int {
	end := blockEnd(lines)
	if language := lines[0].Language; !e.Done && slices.Contains([]string{"bash", "sh", "shell", "zsh", "console"}, language) {
		for _, text := range m.commands.Script(textsOf(lines[:end])) {
			m.stepCommand(e, text, expectation(lines[end:]))
		}
	}
	return end
}

// expectation is what the line after a command says should happen.
func expectation(after []outline.Line) string {
	if len(after) > 0 {
		if key, value, _ := cutKey(after[0].Text); keyOf(key) == "expected" {
			return value
		}
	}
	return ""
}
