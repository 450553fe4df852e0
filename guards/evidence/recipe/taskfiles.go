package recipe

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"oac-guard/guards/evidence/pattern"
)

// All three runners fill in {{ templates }}, which only they can work out.
const template pattern.Lazy = `\{\{.*?\}\}`

func (t *task) addCommand(command string) {
	t.opaque = t.opaque || template.In(command)
	t.commands = append(t.commands, template.Re().ReplaceAllString(command, ""))
}

func parseJustfile(name string, read func(string) []byte) taskFile {
	const (
		alias pattern.Lazy = `^alias ([\w-]+) *:= *([\w-]+)`
		// test *args='': build (lint "x")
		header pattern.Lazy = `^@?([\w-]+)((?: +(?:[^\s:'"]|'[^']*'|"[^"]*")+)*) *:([^=#][^#]*)?(?:#.*)?$`
		// A recipe that must be given an argument cannot be a check.
		requiredParameter pattern.Lazy = `^ +[+$]*[\w-]+(?: |$)`
		need              pattern.Lazy = `(?:^|[ (])([\w-]+)`
	)
	file := taskFile{files: []string{name}}
	current := &task{}
	for line := range strings.Lines(strings.ReplaceAll(plainText(read(name)), "\\\n", " ")) {
		text := strings.TrimSpace(line)
		if text == "" {
			continue
		}
		if line[0] == ' ' || line[0] == '\t' {
			current.opaque = current.opaque || strings.HasPrefix(text, "#!")
			current.addCommand(text)
			continue
		}
		current = &task{}
		if names := alias.Re().FindStringSubmatch(text); names != nil {
			file.task(names[1]).needs = names[2:]
		} else if recipe := header.Re().FindStringSubmatch(text); recipe != nil && !requiredParameter.In(recipe[2]) {
			current = file.task(recipe[1])
			current.needs = need.Captures(recipe[3])
			file.first = cmp.Or(file.first, recipe[1])
		}
	}
	return file
}

// parseTaskfile goes by indentation and a few keys. A YAML library would add to the start-up of every hook call.
func parseTaskfile(name string, read func(string) []byte) taskFile {
	file := taskFile{files: []string{name}, first: "default"}
	top := yamlNode{lines: strings.Split(plainText(read(name)), "\n")}
	for _, entry := range top.child("tasks").children() {
		target := file.task(entry.key)
		target.dir = entry.child("dir").value
		for _, dependency := range entry.child("deps").items() {
			target.needs = append(target.needs, cmp.Or(dependency.child("task").value, dependency.value))
		}
		// A task may be just a command or a list of them.
		for _, step := range slices.Concat(entry.items(), entry.child("cmd").items(), entry.child("cmds").items()) {
			if other := step.child("task").value; other != "" {
				target.needs = append(target.needs, other)
			} else {
				target.addCommand(cmp.Or(step.child("cmd").text(), step.text()))
			}
		}
		hasConditions := len(entry.child("preconditions").lines) > 0
		target.opaque = target.opaque || hasConditions || len(target.commands)+len(target.needs) == 0
	}
	return file
}

// yamlNode is a key or a list's item, with the text after it and the lines below it.
type yamlNode struct {
	key, value string
	lines      []string
}

const yamlKey pattern.Lazy = `^["']?([\w:.-]+?)["']?:(?: +(.*))?$` // test:unit: go test

// children are the entries at the least indentation. An item has the key "-".
func (n yamlNode) children() []yamlNode {
	var children []yamlNode
	own := -1
	for _, line := range n.lines {
		text := strings.TrimSpace(line)
		if text == "" || text[0] == '#' {
			continue
		}
		indent := len(line) - len(strings.TrimLeft(line, " "))
		if own < 0 {
			own = indent
		}
		item, isItem := strings.CutPrefix(text, "- ")
		// A key's list may be indented no deeper than the key.
		continuesKey := isItem && len(children) > 0 && children[len(children)-1].key != "-"
		pair := yamlKey.Re().FindStringSubmatch(text)
		switch {
		case len(children) > 0 && (indent > own || continuesKey):
			last := &children[len(children)-1]
			last.lines = append(last.lines, line)
		case isItem && yamlKey.In(item):
			children = append(children, yamlNode{key: "-", lines: []string{strings.Replace(line, "-", " ", 1)}})
		case isItem:
			children = append(children, yamlNode{key: "-", value: unquoted(item)})
		case pair != nil:
			children = append(children, yamlNode{key: pair[1], value: unquoted(pair[2])})
		}
	}
	return children
}

func (n yamlNode) child(key string) yamlNode {
	for _, child := range n.children() {
		if child.key == key {
			return child
		}
	}
	return yamlNode{}
}

// items reads a list in either style. A lone value is a list of one.
func (n yamlNode) items() []yamlNode {
	inner, isFlow := strings.CutPrefix(n.value, "[")
	if !isFlow && n.value != "" {
		return []yamlNode{n}
	}
	var items []yamlNode
	for value := range strings.SplitSeq(strings.TrimSuffix(inner, "]"), ",") {
		if value = unquoted(strings.TrimSpace(value)); value != "" {
			items = append(items, yamlNode{value: value})
		}
	}
	return append(items, slices.DeleteFunc(n.children(), func(child yamlNode) bool { return child.key != "-" })...)
}

// text is the value, which after a | or a > is in the lines below.
func (n yamlNode) text() string {
	switch {
	case strings.HasPrefix(n.value, "|"):
		return strings.Join(n.lines, "\n")
	case strings.HasPrefix(n.value, ">"):
		return strings.Join(n.lines, " ")
	}
	return n.value
}

func unquoted(value string) string {
	const quoted pattern.Lazy = `\A(?:"(.*)"|'(.*)')\z`
	return quoted.Re().ReplaceAllString(value, "$1$2")
}

// miseTask is a table, or just the command or the list that would be its run.
type miseTask struct {
	Run, Depends any
	Dir          string
}

func parseMise(name string, read func(string) []byte) taskFile {
	source := []byte(plainText(read(name)))
	var all struct{ Tasks map[string]any }
	_ = toml.Unmarshal(source, &all) // mise explains a broken file better.
	file := taskFile{files: []string{name}, first: "default"}
	for key, value := range all.Tasks {
		definition := miseTaskOf(value)
		target := file.task(key)
		target.dir = strings.Trim(template.Re().ReplaceAllString(definition.Dir, ""), "/")
		target.needs = listOf(definition.Depends)
		for _, command := range listOf(definition.Run) {
			target.addCommand(command)
		}
		target.opaque = target.opaque || len(target.commands) == 0
	}
	return file
}

func miseTaskOf(value any) miseTask {
	table, isTable := value.(map[string]any)
	if !isTable {
		return miseTask{Run: value}
	}
	dir, _ := table["dir"].(string)
	return miseTask{Run: table["run"], Depends: table["depends"], Dir: dir}
}

// listOf reads a value that is a text or a list of them.
func listOf(value any) []string {
	switch value := value.(type) {
	case string:
		return []string{value}
	case []any:
		var list []string
		for _, item := range value {
			list = append(list, fmt.Sprint(item))
		}
		return list
	}
	return nil
}
