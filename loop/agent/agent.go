// Package agent owns one call of an agent: it starts a host's client as its row in state/host says, keeps it logged in,
// and says how the call ended. What holds for every host is decided here.
package agent

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"oac-guard/loop/proc"
	"oac-guard/loop/sandbox"
	"oac-guard/state/config"
	"oac-guard/state/hint"
	"oac-guard/state/host"
)

// Call is one start of an agent.
type Call struct {
	// Agent is the host that takes the call, with its models.
	Agent config.Agent
	// Role is what the agent is for, such as "build" or "review:security". Specialist is a builder's own role, if any.
	Role, Specialist string
	Unit, Node       string
	Attempt          int
	Tier             config.Tier
	// Tools, if any of them is known to the host, narrows those that the agent gets.
	Tools []string
	// Servers are the entries of the MCP servers that the host is to load.
	Servers map[string]json.RawMessage
	Brief   string
	// Dir is the workspace, or the candidate's checkout for a reviewer.
	Dir string
	// Checkout is the user's own. The agent cannot write it, so the host's provider and the user's rules are taken from there.
	Checkout string
	// Sandbox is the slot's. A call outside any slot gets one of its own.
	Sandbox *sandbox.Box
	// Files is the call's folder for its output. The agent cannot write it.
	Files           string
	Artifacts, Temp string
	// Write holds more writable folders. Tool caches and sandbox.write need not be named.
	Write []string
	// ReadOnly keeps the agent from writing Dir.
	ReadOnly bool
	// Schema is the JSON schema of the answer wanted, and empty for a builder.
	Schema string
	// HookProgram is the path by which the host is to call oac-guard.
	HookProgram string
	BudgetUSD   float64
	Config      config.Config
	// Env is the base environment; nil means this process's.
	Env   []string
	Owner proc.Owner
}

// The files of a call.
const (
	StdoutFile = "stdout"
	StderrFile = "stderr"
)

// Run makes one call. The error is for a failure on oac-guard's side, such as a full disk; the result then still
// holds what is known of the cost.
func Run(ctx context.Context, call Call) (Result, error) {
	if !(call.BudgetUSD > 0) {
		return Result{Ending: OutOfBudget, Error: "no budget is left for a call", CostKnown: true}, nil
	}
	if err := Ready(call.Agent, call.Checkout, call.Env); err != nil {
		return unspent().faulted(needsOwner(err)), nil
	}
	if call.Sandbox == nil {
		call.Sandbox = sandbox.New(call.Config.Sandbox, sandbox.Place{Dir: call.Files, Env: setupOf("", call.Env).Env})
	}
	login := keepLoggedIn(ctx, call)
	defer login.stop()
	first, err := call.start(ctx)
	refused := first.Fault != nil && first.Fault.Kind == host.FaultLogin
	if err != nil || !refused || first.CostUSD >= call.BudgetUSD {
		return first, err
	}
	if !login.renewRefused(ctx) {
		return first, nil
	}
	call.BudgetUSD -= first.CostUSD
	second, err := call.start(ctx)
	return second.after(first), err
}

// start runs the client once.
func (call Call) start(ctx context.Context) (Result, error) {
	spec, err := call.spec()
	if fault, ok := errors.AsType[*host.Fault](err); ok {
		return unspent().faulted(fault), nil
	}
	if err != nil {
		return unspent(), err
	}
	ran, err := proc.Run(ctx, spec)
	if errors.Is(err, proc.ErrProgram) {
		return unspent().faulted(needsOwner(cannotStart(call.Agent, err))), nil
	}
	if err != nil {
		return unspent(), err
	}
	out, err := readOutput(call.Files, call.Temp)
	out.BudgetUSD = call.BudgetUSD
	if ran.Ending == proc.Exited {
		out.Exit = ran.Exit
	}
	result := resultOf(call.Agent.Row().Read(out), ran.Ending, call)
	result.Leftovers = ran.Leftovers
	result.Took = ran.Took
	if ran.Unsaved != "" {
		return result, hint.Errorf("cannot save the agent's output: %s", ran.Unsaved).Then("free some space in %s", call.Files)
	}
	return result, err
}

// needsOwner is the fault of a host that cannot be started until its owner has done something.
func needsOwner(err error) *host.Fault {
	detail := err.Error()
	if hinted, ok := errors.AsType[*hint.Error](err); ok {
		detail += "; " + hinted.Next
	}
	return &host.Fault{Kind: host.FaultLogin, Detail: detail}
}

func readOutput(files, temp string) (host.Output, error) {
	stdout, err := os.ReadFile(filepath.Join(files, StdoutFile))
	if err != nil {
		return host.Output{}, err
	}
	stderr, err := os.ReadFile(filepath.Join(files, StderrFile))
	out := host.Output{Stdout: string(stdout), Stderr: string(stderr), Temp: temp, Now: time.Now()}
	out.Cut = strings.Contains(out.Stdout, proc.CutMark)
	return out, err
}

// Recover reads the cost of a call whose tick was killed. Its ending is always Cancelled.
func Recover(settings config.Agent, files string) Result {
	var reading host.Reading
	out, err := readOutput(files, "")
	if err == nil {
		reading = settings.Row().Read(out)
	}
	if errors.Is(err, os.ErrNotExist) {
		// The files are created before the agent starts.
		reading.Cost.Known = true
	}
	return resultOf(reading, proc.Cancelled, Call{})
}
