package state

import "slices"

// Merged records that the run's work was brought into a branch of the owner's.
type Merged struct {
	Into string `json:"into"`
	// Commit is where that branch stood afterwards. It need not contain the tip: commits are made anew to be signed,
	// or to leave others out.
	Commit string `json:"commit"`
	// Tip and Branch are where the run's tip and its branch stood.
	Tip    string `json:"tip"`
	Branch string `json:"branch,omitempty"`
	// Units are the finished units whose work Commit has, from this merge or an earlier one.
	Units []string `json:"units,omitempty"`
}

// IsMerged reports whether the run has landed nothing since its last merge.
func (r *Run) IsMerged() bool { return r.Merged != nil && r.Merged.Tip == r.Tip }

// Notes that a merge makes void.
const (
	// RuleNotMerged says why auto_merge left the work to the owner.
	RuleNotMerged = "git.not-merged"
	// RuleBranchBehind says why the run's branch could not follow its tip.
	RuleBranchBehind = "git.branch-behind"
)

// AfterMerge gives the events for a merge. The checkout's files then hold the tip, whatever a session had left there.
func (r *Run) AfterMerge(merged Merged) []Event {
	events := []Event{{Merged: &merged}}
	if r.Here.Allowed() {
		here := Here{Building: r.Here.Building, Session: r.Here.Session, Unit: r.Here.Unit, Shown: Work{Base: merged.Tip, Commit: merged.Tip}}
		events = append(events, Event{HereChanged: &here})
	}
	return events
}

func (r *Run) applyMerge(merged Merged) {
	r.Merged = &merged
	r.Notes = slices.DeleteFunc(r.Notes, func(f Finding) bool { return f.Rule == RuleNotMerged || f.Rule == RuleBranchBehind })
}

// renameMerged follows an approval that has renumbered or removed units.
func (r *Run) renameMerged(renamed map[string]string) {
	if r.Merged == nil {
		return
	}
	var units []string
	for _, id := range r.Merged.Units {
		if renamed[id] != "" {
			units = append(units, renamed[id])
		}
	}
	r.Merged.Units = units
}

// InCheckout is the run's work that the checkout's files hold, or "" if no session has built there. Work that was given
// up does not count as the run's, and so stays in the checkout, since the owner's own edits may be among it.
func (r *Run) InCheckout(nextUnit string) string {
	last := r.Unit(r.Here.Unit)
	stillTheRuns := last != nil && (last.Commit != "" || last.ID == nextUnit)
	if stillTheRuns && r.Here.Left != "" {
		return r.Here.Left
	}
	return r.Here.Shown.Commit
}
