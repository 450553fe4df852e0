package pull

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"

	"oac-guard/loop/approval"
	"oac-guard/loop/forge"
	"oac-guard/loop/git"
	"oac-guard/loop/live"
	"oac-guard/loop/look"
	"oac-guard/loop/merge"
	"oac-guard/loop/tick"
	"oac-guard/state"
	"oac-guard/state/hint"
)

// Sent is what Send did.
type Sent struct {
	Destination Destination
	// URL is empty if the remote is no forge. Title and Body are then for the owner to use.
	URL         string
	Title, Body string
	IsNew       bool
	Draft       bool
	Notes       []string
}

// Send pushes the run's work, and opens its pull request or brings that up to date.
func Send(ctx context.Context, run *live.Run) (sent Sent, err error) {
	if err := run.MayHandOn(); err != nil {
		return sent, err
	}
	err = inTurn(run, func() (err error) {
		sent, err = send(ctx, run)
		return err
	})
	return sent, err
}

func send(ctx context.Context, run *live.Run) (Sent, error) {
	d, err := DestinationOf(ctx, run.Repo(), run.State().From)
	if err != nil {
		return Sent{}, err
	}
	// The look-up comes first, so that nothing is pushed to a pull request that is over.
	existing, err := lookUp(ctx, run, d)
	if err != nil {
		return Sent{}, err
	}
	// Should the run move on meanwhile, the record says too little, and so the pull request is sent again.
	tip := run.State().Tip
	phase := run.State().Phase
	shared, err := push(ctx, run, d)
	if err != nil {
		return Sent{}, err
	}
	sent, err := describe(run, shared)
	if err != nil {
		return sent, err
	}
	sent.Destination = d
	var pull forge.Pull
	if d.Forge != nil {
		if pull, err = publish(ctx, run, sent, existing); err != nil {
			return sent, hint.Errorf("%s is pushed, but its pull request is not up to date: %w", run.State().Branch, err).
				Then("see to that, and run `oac-guard pr` again")
		}
	}
	sent.URL = pull.URL
	sent.IsNew = existing == nil
	return sent, change(run, func(p *state.Pull) {
		p.Tip = tip
		p.Phase = phase
		p.Number = pull.Number
		p.URL = pull.URL
		p.Draft = sent.Draft
		p.Merged = false
	})
}

// lookUp gives the run's open pull request, or nil if there is none yet.
func lookUp(ctx context.Context, run *live.Run, d Destination) (*forge.Pull, error) {
	if d.Forge == nil {
		return nil, nil
	}
	pull, found, err := d.Forge.FindOpen(ctx, forge.Head{Owner: d.headOwner, Branch: run.State().Branch})
	if err != nil {
		return nil, hint.Errorf("cannot look the pull request up: %w", err).Then("nothing was pushed; check your login, and try again")
	}
	if found {
		return &pull, nil
	}
	last := run.State().Pull
	if last.Number == 0 {
		return nil, nil
	}
	if pull, err = d.Forge.Get(ctx, last.Number); err != nil {
		return nil, err
	}
	if err := recordEnd(run, pull); err != nil {
		return nil, err
	}
	switch {
	case pull.Merged && last.Tip == run.State().Tip:
		return nil, ErrMerged
	case pull.Merged:
		return nil, nil // What the run has landed since gets a pull request of its own.
	}
	return nil, hint.Errorf("the pull request %s was closed", last.URL).Then("nothing was pushed; reopen it, and run `oac-guard pr` again")
}

// ErrMerged means that the pull request is merged, with all that the run has.
var ErrMerged = errors.New("the pull request is merged")

// recordEnd notes that a pull request is merged or closed. Nothing is sent or followed unasked after that.
func recordEnd(run *live.Run, pull forge.Pull) error {
	return change(run, func(p *state.Pull) {
		p.Until = time.Time{}
		p.Merged = pull.Merged
	})
}

func push(ctx context.Context, run *live.Run, d Destination) (merge.Result, error) {
	repo := run.Repo()
	branch := run.State().Branch
	onRemote, err := repo.RemoteBranch(d.PushRemote, branch)
	if err != nil {
		return merge.Result{}, hint.Errorf("%w", err).Then("check that `git push %s` works for you", d.PushRemote)
	}
	ours := run.State().Pull.Pushed
	base, err := FetchBase(run)
	if err != nil {
		return merge.Result{}, err
	}
	sharing := merge.Sharing{Base: repo.Resolve(plumbing.NewRemoteReferenceName(d.Remote, d.Branch).String())}
	sharing.Pushed = slices.DeleteFunc([]string{ours, onRemote}, func(commit string) bool { return repo.Resolve(commit) == "" })
	shared, err := tick.Share(ctx, run, sharing)
	if err != nil {
		return shared, err
	}
	if !shared.Moved {
		return shared, hint.Errorf("%s has all of the run's work", base).Then("there is nothing to open a pull request for")
	}
	// If the two cannot be compared, the forge will say so.
	if _, conflicts, _ := repo.MergeTrees(sharing.Base, shared.Commit); len(conflicts) > 0 {
		const advice = "It conflicts with %s in %s; have that resolved with `oac-guard sync`, and run `oac-guard pr` again."
		shared.Notes = append(shared.Notes, fmt.Sprintf(advice, base, conflicts[0]))
	}
	mayReplace := onRemote == "" || onRemote == ours || repo.Contains(shared.Commit, onRemote)
	if !mayReplace {
		return shared, hint.Errorf("%s on %s has commits that this run did not push", branch, d.PushRemote).
			Then("nothing was pushed; take them in with `git switch %s` and `git pull --no-rebase %s %[1]s`, or delete that branch there",
				branch, d.PushRemote)
	}
	if err := repo.Keep(git.RunRef(run.State().ID, "pushed"), shared.Commit); err != nil {
		return shared, err
	}
	if onRemote != shared.Commit {
		if err := repo.Push(d.PushRemote, branch, onRemote, shared.Commit); err != nil {
			return shared, hint.Errorf("%w", err).Then("see to that, and run `oac-guard pr` again")
		}
	}
	if ours == shared.Commit {
		return shared, nil
	}
	return shared, change(run, func(p *state.Pull) { p.Pushed = shared.Commit })
}

func describe(run *live.Run, shared merge.Result) (Sent, error) {
	approved, err := approval.Load(run.Journal)
	if err != nil {
		return Sent{}, err
	}
	report, err := look.Report(run)
	if err != nil {
		return Sent{}, err
	}
	return Sent{
		Title: titleOf(run.State(), approved.Plan.Title),
		Body:  report.PullBody(approved.Plan.Goal, shared.Units),
		Draft: report.HoldsUpPull(),
		Notes: shared.Notes,
	}, nil
}

func titleOf(run *state.Run, planTitle string) string {
	fallback := strings.TrimSuffix(filepath.Base(run.Plan), filepath.Ext(run.Plan))
	if run.Plan == "" || len(run.Units) == 1 {
		fallback = run.Units[0].Title
	}
	return fmt.Sprintf("%.200s", approval.Title(cmp.Or(planTitle, fallback)))
}

// publish opens the pull request, or updates oac-guard's part of its text. Its title is the owner's from then on,
// and so is whether it is a draft, until the run's own needs change.
func publish(ctx context.Context, run *live.Run, sent Sent, existing *forge.Pull) (forge.Pull, error) {
	d := sent.Destination
	if existing == nil {
		head := forge.Head{Owner: d.headOwner, Branch: run.State().Branch}
		body := withOwnPart("", sent.Body)
		return d.Forge.Open(ctx, forge.Proposal{Head: head, Base: d.Branch, Title: sent.Title, Body: body, Draft: sent.Draft})
	}
	if body := withOwnPart(existing.Body, sent.Body); body != existing.Body {
		if err := d.Forge.SetBody(ctx, *existing, body); err != nil {
			return *existing, err
		}
	}
	last := run.State().Pull
	if last.Number == existing.Number && last.Draft == sent.Draft {
		return *existing, nil
	}
	return *existing, d.Forge.SetDraft(ctx, *existing, sent.Draft)
}

// The marks around oac-guard's part of the text. The report lets no other text in that part hold one.
const (
	startMark = "<!-- oac-guard writes from here -->"
	endMark   = "<!-- to here -->"
)

// withOwnPart replaces oac-guard's part of a text, and keeps what people have written around it.
func withOwnPart(text, part string) string {
	before, rest, _ := strings.Cut(text, startMark)
	_, after, _ := strings.Cut(rest, endMark)
	if before = strings.TrimSpace(before); before != "" {
		before += "\n\n"
	}
	return before + startMark + "\n\n" + strings.TrimSpace(part) + "\n\n" + endMark + after
}
