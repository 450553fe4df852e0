package agent

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"oac-guard/loop/proc"
	"oac-guard/loop/sandbox"
	"oac-guard/state/host"
	"oac-guard/state/secret"
)

// linger is how long an agent that has answered may stay silent before it is ended.
const linger = 10 * time.Second

// request is the call as its host's row sees it.
func (call Call) request() host.Request {
	setup := setupOf(call.Checkout, call.Env)
	setup.Model = call.Agent.ModelOf(call.Tier)
	r := host.Request{
		Setup: setup, Dir: call.Dir, Files: call.Files, Temp: call.Temp, Artifacts: call.Artifacts,
		ReadOnly: call.ReadOnly, Schema: call.Schema, BudgetUSD: call.BudgetUSD, Command: call.Agent.Command,
		Tools: call.Tools, Servers: call.Servers, Web: call.Agent.Web, Subagents: call.Config.Subagents.Depth > 0,
		HookProgram: call.HookProgram, Sandboxed: call.Sandbox.Works(),
	}
	if !r.Sandboxed && call.Agent.Row().Client != nil {
		r.Writable = slices.Concat(call.Write, call.Sandbox.Unconfined())
	}
	return r
}

// spec readies the call's folders and the host's files, and says how the client is to run.
func (call Call) spec() (proc.Spec, error) {
	for _, folder := range []string{call.Files, call.Artifacts, call.Temp} {
		if folder == "" {
			continue
		}
		if err := os.MkdirAll(folder, 0o700); err != nil {
			return proc.Spec{}, err
		}
	}
	request := call.request()
	launch, err := call.Agent.Row().Prepare(request)
	if err != nil {
		return proc.Spec{}, err
	}
	spec := proc.Spec{
		Argv: launch.Argv, Env: slices.Concat(launch.Env, call.variables(request.Model)),
		Dir: call.Dir, Temp: call.Temp, Stdin: []byte(call.Brief), Owner: call.Owner,
		Stdout: filepath.Join(call.Files, StdoutFile), Stderr: filepath.Join(call.Files, StderrFile),
		Timeout: call.Config.Limits.AgentTimeout.Duration, Idle: call.Config.Limits.IdleTimeout.Duration,
		AnswerKeys: launch.AnswerKeys, Linger: linger,
	}
	return call.Sandbox.Confine(spec, call.child(launch))
}

// child is what the client needs of the sandbox: its folders, and its own login but no other.
func (call Call) child(launch host.Launch) sandbox.Child {
	child := sandbox.Child{
		Side:  sandbox.Reader,
		Write: slices.Concat([]string{call.Artifacts}, call.Write, launch.Write),
		Login: secret.Grant{Files: launch.Read, Variables: launch.Keep},
	}
	if !call.ReadOnly {
		child.Side = sandbox.Builder
		child.Write = append(child.Write, call.Dir)
	}
	return child
}

// variables tell an agent where it is.
func (call Call) variables(model string) []string {
	return []string{
		"OAC_ROLE=" + call.Role, "OAC_SPECIALIST=" + call.Specialist,
		"OAC_UNIT=" + call.Unit, fmt.Sprint("OAC_ATTEMPT=", call.Attempt), "OAC_NODE=" + call.Node,
		"OAC_WORKSPACE=" + call.Dir, "OAC_ARTIFACTS=" + call.Artifacts,
		"OAC_TIER=" + string(call.Tier), "OAC_MODEL=" + model, "OAC_BUDGET_USD=" + host.Dollars(call.BudgetUSD),
	}
}
