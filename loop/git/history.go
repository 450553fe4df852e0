package git

import (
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
