package git

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// Upstream is where a branch of the owner's is shared.
type Upstream struct {
	// Remote has the branch, under the name Branch. PushRemote is where the owner pushes, which is another for a fork.
	Remote, Branch, PushRemote string
}

// UpstreamOf follows the owner's config. Without any, it takes origin or the only remote. Remote is "" if there is none.
func (r *Repo) UpstreamOf(branch string) (Upstream, error) {
	config, err := r.config()
	if err != nil {
		return Upstream{}, err
	}
	var remotes []string
	for _, s := range config {
		if section, name, variable := s.parts(); section == "remote" && variable == "url" && !slices.Contains(remotes, name) {
			remotes = append(remotes, name)
		}
	}
	upstream := Upstream{Branch: branch}
	switch tracked := config.get("branch." + branch + ".remote"); {
	case slices.Contains(remotes, tracked):
		upstream.Remote = tracked
		upstream.Branch = cmp.Or(strings.TrimPrefix(config.get("branch."+branch+".merge"), BranchRef("")), branch)
	case slices.Contains(remotes, "origin"):
		upstream.Remote = "origin"
	case len(remotes) == 1:
		upstream.Remote = remotes[0]
	}
	upstream.PushRemote = cmp.Or(config.get("branch."+branch+".pushremote"), config.get("remote.pushdefault"), upstream.Remote)
	return upstream, nil
}

// Addresses gives a remote's address as the owner wrote it, and as their url.*.insteadOf rewrites it.
func (r *Repo) Addresses(remote string) []string {
	config, _ := r.config()                                  // The next git reports a broken config.
	rewritten, _ := r.git("remote", "get-url", "--", remote) // An unknown remote has none.
	return []string{config.get("remote." + remote + ".url"), rewritten}
}

// RemoteBranch asks a remote where a branch is. It is "" if there is no such branch.
func (r *Repo) RemoteBranch(remote, branch string) (string, error) {
	out, err := r.do(call{args: []string{"ls-remote", "--", remote, BranchRef(branch)}, mayPrompt: true})
	for line := range strings.SplitSeq(out, "\n") {
		if commit, ref, _ := strings.Cut(line, "\t"); ref == BranchRef(branch) {
			return commit, err
		}
	}
	return "", err
}

// FetchBranch brings the owner's record of one remote branch up to date, and gives its short name, such as origin/main.
func (r *Repo) FetchBranch(remote, branch string) (string, error) {
	tracking := plumbing.NewRemoteReferenceName(remote, branch)
	_, err := r.do(call{mayPrompt: true, args: []string{
		"fetch", "--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head", "--no-recurse-submodules",
		"--", remote, "+" + BranchRef(branch) + ":" + tracking.String(),
	}})
	return remote + "/" + branch, err
}

// Push moves a remote's branch to a commit, if it still is at from, which is "" for a new branch.
func (r *Repo) Push(remote, branch, from, commit string) error {
	// Git LFS uploads from a hook, and no hook runs.
	if stored, _ := filepath.Glob(filepath.Join(r.commonDir(), "lfs", "objects", "*")); len(stored) > 0 {
		if _, err := r.do(call{args: []string{"lfs", "push", remote, commit}, mayPrompt: true}); err != nil {
			return err
		}
	}
	ref := BranchRef(branch)
	_, err := r.do(call{mayPrompt: true, args: []string{
		"push", "--quiet", "--no-follow-tags", "--recurse-submodules=no",
		"--force-with-lease=" + ref + ":" + from, "--", remote, commit + ":" + ref,
	}})
	return err
}
