package live

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"oac-guard/hooks"
	"oac-guard/loop/approval"
	"oac-guard/loop/slot"
	"oac-guard/schedule"
	"oac-guard/state"
)

// TellSessions leaves word for the hook in the owner's own sessions, for as long as the run is live.
func (r *Run) TellSessions() error {
	run := r.State()
	if run.Phase.Ended() {
		return r.removeSessionPolicy()
	}
	policy := hooks.Policy{Run: run.ID, Checkout: r.Checkout.Root, Deadline: run.Limits.Deadline}
	policy.Reminder = fmt.Sprintf("oac-guard has a live run in this repository, on the branch %s. `oac-guard status` shows it.", run.Branch)
	if run.Plan != "" {
		policy.Plan = run.Plans()
		policy.Reminder += fmt.Sprintf(" An edit to %s halts the run until its owner approves.", run.Plan)
	}
	if run.Here.Building && run.Here.Session != "" {
		if err := r.addBuilder(&policy); err != nil {
			return err
		}
	}
	return hooks.WritePolicy(r.Checkout.Private(), r.Journal.Key, policy)
}

// addBuilder tells the hook which session builds, and the bounds of the unit that it has in hand.
func (r *Run) addBuilder(policy *hooks.Policy) error {
	run := r.State()
	policy.Builder = &hooks.Builder{
		Session: run.Here.Session, Going: run.Phase == state.Running, Verdicts: run.Ticks, Unplanned: run.Plan == "",
	}
	open := run.Attempt(run.Here.Handed)
	if open == nil {
		return nil
	}
	approved, err := approval.Load(r.Journal)
	if err != nil {
		return err
	}
	unit := approved.SpecOf(run.Unit(open.Unit))
	policy.Unit = unit.ID
	policy.Touch = unit.Touch
	policy.Freeze = unit.Freeze
	policy.Writable = []string{slot.Artifacts(run.ID, open.Slot, open.Serial)}
	policy.Builder.Context = unit.Context
	return nil
}

func (r *Run) removeSessionPolicy() error {
	if r.Journal.IsEarlier() {
		return nil // That is a later run's.
	}
	return os.RemoveAll(filepath.Join(r.Checkout.Private(), hooks.PolicyFile))
}

// Retire clears up after a run that has ended. Workspaces stay for `clean`, as they may hold an agent's own stashes.
func (r *Run) Retire() error {
	if !r.State().Phase.Ended() {
		return nil
	}
	if err := r.removeSessionPolicy(); err != nil {
		return err
	}
	if err := r.saveFinished(); err != nil {
		return err
	}
	if schedule.Has(r.Journal.Dir) && !r.State().AwaitsPull(time.Now()) {
		return schedule.Withdraw(r.Journal.Dir)
	}
	return nil
}
