package loop

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"time"

	"oac-guard/hooks"
	"oac-guard/loop/git"
	"oac-guard/state"
)

// pollEvery is how soon a tick notices what the owner or another slot has done.
const pollEvery = 200 * time.Millisecond

// orders is the slot's word to the hook. The watcher changes it while an agent runs.
type orders struct {
	sync.Mutex
	hooks.Policy
	// briefed is how much of the owner's steering the agent's brief holds.
	briefed int
}

func (v *venue) activityDir() string { return v.slot.Temp("hook") }

func (v *venue) changeOrders(change func(*orders) bool) error {
	v.orders.Lock()
	defer v.orders.Unlock()
	if !change(&v.orders) {
		return nil
	}
	return hooks.WritePolicy(v.slot.Dir, v.key, v.orders.Policy)
}

// attemptOrders holds what the run says to any agent of the attempt.
func (a *attempt) attemptOrders() hooks.Policy {
	run := a.State()
	o := hooks.Policy{Unit: a.unit.ID, Deadline: run.Limits.Deadline, Freeze: a.unit.Freeze, Touch: a.unit.Touch}
	if run.Plan != "" {
		o.Plan = []string{filepath.Clean(run.Plan)}
	}
	return o
}

// giveOrders lets the agents that are about to start act. Their briefs hold so much of the owner's steering.
func (v *venue) giveOrders(given hooks.Policy, briefed int) error {
	if err := os.MkdirAll(v.activityDir(), 0o700); err != nil {
		return err
	}
	settings := v.terms.Config
	given.Run, given.Checkout, given.Activity = v.slot.Run, v.slot.Repo.Root, v.activityDir()
	given.Protect, given.Guard, given.Web = settings.Protect, settings.Guard, settings.Agent.Web
	given.Subagents = hooks.SubagentsOf(settings)
	return v.changeOrders(func(o *orders) bool {
		o.Policy, o.briefed = given, briefed
		return true
	})
}

// stopOrders denies every later call from the slot, and gives what the hook saw.
func (v *venue) stopOrders() hooks.Activity {
	// If this fails, no agent is left to make a call.
	_ = v.haltOrders("no attempt is running in this workspace")
	activity := hooks.ReadActivity(v.activityDir())
	_ = git.RemoveTree(v.activityDir()) // It goes with the temp folder at the latest.
	return activity
}

func (v *venue) haltOrders(why string) error {
	return v.changeOrders(func(o *orders) bool {
		o.Halted = why
		return o.Run != ""
	})
}

// watched does a step under a watcher, which cancels it when the run halts or the attempt is taken away,
// and passes the owner's steering on to the hook. attempt is zero for a step that belongs to none.
func (t *tick) watched(ctx context.Context, attempt int, step func(context.Context) error) error {
	ctx, cancel := context.WithCancel(ctx)
	view := t.Twin()
	var watcher sync.WaitGroup
	watcher.Go(func() {
		for sleep(ctx, pollEvery) {
			if view.Refresh() != nil {
				continue // The step meets the same trouble when it next records something.
			}
			if why := view.whyNot(attempt); why != "" {
				_ = t.haltOrders(why) // The agent is ended in any case.
				cancel()
				return
			}
			_ = t.changeOrders(func(o *orders) bool { return o.steer(view.State()) }) // The next brief has it in any case.
		}
	})
	err := step(ctx)
	interrupted := ctx.Err() != nil
	cancel()
	watcher.Wait()
	if interrupted && (err == nil || errors.Is(err, context.Canceled)) {
		return t.Journal.Refresh()
	}
	return err
}

// whyNot says why a step of the run may not go on, if so.
func (l *Loop) whyNot(attempt int) string {
	run := l.State()
	_, late := run.PastDeadline(time.Now())
	switch {
	case l.Damage != nil:
		return "the run's state was tampered with"
	case run.Phase == state.Stopped:
		return "the run was stopped"
	case run.Phase == state.Halted:
		return "the run is halted: " + run.Detail
	case attempt == 0:
		return ""
	case late:
		return "the run's deadline has passed"
	case run.Attempt(attempt) == nil:
		return "the attempt has ended"
	}
	return ""
}

// steer adds what the owner has said since the brief, and reports whether that is new.
func (o *orders) steer(run *state.Run) bool {
	all := run.SteeringFor(o.Unit)
	if o.Run == "" || o.Halted != "" || len(all) <= o.briefed+len(o.Steering) {
		return false
	}
	o.Steering = all[o.briefed:]
	return true
}

// sleep reports whether the time passed before ctx ended.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
