package live

import (
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"oac-guard/loop/git"
	"oac-guard/state"
)

// InTipQueue does work that moves the tip. Such work takes turns, and each starts from the latest state.
func (r *Run) InTipQueue(work func() error) error {
	queue := flock.New(filepath.Join(r.Journal.Dir, "merge.lock"))
	lockErr := queue.Lock()
	defer func() { _ = queue.Close() }()
	// This comes first, since a state folder that is gone also fails the lock.
	if err := r.Journal.Refresh(); err != nil {
		return err
	}
	if lockErr != nil {
		return lockErr
	}
	return work()
}

// publishedFile holds the tip that the branch was last moved to.
func (r *Run) publishedFile() string { return filepath.Join(r.Journal.Dir, "published") }

// Published reports whether the branch was moved to the tip.
func (r *Run) Published() bool { return r.LastPublished() == r.State().Tip }

// LastPublished is the tip that the branch was last moved to, or "".
func (r *Run) LastPublished() string {
	last, _ := os.ReadFile(r.publishedFile()) // There is none before the first move.
	return string(last)
}

// Publish moves the run's branch to the tip, or notes why it stays behind.
func (r *Run) Publish(repo *git.Repo) error {
	run := r.State()
	behind, err := repo.Publish(run.ID, run.Branch, r.LastPublished(), run.Tip)
	if err != nil {
		return err
	}
	if behind == "" {
		return os.WriteFile(r.publishedFile(), []byte(run.Tip), 0o600)
	}
	if run.Noted(state.RuleBranchBehind) {
		return nil
	}
	note := state.Notef(state.RuleBranchBehind, "%s could not follow the run, as %s; all proven work is at %s, which `oac-guard merge` uses",
		run.Branch, behind, git.RunRef(run.ID, "tip"))
	return r.Record(Events(state.Event{Noted: &note}))
}
