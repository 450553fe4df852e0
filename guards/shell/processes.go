package shell

import (
	"slices"
	"strings"
)

// ProcessList says how the ids of some processes were picked.
type ProcessList struct {
	// Patterns are those that each process fits. With none, nothing is known of their names.
	Patterns []string
}

// PickedByName reads the arguments of pgrep, pkill, pidof and killall. It is nil if they pick by more than a name.
func PickedByName(args []Word) *ProcessList {
	// A signal such as -TERM is no cluster of flags.
	args = slices.DeleteFunc(slices.Clone(args), isSignal)
	const narrowing = "-P -g -t -F --parent --pgroup --session --terminal --pidfile"
	o := ReadOptions(args, narrowing+" -s -u -U -G -d --signal --user --euid --uid")
	if o.Has(narrowing) || len(o.Operands) == 0 {
		return nil
	}
	return &ProcessList{Patterns: []string{strings.Join(Texts(o.Operands), "|")}}
}

func isSignal(word Word) bool {
	name, isFlag := strings.CutPrefix(word.Text, "-")
	return isFlag && among(strings.TrimPrefix(name, "SIG"), "HUP INT QUIT ABRT KILL USR1 USR2 TERM STOP CONT")
}

// through gives the list that is left after a program in a pipe, such as "ps aux | grep node | awk '{print $2}'".
func (p *ProcessList) through(name string, args []Word) *ProcessList {
	switch {
	case among(name, "cut tr sort uniq"):
		return p
	case name == "awk" && strings.HasPrefix(ReadOptions(args, "-F").Operand(0), "{"): // It has no pattern.
		return p
	case !among(name, "grep egrep rg"):
		return nil
	}
	o := ReadOptions(args, "")
	if o.Has("-v --invert-match") {
		return p
	}
	return &ProcessList{Patterns: append(slices.Clone(p.Patterns), o.Operand(0))}
}
