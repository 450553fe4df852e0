package plan

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"

	"oac-guard/state/plan/command"
	"oac-guard/state/plan/outline"
	"oac-guard/state/short"
)

// setting is a line such as "verify: make test", or one under the label "verify:".
type setting struct {
	key     string // its meaning
	written string // the key as typed, and "" if it comes from a label
	value   string
	line    *outline.Line
}

// meaningOf gives the meaning of a line's key, or "".
func meaningOf(key string) string {
	key = strings.ToLower(key)
	switch key {
	case "verify", "verify-once", "eval", "after", "touch", "freeze", "flow", "role", "tests", "expect", "manual",
		"run", "expected", "what to do", "files", "qa scenarios", "parallelization":
		return key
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
	}
	return ""
}

// isMeant reports whether a key was surely typed as a sub-line. In prose, "Flow:" and "Manual:" are only words.
func (b *body) isMeant(s setting) bool {
	return !b.isProse || (s.written != "" && s.written == strings.ToLower(s.written))
}

func (b *body) set(s setting) error {
	e := b.entry
	switch s.key {
	case "verify", "verify-once":
		b.setVerify(s)
	case "checking step":
		b.step(s.value)
		b.checkersIn(e, s.value)
	case "check":
		e.addCriterion(s.value)
		b.checkersIn(e, s.value)
	case "eval":
		add(&e.Eval, s.value)
	case "criteria":
		b.criterion(e, s.value)
	case "after", "depends":
		b.setOrder(s)
	case "touch":
		return b.setGlobs(&e.Touch, s)
	case "freeze":
		return b.setGlobs(&e.Freeze, s)
	case "flow":
		b.setName(&e.Flow, s)
	case "role":
		b.setName(&e.Role, s)
	case "manual":
		b.setManual(s)
	case "context":
		add(&e.Context, filesNamedIn(s.value)...)
	case "aside", "expected":
	default:
		b.setSwitch(s)
	}
	return nil
}

func (b *body) step(text string) { b.entry.words.Steps = append(b.entry.words.Steps, text) }

func (b *body) setVerify(s setting) {
	if s.line.Box.Exists() {
		b.step("verify")
	}
	if b.isMeant(s) || strings.EqualFold(s.written, "verify") {
		b.verifyLine(b.entry, s.value, s.key == "verify-once")
		return
	}
	b.entry.addCriterion(s.value)
	b.checkersIn(b.entry, s.value)
}

func (s setting) word() string { return strings.ToLower(strings.Trim(s.value, outline.Emphasis+".")) }

func (b *body) setName(name *string, s setting) {
	isName := !strings.ContainsFunc(s.word(), func(r rune) bool { return !isIDPart(r) })
	if isName && b.isMeant(s) {
		*name = s.word()
		return
	}
	b.onlyText(s, "a name")
}

// onlyText takes a line as a step. If its key looks like a sub-line's, the owner hears that it has no effect.
func (b *body) onlyText(s setting, wanted string) {
	b.step(s.line.Text)
	if s.written == s.key {
		message := fmt.Sprintf("%q is only text, as `%s:` takes %s", short.Text(s.line.Text, 60), s.key, wanted)
		b.note(NoteOnlyText, b.entry.at(s.line.Number), message)
	}
}

func (b *body) setManual(s setting) {
	if !b.isMeant(s) {
		b.step(s.line.Text)
		return
	}
	b.entry.stated = append(b.entry.stated, s.key)
	if s.word() != "none" && s.word() != "no" {
		add(&b.entry.Manual, s.value)
	}
}

func (b *body) setSwitch(s setting) {
	e := b.entry
	if s.key != "tests" && s.key != "expect" {
		b.step(s.line.Text)
		return
	}
	switch chosen := s.key + ": " + strings.ReplaceAll(s.word(), " ", "-"); chosen {
	case "tests: may-change", "tests: fixed":
		e.TestsMayChange = chosen == "tests: may-change"
	case "expect: red", "expect: green":
		e.ExpectRed = chosen == "expect: red"
	default:
		b.step(s.line.Text)
		return
	}
	e.stated = append(e.stated, s.key)
}

// setOrder reads "after: F1, F2" and "Depends on: Task 3". "After: `f(x)` returns nil" describes a change, and is no order.
func (b *body) setOrder(s setting) {
	d := dependency{names: splitIDs(s.value), line: s.line.Number, trust: inProse}
	if s.key == "depends" {
		d.mayMeanPackages = b.isProse && strings.EqualFold(s.written, "dependencies")
		b.entry.waitsFor = append(b.entry.waitsFor, d)
		return
	}
	followsBefore := slices.ContainsFunc(b.entry.words.Steps, func(step string) bool {
		key, _ := outline.CutKey(step)
		return strings.EqualFold(key, "before")
	})
	if followsBefore || !mayBeIDs(d.names) {
		b.onlyText(s, "ids")
		return
	}
	if s.written == "after" || b.Dialect == "opc" {
		d.trust = stated
	}
	b.entry.waitsFor = append(b.entry.waitsFor, d)
}

// mayBeIDs is true of "F1 and F2", "setup" and "F1 (the parser)". It is false of code and of a sentence.
func mayBeIDs(names []string) bool {
	plain := 0
	for i, name := range names {
		if i > 0 && strings.HasPrefix(name, "(") {
			break
		}
		if strings.ContainsFunc(strings.Trim(name, "[]#"), func(r rune) bool { return !isIDPart(r) && !strings.ContainsRune("–—…", r) }) {
			return false
		}
		if !strings.ContainsFunc(name, unicode.IsDigit) && !isJoiner(name) {
			plain++
		}
	}
	return plain <= 2 || !slices.ContainsFunc(names, func(name string) bool { return len(name) <= 3 && !isJoiner(name) })
}

func isIDPart(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(".-_", r)
}

func (b *body) setGlobs(list *[]string, s setting) error {
	globs := splitGlobs(s.value)
	isWord := func(glob string) bool { return !strings.ContainsAny(strings.TrimRight(glob, "."), "/.*") }
	words := len(globs) - len(slices.DeleteFunc(slices.Clone(globs), isWord))
	isSentence := words > 2 && words > strings.Count(s.value, ",")+1
	if isSentence || (!b.isMeant(s) && words > 0) {
		b.onlyText(s, "globs")
		return nil
	}
	for _, glob := range globs {
		if !doublestar.ValidatePattern(glob) {
			return b.errorAt(b.entry.at(s.line.Number), "%q is not a valid glob", glob).Then("close its brackets and braces")
		}
		add(list, glob)
	}
	return nil
}

// splitGlobs divides at spaces and commas, but not at the comma of "*.{js,ts}".
func splitGlobs(value string) []string {
	depth := 0
	return strings.FieldsFunc(value, func(r rune) bool {
		switch r {
		case '{':
			depth++
		case '}':
			depth--
		case ',', ';':
			return depth == 0
		}
		return r <= ' ' || r == '`'
	})
}

func filesNamedIn(value string) (files []string) {
	for _, span := range command.Spans(value) {
		file, _, _ := strings.Cut(span.Code, ":")
		files = append(files, file)
	}
	for file := range strings.SplitSeq(value, ",") {
		if file = strings.TrimSpace(file); strings.ContainsAny(file, "./") && !strings.ContainsAny(file, " `") {
			files = append(files, file)
		}
	}
	return files
}

// noteMisspelling tells of a key that is one slip away from a sub-line's, since a verify that never runs is a silent loss.
func (b *body) noteMisspelling(line *outline.Line, key string) {
	if key == "" {
		return
	}
	key = strings.ToLower(key)
	for _, meant := range []string{"verify", "verify-once", "after", "touch", "freeze", "expect", "manual"} {
		if key != meant && oneSlip(key, meant) {
			b.note(NoteUnknownKey, b.entry.at(line.Number), fmt.Sprintf("`%s:` is only text; did you mean `%s:`?", key, meant))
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
	if len(a) <= 1 && len(b) <= 1 {
		return true
	}
	return len(a) == 2 && b == a[1:]+a[:1]
}
