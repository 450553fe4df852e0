package recipe

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"oac-guard/guards/evidence/pattern"
	"oac-guard/state/cmdline"
)

// Kind is how a file takes part in a command.
type Kind int

// A Driver is a script that starts other things; a Check is one that is itself named as a test or check.
// Settings is a file given to a runner as its config. A Target is the name of a make target, which a file can shadow.
// Tasks is the file of a task runner other than make.
const (
	Makefile Kind = iota + 1
	Package
	Driver
	Check
	Settings
	Target
	Tasks
)

// Call is one program that a command starts.
type Call struct {
	Words []string
	// Dir is the folder that it runs in.
	Dir string
	// Masked: its failure cannot fail the command.
	Masked bool
}

func (c Call) String() string { return strings.Join(c.Words, " ") }

// Recipe is what a command runs, and the files that say so.
type Recipe struct {
	// Calls leaves out calls that cannot judge anything, such as echo and true.
	Calls []Call
	// Followed are the calls of task runners and package managers, in whose place Calls has what they start.
	Followed []Call
	// Targets are those that task runners reach, each as a path from the top: "test", "web/lint".
	Targets []string
	Files   map[string]Kind
	// MayFail: some call, even one that Calls leaves out, can fail the command.
	MayFail bool
}

// RunsTests reports whether a known test runner is among the calls.
func (r Recipe) RunsTests() bool { return anyRunsTests(r.Calls) }

func anyRunsTests(calls []Call) bool {
	return slices.ContainsFunc(calls, func(c Call) bool { return RunsTests(c.Words) })
}

const (
	// maxSteps bounds scripts that call each other without end.
	maxSteps = 2000

	idlePrograms = "true : echo printf exit return set export cd sleep mkdir rm touch ls pwd cat tee tail"

	cleanExit       pattern.Lazy = `^(?:true|:|exit(?: 0)?|echo(?: .*)?)$`
	stopsEarly      pattern.Lazy = `\bset -\w*e|errexit|^#!.* -\w*e|\$\?`
	keepsPipeStatus pattern.Lazy = `pipefail|PIPESTATUS`
)

// place is the setting in which a statement runs.
type place struct {
	dir, script string
	// consumed: its output is read by another program.
	masked, consumed bool
	// pipesFail: a failure before a pipe counts, as in the command itself and under pipefail.
	pipesFail bool
}

type tracer struct {
	found Recipe
	read  func(string) []byte
	steps int
}

// Trace follows a command through the files that read gives it.
func Trace(command string, read func(path string) []byte) Recipe {
	t := tracer{found: Recipe{Files: map[string]Kind{}}, read: read}
	t.shell(command, place{dir: ".", pipesFail: true})
	t.mayFailIf(t.steps > maxSteps || slices.ContainsFunc(t.found.Calls, func(c Call) bool { return !c.Masked }))
	return t.found
}

func (t *tracer) mayFailIf(may bool) { t.found.MayFail = t.found.MayFail || may }

func (t *tracer) add(words []string, at place) {
	t.found.Calls = append(t.found.Calls, Call{Words: words, Dir: at.dir, Masked: at.masked})
}

func (t *tracer) shell(source string, at place) {
	t.steps++
	if t.steps > maxSteps {
		return
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(source), "")
	if err != nil {
		t.add([]string{source}, at)
		return
	}
	swallows := len(file.Stmts) > 0 && endsWell(textOf(file.Stmts[len(file.Stmts)-1])) && !stopsEarly.In(source)
	at.pipesFail = at.pipesFail || keepsPipeStatus.In(source)
	exited := at.masked
	for _, stmt := range file.Stmts {
		text := textOf(stmt)
		at.masked = exited || (swallows && text != "")
		t.statement(stmt, &at)
		exited = exited || text == "exit" || text == "exit 0"
	}
}

// endsWell reports whether a script that ends with this call has nothing of its earlier calls left in its status.
func endsWell(call string) bool {
	const tidies pattern.Lazy = `^(?:printf|rm|sleep|cd|ls|cat|tail)\b`
	return cleanExit.In(call) || tidies.In(call)
}

// textOf is a plain call's words, or "" for any other statement.
func textOf(stmt *syntax.Stmt) string {
	if call, isCall := stmt.Cmd.(*syntax.CallExpr); isCall {
		return strings.Join(Words(call), " ")
	}
	return ""
}

// statement changes at.dir if the statement is a cd.
func (t *tracer) statement(stmt *syntax.Stmt, at *place) {
	inner := *at
	inner.masked = at.masked || stmt.Background
	switch cmd := stmt.Cmd.(type) {
	case nil:
	case *syntax.BinaryCmd:
		at.dir = t.binary(cmd, inner)
	case *syntax.CallExpr:
		words := Words(cmd)
		if len(words) == 2 && words[0] == "cd" && !strings.Contains(words[1], "$") {
			at.dir = path.Join(at.dir, words[1])
		}
		t.call(words, inner)
		inner.consumed = true
		t.within(cmd, inner)
	default:
		t.within(cmd, inner)
	}
}

// binary follows both sides of a &&, a || or a pipe, and gives the folder that they end in.
func (t *tracer) binary(cmd *syntax.BinaryCmd, at place) string {
	isOr := cmd.Op == syntax.OrStmt
	isPipe := cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll

	left := at
	left.masked = at.masked || (isOr && cleanExit.In(textOf(cmd.Y)))
	left.consumed = at.consumed || isPipe
	before := len(t.found.Calls)
	t.statement(cmd.X, &left)
	if isPipe && !at.consumed && !at.pipesFail {
		for i, call := range t.found.Calls[before:] {
			t.found.Calls[before+i].Masked = call.Masked || IsCheck(call.Words)
		}
	}

	first := textOf(cmd.X)
	neverReached := first == "exit 0" || (isOr && cleanExit.In(first))
	right := at
	right.dir = left.dir
	right.masked = at.masked || neverReached
	t.statement(cmd.Y, &right)
	return right.dir
}

func (t *tracer) within(node syntax.Node, at place) {
	syntax.Walk(node, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.TestClause:
			t.add([]string{"test"}, at)
		case *syntax.Stmt:
			t.statement(node, &at)
			return false
		}
		return true
	})
}

func (t *tracer) call(words []string, at place) {
	const idleButMayFail pattern.Lazy = `^(?:(?:ls|cat|tail) |(?:exit|return) [^0])`
	const configFlag pattern.Lazy = ` (?:-c|--config|--require|--import|--rcfile)[ =](\S+\.\w+)`
	switch {
	case len(words) == 0:
	case cmdline.Among(words[0], idlePrograms):
		t.mayFailIf(idleButMayFail.In(line(words)))
	case RunsTests(words):
		t.add(words, at)
		for _, file := range configFlag.Captures(line(words)) {
			t.found.Files[path.Join(at.dir, file)] = Settings
		}
	case !t.follow(words, at):
		t.add(words, at)
	}
}

// follow traces what the call starts, and reports whether it could.
func (t *tracer) follow(words []string, at place) bool {
	const inlineShell pattern.Lazy = `\A(?:ba|da|z)?sh -\w*c `
	var followed bool
	switch program := path.Base(words[0]); {
	case taskRunnerNamed(program) != nil:
		followed = t.tasks(taskRunnerNamed(program), words[1:], at)
	case cmdline.Among(program, packageManagers):
		followed = t.packageScript(words[1:], at)
	case len(words) > 2 && inlineShell.In(line(words)):
		t.shell(words[2], at)
		return true
	default:
		return t.script(words, at)
	}
	if followed {
		t.found.Followed = append(t.found.Followed, Call{Words: words, Dir: at.dir, Masked: at.masked})
	}
	return followed
}
