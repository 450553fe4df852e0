// Package loop owns a run's life: its approval, its ticks and the owner's commands. It is the shell around the machine
// in package state: it asks what is next, does it, and records what happened.
package loop

import (
	"errors"
	"time"

	"oac-guard/hooks"
	"oac-guard/loop/git"
	"oac-guard/loop/notify"
	"oac-guard/loop/proc"
	"oac-guard/state"
	"oac-guard/state/hint"
	"oac-guard/state/home"
	"oac-guard/state/journal"
	"oac-guard/state/plan"
)

// Loop is a checkout's latest run. It is not safe for concurrent use; any number of them may share the run.
type Loop struct {
	Checkout home.Checkout
	Journal  *journal.Journal
	// Damage is set while the run's files are not as oac-guard left them.
	Damage *journal.Tampered
	// InSession leaves the building to the owner's own session, so that a tick stops where a builder is needed.
	InSession bool
	// Progress, if set, sees each event that this process adds, with the state just before it.
	Progress func(*state.Run, state.Event)

	lastPlan plan.Source
	lastSum  string
}

// FindCheckout finds the owner's checkout from a folder in it, or in one of its run's workspaces.
func FindCheckout(dir string) (home.Checkout, error) {
	if orders, inSlot := hooks.FindPolicy(dir); inSlot && orders.Checkout != "" {
		dir = orders.Checkout
	}
	return home.FindCheckout(dir)
}

// Open reads the run of the checkout that holds dir, a damaged one too. With none, the error is journal.ErrNoRun.
func Open(dir string) (*Loop, error) {
	checkout, err := FindCheckout(dir)
	if err != nil {
		return nil, err
	}
	return open(checkout)
}

func open(checkout home.Checkout) (*Loop, error) {
	j, err := journal.Open(checkout)
	if errors.Is(err, journal.ErrNoRun) {
		return nil, hint.Errorf("%w", err).Then("start one with `oac-guard run PLAN.md`")
	}
	l := &Loop{Checkout: checkout, Journal: j}
	return l, l.absorb(err)
}

// absorb keeps tampering as the run's condition instead of an error.
func (l *Loop) absorb(err error) error {
	if damage, ok := errors.AsType[*journal.Tampered](err); ok {
		l.Damage = damage
		return nil
	}
	return err
}

// State is the run as last read. While it is damaged, it is as much as could be trusted.
func (l *Loop) State() *state.Run { return l.Journal.Run }

// Refresh catches up with what other processes have done.
func (l *Loop) Refresh() error {
	l.Damage = nil
	return l.absorb(l.Journal.Refresh())
}

// Status is where the run stands now, with what no tick has recorded yet: damage, or an edit to the plan.
func (l *Loop) Status() state.RunStatus {
	run := l.State()
	if l.Damage != nil {
		return state.RunStatus{Phase: state.Halted, Reason: state.StateTampered, Detail: l.Damage.What}
	}
	if standing, moved := l.sealStanding(run); moved {
		return standing
	}
	if halt, late := run.PastDeadline(time.Now()); late && run.Phase.Active() && !run.Settled() {
		return halt
	}
	return run.RunStatus
}

func (l *Loop) repo() *git.Repo { return &git.Repo{Checkout: l.Checkout} }

// update decides on the latest state and records the outcome.
func (l *Loop) update(decide func(*state.Run) ([]state.Event, error)) error {
	var news []notify.Event
	l.Journal.Watch = func(before *state.Run, e state.Event) {
		if l.Progress != nil {
			l.Progress(before, e)
		}
		news = append(news, noticesOf(before, e)...)
	}
	err := l.Journal.Update(decide)
	if err != nil {
		return err
	}
	if l.announce(news...); l.State().Here.Allowed() {
		return l.tellSessions()
	}
	return nil
}

func (l *Loop) record(events ...state.Event) error {
	return l.update(func(*state.Run) ([]state.Event, error) { return events, nil })
}

// ownersOnly refuses a process that descends from one of the run's ticks, whatever its environment says.
func (l *Loop) ownersOnly() error {
	if proc.Below(l.Journal.ID()) {
		return hint.Errorf("only the run's owner may do this, and this process was started by one of its ticks").
			Then("finish the unit, or end with a line `BLOCKED: the reason`")
	}
	return nil
}

// ownersTurn is the test before each command that changes a live run.
func (l *Loop) ownersTurn() error {
	switch err := l.ownersOnly(); {
	case err != nil:
		return err
	case l.Damage != nil:
		return hint.Errorf("the run's state was tampered with: %w", l.Damage).Then("see what still holds with `oac-guard repair`")
	case l.State().Phase.Ended():
		return hint.Errorf("the run is %s", l.State().Phase).Then("start another with `oac-guard run PLAN.md`")
	}
	return nil
}
