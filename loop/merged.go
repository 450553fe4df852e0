package loop

import (
	"oac-guard/loop/live"
	"oac-guard/state"
	"oac-guard/state/home"
)

const doneBefore = "merged from an earlier run"

// mergedUnits are those that the checkout has from its last run of the plan. Not every dialect has a mark for that.
func mergedUnits(checkout home.Checkout, path string) (merged []state.Spec) {
	last, err := live.OpenIn(checkout)
	if err != nil || last.State().Plan != path || !last.Repo().Contains("HEAD", last.State().Tip) {
		return nil
	}
	for _, unit := range last.State().Units {
		built := unit.Status == state.Done && unit.Proof != state.ByPlan
		if built || unit.Status == state.Forced || unit.History().Why == doneBefore {
			merged = append(merged, unit.Spec)
		}
	}
	return merged
}
