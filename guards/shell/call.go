package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// call walks "NAME=value program arguments", where the program may be one of the script's functions.
func (w *walker) call(node *syntax.CallExpr, input Word) Word {
	words := w.fields(node.Args)
	if len(node.Args) > 0 && len(node.Assigns) > 0 {
		defer w.restoreVariables(w.scope) // They hold only for this command.
	}
	for _, assign := range node.Assigns {
		setting := w.assign(assign)
		if len(words) > 0 {
			w.export(setting)
		}
	}
	if len(words) == 0 {
		return Word{}
	}
	if _, isFunction := w.functions[words[0].Text]; isFunction {
		return w.callFunction(words[0].Text, words[1:], input)
	}
	return w.run(words, input)
}

func (w *walker) define(node *syntax.FuncDecl) {
	if node.Name == nil { // zsh runs a function without a name at once
		w.stmts(only(node.Body), Word{})
		return
	}
	if w.functions == nil {
		w.functions = map[string]*syntax.Stmt{}
	}
	w.functions[node.Name.Value] = node.Body
}

// callFunction walks a function's body, but does not follow it into itself.
func (w *walker) callFunction(name string, args []Word, input Word) Word {
	if slices.Contains(w.calling, name) {
		// With no argument, nothing tells the copies when to stop.
		if w.forked && len(args) == 0 {
			w.commands = append(w.commands, Command{Name: ForkBomb, Dir: w.dir})
		}
		return unknown
	}
	outerArgs := w.args
	outerForked := w.forked
	w.args = args
	w.forked = false
	w.calling = append(w.calling, name)

	output := w.stmts(only(w.functions[name]), input)

	w.calling = w.calling[:len(w.calling)-1]
	w.forked = outerForked
	w.args = outerArgs
	return output
}
