package guards

import (
	"slices"
	"strings"

	"oac-guard/state/host"

	"oac-guard/guards/shell"
)

// A programRule is a form of a command that raises a rule. Its lists have spaces between their words.
type programRule struct {
	rule     *Rule
	programs string
	// words must stand in a row among the operands. Each has choices with | between, and * for any text: "s3 rm|sync".
	words string
	// One of the flags in with must be given, if there are any, and none of those in unless.
	with, unless string
}

const (
	// harmlessFlags make any program only talk.
	harmlessFlags = "--help --version --dry-run"
	// ownValued are oac-guard's flags whose value may be any word.
	ownValued = "-C --reason --goal --verify"
	// maxStrayOperands is how many operands may come before a rule's words: the values of unknown flags are among them.
	maxStrayOperands = 5
)

func (j *judge) judgeProgram(c *shell.Command) {
	j.applyTable(programRules, c)
	if j.Unattended {
		j.applyTable(unattendedRules, c)
	}
	j.judgeHostCommand(c)
	switch c.Name {
	case "kill":
		j.judgeKill(c)
	case "pkill", "killall":
		j.judgeKillByName(c, shell.PickedByName(c.Args))
	case "gh", "glab":
		j.judgeForge(c)
	}
}

func (j *judge) applyTable(table []programRule, c *shell.Command) {
	name := c.Name
	if strings.HasPrefix(name, "mkfs.") {
		name = "mkfs"
	}
	for _, row := range table {
		if among(name, row.programs) && row.fits(c) {
			j.object(*row.rule)
		}
	}
}

func (r programRule) fits(c *shell.Command) bool {
	o := shell.ReadOptions(c.Args, ownValued)
	lacksFlag := r.with != "" && !o.Has(r.with)
	if lacksFlag || o.Has(harmlessFlags) || o.Has(r.unless) {
		return false
	}
	strays := maxStrayOperands
	if c.Name == "oac-guard" { // Its flags are known.
		strays = 0
	}
	words := strings.Fields(r.words)
	for at := 0; at <= strays && at+len(words) <= len(o.Operands); at++ {
		if slices.EqualFunc(o.Operands[at:at+len(words)], words, isOneOfChoices) {
			return true
		}
	}
	return false
}

func isOneOfChoices(operand shell.Word, choices string) bool {
	return matchesAny(strings.Split(choices, "|"), operand.Text)
}

// judgeHostCommand stops a client that would start without the hook, or take it away.
func (j *judge) judgeHostCommand(c *shell.Command) {
	client := host.Named(c.Name)
	if client == nil {
		return
	}
	for _, line := range client.Files.Unguards {
		if form := (programRule{words: line.Words, with: line.Flags}); form.fits(c) {
			j.object(ruleSettings)
		}
	}
}
