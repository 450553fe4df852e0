package session

import (
	"cmp"
	"slices"

	"oac-guard/guards"
	"oac-guard/loop/git"
	"oac-guard/loop/live"
	"oac-guard/loop/tick"
	"oac-guard/state"
	"oac-guard/state/hint"
)

// bring puts the run's work up to a commit into the checkout's files, beside the owner's own changes, and gives
// a commit of the result. unit names the unit that is about to be handed out, if any.
func bring(repo *git.Repo, run *state.Run, commit, unit string) (string, error) {
	now, err := repo.WorkingOnHead(guards.IsSecretFile)
	if err != nil {
		return "", err
	}
	news, err := repo.Between(broughtSoFar(run, unit), commit, "News\n")
	if err != nil {
		return "", err
	}
	wanted, conflicts, err := repo.Replay(news, now.Commit, "The working tree\n")
	if err != nil {
		return "", err
	}
	if len(conflicts) > 0 {
		return "", hint.Errorf("the run's work conflicts with changes in the checkout, in %s", conflicts[0]).
			Then("the user can stash those, or go on outside the checkout with `oac-guard run`")
	}
	return wanted, repo.Apply(state.Work{Base: now.Commit, Commit: wanted})
}

// broughtSoFar is the run's work that the checkout's files hold. Work that was given up does not count as the run's,
// and so stays in the checkout, since the owner's own edits may be among it.
func broughtSoFar(run *state.Run, nextUnit string) string {
	last := run.Unit(run.Here.Unit)
	stillTheRuns := last != nil && (last.Commit != "" || last.ID == nextUnit)
	if stillTheRuns && run.Here.Left != "" {
		return run.Here.Left
	}
	return run.Here.Shown.Commit
}

// take commits, on the attempt's base, what has changed in the checkout since its unit was handed out.
// It fails where that cannot be told from the owner's own changes.
func take(t *tick.Tick, open *state.Attempt) (string, error) {
	run, repo := t.Run.State(), t.Slot.Repo
	message := live.CommitMessage(run, run.Unit(open.Unit).Spec)
	changes, err := sessionChanges(t)
	if err != nil {
		return "", err
	}
	onShown, conflicts, err := repo.Replay(changes, run.Here.Shown.Commit, message)
	if err != nil {
		return "", err
	}
	if len(conflicts) > 0 {
		cause := hint.Errorf("your change to %s rests on the user's uncommitted work there, which is not the run's to commit", conflicts[0])
		return "", entangled{cause.Then("undo that part, or run `oac-guard submit --blocked \"the reason\"`")}
	}
	work, err := repo.Between(run.Here.Shown.Base, onShown, message)
	if err != nil {
		return "", err
	}
	// Markers of a conflict with a newer base are the gate's to find.
	commit, _, err := repo.Replay(work, open.Base, message)
	if err != nil {
		return "", err
	}
	return commit, t.Keep(open.Serial, open.Unit, "", state.Work{Base: open.Base, Commit: commit})
}

// entangled is the error of work that cannot be taken without some of the owner's.
type entangled struct{ error }

func (e entangled) Unwrap() error { return e.error }

// sessionChanges leaves out the plan and the settings. In their own checkout, those are the owner's to edit.
func sessionChanges(t *tick.Tick) (work state.Work, err error) {
	repo := t.Slot.Repo
	work.Base = t.Run.State().Here.Before
	if work.Commit, err = repo.Working(work.Base, guards.IsSecretFile); err != nil {
		return work, err
	}
	diff, err := repo.Diff(work)
	if err != nil {
		return work, err
	}
	var restored []git.Entry
	for _, c := range diff.Changes {
		path := cmp.Or(c.Old.Path, c.New.Path)
		if guards.Covers(guards.HostSettings, path) || slices.Contains(t.Approved.PlanFiles, path) {
			c.Old.Path = path
			restored = append(restored, c.Old)
		}
	}
	if len(restored) == 0 {
		return work, nil
	}
	tree, err := repo.Edit(work.Commit, restored)
	if err != nil {
		return work, err
	}
	return repo.Between(work.Base, tree, "The session's work\n")
}

// Merge moves the owner's branch from head to the tip, where the checkout's files hold the run's work already.
func Merge(r *live.Run, repo *git.Repo, head string) error {
	run := r.State()
	if _, err := bring(repo, run, run.Tip, ""); err != nil {
		return err
	}
	here := state.Here{Building: run.Here.Building, Session: run.Here.Session, Shown: state.Work{Base: run.Tip, Commit: run.Tip}}
	if err := r.Record(live.Events(state.Event{HereChanged: &here})); err != nil {
		return err
	}
	return repo.Advance(head, run.Tip)
}
