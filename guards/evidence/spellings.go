package evidence

import (
	"path"
	"strings"

	"oac-guard/guards/evidence/pattern"
)

func testFilters(runners []string) int {
	const testFilter pattern.Lazy = ` (-(?:test\.)?(?:run|skip|short|list|exec|k|g|t|c|-(?:skip|deselect|ignore[\w-]*|exclude|grep|invert|filter|co|collect-only|no-run|list\w*|version|help|testNamePattern|testPathIgnorePatterns|test-name-pattern|test-skip-pattern|test-only|dry-run)))(?:[ =]|$)`
	return testFilter.Count(strings.Join(runners, "\n"))
}

func disarmingSettings(content []byte) int {
	const disarming pattern.Lazy = `^\s*(?:script-shell|node-options|runner)\s*=|\bGOFLAGS\b.*-(?:run|skip|exec|list)|--(?:collect-only|co|deselect)\b|^\s*(?:test|harness|autotests)\s*=\s*false`
	return disarming.Count(string(content))
}

func missingNames(errors string) []string {
	const missing pattern.Lazy = "(?:undefined: (?:\\w+\\.)?|has no field or method |cannot import name '|cannot find \\w+ `|no method named `|export named ')(\\w+)"
	return missing.Captures(errors)
}

func isShell(file string) bool {
	ext := path.Ext(file)
	return ext == "" || ext == ".sh" || ext == ".bash" || ext == ".bats"
}
