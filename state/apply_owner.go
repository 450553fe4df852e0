package state

import (
	"cmp"
	"fmt"
	"slices"
)

// approve puts a plan in force.
func (r *Run) approve(e Approved) {
	r.carryAttempts(e.Units)
	// renamed maps the old id of each unit that stays to its new one.
	renamed := map[string]string{}
	units := make([]Unit, 0, len(e.Units))
	for _, planned := range e.Units {
		unit := Unit{Status: Pending}
		if old := r.Unit(planned.Was); old != nil {
			unit = *old
			renamed[planned.Was] = planned.ID
		}
		unit.replan(planned)
		units = append(units, unit)
	}
	units = r.keepHelpers(units, renamed)
	r.renameHeld(units, renamed)
	r.renameReferences(renamed)
	r.renameMerged(renamed)
	r.renameLearned(renamed)
	r.setUnits(units)
	r.Hashes = e.Hashes
	r.Limits = e.Limits
	r.Breakers = nil
	r.replaceChecks(e.Commands)
	if r.Phase == Halted || r.Reason == ExtensionFailed {
		r.runAgain()
	}
}

// carryAttempts drops the open attempts, but for those that are to go on. These keep what their agents have done,
// and lose their evidence, which was gathered under another approval.
func (r *Run) carryAttempts(planned []Planned) {
	for _, a := range slices.Clone(r.Open) {
		if !slices.ContainsFunc(planned, func(p Planned) bool { return p.Was == a.Unit && p.GoesOn }) {
			r.drop(a)
			continue
		}
		a.Evidence = nil
		a.Cleared = false
	}
}

// renameReferences keeps all that names a unit with that unit, when an edit has renumbered the plan.
func (r *Run) renameReferences(renamed map[string]string) {
	for _, a := range r.Open {
		a.Unit = renamed[a.Unit]
	}
	for i := range r.Calls {
		r.Calls[i].Unit = renamed[r.Calls[i].Unit]
	}
	r.Here.Unit = renamed[r.Here.Unit]
	r.Steering = slices.DeleteFunc(r.Steering, func(s Steer) bool { return s.Unit != "" && renamed[s.Unit] == "" })
	for i := range r.Steering {
		r.Steering[i].Unit = renamed[r.Steering[i].Unit]
	}
}

func (u *Unit) replan(planned Planned) {
	u.Spec = planned.Spec
	open := !u.Status.Settled() && u.Status != Held
	wasTried := open && u.Past != nil
	switch {
	case planned.MarkedDone && open && u.Attempts > 0:
		u.Status = Forced
		u.remember().Why = "ticked in the plan by the owner"
	case planned.MarkedDone && open:
		u.Status = Done
		u.Proof = ByPlan
	case !planned.MarkedDone && u.Proof == ByPlan:
		u.Status = Pending
		u.Proof = ""
	case planned.Joins && u.Status == Skipped:
		u.newRound()
		u.Past.Why = ""
	case planned.LeftOut != "" && planned.Was == "":
		u.Status = Skipped
		u.remember().Why = planned.LeftOut
	case planned.Edited && wasTried && u.Proof == "":
		u.newRound()
		u.Past.Why = ""
	case wasTried:
		// The flow may have changed, and the fallback was proven under the old approval.
		u.Past.Node = ""
		u.Past.Fallback = nil
	}
}

// keepHelpers carries over the units that are in no plan. A helper stays for as long as the unit that asked for it.
func (r *Run) keepHelpers(units []Unit, renamed map[string]string) []Unit {
	for _, helper := range r.Units {
		request := helper.History().Request
		if request != nil && request.From == "" {
			renamed[helper.ID] = helper.ID
			units = append(units, helper)
			continue
		}
		if request == nil || renamed[request.From] == "" {
			continue
		}
		request.From = renamed[request.From]
		renamed[helper.ID] = helper.ID
		at := slices.IndexFunc(units, func(u Unit) bool { return u.ID == request.From })
		if asker := &units[at]; !slices.Contains(asker.After, helper.ID) {
			asker.After = append(slices.Clone(asker.After), helper.ID)
		}
		units = slices.Insert(units, at+1, helper)
	}
	return units
}

// renameHeld gives up the held work if one of its units has left the plan.
func (r *Run) renameHeld(units []Unit, renamed map[string]string) {
	if r.Hold == nil {
		return
	}
	for i, id := range r.Hold.Units {
		r.Hold.Units[i] = renamed[id]
	}
	if !slices.Contains(r.Hold.Units, "") {
		return
	}
	r.Hold = nil
	for i := range units {
		if units[i].Status == Held {
			units[i].unhold()
		}
	}
}

// replaceChecks keeps what is known of the checks that stay. An adopted check is never dropped.
func (r *Run) replaceChecks(commands []string) {
	var checks []Check
	for _, command := range commands {
		if i := slices.IndexFunc(r.Checks, func(c Check) bool { return c.Command == command }); i >= 0 {
			checks = append(checks, r.Checks[i])
		} else {
			checks = append(checks, Check{Command: command})
			r.Unmeasured = true
		}
	}
	for _, check := range r.Checks {
		if check.Adopted && !slices.Contains(commands, check.Command) {
			checks = append(checks, check)
		}
	}
	r.Checks = checks
}

func (r *Run) applyOwnerAction(e OwnerActed) error {
	unit := r.Unit(e.Unit)
	if unit == nil {
		return fmt.Errorf("there is no unit %s", e.Unit)
	}
	if a := r.AttemptAt(e.Unit); a != nil {
		r.drop(a)
	}
	if e.Lands.Changed() {
		if err := r.moveTip(e.Lands); err != nil {
			return err
		}
		unit.Commit = e.Lands.Commit
		r.Unmeasured = true
	}
	if unit.Status == Held {
		r.leaveHold(unit, e.Lands.Changed())
	}
	unit.remember().Why = e.Why
	switch e.Action {
	case Retry, Goto:
		unit.newRound()
		unit.Proof = ""
		unit.Past.Node = e.Node
		unit.Past.LastWords = cmp.Or(unit.Past.LastWords, e.LastWords)
		if e.Why != "" {
			// It must outlast the next attempt, and reach the reviewers too.
			r.Steering = append(r.Steering, Steer{Unit: unit.ID, Text: "On sending this unit back: " + e.Why})
		}
	case Skip:
		unit.Status = Skipped
		if r.fitsIncoming(unit.ID) {
			r.Declined = r.Incoming.Source
			r.Incoming = nil
		}
	case Force:
		unit.Status = Forced
	case Cancel:
		unit.Status = Blocked
	case Interrupt:
	default:
		return fmt.Errorf("unknown action %q", e.Action)
	}
	r.goOnIfStuck()
	return nil
}

// goOnIfStuck ends a halt that a change to the units may have mended. If it has not, the next tick halts again.
func (r *Run) goOnIfStuck() {
	if r.Phase == Halted && slices.Contains([]Reason{UnitsBlocked, OwnerNeeded, ChecksRed}, r.Reason) {
		r.runAgain()
	}
}
