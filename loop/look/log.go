package look

import (
	"errors"
	"time"

	"oac-guard/hooks"
	"oac-guard/loop/live"
	"oac-guard/loop/report"
	"oac-guard/state"
	"oac-guard/state/home"
	"oac-guard/state/journal"
)

// Log gives, oldest first, what happened in the checkout's latest run, and the calls that the hook stopped in the owner's
// own sessions there. With the name of a run or a unit, it gives only their entries.
// On a damaged run it gives what can be trusted, and then the error.
func Log(checkout home.Checkout, runName, unit string, visit func(report.Entry)) (err error) {
	hook := hookLog{visit: visit}
	if unit == "" && runName == "" {
		if hook.untold, err = hooks.Decisions(checkout.Root); err != nil {
			return err
		}
	}
	defer hook.tellRest()
	run, err := openNamedOrLatest(checkout, runName)
	if errors.Is(err, journal.ErrNoRun) && unit == "" {
		return nil
	}
	if err != nil {
		return err
	}
	if unit, err = exactID(run, unit); err != nil {
		return err
	}
	err = run.Journal.Replay(func(before *state.Run, record journal.Record, e state.Event) {
		hook.tellBefore(record.At)
		visitEvent(before, record, e, unit, visit)
	})
	if run.Damage != nil {
		return run.Undamaged()
	}
	return err
}

func openNamedOrLatest(checkout home.Checkout, name string) (*live.Run, error) {
	if name == "" {
		return live.OpenIn(checkout)
	}
	return live.OpenNamed(checkout.Root, name)
}

// exactID is that of the unit which the owner named, if they named one.
func exactID(run *live.Run, typed string) (string, error) {
	if typed == "" {
		return "", nil
	}
	unit, err := run.State().FindUnit(typed)
	if err != nil {
		return "", err
	}
	return unit.ID, nil
}

func visitEvent(before *state.Run, record journal.Record, e state.Event, unit string, visit func(report.Entry)) {
	for _, entry := range report.Describe(before, e, record.At) {
		if unit == "" || entry.Unit == unit {
			visit(entry)
		}
	}
}

// hookLog weaves the hook's decisions in between the run's entries.
type hookLog struct {
	untold []hooks.Decision
	visit  func(report.Entry)
}

func (h *hookLog) tellBefore(t time.Time) {
	for len(h.untold) > 0 && h.untold[0].Time.Before(t) {
		h.visit(report.DescribeDecision(h.untold[0]))
		h.untold = h.untold[1:]
	}
}

func (h *hookLog) tellRest() {
	for _, decision := range h.untold {
		h.visit(report.DescribeDecision(decision))
	}
}
