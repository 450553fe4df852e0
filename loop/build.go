package loop

import (
	"context"
	"errors"
	"strings"
	"sync"

	"oac-guard/guards"
	"oac-guard/hooks"
	"oac-guard/loop/agent"
	"oac-guard/loop/approval"
	"oac-guard/loop/brief"
	"oac-guard/loop/gate"
	"oac-guard/loop/git"
	"oac-guard/state"
	"oac-guard/state/config"
	"oac-guard/state/flow"
)

// Rules about how a builder ended.
const (
	RuleAgentFailed  = "agent.failed"
	RuleAgentTimeout = "agent.timeout"
	RuleCircling     = "agent.circling"
	RuleLeftovers    = "agent.leftovers"
	RuleUnreadable   = "gate.unreadable"
	RuleHookMissing  = "hook.missing"
)

// build has an agent work in the workspace, and records what it left.
func (a *attempt) build(ctx context.Context, node *flow.Node) error {
	open := *a.open()
	spec := a.State().Unit(open.Unit).Spec
	// The workspace is ready before the call is on record, so that recovery never takes other files for the agent's.
	err := a.gate.SetUp(ctx, a.slot.Work, open.Commit)
	if _, failed := errors.AsType[*gate.SetupError](err); failed && open.Changed() {
		err = nil // The unit's own earlier work may be the cause, and only the builder can mend that.
	}
	if err != nil {
		return err
	}
	if err := a.slot.Work.HandOver(open.Work); err != nil {
		return err
	}
	text, err := a.builderBrief(ctx, node, &open)
	if err != nil {
		return err
	}
	calls, err := a.reserve(toBuild, []string{text.Role.Name})
	if len(calls) == 0 {
		return err
	}
	result, runErr := a.runBuilder(ctx, calls[0], &open, text)
	activity := a.stopOrders()
	left, err := a.snapshot(calls[0], spec)
	if err != nil {
		// The call stays open, so the next tick takes the snapshot.
		return errors.Join(runErr, err)
	}
	return errors.Join(runErr, a.update(func(run *state.Run) ([]state.Event, error) {
		called := ended(run, calls[0], result)
		called.Left, called.Denials = left.Commit, denials(activity)
		events := []state.Event{{Called: called}}
		switch {
		case run.Attempt(a.serial) == nil, runErr != nil, result.Ending == agent.Cancelled, result.Ending == agent.OutOfBudget:
		case result.Fault != nil:
			events = append(events, faultOf(run, result.Fault))
		default:
			events = append(events, state.Event{Built: &state.Built{Attempt: a.serial, Build: buildOf(result, activity, left)}})
			events = append(events, a.hookMissing(run, result, activity)...)
		}
		return events, nil
	}))
}

// runBuilder runs the unit's verify on its base meanwhile.
func (a *attempt) runBuilder(ctx context.Context, call state.Call, open *state.Attempt, text brief.Build) (agent.Result, error) {
	c, err := a.agentCall(call, open.Number, text.String())
	orders := a.attemptOrders()
	orders.Reminder, orders.Writable = c.Brief, []string{c.Temp, c.Artifacts}
	if err = errors.Join(err, a.giveOrders(orders, len(text.Steering))); err != nil {
		return agent.Result{Ending: agent.Failed, CostKnown: true}, err
	}
	foresight, stop := context.WithCancel(ctx)
	var meanwhile sync.WaitGroup
	meanwhile.Go(func() { a.gate.VerifyBase(foresight, open.Base, a.unit) })
	result, err := agent.Run(ctx, c)
	if result.Ending != agent.Finished {
		stop()
	}
	meanwhile.Wait()
	stop()
	return result, err
}

// snapshot commits what a builder left. A workspace that is gone leaves the attempt as it was.
func (t *tick) snapshot(call state.Call, unit state.Spec) (git.Snapshot, error) {
	if !t.slot.Work.Exists() {
		return git.Snapshot{}, nil
	}
	left, err := t.slot.Work.Snapshot(call.Base, message(t.State(), unit))
	if err != nil {
		return left, err
	}
	return left, t.keep(call.Attempt, unit.ID, "", state.Work{Base: call.Base, Commit: left.Commit})
}

func buildOf(result agent.Result, activity hooks.Activity, left git.Snapshot) (b state.Build) {
	switch {
	case activity.Ended != "":
		b.Findings = append(b.Findings, state.Redf(RuleCircling, "the hook ended the attempt: %s", activity.Ended))
	case result.Ending == agent.TimedOut, result.Ending == agent.Silent:
		b.Findings = append(b.Findings, state.Redf(RuleAgentTimeout, "%s", result.Error))
	case result.Ending != agent.Finished:
		b.Findings = append(b.Findings, state.Redf(RuleAgentFailed, "%s", guards.Mask(result.Error)))
	default:
		b.Blocked, b.Request = guards.Mask(result.Blocked), escalation(guards.Mask(result.Text))
	}
	if left.Unread != "" {
		b.Findings = append(b.Findings, state.Redf(RuleUnreadable, "git cannot take all files: remove any nested repository, and make each file readable").Showing(left.Unread))
	}
	if result.Leftovers > 0 {
		b.Findings = append(b.Findings, state.Notef(RuleLeftovers, "the agent left %d processes running, which were ended", result.Leftovers))
	}
	return b
}

// escalation reads `ESCALATE: role | WHAT: … | WHERE: … | CONTEXT: …` from the last line of a builder's last message.
func escalation(text string) *state.Request {
	text = strings.TrimSpace(text)
	rest, found := strings.CutPrefix(strings.Trim(text[strings.LastIndexByte(text, '\n')+1:], "*` "), "ESCALATE:")
	role, details, _ := strings.Cut(rest, "|")
	first, _, _ := strings.Cut(details, "|")
	what, named := strings.CutPrefix(strings.TrimSpace(first), "WHAT:")
	if role = git.RefSafe(role); !found || !named || role == "" {
		return nil
	}
	return &state.Request{Role: role, What: approval.Title(what), Text: strings.ReplaceAll(strings.TrimSpace(details), " | ", "\n")}
}

func denials(activity hooks.Activity) (all []state.Denial) {
	for _, d := range activity.Denials {
		all = append(all, state.Denial{Rule: d.Rule, Subject: d.Subject})
	}
	return all
}

// hookMissing notices a host that dropped the hook. The gate does not depend on it, so the run pauses only once,
// and only if tools ran unguarded.
func (a *attempt) hookMissing(run *state.Run, result agent.Result, activity hooks.Activity) []state.Event {
	if activity.Loaded || a.terms.Config.Agent.Host == config.HostCommand || run.Noted(RuleHookMissing) {
		return nil
	}
	note := state.Notef(RuleHookMissing, "the hook never loaded, so the agent's %d tool calls were not guarded", result.ToolCalls)
	events := []state.Event{{Noted: &note}}
	if result.ToolCalls > 0 && run.Phase.Active() {
		events = append(events, state.Event{StatusChanged: &state.RunStatus{Phase: state.Paused, Reason: state.HookMissing, Detail: note.Message}})
	}
	return events
}
