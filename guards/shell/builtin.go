package shell

import (
	"slices"
	"strings"
)

// builtin follows the commands that change the shell itself.
func (w *walker) builtin(name string, args []Word, input Word) (output Word, isBuiltin bool) {
	switch name {
	case "eval":
		return w.evaluate(name, Join(args, " "), input), true
	case "source", ".":
		w.source(name, args, input)
	case "cd":
		w.cd(args)
	case "pushd":
		w.pushd(args)
	case "popd":
		w.popd()
	case "trap":
		w.trap(args)
	case "read", "mapfile", "readarray":
		w.read(args, input)
	case "unset":
		for _, variable := range args {
			w.set(variable.Text, Word{})
		}
	case "set":
		if o := ReadOptions(args, "-o"); o.Dashes >= 0 {
			w.args = o.After(o.Dashes)
		}
	case "shift":
		w.args = w.args[min(1, len(w.args)):]
	default:
		return Word{}, false
	}
	return Word{}, true
}

func (w *walker) source(name string, args []Word, input Word) {
	switch {
	case firstIs(args, "/dev/stdin"):
		w.evaluate(name, input, Word{})
	case len(args) > 0:
		w.evaluate(name, w.recall(args[0]), input)
	}
}

func (w *walker) cd(args []Word) {
	operands := ReadOptions(args, "").Operands
	if len(operands) == 0 {
		w.changeDir(w.valueOf("HOME"))
		return
	}
	w.changeDir(operands[0])
}

func (w *walker) pushd(args []Word) {
	if w.spend(workPerListEntry * len(w.pushed)) {
		w.pushed = append(slices.Clip(w.pushed), w.dir)
	}
	w.cd(args)
}

func (w *walker) popd() {
	if last := len(w.pushed) - 1; last >= 0 {
		w.dir = w.pushed[last]
		w.pushed = w.pushed[:last]
	}
}

// trap keeps the script of "trap SCRIPT SIGNAL".
func (w *walker) trap(args []Word) {
	if operands := ReadOptions(args, "").Operands; len(operands) > 1 {
		w.traps = append(w.traps, operands[0].Text)
	}
}

// read knows the value only when one line goes into one variable.
func (w *walker) read(args []Word, input Word) {
	names := ReadOptions(args, "-d -n -N -p -u").Operands
	isOneLine := input.Text != "" && !strings.Contains(strings.TrimSpace(input.Text), "\n")
	if len(names) > 1 || !isOneLine {
		input = unknown
	}
	for _, variable := range names {
		w.set(variable.Text, input)
	}
}
