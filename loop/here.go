package loop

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

	"oac-guard/guards"
	"oac-guard/hooks"
	"oac-guard/loop/approval"
	"oac-guard/loop/slot"
	"oac-guard/state"
	"oac-guard/state/hint"
)

// ErrStillRunning means that the gate has outlasted the caller's patience, and goes on by itself.
var ErrStillRunning = errors.New("the gate is still running")

// Session is the owner's own agent session, as the builder of a run. Its two calls are the two halves of a tick.
type Session struct {
	*Loop
	ID string
	// Worker is the command line of a tick that leaves the building to the session.
	Worker []string
}

// Next takes the run over if need be, and gives the brief of the unit to build. It gives none if the run cannot go on.
func (s Session) Next(ctx context.Context) (text string, err error) {
	if err := s.takeOver(); err != nil {
		return "", err
	}
	err = s.until(ctx, func(t *tick) (bool, error) {
		a := t.awaitingBuilder()
		if a == nil {
			return false, nil
		}
		b, err := a.builderBrief(ctx, a.flow.Node(a.open().Node), a.open())
		if err == nil {
			err = a.handOut(b.Artifacts)
		}
		if errors.Is(err, errStale) {
			return false, nil
		}
		text = b.String()
		return true, err
	})
	return text, err
}

// Submit hands in the unit that Next gave, and waits for the gate. If that was done before, it only waits.
func (s Session) Submit(ctx context.Context, blocked string) (unit string, err error) {
	if err := s.ownersOnly(); err != nil {
		return "", err
	}
	if here := s.State().Here; s.Damage == nil && (!here.Building || here.Unit == "" || s.ID != "" && here.Session != "" && s.ID != here.Session) {
		return "", hint.Errorf("this session has no unit in hand").Then("get one with `oac-guard next`")
	}
	first := true
	return s.State().Here.Unit, s.until(ctx, func(t *tick) (bool, error) {
		a := t.awaitingBuilder()
		if handed := first && a != nil && a.serial == t.State().Here.Handed; handed {
			first = false
			return false, a.handIn(blocked)
		}
		return a != nil || len(t.State().Open) == 0 && !t.State().Settled(), nil
	})
}

func (s Session) takeOver() error {
	if err := s.ownersOnly(); err != nil || s.Damage != nil || s.State().Phase.Ended() {
		return err
	}
	return s.update(func(run *state.Run) ([]state.Event, error) {
		here := run.Here
		if !here.Allowed() {
			return nil, hint.Errorf("the run was not approved for this checkout's files").Then("let it go on with `oac-guard run`, or stop it and start with --here")
		}
		if here.Building, here.Session = true, cmp.Or(s.ID, here.Session); here == run.Here {
			return nil, nil
		}
		return []state.Event{{HereChanged: &here}}, nil
	})
}

// until lets workers make ticks until step is done or the run cannot go on. A worker outlives this process.
func (s Session) until(ctx context.Context, step func(*tick) (done bool, err error)) error {
	s.InSession = true
	for s.Damage == nil && !s.State().Phase.Ended() {
		var done bool
		taken, err := s.inSlot(slotsToTry(s.State())[0], func(t *tick) (err error) {
			err = t.checkSeals()
			if run := t.State(); err != nil || !run.Phase.Active() || !run.MayGoOn(time.Now()) {
				done = true
				return err
			}
			done, err = step(t)
			return err
		})
		switch err = s.absorb(err); {
		case err != nil || done:
			return errors.Join(err, s.Journal.Save())
		case taken:
			err = s.work(ctx)
		default:
			sleep(ctx, pollEvery)
		}
		if ctx.Err() != nil {
			return ErrStillRunning
		}
		if err = errors.Join(err, s.Refresh()); err != nil {
			return err
		}
	}
	return nil
}

func (s Session) work(ctx context.Context) error {
	log, err := os.Create(filepath.Join(s.Journal.Dir, "session.log"))
	if err != nil {
		return err
	}
	worker := exec.Command(s.Worker[0], s.Worker[1:]...)
	worker.Dir, worker.Stderr, worker.SysProcAttr = s.Checkout.Root, log, &syscall.SysProcAttr{Setsid: true}
	if err := errors.Join(worker.Start(), log.Close()); err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() { ended <- worker.Wait() }()
	select {
	case <-ctx.Done():
		return nil
	case err = <-ended:
	}
	// Any other status tells where the run stands, which the journal does too.
	if code := worker.ProcessState.ExitCode(); code == 0 || code == 3 {
		return nil
	}
	said, _ := os.ReadFile(log.Name())
	return fmt.Errorf("the gate failed (%w): %s", err, said)
}

// awaitingBuilder is the slot's attempt, if it is at a node that builds and nothing was handed in there.
func (t *tick) awaitingBuilder() *attempt {
	open := t.State().AttemptIn(t.slot.Slot)
	if open == nil {
		return nil
	}
	if a := t.attemptOf(open); open.Need(a.flow.Node(open.Node), nil) == state.NeedBuild {
		return a
	}
	return nil
}

func (a *attempt) handOut(artifacts string) (err error) {
	here, open := a.State().Here, a.open()
	if here.Unit != open.Unit || here.Before == "" || a.State().Unit(open.Unit).Commit != "" && here.Handed != a.serial || a.slot.Repo.Resolve(here.Before) == "" {
		if here.Before, err = bring(a.slot.Repo, a.State(), open.Commit, open.Unit); err != nil {
			return err
		}
		here.Unit, here.Shown, here.Left = open.Unit, open.Work, ""
	}
	if here.Handed = a.serial; here == a.State().Here {
		return nil
	}
	return errors.Join(os.MkdirAll(artifacts, 0o700), a.record(state.Event{HereChanged: &here}))
}

// takenBack is the event that ends the session's hold on the attempt. If it may, it does without work that is entangled.
func (a *attempt) takenBack(mayLose bool) (*state.Here, error) {
	here := a.State().Here
	left, err := a.take()
	if _, mixed := errors.AsType[entangled](err); mixed && mayLose {
		left, err = a.open().Commit, nil
	}
	here.Handed, here.Left = 0, left
	return &here, err
}

func (a *attempt) handIn(blocked string) error {
	here, err := a.takenBack(blocked != "")
	if err != nil {
		return err
	}
	return a.record(state.Event{HereChanged: here}, state.Event{Built: &state.Built{Attempt: a.serial, Build: state.Build{Blocked: guards.Mask(blocked)}}})
}

// relieveSession has unattended builders go on from what the session has done so far.
func (t *tick) relieveSession() (err error) {
	here := new(t.State().Here)
	if open := t.State().Attempt(here.Handed); open != nil {
		if here, err = t.attemptOf(open).takenBack(true); err != nil {
			return err
		}
	}
	here.Building, here.Session, here.Handed, here.Before = false, "", 0, ""
	return t.record(state.Event{HereChanged: here})
}

// Leave frees the run's session from it. The run stays live, for another session or a timer.
func (l *Loop) Leave() error {
	return l.command(func(run *state.Run) ([]state.Event, error) {
		here := run.Here
		here.Session = ""
		return []state.Event{{HereChanged: &here}}, nil
	})
}

// tellSessions leaves word for the hook in the owner's own sessions, for as long as the run is live.
func (l *Loop) tellSessions() error {
	run := l.State()
	if run.Phase.Ended() {
		return os.RemoveAll(filepath.Join(l.Checkout.Private(), hooks.PolicyFile))
	}
	orders := hooks.Policy{Run: run.ID, Checkout: l.Checkout.Root, Deadline: run.Limits.Deadline,
		Reminder: fmt.Sprintf("oac-guard has a live run in this repository, on the branch %s. `oac-guard status` shows it.", run.Branch)}
	if run.Plan != "" {
		orders.Plan = []string{run.Plan}
		orders.Reminder += fmt.Sprintf(" An edit to %s halts the run until its owner approves.", run.Plan)
	}
	if here := run.Here; here.Building && here.Session != "" {
		orders.Builder = &hooks.Builder{Session: here.Session, Going: run.Phase == state.Running, Verdicts: run.Ticks, Unplanned: run.Plan == ""}
	}
	if open := run.Attempt(run.Here.Handed); open != nil && orders.Builder != nil {
		t, err := approval.Load(l.Journal)
		if err != nil {
			return err
		}
		unit := specOf(t, run.Unit(open.Unit))
		orders.Unit, orders.Touch, orders.Freeze, orders.Writable = unit.ID, unit.Touch, unit.Freeze, []string{slot.Artifacts(run.ID, open.Slot, open.Serial)}
		orders.Builder.Context = unit.Context
	}
	return hooks.WritePolicy(l.Checkout.Private(), l.Journal.Key, orders)
}
