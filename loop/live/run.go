// Package live owns the handle on a checkout's run: opening it, reading its state, and the one way to record an event.
package live

import (
	"context"
	"errors"
	"time"

	"oac-guard/hooks"
	"oac-guard/loop/git"
	"oac-guard/loop/proc"
	"oac-guard/loop/report"
	"oac-guard/state"
	"oac-guard/state/hint"
	"oac-guard/state/home"
	"oac-guard/state/journal"
)

// Run is a handle on a run. It is not safe for concurrent use; any number of handles may share one run.
type Run struct {
	Checkout home.Checkout
	Journal  *journal.Journal
	// Damage is set while the run's files are not as oac-guard left them.
	Damage *journal.Tampered
	// Progress, if set, is told what this handle has recorded.
	Progress func([]report.Entry)

	planHash planHash
}

// FindCheckout finds the owner's checkout from a folder in it, or in one of its run's workspaces.
func FindCheckout(dir string) (home.Checkout, error) {
	if policy, inSlot := hooks.FindPolicy(dir); inSlot && policy.Checkout != "" {
		dir = policy.Checkout
	}
	return home.FindCheckout(dir)
}

// Open reads the latest run of the checkout that holds dir, a damaged one too. With none, the error is journal.ErrNoRun.
func Open(dir string) (*Run, error) {
	checkout, err := FindCheckout(dir)
	if err != nil {
		return nil, err
	}
	return OpenIn(checkout)
}

// OpenIn is Open for a checkout that was already found.
func OpenIn(checkout home.Checkout) (*Run, error) {
	j, err := journal.Open(checkout)
	if errors.Is(err, journal.ErrNoRun) {
		return nil, hint.Errorf("%w", err).Then("start one with `oac-guard run PLAN.md`")
	}
	r := &Run{Checkout: checkout, Journal: j}
	return r, r.KeepDamage(err)
}

// Twin is another handle on the run, for another goroutine. It has read nothing until its Refresh.
func (r *Run) Twin() *Run {
	return &Run{Checkout: r.Checkout, Journal: r.Journal.Twin(), Progress: r.Progress}
}

// KeepDamage turns an error about tampering into the run's Damage, and gives any other error back.
func (r *Run) KeepDamage(err error) error {
	if damage, ok := errors.AsType[*journal.Tampered](err); ok {
		r.Damage = damage
		return nil
	}
	return err
}

// State is the run as last read. While it is damaged, it is as much as could be trusted.
func (r *Run) State() *state.Run { return r.Journal.Run }

// Refresh catches up with what other handles have recorded.
func (r *Run) Refresh() error {
	r.Damage = nil
	return r.KeepDamage(r.Journal.Refresh())
}

// Status is where the run stands now, with what no tick has recorded yet: damage, or an edit to the plan.
func (r *Run) Status() state.RunStatus {
	if r.Damage != nil {
		return state.TamperedStatus(r.Damage.What)
	}
	return r.State().StatusNow(r.Edit(), time.Now())
}

// Repo is the owner's repository.
func (r *Run) Repo() *git.Repo { return &git.Repo{Checkout: r.Checkout} }

// OwnerOnly refuses a process that descends from one of the run's ticks, whatever its environment says.
func (r *Run) OwnerOnly() error {
	if proc.Below(r.Journal.ID()) {
		return hint.Errorf("only the run's owner may do this, and this process was started by one of its ticks").
			Then("finish the unit, or end with a line `BLOCKED: the reason`")
	}
	return nil
}

// Undamaged refuses a run whose files were tampered with.
func (r *Run) Undamaged() error {
	if r.Damage != nil {
		return hint.Errorf("the run's state was tampered with: %w", r.Damage).Then("see what still holds with `oac-guard repair`")
	}
	return nil
}

// OwnerMayChange is the test before each command that changes a run.
func (r *Run) OwnerMayChange() error {
	if err := r.OwnerOnly(); err != nil {
		return err
	}
	if err := r.Undamaged(); err != nil {
		return err
	}
	if phase := r.State().Phase; phase.Ended() {
		return hint.Errorf("the run is %s", phase).Then("start another with `oac-guard run PLAN.md`")
	}
	return nil
}

// PollEvery is how soon one handle notices what another has recorded.
const PollEvery = 200 * time.Millisecond

// Sleep reports whether the time passed before ctx ended.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

// MayHandOn is the test before a run's work leaves its branch.
func (r *Run) MayHandOn() error {
	if err := r.OwnerOnly(); err != nil {
		return err
	}
	if err := r.Undamaged(); err != nil {
		return err
	}
	if run := r.State(); run.Tip == run.Base {
		return hint.Errorf("the run has no proven work").Then("see where it stands with `oac-guard status`")
	}
	return nil
}
