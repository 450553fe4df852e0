package shell

import (
	"path"
	"slices"
	"strings"
)

const (
	shells = "sh bash zsh dash ksh ash mksh fish csh tcsh"
	// gnuPrefixed are the names that Homebrew gives to GNU tools.
	gnuPrefixed = "grm gsed gfind gxargs gtimeout gcp gmv gdd gshred gchmod gchown gtruncate gcat genv"
)

// programName gives one name to every spelling of a program: /bin/rm, RM, grm, zsh's =rm, rm.exe, vercel@latest.
func programName(word string) string {
	name, _, _ := strings.Cut(strings.ToLower(path.Base(word)), "@")
	name = strings.TrimPrefix(name, "=")
	name = strings.TrimSuffix(name, ".exe")
	if among(name, gnuPrefixed) {
		return name[1:]
	}
	return name
}

// run records one program and follows it into whatever it runs in turn. It gives what the program prints.
func (w *walker) run(words []Word, input Word) Word {
	w.descend()
	defer w.ascend()
	if len(words) == 0 || !w.spend(len(words)) {
		return unknown
	}
	program := words[0]
	name := programName(program.Text)
	args := words[1:]
	if subcommand, isDashed := strings.CutPrefix(name, "git-"); isDashed { // git-reset is git reset.
		name = "git"
		args = slices.Concat([]Word{{Text: subcommand}}, args)
	}
	if output, isBuiltin := w.builtin(name, args, input); isBuiltin {
		return output
	}
	if output, isWrapper := w.unwrap(name, args, input); isWrapper {
		return output
	}
	w.record(name, args, input).RunsUnseen = program.Unseen
	switch {
	case among(name, shells):
		return w.shell(name, args, input)
	case name == "find":
		return w.find(args)
	case among(name, "fd fdfind"):
		return w.fd(args)
	case among(name, "awk gawk mawk"):
		w.awk(args)
	case among(name, "curl wget"):
		w.download(args)
	case isInterpreter(name):
		w.interpreter(name, args, input)
	case w.wroteScript(program):
		defer w.restore(w.scope)
		w.args = args
		return w.evaluate(name, w.recall(program), input)
	}
	return w.output(name, args, input)
}

func (w *walker) record(name string, args []Word, input Word) *Command {
	command := Command{Name: name, Args: args, Dir: w.dir, Env: w.env, Input: input, On: w.on, AsRoot: w.asRoot}
	w.commands = append(w.commands, command)
	return &w.commands[len(w.commands)-1]
}

// wroteScript reports whether a program is a shell script that the script being walked has itself written.
func (w *walker) wroteScript(program Word) bool {
	if w.written == nil || !strings.Contains(program.Text, "/") {
		return false
	}
	firstLine, _, _ := strings.Cut(w.recall(program).Text, "\n")
	return strings.HasPrefix(firstLine, "#!") && strings.HasSuffix(firstLine, "sh")
}

// download notes the files that curl or wget saves: one that is run in the command that fetches it has not been read.
func (w *walker) download(args []Word) {
	const outputFlags = "-o -O --output --output-document"
	for _, file := range ReadOptions(args, outputFlags).Values(outputFlags) {
		w.remember(file, unseen)
	}
}

// evaluate walks text that the program called name runs as shell.
func (w *walker) evaluate(name string, script, input Word) Word {
	if script.Unseen {
		w.record(name, nil, script).RunsUnseen = true
	}
	if script.Text == Unknown {
		return unknown
	}
	return w.script(script.Text, input)
}

// shell follows a new shell into its script, which comes after -c, on its input, or from a file.
func (w *walker) shell(name string, args []Word, input Word) Word {
	defer w.restore(w.scope)
	o := ReadLeadingOptions(args, "-o -O --rcfile --init-file")
	switch {
	case o.Has("-n --version --help"):
		return unknown
	case o.Has("-c") && len(o.Operands) > 0:
		w.args = o.After(2) // The operand after the script is $0.
		return w.evaluate(name, o.Operands[0], input)
	case o.Has("-s") || len(o.Operands) == 0 || firstIs(o.Operands, "- /dev/stdin"):
		w.args = o.Operands
		return w.evaluate(name, input, Word{})
	}
	w.args = o.After(1)
	return w.evaluate(name, w.recall(o.Operands[0]), input)
}
