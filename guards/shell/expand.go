package shell

import (
	"cmp"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// fieldList collects the arguments that words expand to.
type fieldList struct {
	done  []Word
	parts []Word // of the argument that is being put together
}

func (f *fieldList) add(part Word) { f.parts = append(f.parts, part) }

// endField closes the argument that is being put together.
func (f *fieldList) endField() {
	if len(f.parts) > 0 {
		f.done = append(f.done, Join(f.parts, ""))
		f.parts = nil
	}
}

func (f *fieldList) finish() []Word {
	f.endField()
	return f.done
}

// addUnquoted adds a value that breaks at blanks and may be a pattern.
func (f *fieldList) addUnquoted(value Word) {
	for i, text := range strings.Fields(value.Text) {
		if i > 0 {
			f.endField()
		}
		piece := value
		piece.Text = text
		piece.Glob = value.Glob || isPattern(text)
		f.add(piece)
	}
}

// fields expands words to arguments.
func (w *walker) fields(words []*syntax.Word) []Word {
	list := fieldList{done: make([]Word, 0, len(words))}
	for _, word := range words {
		if word == nil {
			continue
		}
		for _, parts := range w.braces(word) {
			before := len(list.done)
			w.expandUnquoted(&list, parts)
			list.endField()
			if !w.spend(workPerWord * (len(list.done) - before)) {
				return nil
			}
		}
	}
	return list.done
}

// text expands a word that is not split, such as the value in an assignment.
func (w *walker) text(word *syntax.Word) Word {
	if word == nil {
		return Word{}
	}
	var list fieldList
	for i, part := range word.Parts {
		if literal, ok := part.(*syntax.Lit); ok {
			list.add(Word{Text: w.literal(literal.Value, i == 0).Text})
		} else {
			w.expandPart(&list, part, list.add)
		}
	}
	return Join(list.finish(), " ")
}

func (w *walker) expandUnquoted(list *fieldList, parts []syntax.WordPart) {
	for i, part := range parts {
		if literal, ok := part.(*syntax.Lit); ok {
			list.add(w.literal(literal.Value, i == 0))
		} else {
			w.expandPart(list, part, list.addUnquoted)
		}
	}
}

func (w *walker) expandQuoted(list *fieldList, parts []syntax.WordPart) {
	for _, part := range parts {
		if literal, ok := part.(*syntax.Lit); ok {
			list.add(Word{Text: unescapeQuoted(literal.Value)})
		} else {
			w.expandPart(list, part, list.add)
		}
	}
}

// expandPart expands anything but plain text. addValue takes the value of a variable or of a command.
func (w *walker) expandPart(list *fieldList, part syntax.WordPart, addValue func(Word)) {
	switch part := part.(type) {
	case *syntax.SglQuoted:
		list.add(singleQuoted(part))
	case *syntax.DblQuoted:
		if len(part.Parts) == 0 {
			list.add(Word{})
		}
		w.expandQuoted(list, part.Parts)
	case *syntax.ExtGlob:
		list.add(Word{Text: "*", Glob: true})
	case *syntax.ProcSubst:
		list.add(w.processFile(part))
	case *syntax.ParamExp:
		for i, value := range w.parameter(part) {
			if !w.spend(len(value.Text) + 1) {
				return
			}
			if i > 0 {
				list.endField()
			}
			addValue(value)
		}
	case *syntax.CmdSubst:
		output := w.subshell(part.Stmts, Word{})
		output.Text = cmp.Or(strings.TrimRight(output.Text, "\n"), Unknown)
		if w.spend(len(output.Text) + 1) {
			addValue(output)
		}
	default:
		w.substitutions(part)
		list.add(unknown)
	}
}

func singleQuoted(part *syntax.SglQuoted) Word {
	if part.Dollar {
		return Word{Text: decodeEscapes(part.Value)}
	}
	return Word{Text: strings.ReplaceAll(part.Value, unknownVariable, Unknown)}
}

// processFile is the file that <(command) stands for.
func (w *walker) processFile(part *syntax.ProcSubst) Word {
	const firstDescriptor = 10
	file := Word{Text: "/dev/fd/" + strconv.Itoa(firstDescriptor+len(w.written))}
	w.remember(file, w.subshell(part.Stmts, Word{}))
	return file
}

// literal expands unquoted text. A tilde counts at the start of a word, and after a NAME= there.
func (w *walker) literal(text string, startsWord bool) Word {
	word := Word{Text: unescape(text), Glob: isPattern(text)}
	if !startsWord {
		return word
	}
	if strings.HasPrefix(text, "~") {
		word.Text = w.tilde(word.Text)
		return word
	}
	name, value, _ := strings.Cut(word.Text, "=")
	if strings.HasPrefix(value, "~") && syntax.ValidName(name) {
		word.Text = name + "=" + w.tilde(value)
	}
	return word
}

// tilde expands the start of "~/a", "~+/a" and "~user/a".
func (w *walker) tilde(text string) string {
	user, _, _ := strings.Cut(text[1:], "/")
	rest := text[1+len(user):]
	switch user {
	case "", w.start.Getenv("USER"):
		return w.valueOf("HOME").Text + rest
	case "+":
		return w.dir + rest
	case "root":
		return "/root" + rest
	}
	return "/home/" + user + rest
}
