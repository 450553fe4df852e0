package command

import (
	"path"
	"slices"
	"strings"
	"sync"

	"oac-guard/state/cmdline"
)

var clauseBreaks = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer("; ", "\n", ", and ", "\n", ", then ", "\n", ", ", "\n", " and then ", "\n", " and ", "\n", " then ", "\n")
})

// bareCommands reads a value with no backticks: one command, or several among prose.
func (r *Reader) bareCommands(value string) (commands []Command, prose bool) {
	if c, hasOutcome, ok := r.bare(value); ok && !hasOutcome {
		return []Command{c}, false
	}
	for clause := range strings.SplitSeq(clauseBreaks().Replace(value), "\n") {
		c, hasOutcome, ok := r.bare(clause)
		if ok {
			commands = append(commands, c)
		}
		prose = prose || hasOutcome || !ok
	}
	return commands, prose
}

// bare reads a command that may be followed by its outcome, as in "npm test passes".
func (r *Reader) bare(text string) (c Command, hasOutcome, ok bool) {
	text = withoutSentence(text)
	head, outcome := cutOutcome(text)
	whole := r.Read(text)
	// In "grep -q a is b", the last words are arguments. A checker takes none like that.
	isAllCommand := outcome == "" || (!whole.Checker && !strings.ContainsAny(outcome, "→—–>("))
	if isAllCommand && isTyped(whole) {
		return whole, false, true
	}
	if outcome != "" {
		c = r.Read(head)
		hasArguments := !isFileName(head) && !isScript(head) && strings.ContainsAny(head, "-/")
		if isTyped(c) && (c.Checker || hasArguments) {
			return c.Expecting(outcome), true, true
		}
	}
	name, _, _ := strings.Cut(text, " ")
	isTemplate := whole.Class == Placeholder && isProgram(name) && !englishPrograms.has(name)
	return whole, false, isTyped(whole) || isTemplate
}

// withoutSentence drops the "Run " and the full stop around a command.
func withoutSentence(text string) string {
	text = strings.TrimPrefix(strings.TrimSpace(text), "$ ")
	if name, rest, _ := strings.Cut(text, " "); strings.EqualFold(name, "run") {
		text = rest
	}
	if rest, found := strings.CutSuffix(text, "."); found && strings.TrimRight(rest, lowerCase) != rest {
		return rest
	}
	return text
}

const lowerCase = "abcdefghijklmnopqrstuvwxyz"

func cutOutcome(text string) (head, outcome string) {
	at := 0
	previous := ""
	for field := range strings.SplitSeq(text, " ") {
		if strings.ContainsAny(field, `"'`) {
			break
		}
		isValue := previous == "run" || wordFlags.has(previous)
		if at > 0 && !isValue && startsOutcome(text, text[at:], previous) {
			return text[:at-1], text[at:]
		}
		at += len(field) + 1
		previous = field
	}
	return text, ""
}

// startsOutcome reports whether the rest of a text says what should happen: "passes", "green", "(no errors)".
func startsOutcome(text, rest, previous string) bool {
	if rest == "green" || rest == "clean" {
		return !strings.HasPrefix(text, "make ") && !strings.Contains(text, ".sh")
	}
	if strings.HasPrefix(rest, "(") {
		return strings.HasSuffix(rest, ")") && !strings.ContainsAny(previous, "&|;!")
	}
	word, _, _ := strings.Cut(rest, " ")
	return outcomeWords.has(word)
}

// isTyped reports whether text with no backticks reads as a command and not as a sentence.
func isTyped(c Command) bool {
	if len(c.calls) == 0 {
		return c.Class != Invalid && (strings.HasPrefix(c.Text, "[[") || strings.HasPrefix(c.Text, "(("))
	}
	if slices.ContainsFunc(c.calls, call.readsAsProse) {
		return false
	}
	words := c.calls[0].words
	name := words[0].text
	switch {
	case isScript(name) || isProgram(path.Base(name)):
		return true
	case !isProgramName(name):
		return false
	case len(words) == 1 && len(c.calls) == 1:
		return name == c.Text && strings.ContainsAny(name, "-_") && !isFileName(name)
	}
	isOption := func(w word) bool { return isFlag(w.text) || strings.HasPrefix(w.text, "./") }
	return strings.Contains(c.Text, "&&") || slices.ContainsFunc(words[1:], isOption)
}

func (c call) readsAsProse() bool {
	name := c.words[0].text
	arguments := c.words[1:]
	switch {
	case cmdline.Among(name, "echo printf ["):
		return false
	case name == "test":
		return !isTestExpression(arguments)
	case textTools.has(name) && isToolInput(arguments):
		return false
	case len(arguments) > 0 && opensSentence(name, arguments):
		return true
	}
	for i, w := range arguments {
		if !w.quoted && proseWords.has(w.text) && !wordFlags.has(c.words[i].text) {
			return true
		}
	}
	return false
}

func isTestExpression(arguments []word) bool {
	if len(arguments) > 0 && arguments[0].quoted {
		return true
	}
	return slices.ContainsFunc(arguments, func(w word) bool { return isFlag(w.text) || w.text == "=" || w.text == "!=" })
}

// isToolInput is true of what follows grep in "grep -q the file" and "grep is a.txt".
func isToolInput(arguments []word) bool {
	if len(arguments) > 0 && (isFlag(arguments[0].text) || arguments[0].quoted) {
		return true
	}
	return len(arguments) == 2 && hasSymbols(arguments)
}

func hasSymbols(arguments []word) bool {
	return slices.ContainsFunc(arguments, func(w word) bool { return w.quoted || strings.ContainsAny(w.text, "-/.=$*") })
}

// opensSentence is true of "make a backup" and "find all callers".
func opensSentence(name string, arguments []word) bool {
	const mostTargets = 4
	if name == "make" {
		isLong := len(arguments) > mostTargets && !hasSymbols(arguments)
		return isLong || (len(arguments) > 1 && arguments[0].text == "a")
	}
	if !englishPrograms.has(name) || hasSymbols(arguments) || cmdline.Among(name, "cat touch diff") {
		return false
	}
	runsProgram := slices.ContainsFunc(arguments, func(w word) bool { return isProgram(w.text) })
	return !runsProgram && !subcommands.has(name+" "+arguments[0].text)
}

func isFlag(text string) bool {
	name := strings.TrimLeft(text, "-")
	if name == text || name == "" {
		return false
	}
	return name[0] >= 'A' && name[0] <= 'z'
}

func isScript(name string) bool {
	if strings.Contains(name, " ") {
		return false
	}
	for _, start := range [...]string{"./", "../", "bin/", "scripts/", "/bin/", "/usr/", "/opt/", "/tmp/", "$"} {
		if strings.HasPrefix(name, start) {
			return !documentTypes.has(path.Ext(name))
		}
	}
	return strings.HasSuffix(name, ".sh")
}

func isProgramName(name string) bool {
	if name == "" || proseWords.has(name) || isFlag(name) {
		return false
	}
	return strings.Trim(name, lowerCase+"0123456789-_./") == ""
}
