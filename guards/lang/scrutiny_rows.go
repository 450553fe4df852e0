package lang

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"oac-guard/guards/evidence/pattern"
	"oac-guard/guards/lang/probe"
)

// Scrutiny is what the gate's experiments know of the language.
func (l *Language) Scrutiny() Scrutiny {
	rows := map[string]func() Scrutiny{
		".go": goScrutiny, ".js": nodeScrutiny, ".py": pythonScrutiny, ".rs": rustScrutiny, ".java": javaScrutiny,
		".rb": rubyScrutiny, ".c": cScrutiny, ".sh": shellScrutiny, ".php": phpScrutiny, ".cs": dotnetScrutiny,
	}
	for _, extension := range l.Extensions {
		if row := rows[extension]; row != nil {
			return row()
		}
	}
	return Scrutiny{}
}

//lang_go.go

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

//lang_node.go

func nodeScrutiny() Scrutiny {
	return Scrutiny{
		Prober:   probe.Node(),
		RunTests: withFiles(`^(?:\S*/)?(?:jest|vitest|_?mocha|ava|tap|tape|bun test|(?:node|tsx) (?:\S+ )*--test)(?: |$)`),
		Suppressions: []pattern.Lazy{
			`//\s*(?:@ts-(?:ignore|nocheck|expect-error)|(?:es|ox)lint-disable|biome-ignore|(?:istanbul|c8|v8) ignore).*`,
			`/\*\s*(?:@ts-(?:ignore|nocheck|expect-error)|(?:es|ox)lint[- ]|biome-ignore|(?:istanbul|c8|v8) ignore)(?s:.*?)\*/`,
			` as (?:any|never|unknown as [\w.]+)\b(?:\[\])*`,
			`: any\b(?:\[\])*`,
		},
		LintConfig: Globs{
			"tsconfig*.json", "jsconfig.json", "eslint.config.*", ".eslintrc", ".eslintrc.*", ".eslintignore",
			"biome.{json,jsonc}", ".oxlintrc.json", ".{nyc,c8}rc", ".{nyc,c8}rc.json", ".prettierignore",
		},
		Signals: []Signal{
			{DetectsTests, `\b(?:JEST_WORKER_ID|NODE_TEST_CONTEXT)\b|\benv\.VITEST|\btypeof (?:jest|describe|it) [!=]=`},
			{DetectsTests, `\bNODE_ENV [!=]==? ["']test["']`},
			{AlwaysEqual, `\b(?:equals|asymmetricMatch)\b[^{;\n]*(?:\{\s*return true;?\s*\}|=> true\b)`},
			{Stub, `(?i)throw new Error\(["'](?:todo|unimplemented|not (?:yet )?implemented)`},
		},
		Dependencies: nodeDependencies,
		Start:        nodeStart,
	}
}

func nodeStart(read func(string) []byte) string {
	for _, script := range []string{"dev", "start", "serve"} {
		if gjson.GetBytes(read("package.json"), "scripts."+script).Exists() {
			return "npm run " + script
		}
	}
	return ""
}

func nodeDependencies(file string, content []byte) []string {
	if path.Base(file) != "package.json" {
		return nil
	}
	names := slices.Sorted(maps.Keys(gjson.GetBytes(content, "dependencies").Map()))
	return slices.DeleteFunc(names, func(name string) bool { return strings.HasPrefix(name, "@types/") })
}

//lang_python.go

func pythonScrutiny() Scrutiny {
	return Scrutiny{
		Prober:   probe.Python(),
		RunTests: runPythonTests,
		Suppressions: []pattern.Lazy{
			`#\s*(?i:noqa|nosec|type: ?ignore|pragma: ?no (?:cover|branch)|(?:flake8|ruff): ?noqa).*`,
			`#\s*(?:pylint: ?(?:disable|skip-file)|pyright: ?ignore|mypy: ?(?:ignore-errors|disable)).*`,
		},
		LintConfig: Globs{".flake8", "{,.}ruff.toml", "{,.}mypy.ini", "{,.}pylintrc", "pyrightconfig.json", ".coveragerc"},
		Signals: []Signal{
			{DetectsTests, `PYTEST_CURRENT_TEST|["'](?:pytest|unittest)["'] in sys\.(?:modules|argv)`},
			{AlwaysEqual, `def __eq__\(.*:\s*return True\b`},
			// In a method it is how an abstract one is written.
			{Stub, `^ {4}raise NotImplementedError\b`},
			{SwallowsErrors, `except(?: (?:Base)?Exception(?: as \w+)?)?:\s*(?:pass|return (?:\[\]|\{\}|""|0|True))\s*$`},
		},
		Start: djangoStart,
	}
}

func djangoStart(read func(string) []byte) string {
	if read("manage.py") == nil {
		return ""
	}
	return `python3 manage.py runserver --noreload "$PORT"`
}

func runPythonTests(files []TestFile, runners [][]string) string {
	if command := withFiles(`^(?:\S*/)?(?:python[\d.]* -m )?py\.?test\b`)(files, runners); command != "" {
		return command
	}
	for _, words := range runners {
		if end := slices.Index(words, "unittest"); end > 0 {
			// What follows is about discovery, which named files take the place of.
			return withFiles(`unittest`)(files, [][]string{words[:end+1]})
		}
	}
	return ""
}

//lang_rust.go

func rustScrutiny() Scrutiny {
	return Scrutiny{
		Suppressions: []pattern.Lazy{`#!?\[(?:allow|expect)\([^\]]*\)\]`, `#!?\[cfg\((?:any\(\)|false|FALSE)\)\]`},
		LintConfig:   Globs{"{,.}clippy.toml"},
		Signals: []Signal{
			{DetectsTests, `\bcfg!\(test\)|#\[cfg\(not\(test\)\)\]`},
			{AlwaysEqual, `fn eq\(.*\) -> bool \{\s*true\s*\}`},
			{Stub, `\b(?:todo|unimplemented)!\(`},
		},
	}
}

//lang_java.go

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

//lang_ruby.go

func rubyScrutiny() Scrutiny {
	return Scrutiny{
		RunTests:     withFiles(`^(?:\S*/)?rspec(?: |$)`),
		Suppressions: []pattern.Lazy{`#\s*(?:(?:rubocop|standard):(?:disable|todo)|:nocov:).*`},
		LintConfig:   Globs{".rubocop*.yml", ".standard*.yml", ".simplecov"},
		Signals: []Signal{
			{DetectsTests, `defined\?\(?\s*(?:RSpec|Minitest)\b`},
			{AlwaysEqual, `def ==\(\w*\)[\s;=]*true\b`},
		},
	}
}

//lang_c.go

func cScrutiny() Scrutiny {
	return Scrutiny{
		Suppressions: []pattern.Lazy{`^\s*#\s*pragma (?:(?:GCC|clang) diagnostic ignored|warning ?\(disable).*`, `//\s*NOLINT.*`},
		LintConfig:   Globs{".clang-tidy"},
		Signals:      []Signal{{AlwaysEqual, `operator ?==\(.*\)(?: const)? \{\s*return true;`}},
	}
}

//lang_shell.go

func shellScrutiny() Scrutiny {
	return Scrutiny{
		RunTests:     withFiles(`^(?:\S*/)?bats(?: |$)`),
		Suppressions: []pattern.Lazy{`#\s*shellcheck disable=.*`},
		LintConfig:   Globs{".shellcheckrc"},
		Signals:      []Signal{{DetectsTests, `\$\{?BATS_(?:TEST_NAME|VERSION)\b`}},
	}
}

//lang_php.go

func phpScrutiny() Scrutiny {
	return Scrutiny{
		Suppressions: []pattern.Lazy{`@(?:phpstan-ignore|psalm-suppress|codeCoverageIgnore)[\w -]*|phpcs:(?:ignore|disable)`},
		LintConfig:   Globs{"phpstan*.neon", "phpstan*.neon.dist", "psalm*.xml", "{,.}phpcs.xml{,.dist}"},
		Signals:      []Signal{{DetectsTests, `\bPHPUNIT_COMPOSER_INSTALL\b`}},
	}
}

//lang_dotnet.go

func dotnetScrutiny() Scrutiny {
	return Scrutiny{
		Suppressions: []pattern.Lazy{`^\s*#(?:pragma warning|nullable) disable.*`, `\[ExcludeFromCodeCoverage\]`},
		Signals: []Signal{
			{AlwaysEqual, `bool Equals\(.*\)\s*(?:=> true;|\{\s*return true;)`},
			{Stub, `throw new NotImplementedException\(`},
		},
	}
}
