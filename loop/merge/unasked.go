package merge

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"oac-guard/guards/lang"
)

// mayMergeUnasked says why auto_merge leaves the work to the owner's own `merge`, if it does.
func (r Request) mayMergeUnasked(into target) error {
	if into.branch != r.Run.From {
		return fmt.Errorf("the checkout is on %s", into.branch)
	}
	if !r.isAsTheRunLeftIt(into) {
		return fmt.Errorf("%s has moved on by itself", into.branch)
	}
	helpers, err := r.Repo.Helpers()
	if err != nil {
		return err
	}
	for _, command := range helpers {
		if r.mayRunProjectCode(command) {
			return fmt.Errorf("git runs `%s` in the checkout with no sandbox, and that could then be an agent's code", command)
		}
	}
	return nil
}

func (r Request) isAsTheRunLeftIt(into target) bool {
	expected := r.Run.Base
	if r.Run.Merged != nil {
		expected = r.Run.Merged.Commit
	}
	// The owner may have caught up with `git merge`.
	return into.start == expected || (r.Repo.Contains(into.start, expected) && r.Repo.Contains(r.Run.Tip, into.start))
}

// mayRunProjectCode reports whether a command names a file of the checkout's, as `sh tools/strip.sh` does,
// or a language's tool, which finds code there by itself, as `python -m strip` and `npm run strip` do.
func (r Request) mayRunProjectCode(command string) bool {
	isSeparator := func(char rune) bool { return strings.ContainsRune(" \t\n\"'`;|&<>()=$", char) }
	for _, word := range strings.FieldsFunc(command, isSeparator) {
		program := strings.TrimRight(filepath.Base(word), "0123456789.")
		if slices.Contains(append(lang.Programs(), "make", "just", "task", "mise"), program) {
			return true
		}
		// The path may follow a variable, or the checkout's own.
		name := filepath.Clean(strings.TrimLeft(strings.TrimPrefix(word, r.Repo.Root), "/"))
		_, afterVariable, _ := strings.Cut(name, "/")
		if r.isProjectFile(name) || r.isProjectFile(afterVariable) {
			return true
		}
	}
	return false
}

func (r Request) isProjectFile(name string) bool {
	if !filepath.IsLocal(name) || strings.HasPrefix(name, ".git/") {
		return false
	}
	info, err := os.Stat(filepath.Join(r.Repo.Root, name))
	return err == nil && !info.IsDir()
}
