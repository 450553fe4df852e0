package shell

import (
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// parameter expands $name, ${name[@]}, ${name:-default}, ${name:?} and ${name%suffix}. Other forms are unknown.
func (w *walker) parameter(p *syntax.ParamExp) []Word {
	w.descend()
	defer w.ascend()
	if p.Param == nil || picksElement(p) || rewritesValue(p) {
		w.substitutions(p)
		return []Word{unknown}
	}
	name := p.Param.Value
	values := w.lookup(name)
	if p.Exp == nil {
		return values
	}
	operand := w.text(p.Exp.Word)
	switch p.Exp.Op {
	case syntax.ErrorUnset, syntax.ErrorUnsetOrNull:
		return values
	case syntax.DefaultUnset, syntax.DefaultUnsetOrNull:
		if w.hasValue(name, values) {
			return values
		}
		return []Word{operand}
	case syntax.AssignUnset, syntax.AssignUnsetOrNull:
		if w.hasValue(name, values) {
			return values
		}
		w.set(name, operand)
		return []Word{operand}
	case syntax.RemSmallSuffix, syntax.RemLargeSuffix:
		return []Word{withoutSuffix(Join(values, " "), operand.Text, p.Exp.Op)}
	}
	return []Word{unknown}
}

// picksElement is true of ${name[1]}, and not of ${name[@]}.
func picksElement(p *syntax.ParamExp) bool {
	if p.Index == nil {
		return false
	}
	index, isWord := p.Index.(*syntax.Word)
	return !isWord || !among(index.Lit(), "@ *")
}

// rewritesValue is true of ${!name}, ${#name}, ${name:1}, ${name/a/b} and zsh's ${name:h}.
func rewritesValue(p *syntax.ParamExp) bool {
	if p.Excl || p.Length {
		return true
	}
	return p.Slice != nil || p.Repl != nil || len(p.Modifiers) > 0
}

// hasValue tells a variable that the script set to something unknown from one that nobody set.
func (w *walker) hasValue(name string, values []Word) bool {
	text := Join(values, " ").Text
	if text == Unknown {
		return w.findVariable(w.variables, name) != nil
	}
	return text != ""
}

func withoutSuffix(value Word, suffix string, op syntax.ParExpOperator) Word {
	dropsLastName := op == syntax.RemSmallSuffix && suffix == "/*"
	if dropsLastName && strings.Contains(value.Text, "/") {
		return Word{Text: path.Dir(value.Text), Glob: value.Glob}
	}
	if isPattern(suffix) {
		return unknown
	}
	value.Text = strings.TrimSuffix(value.Text, suffix)
	return value
}
