package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// walker follows one script, and collects its commands.
type walker struct {
	scope
	start     Start
	commands  []Command
	functions map[string]*syntax.Stmt
	written   map[string]Word // files whose text the script itself wrote
	calling   []string        // the functions that are being walked
	traps     []string        // scripts to walk when the present one ends
	forked    bool            // the present function has put a command in a pipe or in the background
	depth     int
	work      int
	err       error
}

// What things count for against maxWork, beside their text.
const (
	workPerStatement = 64
	workPerWord      = 32
	workPerListEntry = 16
)

// spend counts work, and reports whether the walk may go on.
func (w *walker) spend(work int) bool {
	w.work += work
	if w.work > maxWork || w.depth > maxNesting || len(w.commands) > maxCommands {
		w.work = maxWork + 1
		w.err = ErrTooBig
		return false
	}
	return true
}

func (w *walker) descend() { w.depth++ }
func (w *walker) ascend()  { w.depth-- }

// script walks a text, and then its traps, which see the variables that were set after them.
func (w *walker) script(text string, input Word) Word {
	if !w.spend(len(text)) {
		return unknown
	}
	stmts, err := parse(text)
	if w.err == nil {
		w.err = err
	}
	outerTraps := w.traps
	w.traps = nil
	output := w.stmts(stmts, input)
	w.descend()
	for _, trap := range w.traps {
		w.script(trap, Word{})
	}
	w.ascend()
	w.traps = outerTraps
	return output
}

// stmts walks a list one level deeper, and gives what it prints.
func (w *walker) stmts(list []*syntax.Stmt, input Word) Word {
	w.descend()
	defer w.ascend()
	var outputs []Word
	for _, stmt := range list {
		if output := w.stmt(stmt, input); !output.isEmpty() {
			outputs = append(outputs, output)
		}
	}
	return Join(outputs, "\n")
}

func only(stmt *syntax.Stmt) []*syntax.Stmt { return []*syntax.Stmt{stmt} }

func (w *walker) stmt(stmt *syntax.Stmt, input Word) Word {
	if stmt == nil || !w.spend(workPerStatement) {
		return Word{}
	}
	if stmt.Background {
		w.forked = true
		defer w.restore(w.scope)
	}
	files := w.redirections(stmt.Redirs, input)
	output := files.Input // as in $(< file)
	if stmt.Cmd != nil {
		output = w.command(stmt.Cmd, files.Input)
	}
	if len(files.Reads)+len(files.Replaces)+len(files.Appends) > 0 {
		w.commands = append(w.commands, files)
	}
	for _, file := range files.Replaces {
		w.remember(file, output)
	}
	w.spend(len(output.Text))
	return output
}

func (w *walker) subshell(list []*syntax.Stmt, input Word) Word {
	defer w.restore(w.scope)
	return w.stmts(list, input)
}

func (w *walker) command(node syntax.Command, input Word) Word {
	switch node := node.(type) {
	case *syntax.CallExpr:
		return w.call(node, input)
	case *syntax.BinaryCmd:
		return w.chain(node, input)
	case *syntax.Block:
		return w.stmts(node.Stmts, input)
	case *syntax.Subshell:
		return w.subshell(node.Stmts, input)
	case *syntax.TimeClause:
		return w.stmts(only(node.Stmt), input)
	case *syntax.IfClause:
		for clause := node; clause != nil; clause = clause.Else {
			w.stmts(clause.Cond, input)
			w.perhaps(clause.Then, input)
		}
		return unknown
	case *syntax.CaseClause:
		w.text(node.Word)
		for _, item := range node.Items {
			w.perhaps(item.Stmts, input)
		}
		return unknown
	case *syntax.WhileClause:
		w.stmts(node.Cond, input)
		w.stmts(node.Do, input)
		return unknown
	case *syntax.ForClause:
		w.loop(node, input)
		return unknown
	case *syntax.FuncDecl:
		w.define(node)
	case *syntax.DeclClause:
		w.declare(node)
	case *syntax.CoprocClause:
		w.subshell(only(node.Stmt), Word{})
	default:
		w.substitutions(node)
	}
	return Word{}
}

// chain walks "a | b && c || d" from left to right.
func (w *walker) chain(node *syntax.BinaryCmd, input Word) Word {
	links := linksOf(node)
	var output Word
	left := span{stmt: links[0].X, start: len(w.commands)}
	if first := links[0]; isPipe(first) {
		w.forked = true
		output = w.subshell(only(first.X), input)
	} else {
		output = w.stmts(only(first.X), input)
	}
	for _, link := range links {
		right := span{stmt: link.Y, start: len(w.commands)}
		output = w.nextInChain(link, output, input)
		if isPipe(link) {
			w.notePipe(left, right)
		}
		left = right
	}
	return output
}

// span is one side of a pipe, and where its commands start in the list.
type span struct {
	stmt  *syntax.Stmt
	start int
}

// notePipe marks a plain command whose output goes to the one that was just walked, and nowhere else.
func (w *walker) notePipe(left, right span) {
	_, isPlain := left.stmt.Cmd.(*syntax.CallExpr)
	isOneEach := right.start == left.start+1 && len(w.commands) == right.start+1
	movesOutput := func(r *syntax.Redirect) bool { return r.N == nil || r.N.Value != "2" }
	if isPlain && isOneEach && !slices.ContainsFunc(left.stmt.Redirs, movesOutput) {
		w.commands[left.start].Piped = true
	}
}

// nextInChain walks the right side of a link, given what the chain has printed so far.
func (w *walker) nextInChain(link *syntax.BinaryCmd, printed, input Word) Word {
	next := only(link.Y)
	if isPipe(link) {
		return w.subshell(next, printed)
	}
	if link.Op == syntax.OrStmt {
		w.perhaps(next, input)
		if printed.isEmpty() {
			return unknown
		}
		return printed
	}
	output := w.stmts(next, input)
	if printed.isEmpty() {
		return output
	}
	both := Join([]Word{printed, output}, "\n")
	w.spend(len(both.Text) / workPerListEntry)
	return both
}

// linksOf flattens a chain, which the parser nests to the left, so that its length does not count as depth.
func linksOf(node *syntax.BinaryCmd) []*syntax.BinaryCmd {
	links := []*syntax.BinaryCmd{node}
	for {
		inner, isChain := node.X.Cmd.(*syntax.BinaryCmd)
		if !isChain || len(node.X.Redirs) > 0 {
			slices.Reverse(links)
			return links
		}
		links = append(links, inner)
		node = inner
	}
}

func isPipe(link *syntax.BinaryCmd) bool { return link.Op == syntax.Pipe || link.Op == syntax.PipeAll }

// perhaps walks statements that may not run: afterwards, whatever they changed is unknown.
func (w *walker) perhaps(list []*syntax.Stmt, input Word) {
	before := w.scope
	w.stmts(list, input)
	if w.dir != before.dir {
		w.dir = Unknown
	}
	for set := w.variables; set != before.variables && set != nil; set = set.older {
		old := w.findVariable(before.variables, set.name)
		hadValue := old != nil && Join(old.values, "").Text != ""
		if hadValue && !slices.Equal(old.values, set.values) {
			w.set(set.name, unknown)
		}
	}
}

// loop walks the body of "for" once for each item.
func (w *walker) loop(node *syntax.ForClause, input Word) {
	iteration, overWords := node.Loop.(*syntax.WordIter)
	if !overWords {
		w.substitutions(node.Loop)
		w.stmts(node.Do, input)
		return
	}
	items := w.args
	if iteration.InPos.IsValid() {
		items = w.fields(iteration.Items)
	}
	if len(items) == 0 {
		items = []Word{unknown}
	}
	for _, item := range items {
		w.set(iteration.Name.Value, item)
		w.stmts(node.Do, input)
	}
}

// substitutions walks the commands inside a node whose value does not matter.
func (w *walker) substitutions(node syntax.Node) {
	syntax.Walk(node, func(node syntax.Node) (goInside bool) {
		switch node := node.(type) {
		case *syntax.CmdSubst:
			w.subshell(node.Stmts, Word{})
			return false
		case *syntax.ProcSubst:
			w.subshell(node.Stmts, Word{})
			return false
		}
		return w.spend(1)
	})
}
