package facts

import (
	"context"
	"os"
	"os/exec"
	"path"
	"time"
)

// gitTimeout is well inside the time that a host gives a hook.
const gitTimeout = 3 * time.Second

// Uncommitted reports whether a file is changed or untracked, or a folder holds such. Where git cannot tell, any file counts.
func Uncommitted(file string) bool {
	dir := file
	name := "."
	if IsFile(file) {
		dir, name = path.Split(file)
	}
	changes, err := askGit(dir, "--literal-pathspecs", "status", "--porcelain", "--untracked-files=normal", "--", name)
	if err != nil {
		entries, _ := os.ReadDir(dir)
		return len(entries) > 0
	}
	return changes != ""
}

// IsRevision reports whether git in dir takes a name for a branch, a tag or a commit.
func IsRevision(dir, name string) bool {
	_, err := askGit(dir, "rev-parse", "--quiet", "--verify", "--end-of-options", name+"^{commit}")
	return err == nil
}

// askGit runs a query that takes no lock and starts no file monitor.
func askGit(dir string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), gitTimeout)
	defer cancel()
	args = append([]string{"--no-optional-locks", "-c", "core.fsmonitor=false"}, args...)
	git := exec.CommandContext(ctx, "git", args...)
	git.Dir = dir
	output, err := git.Output()
	return string(output), err
}
