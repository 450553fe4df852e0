package tick

import (
	"errors"
	"slices"
	"time"

	"oac-guard/loop/agent"
	"oac-guard/loop/approval"
	"oac-guard/loop/gate"
	"oac-guard/loop/git"
	"oac-guard/loop/live"
	"oac-guard/loop/panel"
	"oac-guard/loop/slot"
	"oac-guard/state"
	"oac-guard/state/journal"
)

// InSlot takes a slot if it is free, clears up after a crash there, and does the work.
func InSlot(run *live.Run, number int, work func(*Tick) error) (taken bool, err error) {
	s, takeErr := slot.Take(*run.Repo(), run.Journal.Dir, run.Journal.ID(), number)
	if s != nil {
		defer func() { err = errors.Join(err, s.Release()) }()
	}
	// This comes first, since a state folder that is gone also fails the lock.
	if err := run.Journal.Refresh(); err != nil {
		return s != nil, err
	}
	if s == nil {
		return false, takeErr
	}
	s.Repo.Holder = git.HolderRef(run.Journal.ID(), number)
	t := &Tick{Run: run, Slot: s}
	if err := t.loadApproved(); err != nil {
		return true, err
	}
	if err := t.recoverCalls(); err != nil {
		return true, err
	}
	return true, work(t)
}

// WhenFree is InSlot for a slot whose tick is on its way out. It waits for that.
func WhenFree(run *live.Run, number int, work func(*Tick) error) error {
	for {
		if taken, err := InSlot(run, number, work); taken || err != nil {
			return err
		}
		// A tick that was suspended has the work to keep, and ends as soon as it sees that the run has.
		slot.Wake(run.Journal.Dir, number)
		time.Sleep(live.PollEvery / 10)
	}
}

// loadApproved reads what is in force, unless the tick has it. The loss of its stored copy halts the run.
func (t *Tick) loadApproved() error {
	hash := t.state().Hashes.Approved
	if t.approvedHash == hash {
		return nil
	}
	j := t.Run.Journal
	approved, err := approval.Load(j)
	if lost, ok := errors.AsType[*journal.Tampered](err); ok {
		haltErr := t.Run.Record(func(run *state.Run) ([]state.Event, error) { return run.ApprovalLost(lost.What), nil })
		return errors.Join(err, haltErr)
	}
	if err != nil {
		return err
	}
	t.Approved = approved
	t.approvedHash = hash
	t.Slot.Repo.Author = approved.Author
	t.Gate = &gate.Gate{Slot: t.Slot, Approved: approved, StateDir: j.Dir}
	t.agents = &panel.Runner{Slot: t.Slot, Approved: approved, Gate: t.Gate, Key: j.Key, Records: j.Dir}
	return nil
}

// recoverCalls ends the calls that a killed tick left open in the slot.
func (t *Tick) recoverCalls() error {
	for _, call := range slices.Clone(t.state().Calls) {
		if call.Slot != t.Slot.Slot {
			continue
		}
		if err := t.recoverCall(call); err != nil {
			return err
		}
	}
	return nil
}

// recoverCall counts a call's cost, and keeps a builder's work.
func (t *Tick) recoverCall(call state.Call) error {
	result := agent.Recover(t.agents.AgentOf(call), panel.CallDir(t.Run.Journal.Dir, call.Serial))
	called := panel.Account(t.state(), call, result)
	if unit := t.state().Unit(call.Unit); unit != nil && call.Builds() {
		left, err := t.snapshot(call, t.CommitMessage(unit))
		if err != nil {
			return err
		}
		called.Left = left.Commit
	}
	return t.Run.Record(live.Events(state.Event{Called: called}))
}

// recoverIdleSlots ends the open calls of each slot that has no living tick.
func recoverIdleSlots(run *live.Run) error {
	for _, call := range slices.Clone(run.State().Calls) {
		if _, err := InSlot(run, call.Slot, func(*Tick) error { return nil }); err != nil {
			return err
		}
	}
	return nil
}

// AwaitEndedCalls returns once the agents of attempts that were taken away are gone, and what they left is on record.
// A suspended tick stays so, and records that when it goes on.
func AwaitEndedCalls(run *live.Run) error {
	ended := func(call state.Call) bool {
		return run.State().Attempt(call.Attempt) == nil && !slot.EndSuspended(run.Journal.Dir, run.Journal.ID(), call.Slot)
	}
	for slices.ContainsFunc(run.State().Calls, ended) {
		if err := recoverIdleSlots(run); err != nil {
			return err
		}
		time.Sleep(live.PollEvery / 10)
	}
	return nil
}
