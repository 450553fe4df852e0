// Package pull owns a run's pull request: pushing the work, keeping the text current, and turning what comes back
// into units. Only oac-guard pushes, only to the run's own branch, and never over someone else's commits.
package pull

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"oac-guard/loop/approval"
	"oac-guard/loop/forge"
	"oac-guard/loop/git"
	"oac-guard/loop/live"
	"oac-guard/state"
	"oac-guard/state/hint"
)

// Destination is where a run's work is offered.
type Destination struct {
	git.Upstream
	// Forge is nil if neither gh nor tea is logged in there.
	Forge *forge.Forge
	// headOwner owns the repository that is pushed to.
	headOwner string
}

// DestinationOf finds it for a run that began on a branch. It asks no server.
func DestinationOf(ctx context.Context, repo *git.Repo, from string) (Destination, error) {
	if from == "" {
		return Destination{}, hint.Errorf("the run began on no branch, so a pull request has none to go into").
			Then("push the run's branch with git")
	}
	upstream, err := repo.UpstreamOf(from)
	if err != nil {
		return Destination{}, err
	}
	if upstream.Remote == "" {
		return Destination{}, hint.Errorf("%s has no remote", from).
			Then("add one with `git remote add origin URL`, or choose one with `git branch --set-upstream-to`")
	}
	d := Destination{Upstream: upstream}
	for _, address := range addressesOf(repo, upstream.Remote) {
		if found, ok := forge.Find(ctx, address); ok {
			d.Forge = &found
			break
		}
	}
	if pushedTo := addressesOf(repo, upstream.PushRemote); len(pushedTo) > 0 {
		d.headOwner = pushedTo[0].Owner
	}
	return d, nil
}

func addressesOf(repo *git.Repo, remote string) []forge.Address {
	var addresses []forge.Address
	for _, text := range repo.Addresses(remote) {
		if address, ok := forge.ParseAddress(text); ok {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

// Describe says what oac-guard will do by itself, for the owner to approve.
func (d Destination) Describe(follow bool) (string, error) {
	if d.Forge == nil && follow {
		return "", errNoForge(d)
	}
	text := fmt.Sprintf("when the run ends or needs you, its branch is pushed to %s", d.PushRemote)
	if d.Forge == nil {
		return text + "; neither gh nor tea is logged in there, so no pull request is opened", nil
	}
	text += fmt.Sprintf(", with a pull request into %s at %s/%s/%s", d.Branch, d.Forge.Host, d.Forge.Owner, d.Forge.Name)
	if follow {
		text += fmt.Sprintf("; its failed checks, and comments by people with write access, become up to %d more units", state.MaxPullRounds)
	}
	return text, nil
}

func errNoForge(d Destination) error {
	return hint.Errorf("--follow needs a forge, and neither gh nor tea is logged in at %s", d.Remote).
		Then("log in with `gh auth login` or `tea logins add`")
}

// FetchBase fetches the branch that the run's pull request goes into, and names it.
func FetchBase(run *live.Run) (string, error) {
	if err := run.OwnerOnly(); err != nil {
		return "", err
	}
	repo := run.Repo()
	upstream, err := repo.UpstreamOf(run.State().From)
	if err != nil {
		return "", err
	}
	name, err := repo.FetchBranch(upstream.Remote, upstream.Branch)
	if err != nil {
		return "", hint.Errorf("cannot fetch %s, which the pull request goes into: %w", name, err).
			Then("check that the remote has that branch, and that you can reach it")
	}
	return name, nil
}

// Arrange has later ticks send the pull request, and perhaps follow it. That lasts while the run has time, and as long again.
func Arrange(run *live.Run, follow bool) error {
	if err := run.OwnerOnly(); err != nil {
		return err
	}
	approved, err := approval.Load(run.Journal)
	if err != nil {
		return err
	}
	from := time.Now()
	if deadline := run.State().Limits.Deadline; deadline.After(from) && run.State().Phase != state.Complete {
		from = deadline
	}
	return change(run, func(pull *state.Pull) {
		pull.Automatic = true
		pull.Follow = follow
		pull.Until = from.Add(approved.Config.Limits.Deadline.Duration).UTC()
		pull.Rounds = 0
	})
}

// change records an edit to the latest state of the pull request.
func change(run *live.Run, edit func(*state.Pull)) error {
	return run.Record(func(run *state.Run) ([]state.Event, error) {
		pull := run.Pull
		edit(&pull)
		return []state.Event{{PullChanged: &pull}}, nil
	})
}

// inTurn keeps two processes from each opening a pull request, or each making a unit of one comment.
func inTurn(run *live.Run, work func() error) error {
	turn := flock.New(filepath.Join(run.Journal.Dir, "pull.lock"))
	if err := turn.Lock(); err != nil {
		return err
	}
	defer func() { _ = turn.Close() }()
	if err := run.Journal.Refresh(); err != nil {
		return err
	}
	if err := work(); err != nil {
		return err
	}
	return run.Journal.Save()
}
