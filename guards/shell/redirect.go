package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// redirections gives a command without a name that holds a statement's files and its input.
func (w *walker) redirections(list []*syntax.Redirect, input Word) Command {
	c := Command{Dir: w.dir, On: w.on, Input: input}
	for _, r := range list {
		switch r.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			c.Input = w.heredoc(r)
		case syntax.WordHdoc:
			c.Input = w.text(r.Word)
		case syntax.DplIn: // "<&3" names no file.
		case syntax.RdrIn:
			file := w.text(r.Word)
			c.Reads = append(c.Reads, file)
			c.Input = w.recall(file)
		default:
			w.redirectOutput(&c, r)
		}
	}
	return c
}

func (w *walker) redirectOutput(c *Command, r *syntax.Redirect) {
	for _, file := range w.fields([]*syntax.Word{r.Word}) {
		isDescriptor := r.Op == syntax.DplOut && strings.Trim(file.Text, "0123456789-") == "" // as in "2>&1"
		if isDescriptor || file.Text == "/dev/null" {
			continue
		}
		if strings.Contains(r.Op.String(), ">>") {
			c.Appends = append(c.Appends, file)
		} else {
			c.Replaces = append(c.Replaces, file)
		}
	}
}

func (w *walker) heredoc(r *syntax.Redirect) Word {
	if r.Hdoc == nil {
		return Word{}
	}
	delimiter := r.Word.Lit()
	if isQuoted := delimiter == "" || strings.Contains(delimiter, `\`); isQuoted {
		return Word{Text: r.Hdoc.Lit()}
	}
	var list fieldList
	w.expandQuoted(&list, r.Hdoc.Parts)
	return Join(list.finish(), " ")
}

// remember notes what a file holds, in case the script goes on to run it.
func (w *walker) remember(file, content Word) {
	if w.written == nil {
		w.written = map[string]Word{}
	}
	w.written[w.fileKey(file)] = content
}

// recall gives what the script wrote to a file.
func (w *walker) recall(file Word) Word {
	if content, ok := w.written[w.fileKey(file)]; ok {
		return content
	}
	return unknown
}

func (w *walker) fileKey(file Word) string { return Path(w.dir, strings.TrimPrefix(file.Text, "./")) }
