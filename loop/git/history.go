package git

import (
	"slices"
	"strings"
)

// Message is a commit's message.
func (r *Repo) Message(commit string) (string, error) {
	return r.git("log", "-1", "--no-show-signature", "--encoding=UTF-8", "--format=%B", commit, "--")
}

// Since lists the commits that head has and base lacks.
func (r *Repo) Since(base, head string) ([]string, error) {
	out, err := r.git("rev-list", head, "^"+base, "--")
	return strings.Fields(out), err
}

// Contains reports whether other is commit or one of its ancestors.
func (r *Repo) Contains(commit, other string) bool {
	_, err := r.git("merge-base", "--is-ancestor", other, commit)
	return err == nil
}

// Fork is the commit at which two revisions parted, or "".
func (r *Repo) Fork(a, b string) string {
	commit, _ := r.git("merge-base", "--end-of-options", a, b)
	return commit
}

// Trunk is the commit of the branch that work is merged into, or "".
func (r *Repo) Trunk() string {
	for _, name := range []string{"origin/HEAD", "main", "master", "origin/main", "origin/master", "trunk", "develop"} {
		if commit := r.Resolve(name); commit != "" {
			return commit
		}
	}
	return ""
}

// Revision is one commit, with what it takes to make it again elsewhere.
type Revision struct {
	ID      string
	Tree    string
	Parents []string
	Author  Identity
	// Date is the author's, in git's raw form.
	Date    string
	Message string
}

// Subject is the first line of the message.
func (v Revision) Subject() string {
	subject, _, _ := strings.Cut(v.Message, "\n")
	return subject
}

// Trailer is the value of the message's last line that starts with "KEY: ", or "".
func (v Revision) Trailer(key string) string {
	value := ""
	for line := range strings.Lines(v.Message) {
		if rest, found := strings.CutPrefix(line, key+": "); found {
			value = strings.TrimSpace(rest)
		}
	}
	return value
}

// Log lists the commits that some of rev-list's arguments select, each after its parents.
func (r *Repo) Log(selection ...string) ([]Revision, error) {
	const format, lines = "--format=%H%n%T%n%P%n%an%n%ae%n%ad%n%B%x00", 7
	args := []string{"rev-list", "--topo-order", "--reverse", "--no-commit-header", "--encoding=UTF-8", "--date=raw", format}
	out, err := r.git(slices.Concat(args, selection, []string{"--"})...)
	var revisions []Revision
	for _, record := range fields(out) {
		parts := strings.SplitN(strings.TrimLeft(record, "\n"), "\n", lines)
		if len(parts) < lines {
			continue
		}
		revisions = append(revisions, Revision{
			ID: parts[0], Tree: parts[1], Parents: strings.Fields(parts[2]),
			Author: Identity{Name: parts[3], Email: parts[4]}, Date: parts[5], Message: parts[6],
		})
	}
	return revisions, err
}

// Make commits a revision. Without a date, its author is the repository's and the time is now.
func (r *Repo) Make(v Revision, signed bool) (string, error) {
	signing := "--no-gpg-sign"
	if signed {
		signing = "--gpg-sign"
	}
	c := call{
		args:      append([]string{"commit-tree", signing, v.Tree}, parentOptions(v.Parents)...),
		stdin:     strings.NewReader(v.Message),
		settings:  settings{inUTF8},
		mayPrompt: signed,
	}
	if v.Date != "" {
		c.env = []string{"GIT_AUTHOR_NAME=" + v.Author.Name, "GIT_AUTHOR_EMAIL=" + v.Author.Email, "GIT_AUTHOR_DATE=@" + v.Date}
	}
	commit, err := r.do(c)
	if err != nil {
		return "", err
	}
	return commit, r.hold(commit)
}

// Signs reports whether the owner signs their commits.
func (r *Repo) Signs() (bool, error) {
	value, err := r.git("config", "--type=bool", "--default=false", "commit.gpgSign")
	return value == "true", err
}

// Dropped lists the commits that a branch once had and has no more, as far as its log remembers.
func (r *Repo) Dropped(branch string) ([]string, error) {
	ref := BranchRef(branch)
	earlier, err := r.git("rev-list", "--walk-reflogs", ref, "--")
	if err != nil || earlier == "" {
		return nil, err
	}
	out, err := r.do(call{args: []string{"rev-list", "--stdin"}, stdin: strings.NewReader(earlier + "\n^" + ref + "\n")})
	return strings.Fields(out), err
}

// IsFetched reports whether a commit is on a remote's branch or under a tag, as far as this clone knows.
func (r *Repo) IsFetched(commit string) bool {
	refs, _ := r.git("for-each-ref", "--count=1", "--contains", commit, "refs/remotes", "refs/tags")
	return refs != ""
}

// IsSigned reports whether a commit carries a signature, good or not.
func (r *Repo) IsSigned(commit string) bool {
	text, _ := r.git("cat-file", "commit", commit) // One that is missing has none.
	headers, _, _ := strings.Cut(text, "\n\n")
	return strings.Contains(headers, "\ngpgsig")
}
