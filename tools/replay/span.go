package main

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
)

// span is a line of commits, oldest first, and the commit that they stand on.
type span struct {
	base    string
	commits []string
}

// readSpan follows first parents, so a merge counts as one commit. A repository's first commit is never replayed: the run
// needs something to start from. A limit of zero means all.
func readSpan(folder, revisions string, limit int) (span, error) {
	args := []string{"-C", folder, "rev-list", "--first-parent", "--min-parents=1", "--parents", "--reverse"}
	if limit > 0 {
		args = append(args, fmt.Sprint("--max-count=", limit))
	}
	var complaint strings.Builder
	cmd := exec.Command("git", append(args, "--end-of-options", revisions, "--")...)
	cmd.Stderr = &complaint
	output, err := cmd.Output()
	if err != nil {
		return span{}, fmt.Errorf("cannot list %s in %s: %w\n%s", revisions, folder, err, &complaint)
	}
	var s span
	for line := range strings.Lines(string(output)) {
		commitAndParents := strings.Fields(line)
		if s.base == "" {
			s.base = commitAndParents[1]
		}
		s.commits = append(s.commits, commitAndParents[0])
	}
	if len(s.commits) == 0 {
		return span{}, fmt.Errorf("%s has no commit to replay in %s", folder, revisions)
	}
	return s, nil
}

// place is where the commit with this hash, or the start of it, stands in the span, or -1.
func (s span) place(hash string) int {
	return slices.IndexFunc(s.commits, func(commit string) bool { return strings.HasPrefix(commit, hash) })
}
