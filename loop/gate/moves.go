package gate

import (
	"path"
	"regexp"
	"strings"
	"unicode"

	"oac-guard/loop/words"
	"oac-guard/state"
)

// moves lists the renamed files, and the folders that are gone with them, as far as the plan names them.
// Only a unit that asks for a rename of that name has any: otherwise a rename could hide a regression.
func (e *exam) moves() (moves []state.Move) {
	asked := words.Of(e.Unit.Title)
	if len(asked.Among([]string{"rename", "move", "relocate"})) == 0 {
		return nil
	}
	seen := map[string]bool{}
	for _, c := range e.changes {
		from, to := c.OldPath, c.Path
		for from != "" && to != "" && from != to && from != "." && !seen[from] {
			if seen[from] = true; len(asked.Among(strings.Split(strings.TrimSuffix(from, path.Ext(from)), "/"))) > 0 && e.Approved.Mentions(from) && !e.objects.Has(e.Commit, from) {
				moves = append(moves, state.Move{From: from, To: to})
			}
			if path.Base(from) != path.Base(to) && from != c.OldPath {
				break
			}
			from, to = path.Dir(from), path.Dir(to)
		}
	}
	return moves
}

// After is the command with each path that was moved under its new name.
func (p Proven) After(moves []state.Move) Proven {
	for _, move := range moves {
		// The new name is the agent's, and must not become shell code.
		if strings.ContainsFunc(move.To, func(r rune) bool {
			return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("/._-", r)
		}) || move.To[0] == '-' {
			continue
		}
		// A lone word may be a program or its subcommand, such as the "test" of "go test".
		start, end := `((?:^|[\s"'=])(?:\./)?)`, `($|[\s"'/:;])`
		if !strings.ContainsAny(move.From, "/.") {
			p.Command = regexp.MustCompile(`([\s"'=]\./)`+regexp.QuoteMeta(move.From)+end).ReplaceAllString(p.Command, "${1}"+move.To+"${2}")
			end = `(/)`
		}
		p.Command = regexp.MustCompile(start+regexp.QuoteMeta(move.From)+end).ReplaceAllString(p.Command, "${1}"+move.To+"${2}")
	}
	return p
}
