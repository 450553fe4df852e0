package suite

import (
	"path"
	"slices"
	"strings"

	"oac-guard/guards/evidence/pattern"
	"oac-guard/guards/lang"
)

// Test is one test as it is written.
type Test struct {
	Name, File string
	// Body is the test's tokens without its name, so it survives a rename and a reformat.
	Body string
	// Literals are the numbers and strings in it, which are its cases.
	Literals []string
	// Skips counts what switches it off, and Checks what can fail it.
	Skips, Checks int

	source string
}

// File is the test code in one file.
type File struct {
	Tests []Test
	// Rest holds the lines outside any test, without comments and blank lines.
	Rest []string
	// Skips and Checks count outside any test. Silencers counts what disarms the runner for other tests too.
	Skips, Checks, Silencers int
	// Off counts those of Skips that need no call from a test, such as a build constraint or a mark on a class.
	Off int

	syntax lang.Syntax
}

const (
	token   = lang.DoubleQuoted + `|` + lang.SingleQuoted + `|\w+|[^\s\w;,]`
	literal = lang.DoubleQuoted + `|` + lang.SingleQuoted + `|\b\d[\w.]*`
)

// syntaxOf takes a file with no ending for a shell script.
func syntaxOf(file string) lang.Syntax {
	if path.Ext(file) == "" {
		file += ".sh"
	}
	return lang.Of(file).Syntax
}

// Code is the text with its comments and the insides of its strings blanked. Offsets stay as they are.
func Code(file, text string) string {
	code, _ := syntaxOf(file).Blank(text)
	return code
}

// Uncommented is the text with its comments blanked. Offsets stay as they are.
func Uncommented(file, text string) string {
	_, uncommented := syntaxOf(file).Blank(text)
	return uncommented
}

// Parse reads a file's tests. Of a product file, it reads the inline ones.
func Parse(file string, content []byte) File {
	syntax := syntaxOf(file)
	text := string(content)
	if syntax.Find == nil || text == "" {
		return File{Rest: lines(text), syntax: syntax}
	}
	if HasInline(file) {
		_, text = SplitInline(file, text)
	}
	code, uncommented := syntax.Blank(text)
	parsed := File{syntax: syntax, Silencers: syntax.Silence.Count(code)}
	var restCode, rest strings.Builder
	done := 0
	for _, at := range syntax.Find(text, code) {
		body := uncommented[at.Start:at.NameStart] + uncommented[at.NameEnd:at.End]
		parsed.Tests = append(parsed.Tests, Test{
			Name:     text[at.NameStart:at.NameEnd],
			File:     file,
			Body:     strings.ReplaceAll(strings.Join(token.All(body), " "), "'", `"`),
			Literals: literals(body),
			Skips:    syntax.Skip.Count(code[at.Start:at.End]),
			Checks:   syntax.Check.Count(code[at.NameEnd:at.End]),
			source:   strings.TrimSpace(text[at.Start:at.End]),
		})
		restCode.WriteString(code[done:at.Start])
		rest.WriteString(uncommented[done:at.Start])
		done = at.End
	}
	// The first line keeps the rule for an early return from matching a helper.
	outside := "{}\n;\n" + restCode.String() + code[done:]
	parsed.Rest = lines(rest.String() + uncommented[done:])
	parsed.Skips = syntax.Skip.Count(outside)
	parsed.Off = syntax.Off.Count(outside)
	parsed.Checks = syntax.Check.Count(outside)
	if syntax.Beyond != nil {
		parsed.add(syntax.Beyond(file, text, code))
	}
	return parsed
}

func (f *File) add(extras lang.Extras) {
	f.Rest = append(f.Rest, extras.Lines...)
	if extras.Off {
		f.Skips++
		f.Off++
	}
	if extras.Silenced {
		f.Silencers++
	}
}

// literals leaves out format strings, which word a failure and are not a case.
func literals(body string) []string {
	var found []string
	for _, text := range literal.All(body) {
		if !strings.Contains(text, "%") {
			found = append(found, strings.Trim(text, `"'`))
		}
	}
	return found
}

// Literals are the numbers and strings outside any test.
func (f File) Literals() []string { return literals(strings.Join(f.Rest, "\n")) }

func lines(text string) []string {
	var kept []string
	for line := range strings.Lines(text) {
		if line = strings.Join(strings.Fields(line), " "); line != "" && line != ";" {
			kept = append(kept, strings.TrimPrefix(line, "; "))
		}
	}
	return kept
}

// AllChecks counts what can fail, inside tests and outside.
func (f File) AllChecks() int {
	total := f.Checks
	for _, test := range f.Tests {
		total += test.Checks
	}
	return total
}

// Hooks reports whether the file runs code around the tests of other files.
func (f File) Hooks() bool {
	return f.Silencers+f.Patches() > 0 || slices.ContainsFunc(f.Rest, f.syntax.Hook.In)
}

// Patches counts the lines outside any test that put something else in the place of a module or of one of its members.
func (f File) Patches() int {
	const ownMember pattern.Lazy = `^(?:self|this|cls|module|exports)\.`
	count := 0
	for _, line := range f.Rest {
		if f.syntax.Patch.In(line) && !ownMember.In(line) {
			count++
		}
	}
	return count
}

// EndsRunner reports whether product code leaves, with success, before any test can start.
func EndsRunner(file string, content []byte) bool {
	ends := lang.Of(file).Syntax.EndsRunner
	return ends != "" && ends.Re().Match(content)
}

// HasInline reports whether the file is product code of a language that keeps tests beside it.
func HasInline(file string) bool {
	return lang.Of(file).Syntax.Inline != nil && RoleOf(file) == Product
}

// SplitInline parts a file for which HasInline holds into its product code and its tests.
func SplitInline(file, text string) (product, tests string) {
	var rest, found strings.Builder
	done := 0
	for _, at := range syntaxOf(file).Inline(Code(file, text)) {
		rest.WriteString(text[done:at.Start])
		found.WriteString(text[at.Start:at.End] + "\n")
		done = at.End
	}
	return rest.String() + text[done:], found.String()
}
