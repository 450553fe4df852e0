// Package gate owns the gathering of evidence. It reads a candidate from git, runs commands on it in a folder that no
// builder writes, and hands the facts to the rules in guards/evidence.
package gate

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"oac-guard/guards"
	"oac-guard/guards/evidence"
	"oac-guard/loop/approval"
	"oac-guard/loop/proc"
	"oac-guard/loop/slot"
	"oac-guard/state"
)

// Rules about how commands did.
const (
	RuleVerify     = "gate.verify"
	RuleCheck      = "gate.check"
	RuleNoTests    = "gate.no-tests"
	RuleRegression = "gate.regression"
	RuleFlaky      = "gate.flaky"
	RuleSetup      = "gate.setup"
	RuleNotRed     = "gate.not-red"
	RuleHeldRed    = "gate.held-red"
	RuleExecute    = "flow.execute"
	RuleAdopted    = "gate.adopted"
)

// Gate runs commands in one slot, for one tick. It is not safe for concurrent use.
type Gate struct {
	Slot     *slot.Slot
	Approved *approval.Approved
	// StateDir is the run's, where the commands' output is kept.
	StateDir string

	// known holds the first outcome of each command on each commit.
	known map[trial]outcome
	ran   []state.Ran
	// at is the commit that the check folder was last made ready for.
	at string
}

type trial struct{ commit, command string }

// outcome is how one command did, with what only its keeper knows.
type outcome struct {
	evidence.Outcome
	exit     int
	timedOut bool
	// refusal explains a write that the sandbox stopped.
	refusal string
}

// proves reports whether the outcome is good enough for a verify command.
func (o outcome) proves() bool { return o.Passed && !o.NoTests }

func (o outcome) passed() bool { return o.Passed }

// finding says how the command failed.
func (o outcome) finding(rule, what, command string) state.Finding {
	how := fmt.Sprintf("failed (exit status %d)", o.exit)
	switch {
	case o.timedOut:
		how = "did not finish within limits.check_timeout"
	case o.CannotRun:
		how = "cannot run: a program or a script that it needs is missing"
	case o.NoTests:
		how = "ran no test"
		if rule == RuleVerify {
			rule = RuleNoTests
		}
	case o.exit == 0:
		how = "exited 0, but its output reports a failure"
	}
	if o.refusal != "" {
		how += "; " + o.refusal
	}
	return state.Redf(rule, "%s `%s` %s", what, command, how).Showing(o.Excerpt)
}

// execution is what came of one child.
type execution struct {
	proc.Result
	dir, log string
	output   []byte
	sandbox  *proc.Sandbox
}

// shell runs a script in dir: in bash if there is one, else in sh.
func (g *Gate) shell(ctx context.Context, dir, script string) (x execution, err error) {
	logs := filepath.Join(g.StateDir, "output")
	if err := os.MkdirAll(logs, 0o700); err != nil {
		return x, err
	}
	log, err := os.CreateTemp(logs, "*.log")
	if err != nil {
		return x, err
	}
	_ = log.Close() // Only its name is needed.
	env, program := g.env(dir), "bash"
	if _, missing := proc.LookPath(program, env); missing != nil {
		program = "/bin/sh"
	}
	x.dir, x.log, x.sandbox = dir, filepath.Join("output", filepath.Base(log.Name())), proc.NewSandbox(g.Approved.Config.Sandbox, env, g.Slot.Repo.Root, dir)
	x.Result, err = proc.Run(ctx, proc.Spec{
		Argv: []string{program, "-c", script}, Dir: dir, Env: env, Stdout: log.Name(), Temp: g.Slot.Temp("check"),
		Timeout: g.Approved.Config.Limits.CheckTimeout.Duration, Sandbox: x.sandbox, Owner: g.Slot.Owner,
	})
	switch {
	case err != nil:
		return x, err
	case x.Ending == proc.Cancelled:
		return x, context.Canceled
	case x.Unsaved != "":
		return x, fmt.Errorf("cannot save a command's output: %s", x.Unsaved)
	case x.Ending == proc.TimedOut:
		x.Exit = max(x.Exit, 1)
	}
	x.output, err = os.ReadFile(log.Name())
	return x, err
}

// execute runs one command in dir. on says, for the record, what the folder holds.
func (g *Gate) execute(ctx context.Context, dir, command, on string) (outcome, error) {
	x, err := g.shell(ctx, dir, evidence.Script(command))
	if err != nil {
		return outcome{}, err
	}
	return g.read(x, command, on), nil
}

// read judges an execution of the command, and puts it on record.
func (g *Gate) read(x execution, command, on string) outcome {
	o := outcome{Outcome: evidence.ReadOutcome(command, x.Exit, x.output), exit: x.Exit, timedOut: x.Ending == proc.TimedOut}
	if o.Excerpt = guards.Mask(strings.ReplaceAll(o.Excerpt, x.dir+"/", "")); !o.Passed {
		o.refusal = proc.ExplainRefusal(x.output, x.sandbox)
	}
	g.ran = append(g.ran, state.Ran{Command: command, On: on, Passed: o.Passed, Took: x.Took, Log: x.log})
	return o
}

// env puts the project's own tools first, as its developers' shells do, and keeps runners out of their watch modes.
func (g *Gate) env(dir string) []string {
	env := append(g.Slot.Env(), "CI=1")
	path := proc.Getenv(env, "PATH")
	for _, tools := range []string{".venv/bin", "node_modules/.bin"} {
		if _, err := os.Stat(filepath.Join(dir, tools)); err == nil {
			path = filepath.Join(dir, tools) + string(os.PathListSeparator) + path
		}
	}
	if path == proc.Getenv(env, "PATH") {
		return env
	}
	return append(env, "PATH="+path)
}

// on runs a command on a commit, unless its outcome there is known.
func (g *Gate) on(ctx context.Context, commit, command, label string) (outcome, error) {
	if o, ok := g.known[trial{commit, command}]; ok {
		return o, nil
	}
	if err := g.lend(ctx, commit); err != nil {
		return outcome{}, err
	}
	o, err := g.execute(ctx, g.Slot.Check.Dir, command, label)
	if err == nil {
		g.known[trial{commit, command}] = o
	}
	return o, err
}

// lend readies the check folder for commands on a commit.
func (g *Gate) lend(ctx context.Context, commit string) error {
	if g.known == nil {
		g.known = map[trial]outcome{}
	}
	if g.at != commit {
		if err := g.CheckOut(ctx, commit); err != nil {
			return err
		}
	}
	return g.Slot.Check.MarkDirty()
}

// twice gives a command that is not good a second run, on a restored folder. One that is good then is flaky.
// A command that hangs is not given as long again.
func (g *Gate) twice(ctx context.Context, commit, command string, good func(outcome) bool) (o outcome, flaky []state.Finding, err error) {
	first, err := g.on(ctx, commit, command, "")
	if err != nil || good(first) || first.timedOut || first.CannotRun || first.NoTests {
		return first, nil, err
	}
	delete(g.known, trial{commit, command})
	g.at = ""
	if o, err = g.on(ctx, commit, command, "a rerun"); err == nil && good(o) {
		flaky = append(flaky, state.Notef(RuleFlaky, "`%s` is flaky: it failed, then passed on the same commit", command).Showing(first.Excerpt))
	}
	return o, flaky, err
}
