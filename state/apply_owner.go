package state

import (
	"fmt"
	"slices"
)

// approve puts a plan in force. Open attempts are dropped, since their evidence was gathered under other terms.
func (r *Run) approve(e Approved) {
	for len(r.Open) > 0 {
		r.drop(r.Open[0])
	}
	renamed := map[string]string{}
	units := make([]Unit, 0, len(e.Units))
	for _, planned := range e.Units {
		unit := Unit{Status: Pending}
		if old := r.Unit(planned.Was); old != nil {
			unit, renamed[planned.Was] = *old, planned.ID
		}
		unit.replan(planned)
		units = append(units, unit)
	}
	r.keepHelpers(&units, renamed)
	r.renameHeld(units, renamed)
	for i := range r.Calls {
		r.Calls[i].Unit = renamed[r.Calls[i].Unit]
	}
	r.Units, r.index, r.Hashes, r.Limits = units, nil, e.Hashes, e.Limits
	r.Breakers = nil
	r.replaceChecks(e.Commands)
	if r.Phase == Halted || r.Reason == ExtensionFailed {
		r.RunStatus = RunStatus{Phase: Running}
	}
}

func (u *Unit) replan(planned Planned) {
	u.Spec = planned.Spec
	open := !u.Status.Settled() && u.Status != Held
	switch {
	case planned.MarkedDone && open && u.Attempts > 0:
		u.Status, u.remember().Why = Forced, "ticked in the plan by the owner"
	case planned.MarkedDone && open:
		u.Status, u.Proof = Done, ByPlan
	case !planned.MarkedDone && u.Proof == ByPlan:
		u.Status, u.Proof = Pending, ""
	case planned.LeftOut != "" && planned.Was == "":
		u.Status, u.remember().Why = Skipped, planned.LeftOut
	case planned.Edited && open && u.Proof == "" && u.Past != nil:
		u.newRound()
		u.Past.Why = ""
	case u.Past != nil && open:
		// The flow may have changed, and the fallback was proven under the old terms.
		u.Past.Node, u.Past.Fallback = "", nil
	}
}

// keepHelpers carries over helper units, which are in no plan, for as long as the unit that asked for them stays.
func (r *Run) keepHelpers(units *[]Unit, renamed map[string]string) {
	for _, helper := range r.Units {
		request := helper.History().Request
		if request == nil || renamed[request.From] == "" {
			continue
		}
		request.From, renamed[helper.ID] = renamed[request.From], helper.ID
		at := slices.IndexFunc(*units, func(u Unit) bool { return u.ID == request.From })
		if asker := &(*units)[at]; !slices.Contains(asker.After, helper.ID) {
			asker.After = append(slices.Clone(asker.After), helper.ID)
		}
		*units = slices.Insert(*units, at+1, helper)
	}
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
			checks, r.Unmeasured = append(checks, Check{Command: command}), true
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
		unit.Commit, r.Unmeasured = e.Lands.Commit, true
	}
	if unit.Status == Held {
		r.leaveHold(unit, e.Lands.Changed())
	}
	unit.remember().Why = e.Why
	switch e.Action {
	case Retry, Goto:
		unit.newRound()
		unit.Proof, unit.Past.Node = "", e.Node
	case Skip:
		unit.Status = Skipped
	case Force:
		unit.Status = Forced
	case Cancel:
		unit.Status = Blocked
	case Interrupt:
	default:
		return fmt.Errorf("unknown ruling %q", e.Action)
	}
	if r.Phase == Halted && slices.Contains([]Reason{UnitsBlocked, OwnerNeeded, ChecksRed}, r.Reason) {
		r.RunStatus = RunStatus{Phase: Running}
	}
	return nil
}
