// Package timer owns a run's timer: what it needs, the trial before it is installed, and what a firing does.
// Package schedule writes the entries themselves.
package timer

import (
	"context"
	"os"
	"slices"
	"strings"
	"time"

	"oac-guard/loop/agent"
	"oac-guard/loop/approval"
	"oac-guard/loop/live"
	"oac-guard/loop/tick"
	"oac-guard/schedule"
	"oac-guard/state"
	"oac-guard/state/hint"
)

// Save records what a firing needs. It names the host's secrets that a firing will lack.
func Save(run *live.Run, t *schedule.Timer) (lacking []string, err error) {
	if err := mayInstall(run); err != nil {
		return nil, err
	}
	kept, err := schedule.ReadEnvFile()
	if err != nil {
		return nil, err
	}
	// What an earlier install handed over stays so. An empty list says that nothing is, and is not the same as none.
	t.Handed = append(append([]string{}, schedule.HandedOver(run.Journal.Dir)...), t.Handed...)
	var withheld []string
	t.Checkout = run.Checkout.Root
	t.Env, withheld = schedule.Capture(os.Environ())
	for _, name := range withheld {
		sets := func(entry string) bool { return strings.HasPrefix(entry, name+"=") }
		if !slices.ContainsFunc(kept, sets) {
			lacking = append(lacking, name)
		}
	}
	return lacking, t.Save(run.Journal.Dir)
}

// mayInstall also allows a timer for a complete run that has a pull request to see to.
func mayInstall(run *live.Run) error {
	if run.Damage == nil && run.State().AwaitsPull(time.Now()) {
		return run.OwnerOnly()
	}
	return run.OwnerMayChange()
}

// Remove removes the run's timer, and reports whether it had one.
func Remove(run *live.Run) (had bool, err error) {
	if err := run.OwnerOnly(); err != nil {
		return false, err
	}
	had = len(schedule.Installed(run.Journal.Dir)) > 0
	return had, schedule.Withdraw(run.Journal.Dir)
}

// StartTrial starts a trial firing as the scheduler would, and passes on what it prints.
func StartTrial(ctx context.Context, run *live.Run, t schedule.Timer, scheduler schedule.Scheduler) error {
	entry := t.Entry(run.Journal.Dir)
	entry.Command = append(entry.Command, "--trial")
	return scheduler.Try(ctx, entry, os.Stdout)
}

// Trial proves that git, the checks and the agent's login work in this process's environment. It says who is billed.
func Trial(ctx context.Context, run *live.Run) (billing string, err error) {
	if _, _, err := run.Repo().Head(); err != nil {
		return "", err
	}
	approved, err := approval.Load(run.Journal)
	if err != nil {
		return "", err
	}
	// If a tick holds the slot, the checks are left out.
	if _, err := tick.InSlot(run, 0, func(t *tick.Tick) error { return tryChecks(ctx, t) }); err != nil {
		return "", err
	}
	root := run.Checkout.Root
	for _, each := range approved.Config.Agents() {
		if err := agent.Login(ctx, each, root, nil); err != nil {
			return "", err
		}
	}
	return agent.RouteOf(approved.Config.Agent, root).Payer, nil
}

// tryChecks fails if a check that passes for the owner does not pass here.
func tryChecks(ctx context.Context, t *tick.Tick) error {
	run := t.Run.State()
	m, err := t.Gate.Measure(ctx, run.Tip, run.Checks)
	if err != nil || !run.TurnedRed(m.Checks) {
		return err
	}
	failure := state.Only(m.Findings, state.Red)[0]
	return hint.Errorf("in a timer's environment, %s\n%s", failure.Message, failure.Output).
		Then("pass on the variable that it needs with --env NAME")
}
