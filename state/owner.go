package state

import (
	"strings"

	"oac-guard/state/flow"
	"oac-guard/state/hint"
)

// maxSteering bounds, in bytes, all that the owner adds to a unit's briefs.
const maxSteering = 8000

// FindUnit finds a unit by an id that the owner typed, in any letter case if that leaves no doubt.
func (r *Run) FindUnit(id string) (*Unit, error) {
	if exact := r.Unit(id); exact != nil {
		return exact, nil
	}
	var matches []*Unit
	for i := range r.Units {
		if strings.EqualFold(r.Units[i].ID, id) {
			matches = append(matches, &r.Units[i])
		}
	}
	if len(matches) != 1 {
		return nil, hint.Errorf("the run has no unit %q", id).Then("see the units with `oac-guard status`")
	}
	return matches[0], nil
}

// Steer adds the owner's word to the briefs of one unit, or with no id to those of all.
func (r *Run) Steer(text, id string) ([]Event, error) {
	steer := Steer{Text: strings.TrimSpace(text)}
	if steer.Text == "" {
		return nil, hint.Errorf("there is nothing to pass on").Then("give the text in quotes")
	}
	if id != "" {
		unit, err := r.FindUnit(id)
		if err != nil {
			return nil, err
		}
		steer.Unit = unit.ID
	}
	soFar := strings.Join(r.SteeringFor(steer.Unit), "")
	if len(soFar)+len(steer.Text) > maxSteering {
		return nil, hint.Errorf("steering is limited to %d bytes in all", maxSteering).
			Then("put it in the plan, and run `oac-guard approve`")
	}
	return []Event{{Steered: &steer}}, nil
}

// Act takes the owner's action on a unit, whose flow is f, or says why it cannot be taken.
func (r *Run) Act(e OwnerActed, f *flow.Flow) ([]Event, error) {
	unit, err := r.FindUnit(e.Unit)
	if err != nil {
		return nil, err
	}
	if e.Action == Force && r.Incoming != nil {
		return nil, r.TipMayMove()
	}
	settles := e.Action == Skip || e.Action == Force
	switch {
	case e.Action == Cancel && unit.Status != InProgress:
		return nil, hint.Errorf("%s is not running", unit.ID).Then("to leave it out, use `oac-guard skip %s`", unit.ID)
	case settles && unit.Status == Done:
		return nil, hint.Errorf("%s is done already", unit.ID).
			Then("take its code out with `oac-guard reject %s`, or have it worked on again with `oac-guard retry %[1]s`", unit.ID)
	case e.Action == Goto && f.Node(e.Node) == nil:
		return nil, hint.Errorf("the flow %s has no node %q", f.Name, e.Node).Then("use one of: %s", strings.Join(f.NodeNames(), ", "))
	}
	e.Unit = unit.ID
	return []Event{{OwnerActed: &e}}, nil
}

// CancelAll pauses the run, and ends every attempt under way at no charge.
func (r *Run) CancelAll(why string) []Event {
	events := r.Pause("you cancelled its agents")
	for _, a := range r.Open {
		events = append(events, Event{OwnerActed: &OwnerActed{Unit: a.Unit, Action: Interrupt, Why: why}})
	}
	return events
}
