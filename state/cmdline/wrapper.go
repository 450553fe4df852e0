package cmdline

import (
	"path"
	"slices"
	"strings"
)

// A Layer is one wrapper at the start of a command, with what it was given.
type Layer struct {
	Wrapper *Wrapper
	// Name is the wrapper's program, without its folder.
	Name string
	// Dirs and Scripts are the values of the wrapper's DirFlags and ScriptFlags.
	Dirs, Scripts []Value
	// Settings are the words NAME=value before the command.
	Settings []string
	// Command is the index at which the command inside starts. It is the number of words if there is none.
	Command int
}

// Value is a flag's value, and the index of the word that holds it.
type Value struct {
	Text string
	At   int
}

// IsWrapper reports whether a program can be a wrapper, perhaps only with a subcommand: sudo, npx, uv, docker.
func IsWrapper(name string) bool {
	for i := range wrappers {
		if Among(name, wrappers[i].Names) {
			return true
		}
	}
	return false
}

// Unwrap gives the program that a command really runs, with its arguments, and the layers around it, outermost first:
// "CI=1 timeout 60 uv run pytest -q" runs "pytest -q". The command is always the tail of the words.
//
// It stops at a wrapper that leads to another machine, that is given shell text, that may run a script of the project's,
// or that has no command inside.
func Unwrap(words []string) (command []string, layers []Layer) {
	for len(words) > 0 && IsSetting(words[0]) {
		words = words[1:]
	}
	for {
		layer, found := Peel(words)
		if !found || !layer.runsWordsHere() || layer.Command == len(words) {
			return words, layers
		}
		layers = append(layers, layer)
		words = words[layer.Command:]
	}
}

func (l Layer) runsWordsHere() bool {
	runsShell := l.Wrapper.Joins || len(l.Scripts) > 0
	mayRunScript := l.Wrapper.Except != ""
	return l.Wrapper.On == Here && !runsShell && !mayRunScript
}

// Peel reads the outermost wrapper of a command, if it starts with one.
func Peel(words []string) (Layer, bool) {
	if len(words) == 0 {
		return Layer{}, false
	}
	name := path.Base(words[0])
	onlyLooksUp := name == "command" && len(words) > 1 && Among(words[1], "-v -V")
	if onlyLooksUp {
		return Layer{}, false
	}
	for i := range wrappers {
		if !Among(name, wrappers[i].Names) {
			continue
		}
		r := reader{words: words, at: 1, layer: Layer{Wrapper: &wrappers[i], Name: name}}
		if !r.readVerb() {
			continue
		}
		r.readToCommand()
		if wrappers[i].Except == "" || r.isAtProgram() {
			return r.layer, true
		}
	}
	return Layer{}, false
}

// reader goes through the words of one wrapper.
type reader struct {
	words []string
	at    int
	layer Layer
}

// word is the word at hand, or empty past the end.
func (r *reader) word() string {
	if r.at >= len(r.words) {
		return ""
	}
	return r.words[r.at]
}

// readVerb reports whether the subcommand is the one that makes the program a wrapper.
func (r *reader) readVerb() bool {
	for choices := range strings.FieldsSeq(r.layer.Wrapper.Verb) {
		r.readFlags()
		if !slices.Contains(strings.Split(choices, "|"), r.word()) {
			return false
		}
		r.at++
	}
	return true
}

func (r *reader) readToCommand() {
	wrapper := r.layer.Wrapper
	r.readFlags()
	if r.word() == "-" { // as in "env -" and "su -"
		r.at++
	}
	if wrapper.Skip > 0 {
		r.at += wrapper.Skip
		r.readFlags()
	}
	r.at = min(r.at, len(r.words))
	if wrapper.AfterDashes && !slices.Contains(r.words[:r.at], "--") {
		r.at += slices.Index(r.words[r.at:], "--") + 1
	}
	for IsSetting(r.word()) {
		r.layer.Settings = append(r.layer.Settings, r.word())
		r.at++
	}
	r.layer.Command = r.at
}

// isAtProgram tells a program from the wrapper's own subcommand, and from a lone word, which is likelier a script.
func (r *reader) isAtProgram() bool {
	return !Among(r.word(), r.layer.Wrapper.Except) && r.at+1 < len(r.words)
}

// readFlags goes past the flags at hand, and past a "--" that ends them.
func (r *reader) readFlags() {
	wrapper := r.layer.Wrapper
	valued := wrapper.Valued + " " + wrapper.DirFlags + " " + wrapper.ScriptFlags
	for ; IsFlag(r.word()); r.at++ {
		flag := ReadFlag(r.word(), valued)
		if flag.TakesNext && r.at+1 < len(r.words) {
			r.at++
			flag.Value = r.word()
		}
		value := Value{Text: flag.Value, At: r.at}
		switch {
		case Among(flag.Name, wrapper.DirFlags):
			r.layer.Dirs = append(r.layer.Dirs, value)
		case Among(flag.Name, wrapper.ScriptFlags):
			r.layer.Scripts = append(r.layer.Scripts, value)
		}
	}
	if r.word() == "--" {
		r.at++
	}
}
