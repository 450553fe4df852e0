package state_test

import (
	"slices"
	"strings"

	"pgregory.net/rapid"

	"oac-guard/state"
)

// ownerStepsIn has the owner give one command, if the machine takes it.
func (w *world) ownerStepsIn() {
	w.interruptions++
	unit := rapid.SampledFrom(w.run.Units).Draw(w.T, "unit")
	commands := []func(state.Unit){w.act, w.steer, w.approve, w.reject, w.sync, w.addUnit}
	commands[rapid.IntRange(0, len(commands)-1).Draw(w.T, "command")](unit)
}

func (w *world) rework(events ...state.Event) {
	w.do(append(w.run.Reactivate(w.run.Limits.Deadline, w.now), events...)...)
}

func (w *world) act(unit state.Unit) {
	action := rapid.SampledFrom([]state.OwnerAction{state.Retry, state.Skip, state.Cancel}).Draw(w.T, "action")
	if events, err := w.run.Act(state.OwnerActed{Unit: unit.ID, Action: action}, w.flow); err == nil {
		w.rework(events...)
	}
}

func (w *world) steer(unit state.Unit) {
	if events, err := w.run.Steer("for "+unit.Title, unit.ID); err == nil {
		w.do(events...)
	}
}

func (w *world) steeredAt(steer state.Steer) (title string, aimed bool) {
	return strings.CutPrefix(steer.Text, "for ")
}

// approve puts in force a plan with a new unit on top, and every id changed. The given unit may be edited, or gone.
func (w *world) approve(changed state.Unit) {
	isGone := w.chance("removed", 3)
	planned := []state.Planned{{Spec: w.newSpec()}}
	renamed := map[string]string{}
	for _, unit := range w.run.Units {
		if unit.History().Request != nil || (isGone && unit.ID == changed.ID) {
			continue
		}
		next := state.Planned{Spec: unit.Spec, Was: unit.ID, Edited: unit.ID == changed.ID, GoesOn: unit.ID != changed.ID}
		next.ID = w.name("U")
		renamed[unit.ID] = next.ID
		next.After = nil
		for _, id := range unit.After {
			if renamed[id] != "" {
				next.After = append(next.After, renamed[id])
			}
		}
		planned = append(planned, next)
	}
	w.rework(state.Event{Approved: &state.Approved{Limits: w.run.Limits, Units: planned}})
}

func (w *world) reject(unit state.Unit) {
	if w.run.MayReject(&unit) != nil {
		return
	}
	e := state.Rejected{Units: []string{unit.ID}, Work: state.Work{Base: w.run.Tip, Commit: w.name("c")}, Commits: map[string]string{}}
	for _, other := range w.run.Units {
		if other.Commit == "" || other.Status == state.Held || other.ID == unit.ID {
			continue
		}
		e.Commits[other.Commit] = w.again(other.Commit)
		if w.chance("needed it", 3) {
			e.SentBack = append(e.SentBack, state.SentBack{Unit: other.ID, Work: state.Work{Base: "old", Commit: other.Commit}})
		}
	}
	w.rework(state.Event{Rejected: &e})
	if after := w.run.Unit(unit.ID); after.Status != state.Skipped || after.Commit != "" {
		w.Fatalf("%s was rejected, and is %s at %q", unit.ID, after.Status, after.Commit)
	}
}

func (w *world) sync(state.Unit) {
	if w.run.TipMayMove() != nil {
		return
	}
	in := state.Incoming{Work: state.Work{Base: w.run.Tip, Commit: w.name("c")}, Source: w.name("c"), From: "main"}
	if w.chance("fits", 2) {
		w.rework(w.run.TakeIn(in)...)
		return
	}
	w.rework(w.run.AddUnitToFit(in, state.Request{What: w.name("resolve ")})...)
}

func (w *world) addUnit(state.Unit) {
	before := slices.Clone(w.run.Units)
	w.do(w.run.AddUnit(state.Request{What: w.name("fix ")}, "fix")...)
	if len(w.run.Units) != len(before)+1 {
		w.Fatalf("the unit did not join the run")
	}
}
