package loop

import (
	"oac-guard/loop/git"
	"oac-guard/loop/live"
	"oac-guard/loop/session"
	"oac-guard/state/hint"
)

// Merge brings the proven work into the checkout's branch, and names that branch. It never merges over uncommitted work.
func Merge(r *live.Run) (into string, err error) {
	if err := r.OwnerOnly(); err != nil {
		return "", err
	}
	if err := r.Undamaged(); err != nil {
		return "", err
	}
	run, repo := r.State(), r.Repo()
	head, branch, err := repo.Head()
	switch {
	case err != nil:
		return "", err
	case run.Tip == run.Base:
		return "", hint.Errorf("the run has no proven work to merge").Then("see where it stands with `oac-guard status`")
	case branch == "":
		return "", hint.Errorf("the checkout is on no branch").Then("switch to the branch that is to get the work")
	}
	var flags []string
	if branch == run.From && head != "" && !repo.Contains(head, run.Base) {
		// A run in a repository with no commit has a root of its own.
		flags = append(flags, "--allow-unrelated-histories")
	}
	repo = &git.Repo{Checkout: r.Checkout, Author: repo.Identity()}
	if err = repo.Merge(run.Tip, "Merge "+run.Branch, flags...); err == nil {
		return branch, nil
	}
	uncommitted, _ := repo.Uncommitted(true)
	filesHoldWork := len(uncommitted) > 0 && run.Here.Allowed() && run.Here.Handed == 0
	fastForward := branch == run.From && (head == "" || repo.Contains(run.Tip, head))
	if filesHoldWork && fastForward {
		return branch, session.Merge(r, repo, head)
	}
	return branch, err
}
