package loop

import (
	"cmp"
	"errors"
	"slices"

	"oac-guard/guards"
	"oac-guard/loop/git"
	"oac-guard/state"
	"oac-guard/state/hint"
)

// bring puts the run's work up to a commit into the checkout's files, beside the owner's own changes, and gives
// a commit of the result. unit names the unit that is about to be handed out, if any.
func bring(repo *git.Repo, run *state.Run, commit, unit string) (string, error) {
	here, from := run.Here, run.Here.Shown.Commit
	// Work that was given up stays in the checkout, since the owner's own edits may be among it.
	if last := run.Unit(here.Unit); last != nil && here.Left != "" && (last.Commit != "" || last.ID == unit) {
		from = here.Left
	}
	now, err := workingCommit(repo)
	if err != nil {
		return "", err
	}
	news, err := repo.Between(from, commit, "News\n")
	if err != nil {
		return "", err
	}
	wanted, conflicts, err := repo.Replay(news, now.Commit, "The working tree\n")
	switch {
	case err != nil:
		return "", err
	case len(conflicts) > 0:
		return "", hint.Errorf("the run's work conflicts with changes in the checkout, in %s", conflicts[0]).
			Then("the user can stash those, or go on outside the checkout with `oac-guard run`")
	}
	return wanted, repo.Apply(state.Work{Base: now.Commit, Commit: wanted})
}

// take commits, on the attempt's base, what has changed in the checkout since its unit was handed out.
// It fails where that cannot be told from the owner's own changes.
func (a *attempt) take() (string, error) {
	run, open, repo := a.State(), a.open(), a.slot.Repo
	text := message(run, run.Unit(open.Unit).Spec)
	changes, err := a.sessionChanges()
	if err != nil {
		return "", err
	}
	commit, conflicts, err := repo.Replay(changes, run.Here.Shown.Commit, text)
	if err != nil {
		return "", err
	}
	if len(conflicts) > 0 {
		return "", entangled{hint.Errorf("your change to %s rests on the user's uncommitted work there, which is not the run's to commit", conflicts[0]).
			Then("undo that part, or run `oac-guard submit --blocked \"the reason\"`")}
	}
	work, err := repo.Between(run.Here.Shown.Base, commit, text)
	if err == nil {
		// Markers of a conflict with a newer base are the gate's to find.
		commit, _, err = repo.Replay(work, open.Base, text)
	}
	if err != nil {
		return "", err
	}
	return commit, a.keep(a.serial, open.Unit, "", state.Work{Base: open.Base, Commit: commit})
}

// entangled is the error of work that cannot be taken without some of the owner's.
type entangled struct{ error }

func (e entangled) Unwrap() error { return e.error }

// sessionChanges leaves out the plan and the settings. In their own checkout, those are the owner's to edit.
func (a *attempt) sessionChanges() (work state.Work, err error) {
	repo := a.slot.Repo
	work.Base = a.State().Here.Before
	if work.Commit, err = repo.Working(work.Base, guards.IsSecretFile); err != nil {
		return work, err
	}
	diff, err := repo.Diff(work)
	var restored []git.Entry
	for _, c := range diff.Changes {
		if path := cmp.Or(c.Old.Path, c.New.Path); guards.Covers(guards.HostSettings, path) || slices.Contains(a.terms.PlanFiles, path) {
			c.Old.Path = path
			restored = append(restored, c.Old)
		}
	}
	if err != nil || len(restored) == 0 {
		return work, err
	}
	tree, err := repo.Edit(work.Commit, restored)
	if err != nil {
		return work, err
	}
	return repo.Between(work.Base, tree, "The session's work\n")
}

// mergeHere moves the owner's branch to the tip, where the checkout's files hold the run's work already.
func (l *Loop) mergeHere(repo *git.Repo, head string) error {
	run := l.State()
	if _, err := bring(repo, run, run.Tip, ""); err != nil {
		return err
	}
	here := run.Here
	here.Shown, here.Unit, here.Before, here.Left = state.Work{Base: run.Tip, Commit: run.Tip}, "", "", ""
	return errors.Join(repo.Advance(head, run.Tip), l.record(state.Event{HereChanged: &here}))
}
