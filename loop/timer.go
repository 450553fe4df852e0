package loop

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"oac-guard/hooks"
	"oac-guard/loop/agent"
	"oac-guard/loop/approval"
	"oac-guard/schedule"
	"oac-guard/state"
	"oac-guard/state/hint"
	"oac-guard/state/home"
	"oac-guard/state/journal"
)

// SaveTimer records what a firing needs. It names the host's secrets that a firing will lack.
func (l *Loop) SaveTimer(t *schedule.Timer) (lacking []string, err error) {
	if err := l.ownersTurn(); err != nil {
		return nil, err
	}
	secrets, err := schedule.ReadEnvFile()
	if err != nil {
		return nil, err
	}
	var withheld []string
	t.Checkout = l.Checkout.Root
	t.Env, withheld = schedule.Capture(os.Environ())
	for _, name := range withheld {
		if !strings.Contains("\n"+strings.Join(secrets, "\n"), "\n"+name+"=") {
			lacking = append(lacking, name)
		}
	}
	return lacking, t.Save(l.Journal.Dir)
}

// TryTimer starts a trial firing with as little as cron gives, and passes on what it prints.
func (l *Loop) TryTimer(ctx context.Context, t schedule.Timer) error {
	argv := slices.Concat(t.Entry(l.Journal.Dir).Command, []string{"--trial"})
	trial := exec.CommandContext(ctx, argv[0], argv[1:]...)
	trial.Dir, trial.Env, trial.Stdout, trial.Stderr = "/", []string{"PATH=/usr/bin:/bin"}, os.Stdout, os.Stderr
	return trial.Run()
}

// Trial proves that git, the checks and the agent's login work in this process's environment. It says who is billed.
func (l *Loop) Trial(ctx context.Context) (billing string, err error) {
	if _, _, err := l.repo().Head(); err != nil {
		return "", err
	}
	t, err := approval.Load(l.Journal)
	if err != nil {
		return "", err
	}
	// If a tick holds the slot, the checks are left out.
	_, err = l.inSlot(0, func(t *tick) error {
		run := t.State()
		m, err := t.gate.Measure(ctx, run.Tip, run.Checks)
		for i, check := range m.Checks {
			if err == nil && run.Checks[i].Green && !check.Green && !run.Unmeasured {
				failure := state.Only(m.Findings, state.Red)[0]
				return hint.Errorf("in a timer's environment, %s\n%s", failure.Message, failure.Output).Then("pass on the variable that it needs with --env NAME")
			}
		}
		return err
	})
	if err != nil {
		return "", err
	}
	return agent.Billing(t.Config.Agent.Host, os.Environ()), agent.Login(ctx, t.Config.Agent, nil)
}

// Firing opens the run that a timer belongs to, in the timer's environment. It gives no loop when there is nothing to do.
// An entry whose run has ended, or is gone for good, removes itself.
func Firing(runDir string) (*Loop, schedule.Timer, error) {
	t, err := schedule.Load(runDir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, t, schedule.Withdraw(runDir)
	}
	if err == nil {
		err = t.Enter()
	}
	if err != nil {
		return nil, t, err
	}
	if calendar, err := schedule.ParseCron(t.Cron); err != nil || calendar.Replayed(schedule.Now()) {
		return nil, t, err
	}
	l, err := Open(t.Checkout)
	if err == nil && l.Journal.Dir == runDir && !l.State().Phase.Ended() {
		return l, t, nil
	}
	// The checkout may be on a disk that is not there yet, so the timer waits for it until the deadline.
	key, _ := home.ReadKey(home.State()) // Without it Peek fails.
	if j, peekErr := journal.Peek(filepath.Base(runDir), key); err != nil && peekErr == nil && !j.Run.Phase.Ended() && time.Now().Before(j.Run.Limits.Deadline) {
		return nil, t, hint.Errorf("%w", err).Then("if the checkout has moved, run `oac-guard schedule install` there")
	}
	return nil, t, schedule.Withdraw(runDir)
}

// Fire makes ticks until nothing is ready, or one, unless an earlier firing is still at work.
func (l *Loop) Fire(ctx context.Context, one bool) error {
	turn := flock.New(filepath.Join(l.Journal.Dir, "firing.lock"))
	if got, err := turn.TryLock(); !got {
		return err
	}
	defer func() { _ = turn.Close() }()
	if l.sessionIsAtWork() {
		return nil
	}
	if !one {
		return l.Run(ctx, false)
	}
	_, err := l.Tick(ctx)
	return err
}

// Unschedule removes the run's timer, and reports whether it had one.
func (l *Loop) Unschedule() (had bool, err error) {
	if err := l.ownersOnly(); err != nil {
		return false, err
	}
	return len(schedule.Installed(l.Journal.Dir)) > 0, schedule.Withdraw(l.Journal.Dir)
}

// sessionIsAtWork keeps a timer off a run whose session has made a call lately, and since the timer was set.
func (l *Loop) sessionIsAtWork() bool {
	const lately = 15 * time.Minute
	here := l.State().Here
	last := hooks.LastCall(l.Checkout.Root, here.Session)
	return here.Building && time.Since(last) < lately && last.After(schedule.SetAt(l.Journal.Dir).Add(time.Minute))
}
