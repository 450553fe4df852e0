package tick

import (
	"context"
	"errors"
	"fmt"
	"time"

	"oac-guard/hooks"
	"oac-guard/loop/brief"
	"oac-guard/loop/git"
	"oac-guard/loop/live"
	"oac-guard/loop/panel"
	"oac-guard/state"
	"oac-guard/state/flow"
	"oac-guard/state/plan"
)

// Attempt is an attempt in a tick's slot, with what was approved of its unit.
type Attempt struct {
	Tick   *Tick
	Serial int

	unit plan.Unit
	flow *flow.Flow
	// failedReviews counts, for this tick, the rounds in which a reviewer gave no valid answer.
	failedReviews int
}

// AttemptOf readies an open attempt for work.
func (t *Tick) AttemptOf(open *state.Attempt) *Attempt {
	unit := t.Approved.SpecOf(t.state().Unit(open.Unit))
	return &Attempt{Tick: t, Serial: open.Serial, unit: unit, flow: t.Approved.Flow(unit)}
}

// Open is a copy of the attempt as last read. The owner may take it away, or approve something new, whenever the state
// is read again; the error is then state.ErrAttemptGone or live.ErrStale. While there is none, its unit is in the state.
func (a *Attempt) Open() (*state.Attempt, error) { return a.openIn(a.Tick.state()) }

func (a *Attempt) openIn(run *state.Run) (*state.Attempt, error) {
	open := run.Attempt(a.Serial)
	if open == nil {
		return nil, state.ErrAttemptGone
	}
	if run.Hashes.Approved != a.Tick.approvedHash {
		return nil, live.ErrStale
	}
	return new(*open), nil
}

// ifOpen guards a decision on the attempt.
func (a *Attempt) ifOpen(decide func(*state.Run, *state.Attempt) []state.Event) live.Decision {
	return func(run *state.Run) ([]state.Event, error) {
		open, err := a.openIn(run)
		if err != nil {
			return nil, err
		}
		return decide(run, open), nil
	}
}

// begin opens an attempt at a unit, on its earlier work if it has any.
func (t *Tick) begin(id string) error {
	// One is for the builder, and one for the verify on the base.
	t.Slot.PrepareKeepers(2)
	if err := t.Slot.ClearArtifacts(); err != nil {
		return err
	}
	if t.state().HoldIsBehind() {
		// That reads the state anew, so the machine is asked again.
		return t.Run.InTipQueue(t.restack)
	}
	unit := t.state().Unit(id)
	spec := t.Approved.SpecOf(unit)
	earlier := unit.History().Work
	base, _ := t.state().BaseFor(id, spec.ExpectRed)
	// Markers of a conflict stay in the files, for the builder to resolve.
	commit, _, err := t.Slot.Repo.Replay(earlier, base, t.CommitMessage(unit))
	if err != nil {
		return err
	}
	return t.Run.Record(t.ifStillApproved(func(run *state.Run) ([]state.Event, error) {
		step := run.Next(t.Slot.Slot, time.Now())
		if step.Action != state.Begin || step.Unit != id {
			return nil, live.ErrStale
		}
		baseNow, ready := run.BaseFor(id, spec.ExpectRed)
		if !ready || baseNow != base || run.Unit(id).History().Work != earlier {
			return nil, live.ErrStale
		}
		work := state.Work{Base: base, Commit: commit}
		return []state.Event{run.Begin(id, t.Slot.Slot, t.Approved.Flow(spec).Start(), work)}, nil
	}))
}

// pursue takes the attempt through its flow, until it ends or the run may not go on.
func (a *Attempt) pursue(ctx context.Context, builder Builder) error {
	for ctx.Err() == nil && a.Tick.state().MayGoOn(time.Now()) {
		open, err := a.Open()
		if err != nil {
			return err
		}
		err = a.advance(ctx, open, builder)
		if errors.Is(err, ErrBuiltElsewhere) {
			return nil
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// advance gets the one thing that the attempt needs next.
func (a *Attempt) advance(ctx context.Context, open *state.Attempt, builder Builder) error {
	node := a.flow.Node(open.Node)
	roles := a.rolesAt(node, open)
	switch open.Need(node, roles) {
	case state.NeedBuild:
		return builder.Build(ctx, a)
	case state.NeedEvidence:
		return a.examine(ctx, open)
	case state.NeedAnswers:
		if node.Type == flow.Execute {
			return a.execute(ctx, node, open)
		}
		return a.consult(ctx, node, open, open.Unanswered(roles))
	case state.NeedLanding:
		return a.Tick.Run.InTipQueue(func() error { return a.land(ctx) })
	}
	return a.Tick.Run.Record(a.ifOpen(func(run *state.Run, open *state.Attempt) []state.Event {
		return []state.Event{run.Conclude(open, a.flow, time.Now())}
	}))
}

// NeedsBuild reports whether the attempt is at a node that builds, and nothing was handed in there.
func (a *Attempt) NeedsBuild() bool {
	open, err := a.Open()
	return err == nil && open.Need(a.flow.Node(open.Node), nil) == state.NeedBuild
}

// rolesAt names those that must answer at the node.
func (a *Attempt) rolesAt(node *flow.Node, open *state.Attempt) []string {
	switch {
	case node.Type == flow.Build:
		return nil
	case node.Type == flow.Execute:
		return []string{panel.CommandsRole}
	case open.Evidence == nil:
		return a.rolesForUnit(node)
	}
	wide := a.unit.UI || open.Evidence.Size.Files > 1
	return a.Tick.Approved.Team.Cast(node, open.Evidence.Fitting, wide)
}

// rolesForUnit goes by the unit alone, before there is a change to go by.
func (a *Attempt) rolesForUnit(node *flow.Node) []string {
	if len(node.Roles) == 0 {
		return nil
	}
	team := a.Tick.Approved.Team
	return team.Cast(node, team.Fitting(a.unit.Text, a.unit.Touch), a.unit.UI)
}

// policy is what the hook is told for any agent of the attempt, whose brief holds the task.
func (a *Attempt) policy(task brief.Task) panel.Policy {
	run := a.Tick.state()
	hook := hooks.Policy{Unit: a.unit.ID, Deadline: run.Limits.Deadline, Freeze: a.unit.Freeze, Touch: a.unit.Touch}
	hook.Plan = run.Plans()
	return panel.Policy{Hook: hook, Briefed: len(task.Steering)}
}

// reserve opens a call for each role, with its share of the budget. It gives none when the run may not go on,
// and waits a little while other slots hold the money.
func (a *Attempt) reserve(purpose panel.Purpose, names []string) (calls []state.Call, err error) {
	roles := make([]string, len(names))
	for i, name := range names {
		roles[i] = purpose.As(name)
	}
	if err := a.Tick.Run.NoticeEdits(); err != nil {
		return nil, err
	}
	agents := a.Tick.agents
	if moved := a.Tick.Approved.MovedEndpoint(agents.AgentsFor(purpose), a.Tick.Run.Checkout.Root); moved != "" {
		return nil, a.Tick.Run.Record(a.ifOpen(func(run *state.Run, _ *state.Attempt) []state.Event { return run.EndpointMoved(moved) }))
	}
	chain := agents.ChainFor(purpose)
	var events []state.Event
	err = a.Tick.Run.Record(a.ifOpen(func(run *state.Run, open *state.Attempt) []state.Event {
		events = run.Reserve(open, roles, purpose == panel.ToBuild, chain, time.Now())
		return events
	}))
	if err != nil {
		return nil, err
	}
	for _, e := range events {
		if e.Calling != nil {
			calls = append(calls, *e.Calling)
		}
	}
	if len(calls) == 0 && a.Tick.state().MayGoOn(time.Now()) {
		time.Sleep(live.PollEvery)
		return nil, recoverIdleSlots(a.Tick.Run) // The slot that holds the money may have died.
	}
	return calls, nil
}

// Keep gives a commit of an attempt's a ref, so that git never drops it. suffix tells several apart.
func (t *Tick) Keep(attempt int, unit, suffix string, work state.Work) error {
	if !work.Changed() {
		return nil
	}
	return t.Slot.Repo.Keep(t.attemptRef(attempt, unit)+suffix, work.Commit)
}

func (t *Tick) attemptRef(attempt int, unit string) string {
	return git.RunRef(t.Run.Journal.ID(), fmt.Sprintf("%d-%s", attempt, git.RefSafe(unit)))
}
