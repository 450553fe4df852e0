package gate

import (
	"context"
	"errors"
	"slices"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"oac-guard/guards/evidence"
	"oac-guard/loop/git"
	"oac-guard/state"
	"oac-guard/state/plan"
)

// readChanges reads the diff, after undoing what the agent did of the plan's housekeeping.
func (e *exam) readChanges(context.Context) error {
	if err := e.readDiff(); err != nil {
		return err
	}
	chores, err := e.planChores()
	if err != nil || len(chores) == 0 {
		return err
	}
	e.work.Commit, err = e.restored(chores)
	if err != nil {
		return err
	}
	return e.readDiff()
}

func (e *exam) readDiff() error {
	diff, err := e.gate.Slot.Repo.Diff(e.work)
	if err != nil {
		return err
	}
	e.changes = e.changesOf(diff)
	e.report.Size = diff.Size
	e.report.Paths = diff.Paths()
	e.gate.swapped = e.report.Paths
	e.report.Tree = ""
	// A new screenshot is a new answer, even with the same tree.
	if e.work.Changed() && !e.unit.UI {
		e.report.Tree = e.objects.Tree(e.work.Commit)
	}
	return nil
}

func (e *exam) changesOf(diff git.Diff) []evidence.Change {
	changes := make([]evidence.Change, len(diff.Changes))
	for i, c := range diff.Changes {
		change := evidence.Change{OldPath: c.Old.Path, Path: c.New.Path, OldMode: c.Old.Mode, Mode: c.New.Mode}
		change.Old, _ = e.content(c.Old)
		change.New, change.Size = e.content(c.New)
		changes[i] = change
	}
	return changes
}

func (e *exam) content(entry git.Entry) (data []byte, size int64) {
	if entry.ID == "" || entry.Mode == filemode.Submodule {
		return nil, 0
	}
	return e.objects.Read(entry.ID, evidence.MaxFileSize)
}

func (e *exam) reader(commit string) evidence.Reader {
	return func(path string) []byte {
		data, _ := e.objects.Read(commit+":"+path, evidence.MaxFileSize)
		return data
	}
}

func (e *exam) lister(commit string) evidence.Lister {
	return func(folder string) []string {
		entries, _ := e.gate.Slot.Repo.Entries(commit, folder) // A git that fails here fails at the next step too.
		paths := make([]string, len(entries))
		for i, entry := range entries {
			paths[i] = entry.Path
		}
		return paths
	}
}

// planChores lists the paths where the agent did the plan's housekeeping, which is oac-guard's to do at the end:
// it set done marks, or moved the plan to where that asks to be filed.
func (e *exam) planChores() ([]string, error) {
	files := e.gate.Approved.PlanFiles
	var paths []string
	for _, c := range e.changes {
		i := slices.Index(files, c.Path)
		if filed := slices.Index(e.gate.Approved.FiledPlanFiles, c.Path); filed >= 0 {
			i = filed
		}
		changesMode := c.OldPath != "" && c.OldMode != c.Mode
		if i < 0 || changesMode {
			continue
		}
		if c.Renames() && c.OldPath != files[i] {
			continue
		}
		approved, err := e.subject.ApprovedPlan()
		if err != nil {
			return nil, err
		}
		sameAsBase := c.Old != nil && plan.SameButMarks(c.Old, c.New)
		if sameAsBase || plan.SameButMarks(approved.Files[i].Data, c.New) {
			paths = append(paths, c.Path, files[i])
		}
	}
	return paths, nil
}

// restored is the candidate with the paths as they are at the base. It is the base if nothing else differs.
func (e *exam) restored(paths []string) (string, error) {
	repo := e.gate.Slot.Repo
	diff, err := repo.Diff(e.work)
	if err != nil {
		return "", err
	}
	wanted := make(map[string]bool, len(paths))
	for _, path := range paths {
		wanted[path] = true
	}
	var removals, returns []git.Entry
	for _, c := range diff.Changes {
		if wanted[c.New.Path] {
			removals = append(removals, git.Entry{Path: c.New.Path})
		}
		if wanted[c.Old.Path] {
			returns = append(returns, c.Old)
		}
	}
	tree, err := repo.Edit(e.work.Commit, append(removals, returns...))
	if err != nil {
		return "", err
	}
	if tree == e.objects.Tree(e.work.Base) {
		return e.work.Base, nil
	}
	return repo.Commit(tree, e.work.Base, e.subject.Message)
}

func (e *exam) diffRules(context.Context) error {
	scope := evidence.Scope{
		Plan:    e.gate.Approved.PlanFiles,
		Protect: e.gate.Approved.Config.Protect,
		Freeze:  e.unit.Freeze,
		Touch:   e.unit.Touch,
		ByOwner: e.subject.ByOwner,
	}
	base := evidence.Baseline{
		List:    e.lister(e.work.Base),
		Holds:   func(text string) bool { return e.gate.Slot.Repo.Holds(e.work.Base, text) },
		Secrets: e.gate.Slot.Secrets(),
	}
	findings, restore := evidence.Diff(scope, base, e.changes)
	e.find(findings...)
	if len(restore) == 0 {
		return nil
	}
	mended, err := e.restored(restore)
	e.report.Mended = mended
	return err
}

// Mend is the work with what no agent may change put back. It is for work that the owner passes without the gate.
func (g *Gate) Mend(s Subject) (work state.Work, err error) {
	s.Unit.Touch = nil
	e := g.newExam(s)
	defer func() { err = errors.Join(err, e.close()) }()
	if err := e.readChanges(context.Background()); err != nil {
		return s.Work, err
	}
	if err := e.diffRules(context.Background()); err != nil {
		return s.Work, err
	}
	if e.report.Mended != "" {
		e.work.Commit = e.report.Mended
	}
	return e.work, nil
}
