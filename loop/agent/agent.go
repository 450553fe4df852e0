// Package agent owns the hosts: how each is started for a builder or a reviewer, and how its ending, cost and
// answer are read.
package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"oac-guard/loop/proc"
	"oac-guard/loop/sandbox"
	"oac-guard/state/config"
	"oac-guard/state/hint"
)

// Call is one start of an agent.
type Call struct {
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
	// Sandbox is the slot's.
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
	// Settings is the JSON that registers the hook.
	Settings  []byte
	BudgetUSD float64
	Config    config.Config
	// Env is the base environment; nil means this process's.
	Env   []string
	Owner proc.Owner
}

// agent is the host that takes the call, with its models.
func (call Call) agent() config.Agent {
	if call.ReadOnly {
		return call.Config.Reader()
	}
	return call.Config.Agent
}

// model is empty where the host is to choose.
func (call Call) model() string { return call.agent().ModelOf(call.Tier) }

// Ending is how a call ended.
type Ending string

// Finished says only that the agent stopped normally, not that it did the work.
const (
	Finished    Ending = "finished"
	Failed      Ending = "failed"
	TimedOut    Ending = "timed out"
	Silent      Ending = "silent"
	OutOfBudget Ending = "out of budget"
	Cancelled   Ending = "cancelled"
	HostFault   Ending = "host fault"
)

// Result is what came of a call. Its texts are the agent's or the host's: bounded, but not yet safe for a terminal.
type Result struct {
	Ending Ending
	// Error says why the call did not finish.
	Error string
	// Fault is set exactly when the ending is HostFault.
	Fault *Fault
	// Blocked is the agent's reason for not going on.
	Blocked string
	// Answer is nil when the agent gave none.
	Answer json.RawMessage
	// Text is the agent's last message.
	Text string
	// CostUSD is only a lower bound unless CostKnown. Estimated says that it was worked out from token counts.
	CostUSD              float64
	CostKnown, Estimated bool
	ToolCalls            int
	Leftovers            int
	Took                 time.Duration
	// answered is whether the model's last word was a finished turn, whatever the client printed after it.
	answered bool
}

// The files of a call.
const (
	StdoutFile = "stdout"
	StderrFile = "stderr"
)

// linger is how long an agent that has answered may stay silent before it is ended.
const linger = 10 * time.Second

func orOwn(env []string) []string {
	if env == nil {
		return os.Environ()
	}
	return env
}

// Run makes one call. The error is for a failure on oac-guard's side, such as a full disk; the result then still
// holds what is known of the cost.
func Run(ctx context.Context, call Call) (Result, error) {
	unspent := Result{Ending: Failed, CostKnown: true}
	h, err := hostNamed(call.agent().Host)
	if err != nil {
		return unspent, err
	}
	if !(call.BudgetUSD > 0) {
		return Result{Ending: OutOfBudget, Error: "no budget is left for a call", CostKnown: true}, nil
	}
	if missing, ok := errors.AsType[*hint.Error](Check(call.agent(), call.Env)); ok {
		return unspent.faulted(&Fault{Kind: FaultLogin, Detail: missing.Error() + "; " + missing.Next}), nil
	}
	spec, err := call.spec(h)
	if err != nil {
		return unspent, err
	}
	if h.attend != nil {
		defer h.attend(ctx, spec)()
	}
	if spec, err = call.confine(spec); err != nil {
		return unspent, err
	}
	ran, err := proc.Run(ctx, spec)
	if errors.Is(err, proc.ErrProgram) {
		return unspent.faulted(&Fault{Kind: FaultLogin, Detail: err.Error() + "; " + h.install}), nil
	} else if err != nil {
		return unspent, err
	}
	out, err := readOutput(call.Files)
	if ran.Ending == proc.Exited {
		out.exit = ran.Exit
	}
	out.wantsAnswer, out.budgetUSD = call.Schema != "", call.BudgetUSD
	result := h.read(out).endedAs(ran.Ending, call.Config.Limits)
	result.Leftovers, result.Took = ran.Leftovers, ran.Took
	if ran.Unsaved != "" {
		err = hint.Errorf("cannot save the agent's output: %s", ran.Unsaved).Then("free some space in %s", call.Files)
	}
	return result, err
}

func (call Call) spec(h host) (proc.Spec, error) {
	for _, folder := range []string{call.Files, call.Artifacts} {
		if folder != "" {
			if err := os.MkdirAll(folder, 0o700); err != nil {
				return proc.Spec{}, err
			}
		}
	}
	own := append([]string{call.Artifacts}, call.Write...)
	if !call.ReadOnly {
		own = append(own, call.Dir)
	}
	env := slices.Clone(orOwn(call.Env))
	spec := proc.Spec{
		Dir: call.Dir, Temp: call.Temp, Stdin: []byte(call.Brief), Owner: call.Owner, Linger: linger,
		Stdout: filepath.Join(call.Files, StdoutFile), Stderr: filepath.Join(call.Files, StderrFile),
		Timeout: call.Config.Limits.AgentTimeout.Duration, Idle: call.Config.Limits.IdleTimeout.Duration,
		Env: append(env, "OAC_ROLE="+call.Role, "OAC_UNIT="+call.Unit, fmt.Sprint("OAC_ATTEMPT=", call.Attempt),
			"OAC_ARTIFACTS="+call.Artifacts, "OAC_WORKSPACE="+call.Dir, "OAC_BUDGET_USD="+dollars(call.BudgetUSD),
			"OAC_NODE="+call.Node, "OAC_SPECIALIST="+call.Specialist, "OAC_TIER="+string(call.Tier), "OAC_MODEL="+call.model()),
	}
	if call.box().Works() {
		spec.Sandbox = &proc.Sandbox{Write: own}
	}
	err := h.prepare(call, &spec)
	return spec, err
}

// endedAs lets the reason for which the keeper ended an agent stand over the agent's last words.
func (r Result) endedAs(ending proc.Ending, limits config.Limits) Result {
	switch {
	case ending == proc.Cancelled:
		r.Ending, r.Error = Cancelled, "the agent was interrupted"
	case r.Fault != nil, r.answered:
		// The host was still failing or did not exit, so the lost time is not the unit's fault.
		return r
	case ending == proc.TimedOut:
		r.Ending, r.Error = TimedOut, fmt.Sprintf("the agent did not finish within %s (limits.agent_timeout)", limits.AgentTimeout)
	case ending == proc.Silent:
		r.Ending, r.Error = Silent, fmt.Sprintf("the agent printed nothing for %s (limits.idle_timeout)", limits.IdleTimeout)
	default:
		return r
	}
	r.Fault, r.Answer, r.Blocked = nil, nil, ""
	return r
}

func (r Result) faulted(fault *Fault) Result {
	r.Ending, r.Fault, r.Error = HostFault, fault, fault.Detail
	return r
}

func (r Result) failed(format string, args ...any) Result {
	r.Ending, r.Error = Failed, clip(strings.TrimSuffix(fmt.Sprintf(format, args...), ": "), maxDetail)
	return r
}

// Recover reads the cost of a call whose tick was killed. Its ending is always Cancelled.
func Recover(hostName, files string) Result {
	var result Result
	h, unknown := hostNamed(hostName)
	if out, err := readOutput(files); unknown == nil && err == nil {
		result = h.read(out)
	} else if errors.Is(err, os.ErrNotExist) {
		// The files are created before the agent starts.
		result.CostKnown = true
	}
	return result.endedAs(proc.Cancelled, config.Limits{})
}
