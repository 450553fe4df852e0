package home

import (
	"os"
	"path/filepath"
	"strings"

	"oac-guard/state/hint"
)

// Checkout is a git working tree. It is found without starting git, which would cost more than a whole hook call.
type Checkout struct {
	Root   string
	GitDir string // of this working tree; a linked worktree has its own
}

// FindCheckout finds the working tree that holds dir.
func FindCheckout(dir string) (Checkout, error) {
	start, err := filepath.Abs(dir)
	if err == nil {
		start, err = filepath.EvalSymlinks(start)
	}
	if err != nil {
		return Checkout{}, hint.Errorf("cannot open the folder: %w", err).Then("name the repository with -C DIR")
	}
	checkout, found := Enclosing(AsOnDisk(start))
	if !found {
		return checkout, hint.Errorf("%s is not in a git repository", start).Then("run `git init` there, or name a repository with -C DIR")
	}
	return checkout, nil
}

// Enclosing is FindCheckout for an absolute path without links, which need not exist.
func Enclosing(path string) (Checkout, bool) {
	for root := path; ; root = filepath.Dir(root) {
		if gitDir, ok := gitDirOf(root); ok {
			return Checkout{Root: root, GitDir: gitDir}, true
		}
		if root == filepath.Dir(root) {
			return Checkout{}, false
		}
	}
}

func gitDirOf(root string) (string, bool) {
	dotGit := filepath.Join(root, ".git")
	info, err := os.Stat(dotGit)
	if err != nil {
		return "", false
	}
	if info.IsDir() {
		return dotGit, true
	}
	// In a linked worktree or a submodule, .git is a file that names the folder.
	link, _ := os.ReadFile(dotGit)
	gitDir, ok := strings.CutPrefix(strings.TrimSpace(string(link)), "gitdir: ")
	if !filepath.IsAbs(gitDir) {
		gitDir = filepath.Join(root, gitDir)
	}
	return gitDir, ok
}

// Private is oac-guard's folder in the checkout's git directory.
func (c Checkout) Private() string { return filepath.Join(c.GitDir, "oac-guard") }

// Relative is a path from the root of the checkout, with links resolved. One that lies outside comes back absolute.
func (c Checkout) Relative(path string) string {
	path, _ = filepath.Abs(path) // Without a working folder, no checkout was found.
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = AsOnDisk(resolved)
	}
	if inside, err := filepath.Rel(c.Root, path); err == nil && filepath.IsLocal(inside) {
		return inside
	}
	return path
}
