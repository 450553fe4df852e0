package shell

import (
	"slices"
	"strings"

	"oac-guard/state/cmdline"
)

// unwrap follows a wrapper, such as sudo or npx, to the command inside it.
func (w *walker) unwrap(name string, args []Word, input Word) (output Word, isWrapper bool) {
	switch {
	case !cmdline.IsWrapper(name):
		return Word{}, false
	case among(name, "xargs parallel"):
		w.xargs(args, input)
		return unknown, true
	case name == "command" && firstIs(args, "-v -V"):
		return w.pathOutput("which", args[1:]), true
	}
	words := slices.Concat([]Word{{Text: name}}, args)
	layer, isWrapper := cmdline.Peel(Texts(words))
	if !isWrapper {
		return Word{}, false
	}
	if name == "bun" && layer.Wrapper.Except != "" { // It is an interpreter too.
		w.interpreter(name, args, input)
	}
	if layer.Wrapper.Except != "" { // It may be the wrapper's own doing, as in "pnpm publish --tag next".
		w.record(name, args, input)
	}
	if runsInThisShell := among(name, "command builtin"); !runsInThisShell {
		defer w.restore(w.scope)
	}
	w.enter(layer, words, input)
	return w.runInside(layer, words, input), true
}

// enter takes on the user, machine, folder and variables that a wrapper gives its command.
func (w *walker) enter(layer cmdline.Layer, words []Word, input Word) {
	if layer.Wrapper.Elevates {
		w.asRoot = true
	}
	if layer.Wrapper.On != cmdline.Here {
		w.record(layer.Name, nil, input)
		w.on = layer.Wrapper.On
		w.dir = Unknown
	}
	for _, dir := range valuesIn(words, layer.Dirs) {
		w.changeDir(dir)
	}
	for _, setting := range layer.Settings {
		variable, value, _ := strings.Cut(setting, "=")
		w.set(variable, Word{Text: value})
		w.export(setting)
	}
}

func (w *walker) runInside(layer cmdline.Layer, words []Word, input Word) Word {
	command := words[layer.Command:]
	opensShell := layer.Wrapper.Elevates || layer.Wrapper.On == cmdline.Remote
	switch {
	case len(layer.Scripts) > 0:
		script := append(valuesIn(words, layer.Scripts), command...)
		return w.evaluate(layer.Name, Join(script, " "), input)
	case len(command) == 0 && opensShell:
		return w.evaluate(layer.Name, input, Word{})
	case layer.Wrapper.Joins:
		return w.evaluate(layer.Name, Join(command, " "), input)
	}
	return w.run(command, input)
}

// valuesIn gives flags' values as words, with what is known of the words that hold them.
func valuesIn(words []Word, values []cmdline.Value) []Word {
	var found []Word
	for _, value := range values {
		word := words[value.At]
		word.Text = value.Text
		found = append(found, word)
	}
	return found
}
