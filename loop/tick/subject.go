package tick

import (
	"slices"

	"oac-guard/loop/gate"
	"oac-guard/loop/live"
	"oac-guard/state"
	"oac-guard/state/plan"
)

// A tick runs the verify commands of the latest accepted units again, and those of a few older ones in turn.
// So its cost does not grow with the plan.
const (
	latestVerifies = 4
	olderVerifies  = 4
)

// CommitMessage is that of a unit's commit, with the words of its latest builder.
func (t *Tick) CommitMessage(unit *state.Unit) string {
	return live.CommitMessage(t.state(), unit.Spec, t.Approved.SpecOf(unit), unit.History().LastWords)
}

// subject is a unit's work, with what the run knows that the gate needs.
func (t *Tick) subject(unit *state.Unit, work state.Work) gate.Subject {
	run := t.state()
	s := gate.Subject{
		Unit:         t.Approved.SpecOf(unit),
		Past:         unit.History(),
		Work:         work,
		Message:      t.CommitMessage(unit),
		Start:        run.Base,
		Checks:       run.Checks,
		ApprovedPlan: func() (plan.Source, error) { return t.Approved.LoadSource(t.Run.Journal) },
	}
	if run.IsHead(work.Base) {
		s.Held = &gate.Held{Checks: run.Hold.Checks, LastChance: run.LastChance(unit.ID)}
		for _, id := range run.Hold.Units {
			held := run.Unit(id)
			s.Held.Verify = append(s.Held.Verify, t.provenBy(held, t.Approved.SpecOf(held))...)
		}
	}
	if s.Unit.UI {
		s.Shown = screenshotsOfOthers(run, unit.ID)
	}
	return s
}

func screenshotsOfOthers(run *state.Run, except string) map[string]bool {
	pixels := map[string]bool{}
	for i := range run.Units {
		if run.Units[i].ID == except {
			continue
		}
		for _, shot := range run.Units[i].History().Screenshots {
			pixels[shot.Pixels] = true
		}
	}
	return pixels
}

// provenBy gives an accepted unit's verify commands, with the paths in them as later units have renamed them.
func (t *Tick) provenBy(unit *state.Unit, spec plan.Unit) (proven []gate.Proven) {
	laterMoves := t.state().Moves[unit.History().MovesBefore:]
	for _, command := range spec.VerifyBut(unit.History().WrongVerify) {
		if p := (gate.Proven{Unit: unit.ID, Command: command}).After(laterMoves); p.Command != "" {
			proven = append(proven, p)
		}
	}
	return proven
}

// someProven picks the earlier units' commands that an attempt must keep passing.
func (t *Tick) someProven(except string) (proven []gate.Proven) {
	run := t.state()
	var accepted []*state.Unit
	for i := range slices.Backward(run.Units) {
		if unit := &run.Units[i]; unit.Proven() && unit.ID != except {
			accepted = append(accepted, unit)
		}
	}
	if len(accepted) > latestVerifies+olderVerifies {
		latest, older := accepted[:latestVerifies], accepted[latestVerifies:]
		turn := run.Ticks * olderVerifies % len(older)
		inTurn := slices.Concat(older[turn:], older[:turn])
		accepted = slices.Concat(latest, inTurn[:olderVerifies])
	}
	for _, unit := range accepted {
		proven = append(proven, t.provenBy(unit, t.Approved.SpecOf(unit))...)
	}
	return proven
}

// allProven gives the commands of every accepted unit in the plan.
func (t *Tick) allProven() (proven []gate.Proven) {
	for _, spec := range t.Approved.Units() {
		if unit := t.state().Unit(spec.ID); unit != nil && unit.Proven() {
			proven = append(proven, t.provenBy(unit, spec)...)
		}
	}
	return proven
}
