package shell

import (
	"cmp"
	"slices"
	"strings"

	"oac-guard/state/cmdline"
)

// xargs follows xargs and parallel, whose items come on their input or after ":::".
func (w *walker) xargs(args []Word, input Word) {
	o := ReadLeadingOptions(args, cmdline.XargsValued)
	command, items, listed := cutAt(o.Operands, ":::")
	if !listed {
		items = itemsIn(input)
	}
	placeholder := cmp.Or(o.Value("-I -J --replace"), "{}")
	w.runForEach(command, placeholder, items)
}

func itemsIn(input Word) []Word {
	if input.Text == "" {
		return []Word{unknown}
	}
	var list fieldList
	list.addUnquoted(input)
	return list.finish()
}

// runForEach runs a command with each item in place of the placeholder, or with all of them at its end.
func (w *walker) runForEach(command []Word, placeholder string, items []Word) {
	defer w.restore(w.scope)
	if len(command) == 0 {
		return
	}
	hasPlaceholder := slices.ContainsFunc(command, func(word Word) bool { return strings.Contains(word.Text, placeholder) })
	if !hasPlaceholder {
		w.run(slices.Concat(command, items), Word{})
		return
	}
	for _, item := range items {
		filled, ok := w.fill(command, placeholder, item)
		if !ok {
			return
		}
		w.run(filled, Word{})
	}
}

func (w *walker) fill(command []Word, placeholder string, item Word) (filled []Word, ok bool) {
	filled = slices.Clone(command)
	for i, word := range filled {
		uses := strings.Count(word.Text, placeholder)
		if !w.spend(workPerWord + len(word.Text) + uses*len(item.Text)) {
			return nil, false
		}
		if word.Text == placeholder {
			filled[i] = item
		} else if uses > 0 {
			filled[i].Text = strings.ReplaceAll(word.Text, placeholder, item.example())
		}
	}
	return filled, true
}

// example is text that stands for the word inside a longer one.
func (w Word) example() string {
	switch {
	case w.Found == nil:
		return w.Text
	case len(w.Found.Names) == 1:
		return w.Text + "/" + w.Found.Names[0]
	}
	return w.Text + "/" + Unknown
}
