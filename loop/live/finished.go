package live

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"oac-guard/loop/approval"
	"oac-guard/loop/git"
	"oac-guard/state"
	"oac-guard/state/home"
)

// finished is what a run got done. It is kept with the project, and so outlasts `clean`: many plans have no box to
// tick, or are not tracked, and nothing else could keep their units from being built twice.
type finished struct {
	Run  string `json:"run"`
	Plan string `json:"plan"`
	Base string `json:"base"`
	// Titles are those of all of the plan's units.
	Titles []string       `json:"titles"`
	Units  []finishedUnit `json:"units"`
}

type finishedUnit struct {
	Title string `json:"title"`
	// Commit is the unit's own, or the one that it found nothing to change in. A unit passed with no work has none.
	Commit string `json:"commit,omitempty"`
}

func finishedDir(checkout home.Checkout) string {
	return filepath.Join(home.Project(checkout.Root), "finished")
}

// finishedIn has an entry for each of the run's plans.
func finishedIn(r *Run) ([]finished, error) {
	run := r.State()
	var all []finished
	for _, path := range run.Plans() {
		all = append(all, finished{Run: run.ID, Plan: path, Base: run.Base})
	}
	planOf := map[string]int{}
	if len(all) > 1 {
		approved, err := approval.Load(r.Journal)
		if err != nil {
			return nil, err
		}
		for _, unit := range approved.Units() {
			planOf[unit.ID] = unit.Queued
		}
	}
	for i := 0; i < len(run.Units) && len(all) > 0; i++ {
		if unit := &run.Units[i]; unit.History().Request == nil {
			all[planOf[unit.ID]].add(unit)
		}
	}
	return all, nil
}

func (f *finished) add(unit *state.Unit) {
	f.Titles = append(f.Titles, unit.Title)
	if unit.IsFinished() && unit.Status != state.Skipped {
		f.Units = append(f.Units, finishedUnit{Title: unit.Title, Commit: unit.Commit})
	}
}

func (r *Run) saveFinished() error {
	all, err := finishedIn(r)
	if err != nil || len(all) == 0 {
		return err
	}
	data, err := json.Marshal(all)
	if err != nil {
		return err
	}
	return home.Replace(filepath.Join(finishedDir(r.Checkout), r.Journal.ID()), data)
}

// earlierRuns are all that have ended in the checkout.
func earlierRuns(checkout home.Checkout) []finished {
	byRun := map[string][]finished{}
	files, _ := os.ReadDir(finishedDir(checkout)) // There is none before the first run ends.
	for _, file := range files {
		var all []finished
		data, err := os.ReadFile(filepath.Join(finishedDir(checkout), file.Name()))
		if err == nil && json.Unmarshal(data, &all) == nil {
			byRun[file.Name()] = all
		}
	}
	// A crash may have come between its end and its file.
	if last, err := OpenIn(checkout); err == nil && last.State().Phase.Ended() {
		byRun[last.Journal.ID()], _ = finishedIn(last) // What cannot be read tells nothing.
	}
	return slices.Concat(slices.Collect(maps.Values(byRun))...)
}

// MergedUnit is one that the checkout has from an earlier run of the plan.
type MergedUnit struct {
	Title string
	// Marked is set when the checkout also has that run's marks in the plan. A box that is open then was opened on purpose.
	Marked bool
}

// MergedUnits finds them, however they were merged. titles are those of the plan's units now.
func MergedUnits(checkout home.Checkout, planPath string, titles []string) (merged []MergedUnit) {
	repo := &git.Repo{Checkout: checkout}
	for _, run := range earlierRuns(checkout) {
		if run.Plan == planPath && run.isMostly(titles) {
			merged = append(merged, run.mergedInto(repo)...)
		}
	}
	return merged
}

// isMostly tells an edited plan from a new one at the same path, which may well have its own "Update the docs".
func (f finished) isMostly(titles []string) bool {
	now := make(map[string]bool, len(titles))
	for _, title := range titles {
		now[title] = true
	}
	kept := 0
	for _, title := range f.Titles {
		if now[title] {
			kept++
		}
	}
	return 2*kept > len(f.Titles)
}

// mergedInto goes by the commits' messages, which last through a rebase, a squash and signing.
func (f finished) mergedInto(repo *git.Repo) (merged []MergedUnit) {
	selection := []string{"--fixed-strings", "--grep=Oac-Run: " + f.Run, "HEAD"}
	if repo.Resolve(f.Base) != "" {
		selection = append(selection, "^"+f.Base)
	}
	commits, err := repo.Log(selection...)
	if err != nil || len(commits) == 0 {
		return nil
	}
	lines := map[string]bool{}
	// present says for each commit of the run whether its work is in the checkout.
	present := map[string]bool{"": true, f.Base: true}
	for _, commit := range commits {
		present[commit.ID] = true
		for line := range strings.Lines(commit.Message) {
			lines[strings.TrimPrefix(strings.TrimSpace(line), "* ")] = true
		}
	}
	marked := lines[planTrailer] || slices.ContainsFunc(commits, IsPlanCommit)
	for _, unit := range f.Units {
		present[unit.Commit] = present[unit.Commit] || lines[subjectOf(unit.Title)]
	}
	for _, unit := range f.Units {
		if present[unit.Commit] {
			merged = append(merged, MergedUnit{Title: unit.Title, Marked: marked})
		}
	}
	return merged
}
