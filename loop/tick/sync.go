package tick

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"oac-guard/loop/approval"
	"oac-guard/loop/gate"
	"oac-guard/loop/git"
	"oac-guard/loop/live"
	"oac-guard/loop/merge"
	"oac-guard/state"
	"oac-guard/state/hint"
)

// Sync brings the owner's commits on the run's branch into the run, and then those of another branch, if one is named.
// It reports whether there were any. What does not fit becomes a unit, which a later tick builds.
func Sync(ctx context.Context, run *live.Run, branch string) (news bool, err error) {
	err = inQueueAndSpareSlot(run, func(t *Tick) error {
		if err := t.state().TipMayMove(); err != nil {
			return err
		}
		if head := t.ownersHead(); head != "" {
			news = true
			if err := t.bringIn(ctx, t.state().Branch, head); err != nil {
				return err
			}
		}
		if branch == "" || t.state().Incoming != nil {
			return nil
		}
		source := t.Slot.Repo.Resolve(git.BranchRef(branch))
		if source == "" {
			source = t.Slot.Repo.Resolve(branch)
		}
		if source == "" {
			return hint.Errorf("there is no branch %s", branch).Then("name the one to take in, as in `oac-guard sync main`")
		}
		if t.Slot.Repo.Contains(t.state().Tip, source) {
			return nil
		}
		news = true
		return t.bringIn(ctx, branch, source)
	})
	return news, err
}

// takeInOwnersCommits does that part of Sync in a tick. As a rule there are none, and finding that out starts no git.
func (t *Tick) takeInOwnersCommits(ctx context.Context) error {
	run := t.state()
	if !run.Phase.Active() || run.Incoming != nil || t.Slot.Repo.BranchIsAt(run.Branch, t.Run.LastPublished()) {
		return nil
	}
	return t.Run.InTipQueue(func() error {
		if head := t.ownersHead(); head != "" && t.state().Incoming == nil {
			return t.bringIn(ctx, t.state().Branch, head)
		}
		return nil
	})
}

// ownersHead is the run's branch if the owner has added commits to it, and else "". A branch that they have rewritten
// is left as it is, for `merge` to take.
func (t *Tick) ownersHead() string {
	run, repo := t.state(), t.Slot.Repo
	head := repo.Resolve(git.BranchRef(run.Branch))
	if head == "" || head == run.Declined || repo.Contains(run.Tip, head) {
		return ""
	}
	// A branch that could not follow a rejection still has the rejected commit, which is not the owner's.
	published := t.Run.LastPublished()
	if !repo.Contains(head, published) || !repo.Contains(run.Tip, published) {
		return ""
	}
	return head
}

// bringIn takes a branch's commits if they fit and break nothing, and else adds a unit to see to that.
func (t *Tick) bringIn(ctx context.Context, from, source string) error {
	in, conflicts, err := t.combine(from, source)
	if err != nil {
		return err
	}
	if err := t.Slot.Repo.Keep(git.RunRef(t.state().ID, "incoming"), in.Commit); err != nil {
		return err
	}
	var request *state.Request
	if in.Conflicted {
		request = conflictRequest(from, conflicts)
	} else if request, err = t.failureRequest(ctx, in); err != nil {
		return err
	}
	err = t.Run.Record(t.ifStillApproved(func(run *state.Run) ([]state.Event, error) {
		events := live.Reactivate(run, t.Approved)
		if request != nil {
			return append(events, run.AddUnitToFit(in, *request)...), nil
		}
		return append(events, run.TakeIn(in)...), nil
	}))
	if err != nil {
		return err
	}
	return t.moveBranches()
}

// combine makes a commit of the tip together with the source.
func (t *Tick) combine(from, source string) (in state.Incoming, conflicts []string, err error) {
	run, repo := t.state(), t.Slot.Repo
	in = state.Incoming{Work: state.Work{Base: run.Tip, Commit: source}, Source: source, From: from}
	if in.Reverted, err = merge.RevertedUnits(repo, run, source); err != nil {
		return in, nil, err
	}
	if repo.Contains(source, run.Tip) {
		return in, nil, nil
	}
	tree, conflicts, err := repo.MergeTrees(run.Tip, source)
	if err != nil {
		return in, nil, err
	}
	if tree, conflicts, err = t.withTheirPlan(tree, source, conflicts); err != nil {
		return in, nil, err
	}
	in.Conflicted = len(conflicts) > 0
	message := fmt.Sprintf("Merge %s into %s\n\nOac-Run: %s\n", from, run.Branch, run.ID)
	in.Commit, err = repo.Make(git.Revision{Tree: tree, Parents: []string{run.Tip, source}, Message: message}, false)
	return in, conflicts, err
}

// withTheirPlan settles conflicts in the plan, which no builder may edit. The run's side holds only marks, and sets them again.
func (t *Tick) withTheirPlan(tree, source string, conflicts []string) (settled string, left []string, err error) {
	planFiles := slices.Concat(t.Approved.PlanFiles, t.Approved.FiledPlanFiles)
	isPlan := func(path string) bool { return slices.Contains(planFiles, path) }
	if !slices.ContainsFunc(conflicts, isPlan) {
		return tree, conflicts, nil
	}
	var edits []git.Entry
	for _, path := range planFiles {
		edits = append(edits, git.Entry{Path: path})
	}
	theirs, err := t.Slot.Repo.Entries(source, planFiles...)
	if err != nil {
		return "", nil, err
	}
	settled, err = t.Slot.Repo.Edit(tree, append(edits, theirs...))
	return settled, slices.DeleteFunc(conflicts, isPlan), err
}

func conflictRequest(from string, conflicts []string) *state.Request {
	var list, words []string
	for _, path := range conflicts {
		word, _ := syntax.Quote(":(literal)"+path, syntax.LangBash) // Only a NUL cannot be quoted, and no path has one.
		words = append(words, word)
		list = append(list, "- "+path)
	}
	const task = "The branch %s was merged into this work, and these files conflict. Resolve each so that what both sides " +
		"meant to do is kept, and leave no conflict marker. Where one side deleted a file, or it is not text, decide which to keep.\n\n%s"
	return &state.Request{
		What:   approval.Title("Resolve the conflicts with " + from),
		Text:   fmt.Sprintf(task, from, strings.Join(list, "\n")),
		Verify: []string{"! git -C \"$(git rev-parse --show-toplevel)\" grep -nE '^(<{7}|>{7}) ' -- " + strings.Join(words, " ")},
	}
}

// failureRequest is nil if the incoming commits break no check and no unit's verify.
func (t *Tick) failureRequest(ctx context.Context, in state.Incoming) (*state.Request, error) {
	proven := slices.DeleteFunc(t.allProven(), func(p gate.Proven) bool { return slices.Contains(in.Reverted, p.Unit) })
	failure, failed, err := t.firstFailure(ctx, gate.Merge{Commit: in.Commit, Head: in.Base, Checks: t.state().Checks, Proven: proven})
	if err != nil || !failed {
		return nil, err
	}
	const task = "The commits of %s were merged into this work without a conflict, but now %s. Make the two work together, " +
		"and undo neither.\n\n%s"
	request := &state.Request{
		What: approval.Title("Mend what broke with the commits of " + in.From),
		Text: fmt.Sprintf(task, in.From, failure.Message, failure.Output),
	}
	for _, p := range proven {
		if strings.Contains(failure.Message, "`"+p.Command+"`") {
			request.Verify = []string{p.Command}
		}
	}
	return request, nil
}

// firstFailure finds the first command that passes without a change, and fails with it.
func (t *Tick) firstFailure(ctx context.Context, change gate.Merge) (failure state.Finding, failed bool, err error) {
	findings, err := t.Gate.ProveMerge(ctx, change)
	if setup, ok := errors.AsType[*gate.SetupError](err); ok {
		return setup.Finding, true, nil
	}
	if red := state.Only(findings, state.Red); err == nil && len(red) > 0 {
		return red[0], true, nil
	}
	return failure, false, err
}

// asMerge is the commit that lands for an attempt that resolved conflicts: its files, as the merge itself.
// So no commit on the branch has conflict markers. It is "" for any other attempt.
func (a *Attempt) asMerge(open *state.Attempt) (string, error) {
	run, repo := a.Tick.state(), a.Tick.Slot.Repo
	in := run.Incoming
	if in == nil || in.Unit != open.Unit || !in.Conflicted {
		return "", nil
	}
	message := a.Tick.CommitMessage(run.Unit(open.Unit))
	commit, err := repo.Make(git.Revision{Tree: repo.Tree(open.Commit), Parents: []string{in.Base, in.Source}, Message: message}, false)
	if err != nil {
		return "", err
	}
	return commit, repo.Keep(git.RunRef(run.ID, "resolved"), commit)
}
