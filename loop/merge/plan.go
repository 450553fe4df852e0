package merge

import (
	"slices"

	"oac-guard/loop/git"
	"oac-guard/state/plan"
)

// Plan is the run's plan. The run only ticks it and files it away, so where the owner has a version of their own,
// committed or not, that version is ticked and filed away.
type Plan struct {
	Approved plan.Source
	// Files are the paths in the checkout, in the order of the source's files. A plan outside it has none.
	Files []PlanFile
}

// PlanFile is where one file of the plan lies.
type PlanFile struct {
	Path string
	// Filed is its path once the plan is filed away, or "".
	Filed string
}

func (f PlanFile) paths() []string {
	if f.Filed == "" {
		return []string{f.Path}
	}
	return []string{f.Path, f.Filed}
}

// ticked is the owner's version of one file, with marks on the units that are merged. Every other byte stays.
// A version that does not read as a plan stays whole.
func (p Plan) ticked(file int, owners []byte, merged []string) []byte {
	edited := p.Approved
	edited.Files = slices.Clone(edited.Files)
	edited.Files[file].Data = owners
	before, err := plan.Parse(p.Approved, "")
	if err != nil {
		return owners
	}
	now, err := plan.Parse(edited, "")
	if err != nil {
		return owners
	}
	marked, err := plan.MarkDone(edited, plan.SameUnits(before.Units, now.Units, merged))
	if err != nil {
		return owners
	}
	return marked.Files[file].Data
}

// merging is two commits, and what git made of them.
type merging struct {
	ours, theirs string
	tree         string
	conflicts    []string
}

// settlePlan resolves the conflicts in the plan's files, and gives the others.
func (r Request) settlePlan(m merging, c choice) (tree string, conflicts []string, err error) {
	var edits []git.Entry
	conflicts = m.conflicts
	for i, file := range r.Plan.Files {
		isThisFile := func(path string) bool { return slices.Contains(file.paths(), path) }
		if !slices.ContainsFunc(conflicts, isThisFile) || r.editedOnBranch(file, c) {
			continue
		}
		settled, err := r.settleFile(i, m, c.units)
		if err != nil {
			return "", nil, err
		}
		edits = append(edits, settled...)
		conflicts = slices.DeleteFunc(conflicts, isThisFile)
	}
	if len(edits) == 0 {
		return m.tree, conflicts, nil
	}
	tree, err = r.Repo.Edit(m.tree, edits)
	return tree, conflicts, err
}

// editedOnBranch reports whether the owner has edited the file on the run's branch. Then two versions are theirs.
func (r Request) editedOnBranch(file PlanFile, c choice) bool {
	return slices.ContainsFunc(c.picks, func(commit git.Revision) bool {
		if !r.isOwners(commit) || len(commit.Parents) != 1 {
			return false
		}
		changes, err := r.Repo.Changes(commit.Parents[0], commit.ID)
		return err != nil || slices.ContainsFunc(changes, func(c git.Change) bool { return slices.Contains(file.paths(), c.Path()) })
	})
}

func (r Request) settleFile(i int, m merging, merged []string) ([]git.Entry, error) {
	file := r.Plan.Files[i]
	var edits []git.Entry
	for _, path := range file.paths() {
		edits = append(edits, git.Entry{Path: path})
	}
	ours, err := r.Repo.Entries(m.ours, file.paths()...)
	if err != nil || len(ours) == 0 {
		return edits, err // The owner has deleted the plan.
	}
	theirs, err := r.Repo.Entries(m.theirs, file.paths()...)
	if err != nil {
		return nil, err
	}
	settled := ours[0]
	data, err := r.Repo.Content(settled)
	if err != nil {
		return nil, err
	}
	if len(theirs) == 1 && theirs[0].Path == file.Filed {
		settled.Path = file.Filed
	}
	settled.ID, err = r.Repo.Store(settled.Path, r.Plan.ticked(i, data, merged))
	return slices.Concat(edits, ours[1:], []git.Entry{settled}), err
}
