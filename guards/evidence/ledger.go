package evidence

import (
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"oac-guard/guards/evidence/suite"
)

// fate is what became of a test of the base. next is the zero Test when it is gone.
type fate struct {
	was, next suite.Test
	// merged: it is gone, but its cases are in new or changed tests.
	merged bool
	// withItsCode: it is gone, and so is code that it names.
	withItsCode bool
}

func (f fate) gone() bool   { return f.next.Name == "" }
func (f fate) lost() bool   { return f.gone() && !f.merged }
func (f fate) edited() bool { return f.was.Body != f.next.Body }

// losesCases reports whether the test is gone for good, or gave up one of its numbers or short strings.
func (f fate) losesCases() bool {
	if f.gone() {
		return !f.merged
	}
	return slices.ContainsFunc(without(f.was.Literals, f.next.Literals), func(s string) bool { return !isSentence(s) })
}

// isSentence tells a literal that mostly words a failure from one that is a case.
func isSentence(literal string) bool { return strings.Contains(literal, " ") }

// ledger follows each test in the changed files from the base to the candidate.
type ledger struct {
	fates []fate
	// added are the candidate's tests that continue none.
	added []suite.Test
	// before and after are the parsed files, by their own paths.
	before, after map[string]suite.File
	removed       removedCode
}

func holdsTests(file string) bool { return suite.RoleOf(file) == suite.Tests || suite.HasInline(file) }

// parse reads the tests on both sides of the change.
func (c Change) parse() (was, is suite.File) {
	return suite.Parse(c.OldPath, c.Old), suite.Parse(c.Path, c.New)
}

func newLedger(changes []Change) ledger {
	l := ledger{before: map[string]suite.File{}, after: map[string]suite.File{}, removed: findRemovedCode(changes)}
	for _, c := range changes {
		if holdsTests(c.OldPath) {
			l.before[c.OldPath] = suite.Parse(c.OldPath, c.Old)
			for _, test := range l.before[c.OldPath].Tests {
				l.fates = append(l.fates, fate{was: test})
			}
		}
		if holdsTests(c.Path) && c.Mode != filemode.Symlink {
			l.after[c.Path] = suite.Parse(c.Path, c.New)
			l.added = append(l.added, l.after[c.Path].Tests...)
		}
	}
	l.pair(func(t suite.Test) string { return t.Name + "\n" + t.Body })
	l.pair(func(t suite.Test) string { return t.File + "\n" + t.Name })
	l.pair(func(t suite.Test) string { return t.Body })
	l.pair(func(t suite.Test) string { return t.Name })
	l.findMerges()
	l.findRemovals()
	return l
}

// pair gives each test that is still gone the first unclaimed test with the same key.
func (l *ledger) pair(key func(suite.Test) string) {
	waiting := map[string][]int{}
	for i, f := range l.fates {
		if f.gone() {
			waiting[key(f.was)] = append(waiting[key(f.was)], i)
		}
	}
	var unclaimed []suite.Test
	for _, test := range l.added {
		queue := waiting[key(test)]
		if len(queue) == 0 {
			unclaimed = append(unclaimed, test)
			continue
		}
		l.fates[queue[0]].next = test
		waiting[key(test)] = queue[1:]
	}
	l.added = unclaimed
}

// findMerges looks for a gone test's literals among those that the attempt wrote. Three in four must be there.
func (l *ledger) findMerges() {
	written := l.writtenLiterals()
	isWritten := func(literal string) bool { return written[literal] > 0 }
	for i, f := range l.fates {
		// A merge rewords the sentences.
		cases := pick(f.was.Literals, func(literal string) bool { return isWritten(literal) || !isSentence(literal) })
		kept := pick(cases, isWritten)
		l.fates[i].merged = f.gone() && len(kept) > 0 && 4*len(kept) >= 3*len(cases)
	}
}

// writtenLiterals counts how much more often each literal now stands in the tests that are left, or in tables beside them.
func (l *ledger) writtenLiterals() map[string]int {
	written := map[string]int{}
	count := func(literals []string, step int) {
		for _, literal := range literals {
			written[literal] += step
		}
	}
	for _, test := range l.added {
		count(test.Literals, 1)
	}
	for _, f := range l.fates {
		if !f.gone() {
			count(f.next.Literals, 1)
			count(f.was.Literals, -1)
		}
	}
	for _, file := range l.after {
		count(file.Literals(), 1)
	}
	for _, file := range l.before {
		count(file.Literals(), -1)
	}
	return written
}

// findRemovals marks the lost tests that name removed code. In a file that is gone as a whole, an import or a helper
// may do that for all of them.
func (l *ledger) findRemovals() {
	for i, f := range l.fates {
		if !f.lost() {
			continue
		}
		text := f.was.Name + " " + f.was.Body
		if _, fileIsKept := l.after[f.was.File]; !fileIsKept {
			text += " " + f.was.File + " " + strings.Join(l.before[f.was.File].Rest, " ")
		}
		l.fates[i].withItsCode = l.removed.isNamedIn(text)
	}
}

func (l ledger) goneWithTheirCode() []string {
	var names []string
	for _, f := range l.fates {
		if f.withItsCode {
			names = append(names, f.was.Name)
		}
	}
	return names
}

// silenced reports whether a test gained a skip of its own or its file's. objects says that this very test fails as the
// base has it; only then is a skip in a helper, or in the file that it moved to, taken to be meant for it.
func (l ledger) silenced(f fate, objects bool) bool {
	was, is := l.before[f.was.File], l.after[f.next.File]
	switch {
	case f.gone():
		return false
	case f.next.Skips > f.was.Skips:
		return true
	case objects:
		return is.Off > was.Off || (is.Skips > was.Skips && !f.edited())
	}
	return is.Off > was.Off && f.next.File == f.was.File
}

// emptied reports whether a test lost all its checks, and not to a helper.
func (l ledger) emptied(f fate) bool {
	lostAllChecks := !f.gone() && f.was.Checks > 0 && f.next.Checks == 0
	if !lostAllChecks || len(f.next.Body) >= len(f.was.Body) {
		return false
	}
	return l.after[f.next.File].Checks <= l.before[f.was.File].Checks && !suite.CallsMore(f.was, f.next)
}

// shrinks reports whether more tests were lost than added. If some were merged, one new test holds them.
func (l ledger) shrinks() bool {
	lost := len(pick(l.fates, func(f fate) bool { return f.lost() && !f.withItsCode }))
	added := len(l.added)
	if slices.ContainsFunc(l.fates, func(f fate) bool { return f.merged }) {
		added = max(0, added-1)
	}
	return lost > added
}

// isNew reports whether a runner's name for a test means one that the attempt added, and none of the base's.
func (l ledger) isNew(name string) bool {
	isAdded := slices.ContainsFunc(l.added, func(test suite.Test) bool { return isNamed(test, name) })
	return isAdded && !slices.ContainsFunc(l.fates, func(f fate) bool { return isNamed(f.was, name) })
}

// isEdited reports whether a runner's name for a test means one of the base's that the attempt edited or removed.
func (l ledger) isEdited(name string) bool {
	return slices.ContainsFunc(l.fates, func(f fate) bool { return f.edited() && isNamed(f.was, name) })
}

func isAmong(test suite.Test, names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return isNamed(test, name) })
}

// isNamed reports whether a runner's name for a test, such as "tests/a.py::test_b[1]", means this test.
func isNamed(test suite.Test, name string) bool {
	title := strings.Join(strings.Fields(test.Name), " ")
	// A title may end in a placeholder that the runner fills in.
	stem, _, hasPlaceholder := strings.Cut(strings.ReplaceAll(title, "$", "%"), "%")
	if stem == "" {
		return false
	}
	if hasPlaceholder {
		return strings.Contains(name, stem)
	}
	for _, end := range []string{"/", "[", " (", "::", "\n"} {
		for _, start := range []string{"\n", "::", " ", "/"} {
			if strings.Contains("\n"+name+"\n", start+title+end) {
				return true
			}
		}
	}
	return false
}
