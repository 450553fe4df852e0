package evidence

import (
	"path"
	"slices"
	"strings"

	"oac-guard/guards/evidence/pattern"
	"oac-guard/guards/evidence/suite"
)

// word is a name in any language, or a word of a string.
const word pattern.Lazy = `[\pL_][\pL\pN_]{2,}`

// removedCode holds the words that the attempt took out of the product, and that no changed file uses any more.
// A test that names one of them covered code that is gone.
type removedCode map[string]bool

func findRemovedCode(changes []Change) removedCode {
	removed := removedCode{}
	for _, c := range changes {
		if c.adds() || !changesProduct(c.OldPath, c) {
			continue
		}
		code := suite.Uncommented(c.OldPath, string(c.Old))
		if suite.HasInline(c.OldPath) {
			code, _ = suite.SplitInline(c.OldPath, code)
		}
		if c.deletes() {
			code += " " + strings.TrimSuffix(path.Base(c.OldPath), path.Ext(c.OldPath))
		}
		for _, name := range word.Re().FindAllString(code, -1) {
			removed[name] = true
		}
	}
	for _, c := range changes {
		// A changelog, or a comment, may well name what was removed.
		if len(removed) == 0 || isMarkdown(c.Path) {
			continue
		}
		for _, name := range word.Re().FindAllString(suite.Uncommented(c.Path, string(c.New)), -1) {
			delete(removed, name)
		}
	}
	return removed
}

func (r removedCode) isNamedIn(text string) bool {
	return len(r) > 0 && slices.ContainsFunc(word.Re().FindAllString(text, -1), func(name string) bool { return r[name] })
}

// LostItsTests reports whether a command fails only because the changes removed or renamed the tests that it runs.
func LostItsTests(command string, now Outcome, changes []Change) bool {
	if hasFailingTest(now) {
		return false
	}
	losesFile := slices.ContainsFunc(changes, func(c Change) bool {
		return c.deletes() && suite.RoleOf(c.OldPath) == suite.Tests && slices.Contains(pathsIn(command), c.OldPath)
	})
	losesTest := slices.ContainsFunc(newLedger(changes).fates, func(f fate) bool { return f.was.Name != f.next.Name })
	return losesFile || (now.NoTests && losesTest)
}
