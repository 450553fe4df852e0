package live

import (
	"errors"
	"time"

	"oac-guard/loop/notify"
	"oac-guard/loop/report"
	"oac-guard/state"
)

// Decision turns the latest state into events. It runs under the journal's lock, so it starts no git, reads no file
// and prints nothing. What needs those is worked out before, and the decision only checks that it still holds.
type Decision func(*state.Run) ([]state.Event, error)

// ErrStale is a decision's answer when what was worked out for it no longer holds.
var ErrStale = errors.New("the run has changed")

// Events is the decision for events that hold in any state.
func Events(events ...state.Event) Decision {
	return func(*state.Run) ([]state.Event, error) { return events, nil }
}

// Record adds a decision's events to the journal, all or none. Once the lock is free, it tells whoever is to hear of them.
func (r *Run) Record(decide Decision) error {
	var entries []report.Entry
	var notices []notify.Event
	err := r.Journal.Update(decide, func(before *state.Run, e state.Event) {
		notices = append(notices, noticesOf(before, e)...)
		if r.Progress != nil {
			entries = append(entries, report.ProgressOf(before, e, time.Now())...)
		}
	})
	if err != nil {
		return err
	}
	if len(entries) > 0 {
		r.Progress(entries)
	}
	r.announce(notices...)
	if r.State().Here.Allowed() {
		return r.TellSessions()
	}
	return nil
}
