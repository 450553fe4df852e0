package tick

import (
	"context"
	"errors"
	"sync"
	"time"

	"oac-guard/hooks"
	"oac-guard/loop/agent"
	"oac-guard/loop/gate"
	"oac-guard/loop/git"
	"oac-guard/loop/live"
	"oac-guard/loop/panel"
	"oac-guard/state"
	"oac-guard/state/secret"
)

// Rules about how a builder ended.
const (
	RuleCircling   = "agent.circling"
	RuleLeftovers  = "agent.leftovers"
	RuleUnreadable = "gate.unreadable"
)

// built is all that came of a builder's call.
type built struct {
	call     state.Call
	result   agent.Result
	activity hooks.Activity
	left     git.Snapshot
	// words are what it said, and nothing else of a Build.
	words state.Build
	// err is oac-guard's own, as in agent.Run.
	err error
}

// CallBuilder has an agent work in the slot's workspace, and records what it left.
func (a *Attempt) CallBuilder(ctx context.Context) error {
	open, err := a.Open()
	if err != nil {
		return err
	}
	spec := a.Tick.state().Unit(open.Unit).Spec
	// The workspace is ready before the call is on record, so that recovery never takes other files for the agent's.
	if err := a.readyWorkspace(ctx, open.Work); err != nil {
		return err
	}
	text, err := a.BuilderBrief(ctx)
	if err != nil {
		return err
	}
	calls, err := a.reserve(panel.ToBuild, []string{text.Role.Name})
	if len(calls) == 0 {
		return err
	}
	b := a.runBuilder(ctx, panel.Build{Call: calls[0], Attempt: open.Number, Brief: text.String(), Policy: a.policy(text.Task)})
	readWords(secret.MaskShapes(b.result.Text), &b.words)
	message := live.CommitMessage(a.Tick.state(), spec, a.unit, b.words.Summary)
	if b.left, err = a.Tick.snapshot(b.call, message); err != nil {
		// The call stays open, so the next tick takes the snapshot.
		return errors.Join(b.err, err)
	}
	if a.failedAtOnce(b, open.Commit) {
		b.result = b.result.BlameHost()
		b.result.CostKnown = true
	}
	err = a.Tick.Run.Record(func(run *state.Run) ([]state.Event, error) { return a.eventsOf(run, b), nil })
	return errors.Join(b.err, err)
}

func (a *Attempt) readyWorkspace(ctx context.Context, work state.Work) error {
	workspace := a.Tick.Slot.Work
	workspace.MarkIdle()
	err := a.Tick.Gate.SetUp(ctx, workspace, work.Commit)
	// The unit's own earlier work, or a conflict that it is to resolve, may be why the set-up fails, and only the builder can mend that.
	_, setupFailed := errors.AsType[*gate.SetupError](err)
	buildersToMend := setupFailed && (work.Changed() || a.Tick.state().Incoming != nil)
	if err != nil && !buildersToMend {
		return err
	}
	return workspace.HandOver(work)
}

// runBuilder runs the unit's verify on its base meanwhile.
func (a *Attempt) runBuilder(ctx context.Context, order panel.Build) built {
	verifying, stopVerifying := context.WithCancel(ctx)
	defer stopVerifying()
	var meanwhile sync.WaitGroup
	meanwhile.Go(func() { a.Tick.Gate.VerifyBase(verifying, order.Call.Base, a.unit) })
	b := built{call: order.Call}
	b.result, b.activity, b.err = a.Tick.agents.Build(ctx, order)
	if b.result.Ending != agent.Finished {
		stopVerifying()
	}
	meanwhile.Wait()
	return b
}

// snapshot commits what a builder left. A workspace that is gone leaves the attempt as it was.
func (t *Tick) snapshot(call state.Call, message string) (git.Snapshot, error) {
	if !t.Slot.Work.Exists() {
		return git.Snapshot{}, nil
	}
	return t.Slot.Work.Snapshot(call.Base, message, t.attemptRef(call.Attempt, call.Unit))
}

// eventsOf ends the call, and the builder's part of the node if the agent had its chance.
func (a *Attempt) eventsOf(run *state.Run, b built) []state.Event {
	called := panel.Account(run, b.call, b.result)
	called.Left = b.left.Commit
	called.Denials = append(called.Denials, panel.Denials(b.activity)...)
	events := []state.Event{{Called: called}}
	if run.Attempt(a.Serial) == nil || b.err != nil || cutShort(b.result) {
		return events
	}
	if b.result.Fault != nil {
		return append(events, a.meetFault(run, panel.ToBuild, b.call, b.result.Fault)...)
	}
	events = append(events, state.Event{Built: &state.Built{Attempt: a.Serial, Build: b.ending()}})
	if !b.activity.Loaded && a.Tick.agents.AgentOf(b.call).Row().Hook != nil {
		events = append(events, run.HookNeverLoaded(b.result.ToolCalls)...)
	}
	return events
}

// cutShort reports whether oac-guard itself ended the call, which then says nothing of the unit.
func cutShort(result agent.Result) bool {
	return result.Ending == agent.Cancelled || result.Ending == agent.OutOfBudget
}

func (a *Attempt) meetFault(run *state.Run, purpose panel.Purpose, call state.Call, fault *agent.Fault) []state.Event {
	outage := state.Outage{Host: call.Host, Reason: state.Reason(fault.Kind), Detail: fault.Detail, Until: fault.Until}
	return run.HostFault(a.Tick.agents.ChainFor(purpose), outage, time.Now())
}

// failedAtOnce knows an agent command that failed before it had done anything. Its output shows no tool calls,
// so this goes by its cost and its files.
func (a *Attempt) failedAtOnce(b built, handed string) bool {
	isCommand := a.Tick.agents.AgentOf(b.call).Row().Client == nil
	if !isCommand || b.err != nil || b.result.Ending != agent.Failed {
		return false
	}
	if b.result.CostUSD > 0 || b.left.Commit == "" || b.left.Unread != "" {
		return false
	}
	repo := a.Tick.Slot.Repo
	return repo.Tree(handed) == repo.Tree(b.left.Commit)
}

// ending is how the builder ended, as the machine needs it.
func (b built) ending() state.Build {
	build := b.words
	find := func(f state.Finding) { build.Findings = append(build.Findings, f) }
	switch {
	case b.activity.Ended != "":
		find(state.Redf(RuleCircling, "the hook ended the attempt: %s", b.activity.Ended))
	case b.result.Ending == agent.TimedOut, b.result.Ending == agent.Silent:
		find(state.Redf(state.RuleAgentTimeout, "%s", b.result.Error))
	case b.result.Ending != agent.Finished:
		find(state.Redf(state.RuleAgentFailed, "%s", b.result.Error))
	default:
		build.Blocked = b.result.Blocked
		build.Request = escalation(build.Summary)
	}
	if b.left.Unread != "" {
		unreadable := state.Redf(RuleUnreadable, "git cannot take all files: remove any nested repository, and make each file readable")
		find(unreadable.Showing(b.left.Unread))
	}
	if b.result.Leftovers > 0 {
		find(state.Notef(RuleLeftovers, "the agent left %d processes running, which were ended", b.result.Leftovers))
	}
	return build
}
