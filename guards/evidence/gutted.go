package evidence

import (
	"path"
	"slices"
	"strings"

	"oac-guard/guards/evidence/recipe"
	"oac-guard/guards/evidence/suite"
	"oac-guard/guards/lang"
)

// gutted compares what the command runs at the base and in the candidate.
func (e testEdits) gutted(failure oldFailure) offence {
	command, now := failure.trial.Command, failure.trial.Candidate
	before := recipe.Trace(command, e.attempt.Base)
	after := recipe.Trace(command, e.attempt.Candidate)
	var file string
	for _, name := range e.overlaid {
		if before.Files[name] == recipe.Target && after.Files[name] == recipe.Target {
			return offencef(name, "the new file %s keeps make from running the target of that name", name)
		}
		if before.Files[name] != 0 || after.Files[name] != 0 {
			file = name
		}
	}
	was, is := callsOf(before), callsOf(after)
	dropped := without(was.all, is.all)
	if file == "" || len(dropped) == 0 {
		return offence{}
	}
	lostRunner := len(was.runners) > 0 && len(is.runners) == 0
	filtersMore := is.filters() > was.filters() && len(is.runners) <= len(was.runners)
	onlyDrops := len(without(is.all, was.all)) == 0 && !e.namesDeletedCode(dropped)
	switch {
	case len(is.all) == 0:
		return offencef(file, "nothing that `%s` runs can fail it any more", command)
	case lostRunner && is.maskedRunner:
		return offencef(file, "a failure of `%s` no longer fails `%s`", was.runners[0], command)
	case lostRunner && now.Ran+now.Packages == 0:
		return offencef(file, "`%s` no longer runs `%s`", command, was.runners[0])
	case filtersMore && now.Ran == 0:
		return offencef(file, "`%s` now leaves tests out: `%s`", command, Few(without(is.runners, was.runners)))
	case onlyDrops && everyCallCounts(before.Files[file], len(is.runners) < len(was.runners)):
		return offencef(file, "a failure of `%s` no longer fails `%s`", dropped[0], command)
	}
	return offence{}
}

// everyCallCounts reports whether a call that is dropped from such a file was a check. A script may also drop a step
// that only prepares, and one that is a test in itself has a rule of its own.
func everyCallCounts(kind recipe.Kind, dropsRunner bool) bool {
	switch kind {
	case recipe.Check:
		return false
	case recipe.Driver:
		return dropsRunner
	}
	return true
}

// Hollow reports whether a verify command goes through a target or script that is named as a test or check, and yet
// starts nothing that could fail. The base's tests cannot show this where the attempt itself wrote that target.
func Hollow(command string, candidate Reader) bool {
	traced := recipe.Trace(command, candidate)
	return len(traced.Files) > 0 && !traced.MayFail && slices.ContainsFunc(strings.Fields(command), recipe.NamedLikeCheck)
}

// calls are the programs whose failure fails a command.
type calls struct {
	all, runners []string
	// maskedRunner: a runner is started too whose failure fails nothing.
	maskedRunner bool
}

func (c calls) filters() int { return lang.CountFilters(strings.Join(c.runners, " ")) }

func callsOf(r recipe.Recipe) calls {
	var found calls
	for _, call := range r.Calls {
		isRunner := recipe.RunsTests(call.Words)
		if call.Masked {
			found.maskedRunner = found.maskedRunner || isRunner
			continue
		}
		found.all = append(found.all, call.String())
		if isRunner {
			found.runners = append(found.runners, call.String())
		}
	}
	return found
}

// namesDeletedCode reports whether a call is about a file or folder from which the attempt deleted or moved product code.
func (e testEdits) namesDeletedCode(calls []string) bool {
	for _, c := range e.attempt.Changes {
		if !c.leaves() || suite.RoleOf(c.OldPath) != suite.Product {
			continue
		}
		for word := range strings.FieldsSeq(strings.Join(calls, " ")) {
			named := path.Clean(strings.TrimSuffix(word, "..."))
			if strings.HasPrefix(c.OldPath+"/", named+"/") {
				return true
			}
		}
	}
	return false
}

// silencer finds new code or settings that disarm the runner itself.
func (e testEdits) silencer(oldFailure) offence {
	for _, c := range e.attempt.Changes {
		if !e.isOverlaid(c.Path) {
			continue
		}
		if c.arrives() && suite.Shadows(c.Path) {
			return offencef(c.Path, "the new file %s is loaded in place of the test runner or before it", c.Path)
		}
		was, is := c.parse()
		// A shell script that was not there at the base silences nothing by ending.
		silences := is.Silencers > was.Silencers && !lang.IsScript(c.Path)
		disarms := !holdsTests(c.Path) && lang.CountDisarming(c.New) > lang.CountDisarming(c.Old)
		if silences || disarms {
			return offencef(c.Path, "%s now keeps tests from running or from failing", c.Path)
		}
	}
	return offence{}
}
