package merge

import (
	"strings"

	"oac-guard/loop/git"
	"oac-guard/state"
)

// The trailers of the run's commits. They last when a commit is signed or rebased, and its ID does not.
const (
	runTrailer  = "Oac-Run"
	unitTrailer = "Oac-Unit"
)

// label tells whose work a commit is. The id alone does not, since an edit to the plan can renumber the units.
type label struct{ run, unit, subject string }

func labelOf(commit git.Revision) label {
	return label{run: commit.Trailer(runTrailer), unit: commit.Trailer(unitTrailer), subject: commit.Subject()}
}

// unitCommits knows which commits are whose.
type unitCommits struct {
	run *state.Run
	// labels has the label of each unit's last commit. A unit that changed nothing has none.
	labels map[string]label
}

func (r Request) unitCommits() (unitCommits, error) {
	commits, err := r.Repo.Log(r.Run.Tip, "^"+r.Run.Base)
	byID := map[string]label{}
	for _, commit := range commits {
		byID[commit.ID] = labelOf(commit)
	}
	own := unitCommits{run: r.Run, labels: map[string]label{}}
	for i := range r.Run.Units {
		unit := &r.Run.Units[i]
		if found := byID[unit.Commit]; found.fits(unit) {
			own.labels[unit.ID] = found
		}
	}
	return own, err
}

// fits is false for the commit that a unit merely stood on, when it had nothing to change.
func (l label) fits(unit *state.Unit) bool {
	start, wasCut := strings.CutSuffix(l.subject, "…")
	sameTitle := l.subject == unit.Title || (wasCut && strings.HasPrefix(unit.Title, start))
	return l.unit == unit.ID || (l.unit != "" && sameTitle)
}

// unitOf is the unit that made the commit, or nil.
func (u unitCommits) unitOf(commit git.Revision) *state.Unit {
	found := labelOf(commit)
	if found.run != u.run.ID {
		return nil
	}
	// A unit that was sent back may have older commits, under an older title.
	owner := u.run.Unit(found.unit)
	if u.labels[found.unit] != found {
		for id, last := range u.labels {
			if last == found {
				owner = u.run.Unit(id)
			}
		}
	}
	return owner
}

// skippedUnitOf names the commit's unit if that shows as skipped, and else is "".
func (u unitCommits) skippedUnitOf(commit git.Revision) string {
	owner := u.unitOf(commit)
	if owner == nil || owner.Status != state.Skipped || owner.Commit == "" {
		return ""
	}
	return owner.ID
}

// unitsAmong lists the finished units whose work is in the commits, or which needed none.
func (u unitCommits) unitsAmong(commits []git.Revision) []string {
	present := map[label]bool{}
	for _, commit := range commits {
		present[labelOf(commit)] = true
	}
	var ids []string
	for i := range u.run.Units {
		unit := &u.run.Units[i]
		last, hasCommit := u.labels[unit.ID]
		if isFinished(unit) && (!hasCommit || present[last]) {
			ids = append(ids, unit.ID)
		}
	}
	return ids
}
