package git

import (
	"context"
	"os/exec"
	"path/filepath"

	"oac-guard/state/home"
)

// Fetch clones the latest commit of another repository into dir, and names that commit.
func Fetch(ctx context.Context, url, dir string) (commit string, err error) {
	if err := outside(ctx, "", "clone", "--quiet", "--depth=1", "--", url, dir); err != nil {
		return "", err
	}
	clone := Repo{Checkout: home.Checkout{Root: dir, GitDir: filepath.Join(dir, ".git")}}
	return clone.Resolve("HEAD"), nil
}

// outside runs a git that belongs to no repository yet, in dir or else in the current folder.
func outside(ctx context.Context, dir string, args ...string) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, "git", append([]string{"-c", "core.hooksPath=/dev/null"}, args...)...)
	cmd.Dir = dir
	cmd.Env = new(Repo).environ()
	_, err := output(cmd, args[0])
	return err
}
