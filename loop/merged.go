package loop

import (
	"slices"

	"oac-guard/loop/live"
	"oac-guard/state"
	"oac-guard/state/home"
)

const doneBefore = "merged from an earlier run"

// mergedUnits are those that the checkout has from its last run of the plan. Not every dialect has a mark for that.
func mergedUnits(checkout home.Checkout, path string) (merged []state.Spec) {
	last, err := live.OpenIn(checkout)
	if err != nil || last.State().Plan != path {
		return nil
	}
	run := last.State()
	byGit := last.Repo().Contains("HEAD", run.Tip)
	byMerge := run.Merged != nil && last.Repo().Contains("HEAD", run.Merged.Commit)
	if !byGit && !byMerge {
		return nil
	}
	for _, unit := range run.Units {
		built := unit.Status == state.Forced || (unit.Status == state.Done && unit.Proof != state.ByPlan)
		isIn := byGit || slices.Contains(run.Merged.Units, unit.ID)
		if (built && isIn) || unit.History().Why == doneBefore {
			merged = append(merged, unit.Spec)
		}
	}
	return merged
}
