package state

import (
	"errors"

	"oac-guard/state/hint"
)

// Incoming is commits that others made, on their way into the run: the base branch's, or the owner's on the run's own.
type Incoming struct {
	// Work is the tip together with those commits. Where they conflict, its files hold markers.
	Work
	// Source is the newest of the commits, and From the branch that has it.
	Source string `json:"source"`
	From   string `json:"from"`
	// Conflicted is set when Work is no commit to keep, so that the unit's own takes its place as the merge.
	Conflicted bool `json:"conflicted,omitempty"`
	// Reverted are the units that the commits revert.
	Reverted []string `json:"reverted,omitempty"`
	// Unit is the one that is to make them fit. Until it has, no other starts, and the tip stays where it is.
	Unit string `json:"unit,omitempty"`
}

// TakeIn moves the tip to incoming commits that fit as they are.
func (r *Run) TakeIn(in Incoming) []Event { return []Event{{TookIn: &in}} }

// AddUnitToFit has a unit of its own mend what keeps incoming commits from fitting.
func (r *Run) AddUnitToFit(in Incoming, request Request) []Event {
	added := r.added(request, "sync")
	in.Unit = added.Spec.ID
	added.Incoming = &in
	return []Event{{Added: added}}
}

// TipMayMove refuses what would move the tip from under incoming commits.
func (r *Run) TipMayMove() error {
	if r.Incoming == nil {
		return nil
	}
	return hint.Errorf("%s is still making the commits of %s fit", r.Incoming.Unit, r.Incoming.From).
		Then("let it finish with `oac-guard run`, or do without them with `oac-guard skip %s`", r.Incoming.Unit)
}

func (r *Run) takeIn(in Incoming) error {
	if r.Incoming != nil {
		return errors.New("other commits are on their way in")
	}
	if err := r.moveTip(in.Work); err != nil {
		return err
	}
	r.Unmeasured = true
	r.dropReverted(in)
	return nil
}

// dropReverted keeps a unit that the owner reverted from being found broken, and built again.
func (r *Run) dropReverted(in Incoming) {
	for _, id := range in.Reverted {
		if unit := r.Unit(id); unit != nil {
			unit.leaveOut("you reverted it on " + in.From)
		}
	}
}

// leaveOut is for a unit whose code is no longer on the tip.
func (u *Unit) leaveOut(why string) {
	u.Status = Skipped
	u.Commit = ""
	u.Proof = ""
	u.Past = &Past{Why: why, Request: u.History().Request, Round: Round{Before: u.Attempts}}
}

// fitsIncoming reports whether the unit is the one that incoming commits wait for.
func (r *Run) fitsIncoming(id string) bool { return r.Incoming != nil && r.Incoming.Unit == id }
