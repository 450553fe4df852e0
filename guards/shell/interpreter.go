package shell

import (
	"slices"
	"strings"
)

func isInterpreter(name string) bool {
	withoutVersion := strings.TrimRight(name, "0123456789.")
	return among(withoutVersion, "python pypy node nodejs bun deno ruby perl php")
}

// codeFlags are an interpreter's flags whose value is a program.
func codeFlags(name string) string {
	switch {
	case strings.HasPrefix(name, "py"):
		return "-c"
	case name == "php":
		return "-r"
	case among(name, "perl ruby"):
		return "-e -E"
	}
	return "-e -E -p --eval --print"
}

// interpreter follows "python -m" to its program, and looks into code that the command itself holds.
func (w *walker) interpreter(name string, args []Word, input Word) {
	flags := codeFlags(name)
	o := ReadLeadingOptions(args, flags+" -m")
	if modules := o.Values("-m"); len(modules) > 0 {
		moduleArgs := args[slices.Index(args, modules[0])+1:]
		w.run(slices.Concat(modules[:1], moduleArgs), input)
		return
	}
	code := w.codeOf(o, flags, input)
	if code.Unseen {
		w.record(name, nil, code).RunsUnseen = true
	}
	w.oneLiner(code.Text)
}

// codeOf finds an interpreter's program: after a flag, after "deno eval", on its input, or in a file that the script wrote.
func (w *walker) codeOf(o Options, flags string, input Word) Word {
	if code := Join(o.Values(flags), "\n"); code.Text != "" {
		return code
	}
	switch {
	case o.Operand(0) == "eval":
		return Join(o.After(1), " ")
	case len(o.Operands) == 0 || o.Operand(0) == "-":
		return input
	}
	return w.recall(o.Operands[0])
}

// awk can run a command only through system().
func (w *walker) awk(args []Word) {
	if program := ReadOptions(args, "-F -v -f").Operand(0); strings.Contains(program, "system") {
		w.oneLiner(program)
	}
}
