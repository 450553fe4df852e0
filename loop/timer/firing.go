package timer

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"oac-guard/loop"
	"oac-guard/loop/live"
	"oac-guard/loop/session"
	"oac-guard/loop/tick"
	"oac-guard/schedule"
	"oac-guard/state/hint"
	"oac-guard/state/home"
	"oac-guard/state/journal"
)

// Firing is one start of oac-guard by a run's timer.
type Firing struct {
	// Run is nil when there is nothing to do.
	Run   *live.Run
	timer schedule.Timer
}

// Open enters the timer's environment, and opens its run. An entry whose run has ended, or is gone for good, removes itself.
func Open(runDir string) (Firing, error) {
	t, err := schedule.Load(runDir)
	if errors.Is(err, fs.ErrNotExist) {
		return Firing{}, schedule.Withdraw(runDir)
	}
	if err != nil {
		return Firing{}, err
	}
	if err := t.Enter(); err != nil {
		return Firing{}, err
	}
	calendar, err := schedule.ParseCron(t.Cron)
	if err != nil || calendar.Replayed(schedule.Now()) {
		return Firing{}, err
	}
	run, err := live.Open(t.Checkout)
	if err == nil && run.Journal.Dir == runDir && run.State().NeedsTicks(time.Now()) {
		return Firing{Run: run, timer: t}, nil
	}
	// The checkout may be on a disk that is not there yet, so the timer waits for it until the deadline.
	if err != nil && hasTimeLeft(runDir) {
		return Firing{}, hint.Errorf("%w", err).Then("if the checkout has moved, run `oac-guard schedule install` there")
	}
	return Firing{}, schedule.Withdraw(runDir)
}

func hasTimeLeft(runDir string) bool {
	key, _ := home.ReadKey(home.State()) // Without it Peek fails.
	j, err := journal.Peek(filepath.Base(runDir), key)
	return err == nil && !j.Run.Phase.Ended() && time.Now().Before(j.Run.Limits.Deadline)
}

// Fire makes one tick, or ticks until nothing is ready, unless an earlier firing is still at work.
func (f Firing) Fire(ctx context.Context) error {
	turn := flock.New(filepath.Join(f.Run.Journal.Dir, "firing.lock"))
	if got, err := turn.TryLock(); !got {
		return err
	}
	defer func() { _ = turn.Close() }()
	if session.AtWork(f.Run) {
		return nil
	}
	if f.timer.OnePerFiring {
		_, err := tick.Once(ctx, f.Run, loop.Unattended{})
		return err
	}
	ticks := tick.Many{Run: f.Run, Builder: loop.Unattended{}}
	return ticks.Make(ctx)
}
