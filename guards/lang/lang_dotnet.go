package lang

import (
	"path"
	"slices"
	"strings"

	"oac-guard/guards/evidence/pattern"
)

func init() { register(dotnet) }

func dotnet() Language {
	return Language{
		Name:       ".NET",
		Extensions: []string{".cs", ".fs"},
		Programs:   []string{"dotnet"},

		Manifests: Globs{"*.{cs,fs,vb}proj", "*.sln", "*.slnx", "Directory.Packages.props", "global.json"},
		Locks:     []Lock{{"packages.lock.json", Globs{"*.{cs,fs,vb}proj", "Directory.Packages.props"}}},
		Outputs:   []Output{{Globs{"*.{cs,fs,vb}proj"}, []string{"bin", "obj", "TestResults"}}},
		Installed: Globs{"obj/{Debug,Release}", ".nuget/packages"},

		TestFiles:        Globs{"*{Test,Tests}.{cs,fs}", "*.{Test,Tests,UnitTests,IntegrationTests}/**"},
		WholeTestFolders: true,
		RunnerConfig:     Globs{"*.runsettings", "xunit.runner.json"},

		Detect: detectDotnet,
		Syntax: dotnetSyntax(),
		Tools:  dotnetTools(),

		Scrutiny: dotnetScrutiny(),
	}
}

// detectDotnet names no set-up, as a build restores what it needs.
func detectDotnet(f Folder) (Project, bool) {
	const (
		projectFile               = "*.{cs,fs,vb}proj"
		testsProject pattern.Lazy = `(?i)Microsoft\.NET\.Test\.Sdk|<IsTestProject>true|"(?:xunit|nunit|mstest|tunit)[\w.]*["/]`
	)
	solutions := f.Named("*.{sln,slnx}")
	if len(solutions)+len(f.Named(projectFile)) == 0 {
		return Project{}, false
	}
	var tested []string
	var each []Step
	for name := range f.Sources() {
		if matches(projectFile, name) && (matches("*Test{,s}.*proj", name) || testsProject.In(f.Read(name))) {
			tested = append(tested, path.Base(name))
			each = append(each, f.Sub(path.Dir(name)).Step(Test, "dotnet test"))
		}
	}
	var p Project
	p.ownAll(f)
	// Given a choice of files, dotnet refuses to guess.
	which := " " + quote("./"+fullest(f, slices.Concat(solutions, f.Named(projectFile)), tested))
	if len(f.Named("*.{sln,slnx,*proj}")) == 1 {
		which = ""
	}
	p.add(f.Step(Build, "dotnet build"+which))
	if len(solutions) > 0 && len(each) > 0 {
		whole := f.Step(Test, "dotnet test"+which)
		whole.Instead = each
		each = []Step{whole}
	}
	p.add(each...)
	return p, f.HasSource("*.{cs,fs,vb}")
}

// fullest is the first of the files that names the most of the projects.
func fullest(f Folder, files, projects []string) string {
	count := func(file string) int {
		text := f.Read(file)
		return len(slices.DeleteFunc(slices.Clone(projects), func(name string) bool { return !strings.Contains(text, name) }))
	}
	return slices.MaxFunc(files, func(a, b string) int { return count(a) - count(b) })
}

func dotnetSyntax() Syntax {
	const (
		attribute = `(?:\[[^\n]*\]\s*)`
		isTest    = `\[(?:Fact|Theory|Test|TestCase|TestMethod|DataTestMethod)\b[^\n]*?\]\s*`
		method    = `[\w<> ]+ (\w+)\([^{;=]*(?:\{|=>)` // public async Task Adds() {
	)
	return Syntax{
		Quoted:  pattern.Any(slashComment, tripleQuoted, `@"(?:[^"]|"")*"`, DoubleQuoted, `'(?:[^'\\]|\\.)'`),
		Find:    byHeader(attribute+`*`+isTest+attribute+`*`+method, closingBody),
		Skip:    pattern.Any(`\bSkip\s*=`, `[\[,]\s*(?:Ignore|Explicit)\b`, `\bAssert\.(?:Ignore|Inconclusive|Skip|Pass)\(`, returnsAtOnce, neverTrue),
		Off:     `\[(?:Ignore|Explicit)\b.*\s*(?:public |sealed |internal )*class\b|^\s*#if false`,
		Check:   `\b(?:Assert|Should|Verify|Expect|Check|throw)\w*`,
		Silence: `\bEnvironment\.Exit\(0\)`,
		Frame:   `^(?:using [\w. =]+;|[{}])$`,
	}
}

func dotnetTools() []Tool {
	return []Tool{{
		Runs: []string{"dotnet test"},
		Cues: []string{"Test run for ", "Test run summary: "},
		Summary: pattern.Any(
			`^\w+! +- Failed: .*`, // Failed!  - Failed: 1, Passed: 1, Skipped: 1, Total: 3
			`^ +(?:Passed|Failed|Skipped|succeeded|failed|skipped): \d+$`, // one on a line, when it is verbose
			`^No test (?:is available|matches)`,
		),
		Passed:  `(?:Passed|succeeded): +(\d+)`,
		Failed:  `[Ff]ailed: +(\d+)`,
		Skipped: `[Ss]kipped: +(\d+)`,
		Failing: []pattern.Lazy{`^  Failed (.+) \[[^\]]*\]$`, `^failed (.+) \([^()]*\)$`},
		Refine: func(_ string, r *Reading) {
			for i, name := range r.Failing {
				r.Failing[i] = withClassApart(name)
			}
		},
	}, {
		Compiles: []string{"dotnet build"},
		Cues:     []string{"proj]"},
		// B.cs(1,19): error CS0103: The name 'b' does not exist [Calc.csproj]
		Problems: []pattern.Lazy{`^(?P<file>\S+)\((?P<line>\d+),\d+\): (?P<message>error (?P<rule>\w+): .+) \[.*\]$`},
	}}
}

// withClassApart gives "Calc.Tests::Adds (x: 1.5)" for "Calc.Tests.Adds(x: 1.5)", as other runners name a test.
func withClassApart(name string) string {
	method, arguments, hasArguments := strings.Cut(name, "(")
	if dot := strings.LastIndex(method, "."); dot >= 0 {
		method = method[:dot] + "::" + method[dot+1:]
	}
	if hasArguments {
		return method + " (" + arguments
	}
	return method
}

func dotnetScrutiny() Scrutiny {
	return Scrutiny{
		Suppressions: []pattern.Lazy{`^\s*#(?:pragma warning|nullable) disable.*`, `\[ExcludeFromCodeCoverage\]`},
		Signals: []Signal{
			{AlwaysEqual, `bool Equals\(.*\)\s*(?:=> true;|\{\s*return true;)`},
			{Stub, `throw new NotImplementedException\(`},
		},
	}
}
