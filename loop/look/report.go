package look

import (
	"oac-guard/loop/approval"
	"oac-guard/loop/live"
	"oac-guard/loop/report"
	"oac-guard/state"
	"oac-guard/state/journal"
)

// Report is the report on the run. Of a damaged one it tells as much as can be trusted.
func Report(run *live.Run) (report.Report, error) {
	var chronicle report.Chronicle
	err := run.Journal.Replay(func(before *state.Run, record journal.Record, e state.Event) {
		chronicle.Add(before, e, record.At)
	})
	if err := run.KeepDamage(err); err != nil {
		return report.Report{}, err
	}
	approved, lost := approval.Load(run.Journal)
	manualSteps := func(id string) []string {
		if lost != nil {
			return nil
		}
		unit, _ := approved.Unit(id) // A helper unit has no manual step.
		return unit.Manual
	}
	return chronicle.Report(View(run), manualSteps), nil
}
