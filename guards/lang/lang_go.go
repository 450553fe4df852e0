package lang

import (
	"go/ast"
	"go/build/constraint"
	"go/parser"
	"go/token"
	"maps"
	"path"
	"runtime"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"oac-guard/guards/evidence/pattern"
	"oac-guard/guards/lang/probe"
	"oac-guard/state/cmdline"
)

func init() { register(golang) }

func golang() Language {
	return Language{
		Name:       "Go",
		Extensions: []string{".go"},
		Programs:   []string{"go", "gofmt", "gotestsum", "golangci-lint", "staticcheck", "ginkgo"},

		Manifests: Globs{"go.mod", "go.work"},
		Locks:     []Lock{{"go.sum", Globs{"go.mod"}}, {"go.work.sum", Globs{"go.work", "go.mod"}}},
		Installed: Globs{"pkg/mod/cache/download"},

		TestFiles:    Globs{"*_test.go"},
		NotTests:     Globs{"[._]*", "[._]*/**"},
		RunnerConfig: Globs{"go.work", ".golangci.*", "staticcheck.conf"},

		Detect: detectGo,
		Syntax: goSyntax(),
		Tools:  goTools(),

		Scrutiny: goScrutiny(),
	}
}

// detectGo names no set-up: a build fetches what it needs, while `go mod download` may edit go.sum.
func detectGo(f Folder) (Project, bool) {
	modules := goWorkModules(f)
	if len(modules) == 0 && f.Has("go.mod") {
		modules = []string{"."}
	}
	var p Project
	var patterns []string
	for _, module := range modules {
		p.Owns = append(p.Owns, f.Sub(module).Path)
		if f.Sub(module).HasSource("*.go") {
			patterns = append(patterns, quote("./"+path.Join(module, "...")))
		}
	}
	if len(patterns) > 0 {
		packages := strings.Join(patterns, " ")
		p.add(f.Step(Build, "go build -o /dev/null "+packages)) // Without -o, a lone main package leaves a binary.
		p.add(f.Step(Lint, "go vet "+packages))
		p.add(f.Step(Test, "go test "+packages))
	}
	return p, len(modules) > 0
}

func goWorkModules(f Folder) []string {
	var modules []string
	inUse := false
	for line := range strings.Lines(f.Read("go.work")) {
		line, _, _ = strings.Cut(line, "//")
		for _, word := range words(line) {
			if cmdline.Among(word, "use go toolchain godebug replace") {
				inUse = word == "use"
			} else if inUse && f.Has(path.Join(word, "go.mod")) {
				modules = append(modules, path.Clean(word))
			}
		}
	}
	return modules
}

func goSyntax() Syntax {
	const exitsWell = `(?:os|syscall)\.Exit\(0\)`
	const upToALineOfItsBody = `(?:.*|.*\n(?:[\t ].*\n|\n)*?[\t ].*)`
	return Syntax{
		Quoted: pattern.Any(slashComment, DoubleQuoted, SingleQuoted, "`[^`]*`"),
		Find:   findGoTests,
		Skip: pattern.Any(
			`\b(?:t|tb|b|f|T\(\))\.Skip(?:f|Now)?\(`, // t.Skip("later")
			`\b[sS]kip\w*\(t\b`,                      // skipIfShort(t)
			`\A[^{]*\{\s*(?:if [^{]*\{\s*)?return\b`, // a return before anything else
			`\bif false\b`,
			`runtime\.Goexit\(`,
		),
		Check: pattern.Any(
			`\.(?:Error|Fatal|Fail)\w*\(`, // t.Errorf(
			`\b(?:panic|Expect)\(`,
			`\w\(\s*(?:t|tb|f)\b[,)]`,                // helper(t, got)
			`\b(?:assert|require|s|suite|is)\.\w+\(`, // require.Equal(
			`\.Run\([^,]*, \w+\)`,                    // t.Run(name, testOne)
		),
		// func TestMain(m *testing.M) { os.Exit(0) }, or flag.Set("test.run", ...)
		Silence: `^func (?:TestMain|init)\(.*\{` + upToALineOfItsBody + `(?:` + exitsWell + `|flag\.Set\("_{8,9}")`,
		// func init() { if testing.Testing() { os.Exit(0) } }
		EndsRunner: `^func init\(\) *\{\s*(?:if [^{\n]*\b[tT]est[^{\n]*\{\s*)?` + exitsWell,
		Frame:      `^(?:import\b.*|(?:\w+ )?"[^"]*"|\))$`,
		Hook:       `^(?:func (?:TestMain|init)\(|var _ =)`,
		Patch:      setsMember,
		Beyond:     beyondGoCode,
	}
}

// findGoTests takes from a file with a syntax error what the parser could still make out.
func findGoTests(text, _ string) []Span {
	files := token.NewFileSet()
	file, _ := parser.ParseFile(files, "", text, parser.SkipObjectResolution)
	offset := files.File(file.FileStart).Offset
	var spans []Span
	for _, declaration := range file.Decls {
		function, isFunction := declaration.(*ast.FuncDecl)
		if !isFunction || function.Body == nil || !isGoTestName(function.Name.Name) {
			continue
		}
		span := Span{offset(function.Pos()), offset(function.Name.Pos()), offset(function.Name.End()), offset(function.End())}
		if span.End < span.NameEnd { // Its body is never closed.
			span.End = len(text)
		}
		spans = append(spans, span)
	}
	return spans
}

// isGoTestName follows go test: TestAdd and Test_add are tests, and Testify is none.
func isGoTestName(name string) bool {
	for _, prefix := range []string{"Test", "Fuzz", "Example"} {
		if rest, found := strings.CutPrefix(name, prefix); found {
			next, _ := utf8.DecodeRuneInString(rest)
			return name != "TestMain" && !unicode.IsLower(next)
		}
	}
	return false
}

func beyondGoCode(file, text, code string) Extras {
	const (
		buildLine     pattern.Lazy = `^//(?:go:build| \+build) .*`
		exampleOutput pattern.Lazy = `^\s*// (?:Unordered o|O)utput:.*(?:\n\s*//.*)*`
		otherSystem   pattern.Lazy = `_(?:windows|plan9|js|wasip1|android|ios|aix|solaris|\w+bsd)_test\.go$`
		otherMachine  pattern.Lazy = `_(?:wasm|s390x|mips\w*|ppc64\w*|riscv64|386)_test\.go$`
		testMain      pattern.Lazy = `^func TestMain\(`
		runsTests     pattern.Lazy = `\.Run\(\)|\(\s*m\b[^ ]` // m.Run(), or goleak.VerifyTestMain(m)
	)
	constraints := buildLine.All(text)
	return Extras{
		Lines:    append(constraints, exampleOutput.All(text)...),
		Off:      otherSystem.In(file) || otherMachine.In(file) || slices.ContainsFunc(constraints, excludesHere),
		Silenced: testMain.In(code) && !runsTests.In(code),
	}
}

// excludesHere reports whether a build constraint leaves its file out of a plain go test on this machine.
func excludesHere(line string) bool {
	expression, err := constraint.Parse(strings.TrimSpace(line))
	if err != nil {
		return false
	}
	return !expression.Eval(func(tag string) bool {
		return slices.Contains([]string{runtime.GOOS, runtime.GOARCH, "unix", "gc", "cgo"}, tag) || strings.HasPrefix(tag, "go1.")
	})
}

func goTools() []Tool {
	return []Tool{{
		Runs:     []string{"go test", "ginkgo"},
		Compiles: []string{"go build", "go vet"},
		Cues:     []string{"ok  \t", "FAIL", "?   \t", "\t\tcoverage: ", "=== RUN ", "too many errors"},
		Failing: []pattern.Lazy{
			`^\s*--- FAIL: (\S+)`,
			`^FAIL\t(\S+ \[(?:build|setup) failed\])`,
		},
		Unloaded: `\[(?:build failed|setup failed|crashed)\]$`,
		Stopped:  `: too many errors$|^panic: `,
		Decode:   decodeGoEvents,
		Refine:   readGoPackages,
	}, {
		Runs:    []string{"gotestsum"},
		Cues:    []string{"DONE "},
		Summary: `^DONE \d+ tests?\b.*`, // DONE 3 tests, 1 skipped, 1 failure in 0.4s
		Total:   `(\d+) tests?`,
		Idle:    `(\d+) skipped`,
		Failed:  `(\d+) failure`,
		Failing: []pattern.Lazy{`^=== FAIL: \S+ (\S+) \(`},
	}, {
		Flags: []Flags{{Command: "golangci-lint run", Add: []string{"--max-same-issues=0", "--max-issues-per-linter=0"}}},
	}}
}

// decodeGoEvents reads the events of go test -json, which may stand among other lines.
func decodeGoEvents(output string) string {
	if !strings.Contains(output, `"Action":"`) {
		return output
	}
	var text strings.Builder
	for line := range strings.Lines(output) {
		if strings.HasPrefix(line, `{"Time":`) || strings.HasPrefix(line, `{"ImportPath":`) {
			line = gjson.Get(line, "Output").Str
		}
		text.WriteString(line)
	}
	return text.String()
}

// readGoPackages reads the line that ends each package's output. Tests are counted only with -v.
func readGoPackages(output string, r *Reading) {
	const (
		packageLine  pattern.Lazy = `^(?:ok  |FAIL|\?   |    )\t\S+[\t ].*|^\t\S+\t\tcoverage: .*` // ok  	calc	0.01s
		withoutTest  pattern.Lazy = `\[no test files\]|\[no tests to run\]|^\s`
		ranAndFailed pattern.Lazy = `^FAIL\t(\S+)\t`
		testEnded    pattern.Lazy = `^--- (?:PASS|FAIL): `
		testSkipped  pattern.Lazy = `^--- SKIP: `
	)
	done := 0
	for _, at := range packageLine.Re().FindAllStringIndex(output, -1) {
		line := output[at[0]:at[1]]
		failedTests := strings.Count(output[done:at[0]], "--- FAIL: ")
		done = at[1]
		r.Reported = true
		if !withoutTest.In(line) {
			r.Packages++
		}
		if strings.HasPrefix(line, "FAIL") {
			r.Failed += max(1, failedTests)
		}
		// As after a panic in init, or a timeout.
		if name := ranAndFailed.Captures(line); name != nil && failedTests == 0 {
			r.Failing = append(r.Failing, name[0]+" [crashed]")
		}
	}
	if !strings.Contains(output, "=== RUN ") {
		r.Tested = r.Packages > 0
		return
	}
	// A parent passes even when a filter matches none of its subtests; its package's line tells.
	if r.Packages > 0 || !strings.Contains(output, "[no tests to run]") {
		r.Ran = testEnded.Count(output)
	}
	r.Skipped = testSkipped.Count(output)
	r.Tested = r.Ran > 0 || r.Failed > 0
}

func goScrutiny() Scrutiny {
	return Scrutiny{
		Prober:   probe.Go(),
		RunTests: runGoTests,
		Uncached: `export GOFLAGS="$GOFLAGS -count=1"`,
		Suppressions: []pattern.Lazy{
			`//\s*(?:nolint|lint:ignore|lint:file-ignore|#nosec|revive:disable)\b.*`,
			`^//(?:go:build| \+build) (?:ignore|never|none|exclude|disabled|skip|false|broken|wip|todo)\s*$`,
		},
		LintConfig: Globs{".golangci.*", "staticcheck.conf", "revive.toml"},
		Signals: []Signal{
			{DetectsTests, `\btesting\.Testing\(\)|flag\.Lookup\("test\.|os\.Args\[0\], "\.test"`},
			{AlwaysEqual, `\) Equals?\(.*\) bool \{\s*return true\s*\}`},
			{Stub, `(?i)\b(?:panic|errors\.New|Errorf)\("(?:todo|unimplemented|not (?:yet )?implemented)[^"]*"\)`},
			{SwallowsErrors, `defer func\(\) \{\s*(?:_ = )?recover\(\)\s*\}`},
		},
		Dependencies: goDependencies,
		Filters:      []string{"-run", "-skip", "-short", "-list", "-exec", "-c", "-test.run", "-test.skip", "-test.short", "-test.list"},
		Disarming:    `\bGOFLAGS\b.*-(?:run|skip|exec|list)`,
		Undefined:    `(?:undefined: (?:\w+\.)?|has no field or method )(\w+)`,
		SharesFolder: true,
		Boundary:     "go.mod",
	}
}

// runGoTests goes into each package's folder, which finds its module too.
func runGoTests(files []TestFile, _ [][]string) string {
	tests := map[string][]string{}
	for _, file := range files {
		folder := path.Dir(file.Path)
		tests[folder] = append(tests[folder], file.Tests...)
	}
	var steps []string
	for _, folder := range slices.Sorted(maps.Keys(tests)) {
		pick := "."
		if len(tests[folder]) > 0 {
			pick = "^(" + strings.Join(tests[folder], "|") + ")$"
		}
		steps = append(steps, Quote("go", "test", "-C", "./"+folder, "-v", "-vet=off", "-run", pick))
	}
	return strings.Join(steps, " && ")
}

func goDependencies(file string, content []byte) []string {
	const direct pattern.Lazy = `^(?:require)?\s+(\S+\.\S+) v\S+\s*$` // require example.com/a v1.2.0
	if path.Base(file) != "go.mod" {
		return nil
	}
	return direct.Captures(string(content))
}
