package shell

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"oac-guard/state/cmdline"
)

// scope is what a subshell copies.
type scope struct {
	dir, lastDir string
	pushed       []string // the folders of pushd
	variables    *variable
	args         []Word   // $1 and on
	env          []string // NAME=value, for what the script has exported
	on           cmdline.Machine
	asRoot       bool
}

// variable is a link in a list, newest first, so that copying a scope costs nothing.
type variable struct {
	name   string
	values []Word
	older  *variable
}

func (w *walker) restore(outer scope) { w.scope = outer }

func (w *walker) restoreVariables(outer scope) {
	w.variables = outer.variables
	w.env = outer.env
}

func (w *walker) set(name string, values ...Word) {
	w.spend(len(values))
	w.variables = &variable{name: name, values: values, older: w.variables}
}

func (w *walker) export(setting string) {
	if w.spend(workPerListEntry * len(w.env)) {
		w.env = append(slices.Clip(w.env), setting)
	}
}

// declare walks export, local, declare and readonly.
func (w *walker) declare(node *syntax.DeclClause) {
	for _, assign := range node.Args {
		setting := w.assign(assign)
		if setting != "" && node.Variant.Value == "export" {
			w.export(setting)
		}
	}
}

// assign sets a variable, and gives the setting as NAME=value.
func (w *walker) assign(node *syntax.Assign) string {
	values := w.assignedValues(node)
	if node.Name == nil || node.Naked {
		return ""
	}
	name := node.Name.Value
	switch {
	case node.Index != nil:
		values = []Word{unknown}
	case node.Append && node.Array != nil:
		values = slices.Concat(w.lookup(name), values)
	case node.Append:
		values = []Word{Join(slices.Concat(w.lookup(name), values), "")}
	}
	w.set(name, values...)
	return name + "=" + Join(values, " ").Text
}

func (w *walker) assignedValues(node *syntax.Assign) []Word {
	if node.Array == nil {
		return []Word{w.text(node.Value)}
	}
	var values []Word
	for _, element := range node.Array.Elems {
		values = append(values, w.fields([]*syntax.Word{element.Value})...)
	}
	return values
}

func (w *walker) findVariable(list *variable, name string) *variable {
	for ; list != nil && w.spend(1); list = list.older {
		if list.name == name {
			return list
		}
	}
	return nil
}

// lookup gives a variable's values: one, unless it is an array or $@.
func (w *walker) lookup(name string) []Word {
	if set := w.findVariable(w.variables, name); set != nil {
		return set.values
	}
	if among(name, "@ *") && w.args != nil {
		return w.args
	}
	if position, err := strconv.Atoi(name); err == nil && position >= 1 && position <= len(w.args) {
		return w.args[position-1 : position]
	}
	return []Word{{Text: cmp.Or(w.inherited(name), Unknown)}}
}

// valueOf gives a variable as one word.
func (w *walker) valueOf(name string) Word { return Join(w.lookup(name), "") }

// inherited is the value of a variable that the script has not set, or empty.
func (w *walker) inherited(name string) string {
	switch name {
	case "PWD":
		return w.dir
	case "OLDPWD":
		return w.lastDir
	case "$", "!", "RANDOM":
		return "12345" // Any number will do in a file's name.
	case "TMPDIR":
		return cmp.Or(w.start.Getenv(name), "/tmp")
	case "_":
		return "" // The hook's own is not the agent's.
	}
	return w.start.Getenv(name)
}

func (w *walker) changeDir(target Word) {
	dir := Path(w.dir, target.Text)
	switch {
	case target.Text == "-":
		dir = w.valueOf("OLDPWD").Text
	case target.Found != nil:
		dir += "/" + Unknown
	case target.Glob:
		dir = strings.ReplaceAll(dir, "*", Unknown)
	}
	w.spend(len(dir))
	w.lastDir = w.dir
	w.dir = dir
}
