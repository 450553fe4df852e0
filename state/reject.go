package state

import (
	"errors"
	"slices"

	"oac-guard/state/hint"
)

// RuleNeededRejected is the finding for a unit that does not hold without one that the owner rejected.
const RuleNeededRejected = "gate.needed-rejected"

// Rejected takes a landed unit's code out, and makes the commits after it anew.
type Rejected struct {
	// Units are the rejected one, and after it those that wrote its tests first.
	Units []string `json:"units"`
	Why   string   `json:"why"`
	// Work leads from the old tip to the new one.
	Work
	// Commits gives each commit that was replaced or dropped the one that now stands in its place.
	Commits map[string]string `json:"commits"`
	// SentBack are the later units that needed it. Their code is out too, and is what their builders start from.
	SentBack []SentBack `json:"sent_back,omitempty"`
	// UndoneMoves are the places among the run's moves of the renames that went with the code.
	UndoneMoves []int `json:"undone_moves,omitempty"`
}

// SentBack is a unit that goes back to its builder.
type SentBack struct {
	Unit     string    `json:"unit"`
	Work     Work      `json:"work"`
	Findings []Finding `json:"findings"`
}

// MayReject says why a unit's code cannot be taken out.
func (r *Run) MayReject(unit *Unit) error {
	if err := r.TipMayMove(); err != nil {
		return err
	}
	if unit.Commit == "" || unit.Status == Held {
		return hint.Errorf("%s has no code on %s", unit.ID, r.Branch).Then("to leave it out, use `oac-guard skip %s`", unit.ID)
	}
	if r.Attempt(r.Here.Handed) != nil {
		return hint.Errorf("a session has a unit in hand").Then("let it `oac-guard submit` first")
	}
	return nil
}

func (r *Run) reject(e Rejected) error {
	if len(e.Units) == 0 {
		return errors.New("it names no unit")
	}
	ids := slices.Clone(e.Units)
	for _, back := range e.SentBack {
		ids = append(ids, back.Unit)
	}
	for _, id := range ids {
		if r.Unit(id) == nil {
			return errors.New("there is no unit " + id)
		}
		if a := r.AttemptAt(id); a != nil {
			r.drop(a)
		}
	}
	if err := r.moveTip(e.Work); err != nil {
		return err
	}
	for i := range r.Units {
		if again, replaced := e.Commits[r.Units[i].Commit]; replaced {
			r.Units[i].Commit = again
		}
	}
	for _, id := range e.Units {
		r.Unit(id).leaveOut("rejected: " + e.Why)
	}
	for _, back := range e.SentBack {
		r.sendBack(back)
	}
	// All later builders hear of it, or one of them might write the same again.
	text := "I rejected the unit \"" + r.Unit(e.Units[0]).Title + "\", and its code is gone. Do without it. My reason: " + e.Why
	r.Steering = append(r.Steering, Steer{Text: text})
	for _, i := range e.UndoneMoves {
		r.Moves[i].To = r.Moves[i].From
	}
	r.Learned.forget(ids)
	r.Unmeasured = true
	r.goOnIfStuck()
	return nil
}

func (r *Run) sendBack(back SentBack) {
	unit := r.Unit(back.Unit)
	unit.unhold()
	unit.Past.Why = ""
	unit.Past.Work = back.Work
	unit.Past.Findings = back.Findings
	// It had used its share of the ticks on work that was good.
	r.Limits.Ticks++
}
