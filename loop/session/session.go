// Package session owns --here: the owner's own agent session as the builder of a run, in the owner's checkout.
package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"oac-guard/loop/live"
	"oac-guard/loop/tick"
	"oac-guard/state"
	"oac-guard/state/hint"
)

// ErrStillRunning means that the gate has outlasted the caller's patience, and goes on by itself.
var ErrStillRunning = errors.New("the gate is still running")

// Session is one of the owner's sessions. Its two calls, Next and Submit, are the two halves of a tick.
type Session struct {
	Run *live.Run
	// ID is empty if the host did not name the session.
	ID string
	// Worker is the command line of a tick whose builder is Builder.
	Worker []string
}

// Next takes the run over if need be, and gives the brief of the unit to build. It gives none if the run cannot go on.
func (s Session) Next(ctx context.Context) (text string, err error) {
	if err := s.takeOver(); err != nil {
		return "", err
	}
	err = s.until(ctx, func(t *tick.Tick) (bool, error) {
		a := awaitingBuilder(t)
		if a == nil {
			return false, nil
		}
		text, err = handOut(ctx, a)
		if tick.Overtaken(err) {
			return false, nil
		}
		return true, err
	})
	return text, err
}

// Submit hands in the unit that Next gave, and waits for the gate. If that was done before, it only waits.
func (s Session) Submit(ctx context.Context, blocked string) (unit string, err error) {
	if err := s.Run.OwnerOnly(); err != nil {
		return "", err
	}
	if s.Run.Damage == nil && !s.hasUnit() {
		return "", errNoUnit()
	}
	unit = s.Run.State().Here.Unit
	handedIn := false
	return unit, s.until(ctx, func(t *tick.Tick) (bool, error) {
		run := t.Run.State()
		a := awaitingBuilder(t)
		if a == nil {
			return len(run.Open) == 0 && !run.Settled(), nil
		}
		if handedIn || a.Serial != run.Here.Handed {
			return true, nil
		}
		handedIn = true
		return false, handIn(a, blocked)
	})
}

// DryRun gives what the gate's own rules find in the unit in hand. It costs no attempt, and calls no reviewer.
func (s Session) DryRun(ctx context.Context) (findings []state.Finding, err error) {
	if err := s.Run.OwnerMayChange(); err != nil {
		return nil, err
	}
	taken, err := tick.InSlot(s.Run, s.Run.State().SlotsToTry()[0], func(t *tick.Tick) error {
		open := t.Run.State().Attempt(t.Run.State().Here.Handed)
		if open == nil || !s.hasUnit() {
			return errNoUnit()
		}
		commit, err := take(t, open)
		if err != nil {
			return err
		}
		findings, err = t.AttemptOf(open).DryRun(ctx, commit)
		return err
	})
	if !taken && err == nil {
		return nil, ErrStillRunning
	}
	return findings, err
}

func errNoUnit() error {
	return hint.Errorf("this session has no unit in hand").Then("get one with `oac-guard next`")
}

func (s Session) hasUnit() bool {
	here := s.Run.State().Here
	isAnother := s.ID != "" && here.Session != "" && s.ID != here.Session
	return here.Building && here.Unit != "" && !isAnother
}

func (s Session) takeOver() error {
	if err := s.Run.OwnerOnly(); err != nil {
		return err
	}
	if s.over() {
		return nil
	}
	return s.Run.Record(func(run *state.Run) ([]state.Event, error) {
		here := run.Here
		if !here.Allowed() {
			return nil, hint.Errorf("the run was not approved for this checkout's files").
				Then("let it go on with `oac-guard run`, or stop it and start with --here")
		}
		here.Building = true
		here.Session = cmp.Or(s.ID, here.Session)
		if here == run.Here {
			return nil, nil
		}
		return []state.Event{{HereChanged: &here}}, nil
	})
}

func (s Session) over() bool { return s.Run.Damage != nil || s.Run.State().Phase.Ended() }

// Leave frees the run's session from it, if this is that session. The run stays live, for another session or a timer.
func (s Session) Leave() error {
	here := s.Run.State().Here
	isAnother := s.ID != "" && s.ID != here.Session
	if s.Run.State().Phase.Ended() || !here.Building || isAnother {
		return nil
	}
	if err := s.Run.OwnerMayChange(); err != nil {
		return err
	}
	return s.Run.Record(func(run *state.Run) ([]state.Event, error) {
		here := run.Here
		here.Session = ""
		return []state.Event{{HereChanged: &here}}, nil
	})
}

// step does the session's part in the run's slot, and reports whether the caller has what it came for.
type step func(*tick.Tick) (done bool, err error)

// until lets workers make ticks until the step is done or the run cannot go on. A worker outlives this process.
func (s Session) until(ctx context.Context, do step) error {
	for !s.over() {
		taken, done, err := s.try(do)
		if err != nil {
			return err
		}
		if done {
			return s.Run.Journal.Save()
		}
		if taken {
			err = s.runWorker(ctx)
		} else {
			live.Sleep(ctx, live.PollEvery)
		}
		if ctx.Err() != nil {
			return ErrStillRunning
		}
		if err != nil {
			return err
		}
		if err := s.Run.Refresh(); err != nil {
			return err
		}
	}
	return nil
}

// try does the step, unless a worker holds the slot. A run that cannot go on counts as done.
func (s Session) try(do step) (taken, done bool, err error) {
	taken, err = tick.InSlot(s.Run, s.Run.State().SlotsToTry()[0], func(t *tick.Tick) (err error) {
		if err := s.Run.NoticeEdits(); err != nil {
			return err
		}
		if run := s.Run.State(); !run.Phase.Active() || !run.MayGoOn(time.Now()) {
			done = true
			return nil
		}
		done, err = do(t)
		return err
	})
	err = s.Run.KeepDamage(err)
	return taken, done || s.Run.Damage != nil, err
}

func (s Session) runWorker(ctx context.Context) error {
	log, err := os.Create(filepath.Join(s.Run.Journal.Dir, "session.log"))
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }() // Only the worker writes it.
	worker := exec.Command(s.Worker[0], s.Worker[1:]...)
	worker.Dir = s.Run.Checkout.Root
	worker.Stderr = log
	worker.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := worker.Start(); err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() { ended <- worker.Wait() }()
	select {
	case <-ctx.Done():
		return nil
	case err = <-ended:
	}
	// This status tells where the run stands, which the journal does too.
	const needsOwner = 3
	if err == nil || worker.ProcessState.ExitCode() == needsOwner {
		return nil
	}
	said, _ := os.ReadFile(log.Name()) // Without it the status has to do.
	return fmt.Errorf("the gate failed (%w): %s", err, said)
}
