package tick

import (
	"slices"
	"strings"

	"oac-guard/loop/git"
	"oac-guard/loop/live"
	"oac-guard/state"
	"oac-guard/state/plan"
)

// MarkPlan does the plan's own housekeeping, if the branch tracks the plan: a commit marks the done units in it,
// and once all are done, moves it to where it asks to be filed. The caller is in the tip's queue.
func (t *Tick) MarkPlan() error {
	run, repo := t.state(), t.Slot.Repo
	if run.TipMayMove() != nil {
		return nil
	}
	tracked, err := t.trackedPlan()
	if err != nil || len(tracked.files) == 0 {
		return err
	}
	files := t.mayFile(tracked)
	marked, err := t.markedPlan(files)
	if err != nil {
		return err
	}
	sum := marked.Sum()
	nothingToSay := sum == run.Hashes.Plan && len(run.Hashes.MarkedPlans) == 0 && !files
	if nothingToSay {
		return nil
	}
	edits, err := t.planEdits(tracked, marked, files)
	if err != nil || len(edits) == 0 {
		return err
	}
	tree, err := repo.Edit(run.Tip, edits)
	if err != nil {
		return err
	}
	subject := "Tick the done units in " + strings.Join(run.Plans(), ", ")
	if files {
		subject += ", and file it away"
	}
	commit, err := repo.Commit(tree, run.Tip, live.PlanMessage(run, subject))
	if err != nil {
		return err
	}
	event := state.Event{PlanMarked: &state.PlanMarked{Work: state.Work{Base: run.Tip, Commit: commit}, Sum: sum}}
	if err := t.Run.Record(t.ifStillApproved(live.Events(event))); err != nil {
		return err
	}
	return t.moveBranches()
}

// trackedPlan is the plan as the tip has it.
type trackedPlan struct {
	// files has the entry of each of the plan's files, by its place among them. An earlier commit may have filed it.
	files map[int]git.Entry
	// placeTaken is set when another file lies where the plan is to be filed.
	placeTaken bool
}

func (t *Tick) trackedPlan() (trackedPlan, error) {
	tracked := trackedPlan{files: map[int]git.Entry{}}
	if len(t.Approved.PlanFiles) == 0 {
		return tracked, nil
	}
	entries, err := t.Slot.Repo.Entries(t.state().Tip, slices.Concat(t.Approved.PlanFiles, t.Approved.FiledPlanFiles)...)
	byPath := map[string]git.Entry{}
	for _, entry := range entries {
		byPath[entry.Path] = entry
	}
	for i, path := range t.Approved.PlanFiles {
		inPlace, isInPlace := byPath[path]
		filed, isFiled := byPath[t.Approved.Filed(i)]
		switch {
		case isInPlace:
			tracked.files[i] = inPlace
			tracked.placeTaken = tracked.placeTaken || (isFiled && filed.Path != path)
		case isFiled && len(t.state().Hashes.MarkedPlans) > 0:
			tracked.files[i] = filed
		}
	}
	return tracked, err
}

// mayFile reports whether the plan asks to be moved, and has no work left.
func (t *Tick) mayFile(tracked trackedPlan) bool {
	return len(t.Approved.FiledPlanFiles) > 0 && !tracked.placeTaken && t.state().PlanIsDone()
}

// markedPlan is the approved plan with a mark at each unit that is done. One that only files the plan is done with that.
func (t *Tick) markedPlan(files bool) (plan.Source, error) {
	source, err := t.Approved.LoadSource(t.Run.Journal)
	if err != nil {
		return source, err
	}
	choresAreDone := files || (len(t.Approved.FiledPlanFiles) == 0 && t.state().PlanIsDone())
	var done []string
	for i := range t.state().Units {
		unit := &t.state().Units[i]
		if unit.IsFinished() || (unit.Proof == state.ByPlan && choresAreDone) {
			done = append(done, unit.ID)
		}
	}
	// The release that began the run may have read other units in the same text.
	now, err := plan.Parse(source, "")
	if err != nil {
		return source, nil //nolint:nilerr // What no longer reads as a plan gets no marks.
	}
	return plan.MarkDone(source, plan.SameUnits(t.Approved.Units(), now.Units, done))
}

// planEdits turn the tracked plan into the marked one.
func (t *Tick) planEdits(tracked trackedPlan, marked plan.Source, files bool) (edits []git.Entry, err error) {
	for i, old := range tracked.files {
		wanted := git.Entry{Path: t.Approved.PlanFiles[i], Mode: old.Mode}
		if files {
			wanted.Path = t.Approved.Filed(i)
		}
		if wanted.ID, err = t.Slot.Repo.Store(wanted.Path, marked.Files[i].Data); err != nil {
			return nil, err
		}
		if wanted.Path != old.Path {
			edits = append(edits, git.Entry{Path: old.Path})
		}
		if wanted != old {
			edits = append(edits, wanted)
		}
	}
	return edits, nil
}
