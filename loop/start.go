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
	"oac-guard/loop/live"
	"oac-guard/loop/slot"
	"oac-guard/state"
	"oac-guard/state/home"
	"oac-guard/state/journal"
)

// Start makes an approved proposal the checkout's run. It first sets up the workspace and runs the checks, and gives
// a finding for each that is red. If it fails, nothing of the run is left.
func Start(ctx context.Context, checkout home.Checkout, p *approval.Proposal, consent Consent) (*live.Run, []state.Finding, error) {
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
	run := &live.Run{Checkout: checkout, Journal: j}
	started, red, err := prepare(ctx, run, p, consent)
	if err != nil {
		// Whatever stays of these is never read.
		_ = os.RemoveAll(j.Dir)
		_ = git.RemoveTree(slot.RunDir(id))
		return nil, nil, err
	}
	if err := j.Start(checkout, started); err != nil {
		return nil, nil, err
	}
	if err := run.Publish(run.Repo()); err != nil {
		return nil, nil, err
	}
	if err := run.TellSessions(); err != nil {
		return nil, nil, err
	}
	return run, red, hooks.ApproveConfig(checkout.Root, p.Files)
}

// prepare gives the run's first event.
func prepare(
	ctx context.Context, run *live.Run, p *approval.Proposal, consent Consent,
) (started state.Started, red []state.Finding, err error) {
	j := run.Journal
	s, err := slot.Take(git.Repo{Checkout: run.Checkout, Author: p.Author}, j.Dir, j.ID(), 0)
	if err != nil {
		return started, nil, err
	}
	defer func() { err = errors.Join(err, s.Release()) }()
	base := p.Base
	if base == "" {
		if base, err = s.Repo.EmptyRoot(); err != nil {
			return started, nil, err
		}
	}
	first := firstRun{gate: &gate.Gate{Slot: s, Approved: &p.Approved, StateDir: j.Dir}, base: base, consent: consent}
	measured, err := first.try(ctx)
	if err != nil {
		return started, nil, err
	}
	started = state.Started{
		Origin: state.Origin{ID: j.ID(), Root: run.Checkout.Root, Plan: p.Path, Queue: p.Paths()[1:], From: p.From, Base: base},
		Branch: p.Branch,
		Checks: measured.Checks,
	}
	if p.Here {
		started.Here = state.Here{Building: true, Session: p.Session, Shown: state.Work{Base: base, Commit: base}}
	}
	// The clock starts now, however long the owner took to answer.
	p.Limits.Deadline = time.Now().Add(p.Config.Limits.Deadline.Duration).UTC()
	started.Approved, err = p.Seal(j)
	return started, state.Only(measured.Findings, state.Red), err
}
