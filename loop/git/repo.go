// Package git owns every call to the git program. All of them go through the owner's git directory, with its hooks
// and monitors off. None runs in the git directory of a workspace, which an agent may have changed.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"oac-guard/state/hint"
	"oac-guard/state/home"
)

const timeout = 30 * time.Minute

// Repo is the owner's repository, or that of one of its submodules.
type Repo struct {
	home.Checkout
	// Author is named in oac-guard's commits.
	Author Identity
	// Lock is inherited by each git, so that a git which outlives a killed tick holds up the next one.
	Lock *os.File
	// Holder, if set, is a ref whose log holds every commit that Commit makes, so that `git gc` drops none.
	Holder string

	// settings are read when they are first needed.
	settings settings
}

// Identity is a commit's author.
type Identity struct {
	Name  string `json:"name"`
	Email string `json:"email"`
}

// Environ is the environment without the variables that would point git at another repository.
func Environ() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		switch name {
		case "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX", "GIT_NAMESPACE":
			return true
		}
		return false
	})
}

// call is one run of git.
type call struct {
	args []string
	// tree and index replace the checkout's own.
	tree, index string
	// settings override the owner's.
	settings []setting
	env      []string
	stdin    io.Reader
	// stdout and stderr, if set, get what git prints.
	stdout, stderr io.Writer
	// magicPaths lets a path start with magic such as ":(exclude)".
	magicPaths bool
	// mayPrompt leaves git on the terminal, where a signing program asks for its passphrase.
	mayPrompt bool
}

// Error is git's own account of a failure.
type Error struct {
	Command string
	Exit    int
	Stderr  string
}

func (e *Error) Error() string { return fmt.Sprintf("git %s failed: %s", e.Command, e.Stderr) }

// saidNo reports whether git ran and answered with status 1, as its queries do for "no".
func saidNo(err error) bool {
	failed, ok := errors.AsType[*Error](err)
	return ok && failed.Exit == 1
}

// alwaysSet keeps git from starting anything by itself.
var alwaysSet = []setting{
	{"core.hooksPath", "/dev/null"},
	{"core.fsmonitor", "false"},
	{"core.quotePath", "false"},
	{"gc.auto", "0"},
	{"maintenance.auto", "false"},
	{"submodule.recurse", "false"},
	// The journal will name these objects, so they must reach the disk first.
	{"core.fsync", "loose-object"},
}

// forOwnIndex makes an index of oac-guard's one plain file that describes every path.
var forOwnIndex = []setting{
	{"core.sparseCheckout", "false"},
	{"core.splitIndex", "false"},
	{"core.untrackedCache", "false"},
	{"core.ignoreStat", "false"},
	{"core.safecrlf", "false"},
	{"advice.addEmbeddedRepo", "false"},
	// One for each core, where there are many files to write.
	{"checkout.workers", "0"},
}

func (r *Repo) command(ctx context.Context, c call) *exec.Cmd {
	dir := r.Root
	if c.tree != "" {
		dir = c.tree
	}
	env := append(r.environ(), "GIT_DIR="+r.GitDir, "GIT_WORK_TREE="+dir)
	overrides := alwaysSet
	if c.index != "" {
		env = append(env, "GIT_INDEX_FILE="+c.index)
		overrides = slices.Concat(overrides, forOwnIndex)
	}
	options := []string{"--no-optional-locks", "--no-replace-objects"}
	if !c.magicPaths {
		options = append(options, "--literal-pathspecs")
	}
	for i, override := range slices.Concat(overrides, c.settings) {
		if !strings.Contains(override.key, "=") {
			options = append(options, "-c", override.key+"="+override.value)
			continue
		}
		// A filter's name may hold "=", at which -c would cut it.
		variable := fmt.Sprintf("OAC_GIT_SETTING_%d", i)
		options = append(options, "--config-env="+override.key+"="+variable)
		env = append(env, variable+"="+override.value)
	}
	env = append(env, c.env...)
	cmd := exec.CommandContext(ctx, "git", append(options, c.args...)...)
	cmd.Dir = dir
	cmd.Env = env
	cmd.Stdin = c.stdin
	cmd.Stdout = c.stdout
	cmd.Stderr = c.stderr
	// An agent for keys that such a git starts would hold the lock for good.
	if r.Lock != nil && !c.mayPrompt {
		cmd.ExtraFiles = []*os.File{r.Lock}
	}
	// Ctrl-C must not cut git short: the tick still has work to save.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: !c.mayPrompt}
	return cmd
}

func (r *Repo) environ() []string {
	env := append(Environ(), "LC_ALL=C", "GIT_TERMINAL_PROMPT=0")
	if r.Author.Name == "" {
		return env
	}
	return append(env,
		"GIT_AUTHOR_NAME="+r.Author.Name, "GIT_AUTHOR_EMAIL="+r.Author.Email,
		"GIT_COMMITTER_NAME="+r.Author.Name, "GIT_COMMITTER_EMAIL="+r.Author.Email)
}

func (r *Repo) do(c call) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	return output(r.command(ctx, c), c.args[0])
}

func (r *Repo) git(args ...string) (string, error) { return r.do(call{args: args}) }

// output runs a git, and gives what it printed without the last line break.
func output(cmd *exec.Cmd, name string) (string, error) {
	var stdout, stderr bytes.Buffer
	if cmd.Stdout == nil {
		cmd.Stdout = &stdout
	}
	if cmd.Stderr == nil {
		cmd.Stderr = &stderr
	} else {
		cmd.Stderr = io.MultiWriter(cmd.Stderr, &stderr)
	}
	err := cmd.Run()
	if errors.Is(err, exec.ErrNotFound) {
		return "", hint.Errorf("git is not on PATH").Then("install git 2.38 or later")
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = &Error{Command: name, Exit: exit.ExitCode(), Stderr: strings.TrimSpace(stderr.String())}
	}
	return strings.TrimSuffix(stdout.String(), "\n"), err
}

// fields splits the output of a command run with -z.
func fields(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}

// pathList is the input of a command run with -z --stdin.
func pathList(paths []string) io.Reader { return strings.NewReader(strings.Join(paths, "\x00")) }

// commonDir holds the objects and refs that all working trees share.
func (r *Repo) commonDir() string {
	link, _ := os.ReadFile(filepath.Join(r.GitDir, "commondir")) // Only a linked worktree has one.
	dir := strings.TrimSpace(string(link))
	if filepath.IsAbs(dir) {
		return dir
	}
	return filepath.Join(r.GitDir, dir)
}
