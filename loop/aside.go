package loop

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"os"
	"strings"
	"time"

	"oac-guard/guards"
	"oac-guard/hooks"
	"oac-guard/loop/agent"
	"oac-guard/loop/approval"
	"oac-guard/loop/gate"
	"oac-guard/loop/git"
	"oac-guard/loop/slot"
	"oac-guard/state"
	"oac-guard/state/hint"
	"oac-guard/state/home"
)

// AsidePrefix starts the name of an aside's folder among those of the runs.
const AsidePrefix = "aside-"

// aside is a venue for one job outside any run. Its agents only read, and nothing of it stays.
type aside struct {
	venue
	commit          string
	budget, costUSD float64
	serial          int
}

// inAside checks the commit out, does the job, and gives what that cost.
func inAside(checkout home.Checkout, t *approval.OneShot, commit string, job func(*aside) error) (costUSD float64, err error) {
	if err := agent.Check(t.Config.Reader(), nil); err != nil {
		return 0, err
	}
	id := AsidePrefix + strings.ToLower(rand.Text()[:8])
	a := &aside{venue: venue{terms: &t.Approved, records: slot.RunDir(id)}, commit: commit, budget: t.BudgetUSD()}
	if a.key, err = home.EnsureKey(home.State()); err == nil {
		err = os.MkdirAll(a.records, 0o700)
	}
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, git.RemoveTree(a.records)) }()
	repo := git.Repo{Checkout: checkout}
	repo.Author = repo.Identity()
	if a.slot, err = slot.Take(repo, a.records, id, 0); err != nil {
		return 0, err
	}
	a.gate = &gate.Gate{Slot: a.slot, Approved: a.terms, StateDir: a.records}
	if err = a.slot.MakeTemp(); err == nil {
		err = job(a)
	}
	return a.costUSD, errors.Join(err, a.slot.Release())
}

// ask calls the roles side by side, each with its share of what is left of the budget. A host's fault is an error.
func (a *aside) ask(ctx context.Context, purpose, node string, roles []string, p panel) ([]hearing, error) {
	if a.costUSD >= a.budget {
		return nil, hint.Errorf("$%.2f of $%.2f is spent", a.costUSD, a.budget).Then("allow more with --budget")
	}
	p.commit, p.attempt, p.orders = a.commit, 1, hooks.Policy{Deadline: time.Now().Add(a.terms.Config.Limits.Deadline.Duration)}
	for _, role := range roles {
		a.serial++
		p.calls = append(p.calls, state.Call{Serial: a.serial, Unit: purpose, Node: node, Role: callRole(purpose, role), CapUSD: (a.budget - a.costUSD) / float64(len(roles))})
	}
	if err := errors.Join(a.slot.Check.Sync(a.commit), a.slot.Check.Point(a.commit)); err != nil {
		return nil, err
	}
	hearings, _, err := a.hear(ctx, p)
	for _, h := range hearings {
		a.costUSD += ended(&state.Run{}, h.call, h.result).CostUSD
		if err = cmp.Or(err, h.err); err == nil && h.result.Fault != nil {
			err = hint.Errorf("the host failed (%s): %s", h.result.Fault.Kind, guards.Mask(h.result.Fault.Detail)).Then("see to that, and try again")
		}
	}
	return hearings, cmp.Or(ctx.Err(), err)
}
