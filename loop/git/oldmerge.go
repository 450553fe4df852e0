package git

import (
	"context"
	"errors"
	"os/exec"
	"strings"

	"oac-guard/state/hint"
)

// Merge brings a commit into the checkout's branch as the owner's own `git merge` would, hooks included.
// It changes nothing unless it succeeds.
func (r *Repo) Merge(commit, message string, flags ...string) error {
	dirty, err := r.Uncommitted(false)
	if err != nil {
		return err
	}
	if len(dirty) > 0 {
		return hint.Errorf("the checkout has uncommitted changes, such as %s", dirty[0]).Then("commit or stash them, then merge again")
	}
	if r.merging() {
		return hint.Errorf("the checkout is in the middle of a merge").Then("finish or abort it, then merge again")
	}
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	args := append([]string{"merge", "--no-edit", "--no-overwrite-ignore", "-m", message}, flags...)
	cmd := exec.CommandContext(ctx, "git", append(args, commit)...)
	cmd.Dir, cmd.Env = r.Root, r.environ()
	said, err := output(cmd, "merge")
	if err == nil {
		return nil
	}
	if r.merging() {
		if _, abortErr := r.git("merge", "--abort"); abortErr != nil {
			return abortErr
		}
	}
	if _, conflict, found := strings.Cut(said, "CONFLICT "); found {
		conflict, _, _ = strings.Cut(conflict, "\n")
		err = errors.New("the work conflicts with your branch " + conflict)
	}
	return hint.Errorf("%w", err).Then("the checkout is as it was; to resolve this by hand, run `git merge %s`", commit[:12])
}

func (r *Repo) merging() bool {
	_, err := r.git("rev-parse", "--quiet", "--verify", "MERGE_HEAD")
	return err == nil
}
