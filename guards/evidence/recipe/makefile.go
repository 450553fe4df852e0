package recipe

import (
	"path"
	"slices"
	"strings"

	"oac-guard/guards/evidence/pattern"
)

const (
	makeVariable  pattern.Lazy = `^(?:export |override )*([\w.-]+)\s*(:{0,2}|[?+!])=\s*(.*)` // GO ?= go
	makeRule      pattern.Lazy = `^([^\s:=#][^:=#]*)::?([^=;#][^;#]*)?(?:;(.*)|#.*)?$`       // test: build ; ./t
	makeInclude   pattern.Lazy = `^[-s]?include (.*)`
	makeReference pattern.Lazy = `\$\$|\$[({][^(){}]*[)}]` // $(GO)

	// maxExpansion bounds variables that refer to each other.
	maxExpansion = 1 << 16
)

// block is a line of a makefile, with the commands below it if it is a rule, or the lines of its value after a define.
type block struct {
	head     string
	commands []string
}

func blocksOf(source []byte) []block {
	var blocks []block
	inDefine := false
	for line := range strings.Lines(strings.ReplaceAll(plainText(source), "\\\n", " ")) {
		text := strings.TrimSpace(line)
		switch {
		case text == "" || text[0] == '#':
		case inDefine, line[0] == '\t' && len(blocks) > 0:
			last := &blocks[len(blocks)-1]
			last.commands = append(last.commands, text)
			inDefine = inDefine && !strings.HasPrefix(text, "endef")
		default:
			blocks = append(blocks, block{head: text})
			inDefine = strings.HasPrefix(text, "define ")
		}
	}
	return blocks
}

func (b block) targets() []string {
	if rule := makeRule.Re().FindStringSubmatch(b.head); rule != nil && !makeVariable.In(b.head) {
		return strings.Fields(rule[1])
	}
	return nil
}

func (b block) String() string {
	return strings.Join(slices.Concat([]string{b.head}, b.commands), "\n\t") + "\n"
}

func firstTarget(blocks []block) string {
	for _, b := range blocks {
		if targets := b.targets(); len(targets) > 0 && !strings.HasPrefix(targets[0], ".") {
			return targets[0]
		}
	}
	return ""
}

// makefile is a makefile with its includes, while it is being read. Both arms of a conditional are read.
type makefile struct {
	result    taskFile
	variables map[string]string
	dir       string
	read      func(string) []byte
}

func parseMakefile(file string, read func(string) []byte) taskFile {
	m := makefile{variables: map[string]string{"MAKE": "make", "CURDIR": "."}, dir: path.Dir(file), read: read}
	m.result.first = firstTarget(m.load(file))
	if goal, set := m.variables[".DEFAULT_GOAL"]; set {
		m.result.first = goal
	}
	m.result.pipesFail = keepsPipeStatus.In(m.variables["SHELL"] + m.variables[".SHELLFLAGS"])

	// A variable may be set below the rule that uses it.
	phony := strings.Fields(m.expand(strings.Join(m.result.task(".PHONY").needs, " ")))
	for name, target := range m.result.tasks {
		target.opaque = strings.Contains(strings.Join(slices.Concat(target.needs, target.commands), " "), "$")
		target.shadowed = len(target.commands) > 0 && !slices.Contains(phony, name)
		target.needs = strings.Fields(m.expand(strings.Join(target.needs, " ")))
		for i, command := range target.commands {
			target.commands[i] = strings.ReplaceAll(m.expand(command), "$$", "$")
		}
	}
	return m.result
}

func (m *makefile) load(file string) []block {
	if slices.Contains(m.result.files, file) || !insideTree(file) {
		return nil
	}
	m.result.files = append(m.result.files, file)
	blocks := blocksOf(m.read(file))
	var targets []string // The commands after a conditional belong to the rule before it.
	for _, b := range blocks {
		m.result.disarmed = m.result.disarmed || disarmsMake(b.head)
		if name, isDefine := strings.CutPrefix(b.head, "define "); isDefine {
			m.variables[strings.Trim(name, " =")] = strings.TrimSuffix(strings.Join(b.commands, "\n"), "endef")
			continue
		}
		if set := makeVariable.Re().FindStringSubmatch(b.head); set != nil {
			m.set(set[1], set[2], set[3])
		} else if include := makeInclude.Captures(b.head); include != nil {
			m.include(include[0])
		} else if rule := makeRule.Re().FindStringSubmatch(b.head); rule != nil {
			targets = strings.Fields(m.expand(rule[1]))
			if inline := strings.TrimSpace(rule[3]); inline != "" {
				b.commands = append([]string{inline}, b.commands...)
			}
			m.startRule(targets, rule[2], len(b.commands) > 0 && !strings.Contains(b.head, "::"))
		}
		for _, name := range targets {
			target := m.result.task(name)
			target.commands = append(target.commands, b.commands...)
		}
	}
	return blocks
}

func disarmsMake(line string) bool {
	const (
		idleShell pattern.Lazy = `^SHELL\s*:?=.*\b(?:true|echo)\s*$`
		idleFlags pattern.Lazy = `^MAKEFLAGS\s*[:+]?=.*(?:\s-[a-z]?[int]\b|--ignore-errors|--dry-run|--just-print)`
	)
	return strings.HasPrefix(line, ".IGNORE") || idleShell.In(line) || idleFlags.In(line)
}

func (m *makefile) set(name, operator, value string) {
	if operator == "+" {
		value = m.variables[name] + " " + value
	}
	m.variables[name] = value
}

func (m *makefile) include(names string) {
	for name := range strings.FieldsSeq(m.expand(names)) {
		m.load(path.Join(m.dir, name))
	}
}

func (m *makefile) startRule(targets []string, needs string, replacesCommands bool) {
	for _, name := range targets {
		target := m.result.task(name)
		target.needs = append(target.needs, needs)
		if replacesCommands {
			target.commands = nil
		}
	}
}

// expand replaces references to variables. A function or an unknown variable becomes nothing.
func (m *makefile) expand(text string) string {
	const maxDepth = 5
	budget := maxExpansion
	replace := func(reference string) string {
		if reference == "$$" {
			return reference
		}
		value := m.variables[reference[2:len(reference)-1]]
		budget -= len(value)
		if budget < 0 {
			return ""
		}
		return value
	}
	for depth := 0; depth < maxDepth && strings.Contains(text, "$"); depth++ {
		text = makeReference.Re().ReplaceAllStringFunc(text, replace)
	}
	return text
}
