package git

import "oac-guard/state"

// WorkingOnHead is Working on the checkout's HEAD, or on a new root in a repository with no commit.
func (r *Repo) WorkingOnHead(skip func(path string) bool) (work state.Work, err error) {
	if work.Base, _, err = r.Head(); err != nil {
		return work, err
	}
	if work.Base == "" {
		if work.Base, err = r.EmptyRoot(); err != nil {
			return work, err
		}
	}
	work.Commit, err = r.Working(work.Base, skip)
	return work, err
}
