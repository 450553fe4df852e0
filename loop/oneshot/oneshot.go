// Package oneshot owns the jobs outside any run, such as `gate`, `review` and `plan new`. Their agents only read, and nothing
// of them stays.
package oneshot

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"oac-guard/hooks"
	"oac-guard/loop/agent"
	"oac-guard/loop/approval"
	"oac-guard/loop/gate"
	"oac-guard/loop/git"
	"oac-guard/loop/panel"
	"oac-guard/loop/slot"
	"oac-guard/state"
	"oac-guard/state/hint"
	"oac-guard/state/home"
	"oac-guard/state/secret"
)

// FolderPrefix starts the name of a job's folder among those of the runs.
const FolderPrefix = "aside-"

// job is a slot of its own, with a commit to read and a budget.
type job struct {
	agents          *panel.Runner
	commit          string
	budget, costUSD float64
	calls           int
	// hosts are those that have not failed yet.
	hosts state.Chain
}

// ownersRepo is the checkout's repository, ready for commits that no ref will hold.
func ownersRepo(checkout home.Checkout) *git.Repo {
	repo := &git.Repo{Checkout: checkout}
	repo.Author = repo.Identity()
	return repo
}

// withJob is withSlot for work that calls agents.
func withJob(repo *git.Repo, settings *approval.OneShot, commit string, work func(*job) error) (costUSD float64, err error) {
	if err := agent.Ready(settings.Config.Reader(), repo.Root, nil); err != nil {
		return 0, err
	}
	return withSlot(repo, settings, commit, work)
}

// withSlot makes a slot for the work, and gives what the work cost.
func withSlot(repo *git.Repo, settings *approval.OneShot, commit string, work func(*job) error) (costUSD float64, err error) {
	key, err := home.EnsureKey(home.State())
	if err != nil {
		return 0, err
	}
	id := FolderPrefix + strings.ToLower(rand.Text()[:8])
	dir := slot.RunDir(id)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, git.RemoveTree(dir)) }()
	s, err := slot.Take(*repo, dir, id, 0)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, s.Release()) }()
	if err := s.MakeTemp(); err != nil {
		return 0, err
	}
	g := &gate.Gate{Slot: s, Approved: &settings.Approved, StateDir: dir}
	agents := &panel.Runner{Slot: s, Approved: &settings.Approved, Gate: g, Key: key, Records: dir}
	j := &job{agents: agents, commit: commit, budget: settings.BudgetUSD(), hosts: agents.ChainFor(panel.ToReview)}
	err = work(j)
	return j.costUSD, err
}

// ask calls the roles side by side. At a host's fault its fallback takes over for the rest of the job; the last one's is an error.
func (j *job) ask(ctx context.Context, purpose panel.Purpose, node string, roles []string, readers panel.Readers) ([]panel.Reply, error) {
	faulted := func(reply panel.Reply) bool { return reply.Result.Fault != nil }
	for {
		replies, err := j.askHost(ctx, purpose, node, roles, readers)
		if !slices.ContainsFunc(replies, faulted) || len(j.hosts) == 1 {
			return replies, err
		}
		j.hosts = j.hosts[1:]
	}
}

// askHost gives each role its share of what is left of the budget.
func (j *job) askHost(ctx context.Context, purpose panel.Purpose, node string, roles []string, readers panel.Readers) ([]panel.Reply, error) {
	if j.costUSD >= j.budget {
		return nil, hint.Errorf("$%.2f of $%.2f is spent", j.costUSD, j.budget).Then("allow more with --budget")
	}
	readers.Commit = j.commit
	readers.Attempt = 1
	readers.Policy.Hook = hooks.Policy{Deadline: time.Now().Add(j.agents.Approved.Config.Limits.Deadline.Duration)}
	share := (j.budget - j.costUSD) / float64(len(roles))
	for _, role := range roles {
		j.calls++
		call := state.Call{Serial: j.calls, Unit: string(purpose), Node: node, Role: purpose.As(role), CapUSD: share, Host: j.hosts[0]}
		readers.Calls = append(readers.Calls, call)
	}
	if err := j.agents.Slot.Check.Sync(j.commit); err != nil {
		return nil, err
	}
	if err := j.agents.Slot.Check.Point(j.commit); err != nil {
		return nil, err
	}
	replies, _, err := j.agents.Ask(ctx, readers)
	for _, reply := range replies {
		j.costUSD += panel.Account(&state.Run{}, reply.Call, reply.Result).CostUSD
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		return nil, err
	}
	return replies, firstFailure(replies)
}

// firstFailure is one that is not an agent's own.
func firstFailure(replies []panel.Reply) error {
	for _, reply := range replies {
		if reply.Err != nil {
			return reply.Err
		}
		if fault := reply.Result.Fault; fault != nil {
			return hint.Errorf("the host failed (%s): %s", fault.Kind, secret.MaskShapes(fault.Detail)).Then("see to that, and try again")
		}
	}
	return nil
}
