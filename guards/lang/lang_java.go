package lang

import (
	"cmp"
	"strings"

	"oac-guard/guards/evidence/pattern"
	"oac-guard/state/cmdline"
)

func init() { register(java) }

func java() Language {
	return Language{
		Name:       "Java and Kotlin",
		Extensions: []string{".java", ".kt"},
		Programs:   []string{"mvn", "mvnw", "gradle", "gradlew", "java", "javac"},

		Manifests:  Globs{"pom.xml", "{build,settings}.gradle{,.kts}", "libs.versions.toml"},
		Locks:      []Lock{{"gradle.lockfile", Globs{"build.gradle", "build.gradle.kts", "libs.versions.toml"}}},
		Byproducts: []string{".gradle/", ".kotlin/"},
		Outputs: []Output{
			{Globs{"pom.xml"}, []string{"target"}},
			{Globs{"build.gradle", "build.gradle.kts"}, []string{"build"}},
		},
		Installed: Globs{".gradle", ".m2/repository", "target/{classes,test-classes}"},

		TestFiles:        Globs{"*{Test,Tests,IT}.{java,kt}", "src/*Test/**"},
		NotTests:         Globs{"src/main/**"},
		WholeTestFolders: true,
		RunnerConfig:     Globs{".mvn/{maven,jvm}.config", "junit-platform.properties", "testng.xml", "checkstyle*.xml"},

		Detect: detectJava,
		Syntax: javaSyntax(),
		Tools:  javaTools(),

		Scrutiny: javaScrutiny(),
	}
}

// detectJava names no set-up, as both tools fetch what they need. A test builds first.
func detectJava(f Folder) (Project, bool) {
	var p Project
	switch {
	case f.Has("pom.xml"):
		p.add(mavenStep(f))
	case f.Has("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"):
		p.add(gradleStep(f))
	default:
		return p, false
	}
	p.ownAll(f)
	return p, f.HasSource("*.{java,kt,groovy,scala}")
}

// mavenStep tests a module from the top of its build, so that the modules which it needs are built too.
func mavenStep(f Folder) Step {
	top := f
	for _, above := range f.Above() {
		if strings.Contains(above.Read("pom.xml"), "<module>"+above.Down(top)+"</module>") {
			top = above
		}
	}
	arguments := " -B test"
	if top != f {
		arguments += " -am -pl " + quote(top.Down(f))
	}
	if top.Has("mvnw") {
		return top.Step(Test, "./mvnw"+arguments, "mvn"+arguments)
	}
	return top.Step(Test, "mvn"+arguments)
}

func gradleStep(f Folder) Step {
	// A daemon that the owner started would build outside the sandbox.
	const arguments = " --no-daemon --console=plain test"
	for _, top := range append([]Folder{f}, f.Above()...) {
		if top.Has("gradlew") {
			return f.Step(Test, cmp.Or(f.Up(top), "./")+"gradlew"+arguments, "gradle"+arguments)
		}
	}
	return f.Step(Test, "gradle"+arguments)
}

func javaSyntax() Syntax {
	const (
		annotation = `(?:@[\w.]+(?:\((?:[^()]|\([^()]*\))*\))?\s+)`
		isTest     = `@(?:[\w.]+\.)?(?:Parameterized|Repeated)?Test\b(?:\([^)]*\))?\s+`
		method     = "[\\w ]*?(?:void|fun) `?([^(`\\n]+)`?\\([^{;]*\\{" // public void adds() {, or Kotlin's fun `adds up`() {
	)
	return Syntax{
		Quoted: pattern.Any(slashComment, tripleQuoted, DoubleQuoted, SingleQuoted),
		Find: byHeader(pattern.Any(
			annotation+`*`+isTest+annotation+`*`+method,
			`public void (test\w+)\(\)[^{;]*\{`, // JUnit 3
		), closingBrace),
		Skip:    pattern.Any(`@(?:Ignore|Disabled\w*|EnabledIf\w*)\b`, `\bassum(?:e|ing)\w*\(`, `enabled\s*=\s*false`, returnsAtOnce, neverTrue),
		Off:     `^@(?:Ignore|Disabled\w*)\b`, // on the class
		Check:   `\b(?:assert|verify|expect|check|fail|throw|should)\w*`,
		Silence: `\b(?:System\.exit|exitProcess|halt)\(0\)`,
		Frame:   `^(?:import .*|\})$`,
	}
}

func javaTools() []Tool {
	return []Tool{{
		Runs:     []string{"mvn ... {test,verify,package,install}", "mvnw ... {test,verify,package,install}"},
		Compiles: []string{"javac", "mvn ... compile", "mvnw ... compile"},
		Cues:     []string{"[INFO] Scanning for projects", "[ERROR] ", "Tests run: "},
		Summary:  `^(?:\[\w+\] )?Tests run: [^:]+(?:: \d+(?:, \w+)?)+$|^\[INFO\] (?:No tests to run|Tests are skipped)`,
		Total:    `Tests run: (\d+)`,
		Idle:     `Skipped: (\d+)`,
		Failed:   `(?:Failures|Errors): (\d+)`,
		Failing:  []pattern.Lazy{`^\[ERROR\]   (?:Run \d+: )?(\w+)[.>]([^:\s>]+)`}, // [ERROR]   CalcTest.adds:5 expected ...
		Problems: []pattern.Lazy{`^\[ERROR\] (?P<file>\S+):\[(?P<line>\d+)(?:,\d+)?\] (?P<message>.+)`},
		Stopped:  `^\[INFO\] .* SKIPPED$`,
		Reports:  []string{"{,*/,*/*/}target/{surefire,failsafe}-reports/TEST-*.xml"},
		Flags:    []Flags{{Command: "mvn", Add: []string{"--fail-at-end"}, Unless: []string{"-fae", "-ff", "-fn", "--fail-"}}},
	}, {
		Runs:    []string{"gradle ... {test,check,build,*:test}", "gradlew ... {test,check,build,*:test}"},
		Cues:    []string{"> Task :", " tests completed, "},
		Summary: `^\d+ tests? completed, .*`, // only after a failure
		Total:   `(\d+) tests? completed`,
		Idle:    `(\d+) skipped`,
		Failed:  `(\d+) failed`,
		Failing: []pattern.Lazy{`^(?:\S+\.)?(\w+) > (.+?)(?:\(\))? FAILED$`},
		Reports: []string{"{,*/,*/*/}build/test-results/*/TEST-*.xml"},
		Refine:  readGradleTasks,
		Flags:   []Flags{{Command: "gradle", Add: []string{"--continue"}}},
	}, {
		Cues:     []string{".java:"},
		Problems: []pattern.Lazy{`^(?P<file>\S+\.java):(?P<line>\d+): (?P<message>error: .+)`},
	}}
}

// readGradleTasks goes by the test tasks' lines, since Gradle counts nothing that passes, and writes no report for a task
// that is up to date.
func readGradleTasks(output string, r *Reading) {
	const testTask pattern.Lazy = `^> Task \S*:test(?: (\S+))?$`
	for _, how := range testTask.Captures(output) {
		r.Reported = true
		r.Tested = r.Tested || !cmdline.Among(how, "NO-SOURCE SKIPPED")
	}
}

func javaScrutiny() Scrutiny {
	return Scrutiny{
		Suppressions: []pattern.Lazy{`@Suppress(?:Warnings|FBWarnings)?\([^)]*\)`, `//\s*(?:NOPMD|NOSONAR|CHECKSTYLE:OFF).*`},
		LintConfig:   Globs{"checkstyle*.xml", "spotbugs*.xml", "detekt.yml"},
		Signals: []Signal{
			{DetectsTests, `"org\.junit\b`},
			{AlwaysEqual, `boolean equals\(Object \w+\) \{\s*return true;`},
			{Stub, `(?i)throw new \w+\("(?:todo|unimplemented|not (?:yet )?implemented)|\bTODO\(`},
		},
	}
}
