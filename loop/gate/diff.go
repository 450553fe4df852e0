package gate

import (
	"context"
	"errors"
	"slices"

	"oac-guard/guards/evidence"
	"oac-guard/loop/git"
	"oac-guard/state"
	"oac-guard/state/plan"
)

// readChanges reads the diff, after putting back the boxes that the agent ticked in the plan.
func (e *exam) readChanges(context.Context) error {
	if err := e.readDiff(); err != nil {
		return err
	}
	ticked, err := e.tickedPlanFiles()
	if err != nil || len(ticked) == 0 {
		return err
	}
	if e.Commit, err = e.restored(ticked); err != nil {
		return err
	}
	return e.readDiff()
}

func (e *exam) readDiff() error {
	diff, err := e.Slot.Repo.Diff(e.Work)
	e.changes, e.report.Size, e.report.Tree = make([]evidence.Change, len(diff.Changes)), diff.Size, ""
	e.report.Paths = diff.Paths()
	for i, c := range diff.Changes {
		change := evidence.Change{OldPath: c.Old.Path, Path: c.New.Path, OldMode: modeOf(c.Old), Mode: modeOf(c.New)}
		change.Old, _ = e.content(c.Old)
		change.New, change.Size = e.content(c.New)
		e.changes[i] = change
	}
	// A new screenshot is a new answer, even with the same tree.
	if e.Changed() && !e.Unit.UI {
		e.report.Tree = e.objects.Tree(e.Commit)
	}
	return err
}

func modeOf(entry git.Entry) evidence.Mode {
	return evidence.Mode(entry.Mode)
}

func (e *exam) content(entry git.Entry) ([]byte, int64) {
	if entry.ID == "" || modeOf(entry) == evidence.Submodule {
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

// tickedPlanFiles lists the plan's files that differ only in done marks, from the base or from what was approved.
func (e *exam) tickedPlanFiles() (paths []string, err error) {
	for _, c := range e.changes {
		i := slices.Index(e.Approved.PlanFiles, c.Path)
		if i < 0 || c.OldPath != "" && (c.OldPath != c.Path || c.OldMode != c.Mode) {
			continue
		}
		approved, err := e.ApprovedPlan()
		if err != nil {
			return nil, err
		}
		if c.Old != nil && plan.SameButMarks(c.Old, c.New) || plan.SameButMarks(approved.Files[i].Data, c.New) {
			paths = append(paths, c.Path)
		}
	}
	return paths, nil
}

// restored is the candidate with the paths as they are at the base. It is the base if nothing else differs.
func (e *exam) restored(paths []string) (string, error) {
	diff, err := e.Slot.Repo.Diff(e.Work)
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
	tree, err := e.Slot.Repo.Edit(e.Commit, append(removals, returns...))
	if err != nil || tree == e.objects.Tree(e.Base) {
		return e.Base, err
	}
	return e.Slot.Repo.Commit(tree, e.Base, e.Message)
}

func (e *exam) diffRules(context.Context) (err error) {
	scope := evidence.Scope{Plan: e.Approved.PlanFiles, Protect: e.Approved.Config.Protect, Freeze: e.Unit.Freeze, Touch: e.Unit.Touch}
	findings, restore := evidence.Diff(scope, e.changes)
	if e.find(findings...); len(restore) > 0 {
		e.report.Mended, err = e.restored(restore)
	}
	return err
}

// Mend is the work with what no agent may change put back. It is for work that the owner passes without the gate.
func (g *Gate) Mend(s Subject) (work state.Work, err error) {
	s.Unit.Touch = nil
	e := &exam{Gate: g, Subject: s, objects: g.Slot.Repo.Objects()}
	defer func() { err = errors.Join(err, e.objects.Close()) }()
	err = errors.Join(e.readChanges(context.Background()), e.diffRules(context.Background()))
	if e.report.Mended != "" {
		e.Commit = e.report.Mended
	}
	return e.Work, err
}
