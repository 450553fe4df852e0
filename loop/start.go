package loop

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"oac-guard/hooks"
	"oac-guard/loop/approval"
	"oac-guard/loop/gate"
	"oac-guard/loop/git"
	"oac-guard/loop/slot"
	"oac-guard/state"
	"oac-guard/state/hint"
	"oac-guard/state/home"
	"oac-guard/state/journal"
)

// Start makes an approved proposal the checkout's run. It first sets up the workspace and runs the checks, and gives
// a finding for each that is red. If it fails, nothing of the run is left.
func Start(ctx context.Context, checkout home.Checkout, p *approval.Proposal) (l *Loop, red []state.Finding, err error) {
	if err := os.MkdirAll(home.Project(checkout.Root), 0o700); err != nil {
		return nil, nil, err
	}
	turn := flock.New(filepath.Join(home.Project(checkout.Root), "start.lock"))
	if err := turn.Lock(); err != nil {
		return nil, nil, err
	}
	defer func() { _ = turn.Close() }()
	if err := noLiveRun(checkout); err != nil {
		return nil, nil, err
	}
	id := time.Now().UTC().Format("20060102-150405-") + strings.ToLower(rand.Text()[:4])
	j, err := journal.Prepare(checkout, id)
	if err != nil {
		return nil, nil, err
	}
	l = &Loop{Checkout: checkout, Journal: j}
	started, red, err := l.prepare(ctx, p)
	if err != nil {
		return nil, nil, errors.Join(err, os.RemoveAll(j.Dir), git.RemoveTree(slot.RunDir(id)))
	}
	if err := j.Start(checkout, started); err != nil {
		return nil, nil, err
	}
	return l, red, errors.Join(l.publish(l.repo()), l.tellSessions(), hooks.ApproveConfig(checkout.Root, p.Files))
}

func (l *Loop) prepare(ctx context.Context, p *approval.Proposal) (started state.Started, red []state.Finding, err error) {
	s, err := slot.Take(git.Repo{Checkout: l.Checkout, Author: p.Author}, l.Journal.Dir, l.Journal.ID(), 0)
	if err != nil {
		return started, nil, err
	}
	defer func() { err = errors.Join(err, s.Release()) }()
	started.Origin = state.Origin{ID: l.Journal.ID(), Root: l.Checkout.Root, Plan: p.Path, From: p.From, Base: p.Base}
	if started.Branch = p.Branch; p.Base == "" {
		if started.Base, err = s.Repo.EmptyRoot(); err != nil {
			return started, nil, err
		}
	}
	if p.Here {
		started.Here = state.Here{Building: true, Session: p.Session, Shown: state.Work{Base: started.Base, Commit: started.Base}}
	}
	var checks []state.Check
	for _, command := range p.Checks() {
		checks = append(checks, state.Check{Command: command})
	}
	g := &gate.Gate{Slot: s, Approved: &p.Approved, StateDir: l.Journal.Dir}
	var measured gate.Measurement
	if err = g.SetUp(ctx, s.Work, started.Base); err == nil {
		measured, err = g.Measure(ctx, started.Base, checks)
	}
	if _, failed := errors.AsType[*gate.SetupError](err); failed {
		return started, nil, hint.Errorf("%w", err).Then("mend that, or say how to set up with `setup = [...]` in .oac-guard/config.toml")
	} else if err != nil {
		return started, nil, err
	}
	if len(measured.CannotRun) > 0 {
		return started, nil, hint.Errorf("%s\n%s", measured.CannotRun[0].Message, measured.CannotRun[0].Output).
			Then("install what it needs, or name the checks with `checks = [...]` in .oac-guard/config.toml")
	}
	// The clock starts now, however long the owner took to answer.
	p.Limits.Deadline = time.Now().Add(p.Config.Limits.Deadline.Duration).UTC()
	started.Checks = measured.Checks
	started.Approved, err = p.Seal(l.Journal)
	return started, state.Only(measured.Findings, state.Red), err
}
