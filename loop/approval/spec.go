package approval

import (
	"fmt"

	"oac-guard/loop/team"
	"oac-guard/state"
	"oac-guard/state/plan"
)

// SpecOf is the text and the settings of one of the run's units. One that is in no plan has its request instead.
func (t *Approved) SpecOf(unit *state.Unit) plan.Unit {
	request := unit.History().Request
	if request == nil {
		spec, _ := t.Unit(unit.ID) // The run's units and these come from one approval.
		return spec
	}
	if request.From == "" {
		return plan.Unit{ID: unit.ID, Title: unit.Title, Text: request.Text, Verify: request.Verify, Kind: plan.KindFix}
	}
	text := fmt.Sprintf("The builder of unit %s cannot go on until a %s specialist has done this:\n\n%s",
		request.From, request.Role, request.Text)
	return plan.Unit{ID: unit.ID, Title: unit.Title, Role: team.RoleName(request.Role), Text: text}
}
