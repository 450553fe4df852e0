package look

import (
	"slices"
	"time"

	"oac-guard/loop/approval"
	"oac-guard/loop/git"
	"oac-guard/loop/live"
	"oac-guard/loop/report"
	"oac-guard/state"
	"oac-guard/state/journal"
)

// Report is the report on the run. Of a damaged one it tells as much as can be trusted.
func Report(run *live.Run) (report.Report, error) {
	chronicle, err := chronicleOf(run)
	if err != nil {
		return report.Report{}, err
	}
	facts := report.Facts{Manual: func(string) []string { return nil }, Patch: run.Repo().Patch}
	if approved, err := approval.Load(run.Journal); err == nil {
		facts.Manual = func(id string) []string {
			unit, _ := approved.Unit(id) // One that is in no plan has no manual step.
			return unit.Manual
		}
		if run.IsOpen() {
			facts.Conflicts = conflictsWithBase(run, approved)
			facts.Proposals = openProposals(run, approved)
		}
	}
	return chronicle.Report(View(run), facts), nil
}

func chronicleOf(run *live.Run) (*report.Chronicle, error) {
	var chronicle report.Chronicle
	err := run.Journal.Replay(func(before *state.Run, record journal.Record, e state.Event) {
		chronicle.Add(before, e, record.At)
	})
	return &chronicle, run.KeepDamage(err)
}

// LastWords are those of the unit's latest builder, if the journal can be read.
func LastWords(run *live.Run, unit string) string {
	chronicle, _ := chronicleOf(run)
	return chronicle.LastWords(unit)
}

// conflictsWithBase names the files that keep the run from merging into the branch that it began from.
// A merge settles those of the plan by itself.
func conflictsWithBase(r *live.Run, approved *approval.Approved) []string {
	run, repo := r.State(), r.Repo()
	if run.From == "" || run.Incoming != nil || run.IsMerged() {
		return nil
	}
	head := repo.Resolve(git.BranchRef(run.From))
	if head == "" || head == run.Base {
		return nil
	}
	_, conflicts, _ := repo.MergeTrees(head, run.Tip) // What git cannot even try is `merge`'s to report.
	planFiles := slices.Concat(approved.PlanFiles, approved.FiledPlanFiles)
	return slices.DeleteFunc(conflicts, func(path string) bool { return slices.Contains(planFiles, path) })
}

func openProposals(run *live.Run, approved *approval.Approved) []state.Proposal {
	if len(run.State().Proposals) == 0 {
		return nil
	}
	source, _ := approved.LoadSource(run.Journal) // None fits a plan that is lost.
	_, open := approval.WithProposals(source, run.State().Proposals)
	return open
}

// Night is the reports of all checkouts' runs that are live, that wait to be merged, or that changed in the last day.
func Night() (reports []report.Report, err error) {
	views, err := All()
	if err != nil {
		return nil, err
	}
	hasLater := map[string]bool{}
	for _, view := range views {
		awaitsOwner := view.IsOpen() && !hasLater[view.Root]
		hasLater[view.Root] = true
		if !awaitsOwner && time.Since(view.Updated) > 24*time.Hour {
			continue
		}
		run, err := live.OpenNamed(view.Root, view.ID)
		if err != nil {
			return nil, err
		}
		one, err := Report(run)
		if err != nil {
			return nil, err
		}
		reports = append(reports, one)
	}
	return reports, nil
}
