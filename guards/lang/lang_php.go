package lang

import (
	"strings"

	"github.com/tidwall/gjson"

	"oac-guard/guards/evidence/pattern"
	"oac-guard/state/cmdline"
)

func init() { register(php) }

func php() Language {
	return Language{
		Name:       "PHP",
		Extensions: []string{".php", ".phpt"},
		Programs:   []string{"php", "composer", "phpunit", "pest", "phpstan", "phpcs"},

		Manifests:   Globs{"composer.json"},
		Locks:       []Lock{{"composer.lock", Globs{"composer.json"}}},
		Byproducts:  []string{".phpunit.cache/", ".phpunit.result.cache", ".php-cs-fixer.cache"},
		Outputs:     []Output{{Globs{"composer.json"}, []string{"vendor"}}},
		Installed:   Globs{"vendor/composer"},
		ToolFolders: []string{"vendor/bin"},

		TestFiles:    Globs{"*Test.php", "*.phpt"},
		RunnerConfig: Globs{"phpunit{,.dist}.xml{,.dist}", "phpstan*.neon{,.dist}", "{,.}phpcs.xml{,.dist}", "psalm.xml", "tests/Pest.php"},
		Shadows:      Globs{"vendor/bin/**"},

		Detect: detectPHP,
		Syntax: phpSyntax(),
		Tools:  phpTools(),

		Scrutiny: phpScrutiny(),
	}
}

func detectPHP(f Folder) (Project, bool) {
	configured := f.Has("phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml")
	if !configured && !f.Has("composer.json") {
		return Project{}, false
	}
	manifest := gjson.Parse(f.Read("composer.json"))
	var commands []string
	if manifest.Get("scripts.test").Exists() {
		commands = append(commands, "composer run-script --no-interaction --timeout=0 test")
	}
	folder := ""
	if !configured {
		folder = " " + f.First("tests", "test", "Tests")
	}
	switch {
	case folder == " " || !f.HasSource("*Test.php", "*.phpt", "tests/**/*.php"):
	case manifest.Get("require-dev.pestphp/pest").Exists():
		commands = append(commands, "vendor/bin/pest")
	case manifest.Exists():
		commands = append(commands, "vendor/bin/phpunit"+folder, "phpunit"+folder)
	default:
		commands = append(commands, "phpunit"+folder)
	}

	var p Project
	if manifest.Exists() {
		// If the install fails, the project's own classes can still be loaded, for the machine's phpunit.
		const install = "composer install --no-interaction --no-progress"
		p.add(f.Step(Setup, install+" || { composer dump-autoload --dev --no-interaction; false; }"))
	}
	if len(commands) > 0 {
		p.add(f.Step(Test, commands[0], commands[1:]...))
	}
	return p, len(commands) > 0
}

func phpSyntax() Syntax {
	const attribute = `(?:#\[.*\]\s*)`
	header := pattern.Any(
		attribute+`*(?:public )?function (test\w*)\([^{;]*\{`,
		`#\[Test\]\s*`+attribute+`*(?:public )?function (\w+)\([^{;]*\{`,
		`^[ \t]*(?:it|test)\(\s*["']([^"']*)`, // Pest
	)
	return Syntax{
		Quoted:  pattern.Any(`(//.*|/\*(?s:.*?)\*/|#(?:[^\[\n].*)?$)`, `"(?:[^"\\]|\\.)*"`, `'(?:[^'\\]|\\.)*'`),
		Find:    byHeader(header, closingBody),
		Skip:    pattern.Any(`\bmarkTest(?:Skipped|Incomplete)\(`, `#\[Requires`, `->(?:skip|todo)\(`, returnsAtOnce, neverTrue),
		Check:   `\b(?:assert|expect|fail|throw|check|verify)\w*`,
		Silence: `\b(?:exit|die)(?:\(0?\))?;|->only\(`,
		Frame:   `^(?:use .*|\})$`,
	}
}

func phpTools() []Tool {
	return []Tool{{
		Runs:    []string{"phpunit", "simple-phpunit", "paratest", "pest", "php artisan test", "php ... phpunit"},
		Cues:    []string{"OK (", ", Assertions: ", "No tests executed!", "Unknown option "},
		Misused: `^PHPUnit \d.*\n+Unknown option `,
		Summary: `^OK \(\d+ tests?, .*|^Tests: \d+, Assertions: .*|^No tests executed!`,
		Total:   `(?:OK \(|Tests: )(\d+)`,
		Idle:    `(?:Skipped|Incomplete): (\d+)`,
		Failed:  `(?:Errors|Failures): (\d+)`,
		Refine:  readPHPUnitLists,
	}, {
		Cues:     []string{"PHP Fatal error: ", "PHP Parse error: "},
		Problems: []pattern.Lazy{`^PHP \w+ error: +(?P<message>.+) in (?P<file>\S+?)(?::| on line )(?P<line>\d+)$`},
	}}
}

// readPHPUnitLists takes names from the lists of errors and failures, and not from those of risky or skipped tests.
func readPHPUnitLists(output string, r *Reading) {
	const (
		heading pattern.Lazy = `^There w(?:as|ere) \d+ (\w+)` // There were 2 failures:
		entry   pattern.Lazy = `^\d+\) (\S+::\w+(?: with data set (?:#\d+|"[^"]*"))?)`
	)
	failing := false
	for line := range strings.Lines(output) {
		if kind := heading.Captures(line); kind != nil {
			failing = cmdline.Among(kind[0], "error errors failure failures")
		} else if failing {
			r.Failing = append(r.Failing, entry.Captures(line)...)
		}
	}
}

func phpScrutiny() Scrutiny {
	return Scrutiny{
		Suppressions: []pattern.Lazy{`@(?:phpstan-ignore|psalm-suppress|codeCoverageIgnore)[\w -]*|phpcs:(?:ignore|disable)`},
		LintConfig:   Globs{"phpstan*.neon", "phpstan*.neon.dist", "psalm*.xml", "{,.}phpcs.xml{,.dist}"},
		Signals:      []Signal{{DetectsTests, `\bPHPUNIT_COMPOSER_INSTALL\b`}},
	}
}
