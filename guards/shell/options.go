package shell

import (
	"slices"
	"strings"

	"oac-guard/state/cmdline"
)

// Options are a program's arguments, read as getopt would read them.
// Wherever flags are named here, they are one text with spaces between: "-r -R --recursive".
type Options struct {
	Flags    []Flag
	Operands []Word
	Dashes   int // how many operands came before "--", or -1 without one
}

// Flag is one option. "-rf" gives "-r" and "-f", and also "-rf", for programs whose long flags have one dash.
type Flag struct {
	Name  string
	Value Word
}

// ReadOptions reads flags wherever they stand. valued names the flags that take a value.
func ReadOptions(args []Word, valued string) Options {
	o := Options{Dashes: -1}
	for {
		args = o.readFlags(args, valued)
		if len(args) == 0 {
			return o
		}
		if o.Dashes >= 0 {
			o.Operands = append(o.Operands, args...)
			return o
		}
		o.Operands = append(o.Operands, args[0])
		args = args[1:]
	}
}

// ReadLeadingOptions reads flags only up to the first operand, as programs do that run another.
func ReadLeadingOptions(args []Word, valued string) Options {
	o := Options{Dashes: -1}
	operands := o.readFlags(args, valued)
	o.Operands = slices.Clip(operands)
	return o
}

// readFlags takes the flags at the start of args, and a "--" after them. It gives the rest.
func (o *Options) readFlags(args []Word, valued string) []Word {
	for len(args) > 0 && cmdline.IsFlag(args[0].Text) {
		args = o.readFlag(args[0], args[1:], valued)
	}
	if firstIs(args, "--") {
		o.Dashes = len(o.Operands)
		return args[1:]
	}
	return args
}

func (o *Options) readFlag(arg Word, rest []Word, valued string) []Word {
	flag := cmdline.ReadFlag(arg.Text, valued)
	if whole, _, _ := strings.Cut(arg.Text, "="); whole != flag.Name {
		o.Flags = append(o.Flags, Flag{Name: whole})
	}
	for i := range len(flag.Letters) {
		o.Flags = append(o.Flags, Flag{Name: "-" + flag.Letters[i:i+1]})
	}
	value := arg
	value.Text = flag.Value
	if flag.TakesNext && len(rest) > 0 {
		value = rest[0]
		rest = rest[1:]
	}
	o.Flags = append(o.Flags, Flag{Name: flag.Name, Value: value})
	return rest
}

// Has reports whether one of the flags named was given.
func (o Options) Has(names string) bool {
	return slices.ContainsFunc(o.Flags, func(f Flag) bool { return f.is(names) })
}

// Values lists the values given to the flags named.
func (o Options) Values(names string) []Word {
	var values []Word
	for _, flag := range o.Flags {
		if flag.is(names) {
			values = append(values, flag.Value)
		}
	}
	return values
}

// Value is the text of the first value given to the flags named, or empty.
func (o Options) Value(names string) string {
	if values := o.Values(names); len(values) > 0 {
		return values[0].Text
	}
	return ""
}

// Operand is the text of the operand at index i, or empty.
func (o Options) Operand(i int) string {
	if i >= len(o.Operands) {
		return ""
	}
	return o.Operands[i].Text
}

// After lists the operands after the first n.
func (o Options) After(n int) []Word { return o.Operands[min(n, len(o.Operands)):] }

func (f Flag) is(names string) bool {
	for name := range strings.SplitSeq(names, " ") {
		if name == f.Name || f.abbreviates(name) {
			return true
		}
	}
	return false
}

// abbreviates is true of "--rec" for "--recursive", but not of "--force" for "--force-with-lease".
func (f Flag) abbreviates(name string) bool {
	isLong := len(f.Name) > len("--x") && strings.HasPrefix(f.Name, "--")
	rest, isStart := strings.CutPrefix(name, f.Name)
	return isLong && isStart && !strings.HasPrefix(rest, "-")
}

// among reports whether word is in a list that has spaces between its words.
func among(word, list string) bool { return cmdline.Among(word, list) }
