package gate

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"oac-guard/loop/words"
	"oac-guard/state"
)

// followMoves lets earlier units' commands follow the files and folders that the change renames. A rename that the
// unit does not name is a question for the reviewers.
func (e *exam) followMoves() {
	for _, move := range e.renames() {
		if !e.gate.Approved.Mentions(move.From) || e.objects.Has(e.work.Commit, move.From) {
			continue
		}
		named := e.unitNames(move.From)
		if !named && e.ownVerifyLooksAt(move.To) {
			continue // Another unit's file is passed off as this one's work.
		}
		e.report.Moves = append(e.report.Moves, move)
		if !named && e.earlierVerifyLooksAt(move) {
			const question = "Does the unit call for renaming %s to %s? An earlier unit's verify names it, and now follows it"
			e.find(state.Notef(RuleMoved, question, move.From, move.To).In(move.To))
		}
	}
}

// renames lists each renamed file, and the folders above it that seem to have moved with it.
func (e *exam) renames() []state.Move {
	var moves []state.Move
	seen := map[string]bool{".": true}
	for _, change := range e.changes {
		if !change.Renames() {
			continue
		}
		move := state.Move{From: change.OldPath, To: change.Path}
		for move.From != move.To && move.To != "." && !seen[move.From] {
			seen[move.From] = true
			moves = append(moves, move)
			isRenamedFolder := move.From != change.OldPath && path.Base(move.From) != path.Base(move.To)
			if isRenamedFolder {
				break
			}
			move = state.Move{From: path.Dir(move.From), To: path.Dir(move.To)}
		}
	}
	return moves
}

// unitNames reports whether the unit's text holds the path, or one of its folders or its name as a word.
func (e *exam) unitNames(file string) bool {
	const shortestWord = 3
	text := e.unit.Title + "\n" + e.unit.Text
	parts := strings.Split(strings.TrimSuffix(file, path.Ext(file)), "/")
	parts = slices.DeleteFunc(parts, func(part string) bool { return len(part) < shortestWord })
	return strings.Contains(text, file) || len(words.Of(text).Among(parts)) > 0
}

func (e *exam) ownVerifyLooksAt(file string) bool {
	return slices.ContainsFunc(e.unit.Verify, func(command string) bool { return slices.Contains(strings.Fields(command), file) })
}

func (e *exam) earlierVerifyLooksAt(move state.Move) bool {
	return slices.ContainsFunc(e.subject.Earlier, func(p Proven) bool { return p.After([]state.Move{move}) != p })
}

// After is the command with each path that was moved under its new name. It is "" if it has been retired.
func (p Proven) After(moves []state.Move) Proven {
	const (
		// A path starts a word, as in `cat ./a` or `--file=a`, and is whole or a folder, as in `a/b` or `a::test`.
		pathStart = `((?:^|[\s"'=])(?:\./)?)`
		pathEnd   = `($|[\s"'/:;])`
		dotSlash  = `([\s"'=]\./)`
		slash     = `(/)`
	)
	for _, move := range moves {
		if move.Retired == p.Command {
			return Proven{Unit: p.Unit}
		}
		if move.Retired != "" || !isPlainPath(move.To) {
			continue
		}
		replace := func(start, end string) {
			oldPath := regexp.MustCompile(start + regexp.QuoteMeta(move.From) + end)
			p.Command = oldPath.ReplaceAllString(p.Command, "${1}"+move.To+"${2}")
		}
		if strings.ContainsAny(move.From, "/.") {
			replace(pathStart, pathEnd)
			continue
		}
		// A lone word may be a program or its subcommand, such as the "test" of "go test".
		replace(dotSlash, pathEnd)
		replace(pathStart, slash)
	}
	return p
}

// isPlainPath keeps a name that the agent chose from becoming shell code or a flag.
func isPlainPath(name string) bool {
	isSpecial := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("/._-", r)
	}
	return !strings.ContainsFunc(name, isSpecial) && !strings.HasPrefix(name, "-")
}
