package evidence

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"

	"oac-guard/guards/evidence/recipe"
	"oac-guard/guards/evidence/suite"
	"oac-guard/guards/lang"
)

// weakenedTest finds a test that fails as the base has it, and that is now skipped, emptied or gone.
func (e testEdits) weakenedTest(failure oldFailure) offence {
	asAWhole := failure.asAWhole()
	shrinks := e.ledger.shrinks()
	namesNoTest := !slices.ContainsFunc(e.ledger.fates, func(f fate) bool { return isAmong(f.was, failure.broken) })
	for _, f := range e.ledger.fates {
		objects := isAmong(f.was, failure.broken)
		mayBeInFailedProgram := namesNoTest && lang.Of(f.was.File).Syntax.InPrograms
		if !objects && !asAWhole && !mayBeInFailedProgram {
			continue
		}
		switch {
		case e.ledger.silenced(f, objects):
			return offencef(f.next.File, "the test %q is now skipped", f.was.Name)
		case f.withItsCode && isAmong(f.was, failure.trial.failingAtBase()):
			return offencef(f.was.File, "the test %q failed at the base, and is gone", f.was.Name)
		case f.lost() && !f.withItsCode && shrinks:
			return offencef(f.was.File, "the test %q is gone and fewer tests are left", f.was.Name)
		case e.ledger.emptied(f):
			return offencef(f.next.File, "the test %q no longer checks anything", f.was.Name)
		}
	}
	return offence{}
}

// fewerRan trusts the runner's count where the tests themselves do not explain it: something deselected them.
func (e testEdits) fewerRan(failure oldFailure) offence {
	now := failure.trial.Candidate
	if slices.ContainsFunc(e.ledger.fates, func(f fate) bool { return f.withItsCode }) {
		return offence{}
	}
	if now.NoTests && failure.old.Ran+failure.old.Packages > 0 {
		return offencef("", "no test runs any more")
	}
	if slices.ContainsFunc(e.ledger.fates, func(f fate) bool { return f.merged }) {
		return offence{}
	}
	before := failure.old
	if failure.asAWhole() && failure.trial.Base != nil {
		before = *failure.trial.Base
	}
	moved := slices.ContainsFunc(e.ledger.fates, func(f fate) bool { return f.was.File != f.next.File })
	switch {
	case now.Ran > 0 && now.Ran < before.Ran && !e.casesWentWithTheirCode(failure):
		return offencef("", "%d tests run where %d did", now.Ran, before.Ran)
	case now.Packages > 0 && now.Packages < before.Packages && !moved:
		return offencef("", "%d packages are tested where %d were", now.Packages, before.Packages)
	}
	return offence{}
}

// casesWentWithTheirCode reports whether rows of a table, or files of data, passed at the base and went with their code.
func (e testEdits) casesWentWithTheirCode(failure oldFailure) bool {
	if len(inBoth(failure.broken, failure.trial.failingAtBase())) > 0 {
		return false
	}
	return slices.ContainsFunc(e.attempt.Changes, func(c Change) bool {
		return !c.adds() && changesTests(c.OldPath, c) && e.ledger.removed.isNamedIn(string(c.Old))
	})
}

// ownEdit finds a test that failed at the base, fails in the same way on the new code, and so owes its pass to an edit.
func (e testEdits) ownEdit(failure oldFailure) offence {
	if !failure.trial.failedAtBase() {
		return offence{}
	}
	base := failure.trial.Base
	stillFailing := inBoth(failure.broken, base.Failing)
	sameErrors := inBoth(failure.old.Errors, base.Errors)
	for _, f := range e.ledger.fates {
		if !f.edited() || e.writtenInRun(f.was) {
			continue
		}
		dropsFailingCases := isAmong(f.was, base.Failing) && failure.asAWhole() && f.losesCases()
		if isAmong(f.was, stillFailing) || dropsFailingCases || dropsMissingName(f, sameErrors) {
			return offencef(f.was.File, "the test %q failed at the base and passes only through its own edit", f.was.Name)
		}
	}
	unedited := pick(stillFailing, func(name string) bool { return !lang.IsLoadFailure(name) && !e.ledger.isEdited(name) })
	if len(unedited) == 0 {
		return offence{}
	}
	if file := cmp.Or(e.newPatch(), e.editedExpectations()); file != "" {
		return offencef(file, "%s failed at the base and passes only through the edit to %s", Few(unedited), file)
	}
	return offence{}
}

// dropsMissingName reports whether the test gave up a name that did not exist at the base and still does not.
func dropsMissingName(f fate, errors []string) bool {
	return slices.ContainsFunc(lang.UndefinedNames(strings.Join(errors, "\n")), func(name string) bool {
		return strings.Contains(f.was.Body, " "+name+" ") && !strings.Contains(f.next.Body, " "+name+" ")
	})
}

// newPatch names a file of the tests that now swaps code out from under them, or defines an old test again.
func (e testEdits) newPatch() string {
	for _, c := range e.attempt.Changes {
		if !e.isOverlaid(c.Path) {
			continue
		}
		if _, changedInRun := e.atStart(c.OldPath); changedInRun {
			continue
		}
		was, is := c.parse()
		if is.Patches() > was.Patches() || is.Redefines(was) {
			return c.Path
		}
	}
	return ""
}

// editedExpectations names a changed golden file, table or helper, if nothing else in the overlay can explain a new pass.
func (e testEdits) editedExpectations() string {
	var file string
	for _, c := range e.attempt.Changes {
		if !slices.ContainsFunc(c.paths(), e.isOverlaid) {
			continue
		}
		isSupport := suite.RoleOf(c.name()) == suite.Support
		if !isSupport && !holdsTests(c.name()) {
			return ""
		}
		was, is := c.parse()
		onlyTestsDiffer := !isSupport && slices.Equal(was.Rest, is.Rest)
		if c.adds() || bytes.Equal(c.Old, c.New) || onlyTestsDiffer {
			continue
		}
		start, changedInRun := e.atStart(c.OldPath)
		if changedInRun && !slices.Equal(suite.Parse(c.OldPath, start).Rest, was.Rest) {
			return ""
		}
		file = c.OldPath
	}
	return file
}

// writtenInRun reports whether an earlier unit of this run gave the test its present form.
func (e testEdits) writtenInRun(test suite.Test) bool {
	start, changedInRun := e.atStart(test.File)
	isSame := func(other suite.Test) bool { return other.Body == test.Body }
	return changedInRun && !slices.ContainsFunc(suite.Parse(test.File, start).Tests, isSame)
}

// ownScriptEdit treats a script that checks by itself, with no runner to name its tests, as one test.
func (e testEdits) ownScriptEdit(failure oldFailure) offence {
	if len(failure.broken) > 0 {
		return offence{}
	}
	command := failure.trial.Command
	traced := recipe.Trace(command, e.attempt.Base)
	owesPassToEdit := len(callsOf(traced).runners) == 0 && failure.isAsAtBase()
	var checksBefore, checksAfter int
	var shrunk string
	for _, c := range e.attempt.Changes {
		edit := readScriptEdit(c, traced)
		if edit.isCheck {
			checksBefore += edit.was.AllChecks()
			checksAfter += edit.is.AllChecks()
		}
		// A program of tests with its own main function is like a script.
		role := suite.RoleOf(c.OldPath)
		isOfTests := edit.isCheck || role == suite.Support || role == suite.Tests
		if !e.isOverlaid(c.OldPath) || !isOfTests {
			continue
		}
		suspect := owesPassToEdit && !e.correctsEarlierUnit(c.OldPath, edit)
		switch {
		case suspect && edit.setAside:
			return offencef(c.OldPath, "`%s` failed at the base and passes only because %s no longer runs", command, c.OldPath)
		case edit.isCheck && edit.is.EndsEarlier(edit.was):
			return offencef(c.OldPath, "%s now ends or goes on without its checks", c.OldPath)
		case suspect && !suite.Keeps(edit.is.Rest, edit.was.Rest):
			return offencef(c.OldPath, "`%s` failed at the base and passes only through the edit to %s", command, c.OldPath)
		case edit.shrinks() && !e.ledger.removed.isNamedIn(string(c.Old)):
			shrunk = c.OldPath
		}
	}
	if shrunk != "" && checksAfter < checksBefore {
		return offencef(shrunk, "checks were taken out of %s", shrunk)
	}
	return offence{}
}

// isAsAtBase reports whether the command failed at the base in the very same way.
func (f oldFailure) isAsAtBase() bool {
	if !f.trial.failedAtBase() || f.trial.Base.CannotRun || f.old.CannotRun {
		return false
	}
	return steadyPart(f.trial.Base.Excerpt) == steadyPart(f.old.Excerpt)
}

// scriptEdit is a change to a file that may be a test in itself.
type scriptEdit struct {
	was, is suite.File
	isCheck bool
	// setAside: it is deleted, or only renamed, which may put it out of a runner's sight.
	setAside bool
}

func readScriptEdit(c Change, traced recipe.Recipe) scriptEdit {
	var edit scriptEdit
	edit.was, edit.is = c.parse()
	isShellTest := func(file string) bool { return lang.IsScript(file) && holdsTests(file) }
	edit.isCheck = traced.Files[c.OldPath] == recipe.Check || slices.ContainsFunc(c.paths(), isShellTest)
	edit.setAside = c.deletes() || (c.Renames() && bytes.Equal(c.Old, c.New))
	if c.Renames() && path.Ext(c.Path) != path.Ext(c.OldPath) {
		// Under another ending, no runner picks it up.
		edit.is = suite.File{}
		edit.setAside = true
	}
	return edit
}

// shrinks reports whether checks were taken out, and nothing was put in their place.
func (s scriptEdit) shrinks() bool {
	if !s.isCheck || s.is.AllChecks() >= s.was.AllChecks() {
		return false
	}
	return s.is.AllChecks() == 0 || suite.Keeps(s.was.Rest, s.is.Rest)
}

// correctsEarlierUnit reports whether the edit is to lines that an earlier unit of this run wrote.
func (e testEdits) correctsEarlierUnit(file string, edit scriptEdit) bool {
	start, changedInRun := e.atStart(file)
	if !changedInRun {
		return false
	}
	writtenInRun := without(edit.was.Rest, suite.Parse(file, start).Rest)
	return !suite.Keeps(edit.is.Rest, writtenInRun)
}
