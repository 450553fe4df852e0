package tick

import (
	"fmt"
	"slices"

	"oac-guard/loop/git"
	"oac-guard/loop/live"
	"oac-guard/state"
	"oac-guard/state/plan"
)

// MarkPlan adds a commit that marks the done units in the plan, if the branch tracks it.
// The caller is in the tip's queue.
func (t *Tick) MarkPlan() error {
	run, repo := t.state(), t.Slot.Repo
	tracked, err := t.trackedPlanFiles()
	if err != nil || len(tracked) == 0 {
		return err
	}
	marked, err := t.markedPlan()
	if err != nil {
		return err
	}
	sum := marked.Sum()
	if sum == run.Hashes.Plan || slices.Contains(run.Hashes.MarkedPlans, sum) {
		return nil
	}
	for i, entry := range tracked {
		file := marked.Files[slices.Index(t.Approved.PlanFiles, entry.Path)]
		if tracked[i].ID, err = repo.Store(entry.Path, file.Data); err != nil {
			return err
		}
	}
	tree, err := repo.Edit(run.Tip, tracked)
	if err != nil {
		return err
	}
	commit, err := repo.Commit(tree, run.Tip, fmt.Sprintf("Tick the done units in %s\n\nOac-Run: %s\n", run.Plan, run.ID))
	if err != nil {
		return err
	}
	event := state.Event{PlanMarked: &state.PlanMarked{Work: state.Work{Base: run.Tip, Commit: commit}, Sum: sum}}
	if err := t.Run.Record(t.ifStillApproved(live.Events(event))); err != nil {
		return err
	}
	return t.moveBranches()
}

// trackedPlanFiles are those of the plan's files that the tip has.
func (t *Tick) trackedPlanFiles() ([]git.Entry, error) {
	if len(t.Approved.PlanFiles) == 0 {
		return nil, nil
	}
	entries, err := t.Slot.Repo.Entries(t.state().Tip, t.state().Plan)
	return slices.DeleteFunc(entries, func(e git.Entry) bool { return !slices.Contains(t.Approved.PlanFiles, e.Path) }), err
}

// markedPlan is the approved plan with a mark at each unit that is done.
func (t *Tick) markedPlan() (plan.Source, error) {
	source, err := t.Approved.LoadSource(t.Run.Journal)
	if err != nil {
		return source, err
	}
	done := map[string]bool{}
	for _, unit := range t.state().Units {
		done[unit.ID] = unit.Status == state.Done || unit.Status == state.Forced
	}
	return plan.MarkDone(source, done)
}
