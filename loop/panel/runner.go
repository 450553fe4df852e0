// Package panel owns the calling of agents in one slot: a builder alone, or readers side by side. It tells the hook
// what they may do, and reads their answers. It knows nothing of runs.
package panel

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"oac-guard/hooks"
	"oac-guard/loop/agent"
	"oac-guard/loop/approval"
	"oac-guard/loop/gate"
	"oac-guard/loop/sandbox"
	"oac-guard/loop/slot"
	"oac-guard/loop/team"
	"oac-guard/state"
	"oac-guard/state/config"
	"oac-guard/state/home"
	"oac-guard/state/secret"
)

// Purpose is what an agent is called for.
type Purpose string

// Only a builder may write the code.
const (
	ToBuild   Purpose = "build"
	ToReview  Purpose = "review"
	ToDiscuss Purpose = "discuss"
	ToPlan    Purpose = "plan"
)

// As is a call's role in the journal, such as "review:security". Without a name it is the purpose alone.
func (p Purpose) As(name string) string { return strings.TrimSuffix(string(p)+":"+name, ":") }

// purposeOf undoes As.
func purposeOf(call state.Call) (purpose Purpose, name string) {
	before, name, _ := strings.Cut(call.Role, ":")
	return Purpose(before), name
}

// Runner calls agents in a slot.
type Runner struct {
	Slot     *slot.Slot
	Approved *approval.Approved
	// Gate is the one that shares the slot's check folder with the readers.
	Gate *gate.Gate
	Key  home.Key
	// Records is the folder that keeps each call's brief and output.
	Records string

	policy slotPolicy
}

// CallDir holds the brief and the output of one call.
func CallDir(records string, serial int) string {
	return filepath.Join(records, "calls", strconv.Itoa(serial))
}

// Build is a builder's call.
type Build struct {
	Call state.Call
	// Attempt is the attempt's number within its unit.
	Attempt int
	Brief   string
	Policy  Policy
}

// Build has an agent work in the slot's workspace. The error is oac-guard's own, as in agent.Run.
func (r *Runner) Build(ctx context.Context, b Build) (agent.Result, hooks.Activity, error) {
	unspent := agent.Result{Ending: agent.Failed, CostKnown: true}
	call, err := r.prepare(b.Call, b.Attempt, b.Brief)
	if err != nil {
		return unspent, hooks.Activity{}, err
	}
	b.Policy.Hook.Reminder = b.Brief
	b.Policy.Hook.Writable = append(call.Sandbox.Writable(sandbox.Builder), call.Temp, call.Artifacts)
	if err := r.allowCalls(b.Policy, call.Agent); err != nil {
		return unspent, hooks.Activity{}, err
	}
	result, err := agent.Run(ctx, call)
	return result, r.endCalls(), err
}

// prepare readies a call, and keeps its brief beside its output. All but builders read the check folder.
func (r *Runner) prepare(call state.Call, attempt int, brief string) (agent.Call, error) {
	// A brief quotes files too, which have passed through neither a keeper nor the journal.
	brief = r.Slot.Secrets().Mask(brief)
	purpose, name := purposeOf(call)
	role := r.Approved.Team.Role(name)
	settings := r.Approved.Config
	c := agent.Call{
		Agent:     r.AgentOf(call),
		Role:      call.Role,
		Unit:      call.Unit,
		Node:      call.Node,
		Attempt:   attempt,
		Brief:     brief,
		BudgetUSD: call.CapUSD,
		Tier:      tierFor(purpose, role),
		Tools:     role.Tools,
		Servers:   r.Approved.Team.ServersOf(role, r.Slot.Repo.Root),
		Dir:       r.Slot.Check.Dir,
		ReadOnly:  true,
		Artifacts: r.exhibits(),
		Checkout:  r.Slot.Repo.Root,
		Sandbox:   r.Slot.Sandbox(settings.Sandbox),
		Files:     CallDir(r.Records, call.Serial),
		Temp:      r.Slot.Temp(strconv.Itoa(call.Serial)),
		Write:     []string{r.activityDir()},
		Config:    settings,
		Env:       r.Slot.Env(),
		Owner:     r.Slot.Owner,
	}
	r.Slot.EmptyTemp(c.Temp)
	if purpose == ToBuild {
		c.Role = string(ToBuild)
		c.Specialist = name
		c.Dir = r.Slot.Work.Dir
		c.ReadOnly = false
		c.Artifacts = r.Slot.Artifacts(call.Attempt)
	}
	c.HookProgram = home.Program()
	if err := os.MkdirAll(c.Files, 0o700); err != nil {
		return c, err
	}
	return c, os.WriteFile(filepath.Join(c.Files, "brief.md"), []byte(brief), 0o600)
}

func tierFor(purpose Purpose, role team.Role) config.Tier {
	// A built-in role's tier is what it takes to judge, not to build.
	hasTierToBuild := role.Tier != "" && role.From != team.BuiltIn
	if purpose == ToPlan || (purpose == ToBuild && !hasTierToBuild) {
		return config.Premium
	}
	return cmp.Or(role.Tier, config.Standard)
}

// Account is the event that ends a call. One that was cut short without a cost is charged an estimate,
// and never less than is known.
func Account(run *state.Run, call state.Call, result agent.Result) *state.Called {
	called := &state.Called{
		Serial:    call.Serial,
		Ending:    string(result.Ending),
		CostUSD:   result.CostUSD,
		Estimated: result.Estimated,
		Took:      result.Took,
		Served:    result.Fault == nil && result.Ending != agent.Cancelled,
	}
	killed := result.Ending == agent.Cancelled || result.Ending == agent.TimedOut || result.Ending == agent.Silent
	for _, subject := range result.Denials {
		called.Denials = append(called.Denials, state.Denial{Rule: state.RuleHostDenied, Subject: secret.MaskShapes(subject)})
	}
	switch {
	case result.Ending == agent.OutOfBudget:
		called.CostUSD = max(called.CostUSD, call.CapUSD)
	case !result.CostKnown && killed:
		called.CostUSD = max(called.CostUSD, run.CostOfKilled(call))
		called.Estimated = true
	case !result.CostKnown && result.Ending != agent.Finished:
		called.CostUSD = max(called.CostUSD, min(run.TallyFor(call).Mean(), call.CapUSD))
		called.Estimated = true
	}
	return called
}
