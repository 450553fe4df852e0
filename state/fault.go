package state

import (
	"fmt"
	"time"
)

const (
	// maxFaults in a row pause the run, so that no wait repeats for ever.
	maxFaults    = 20
	firstBackoff = 30 * time.Second
	maxBackoff   = 30 * time.Minute
	// maxErrors in a row pause the run. One alone may be a race with the owner's own git.
	maxErrors = 3
)

// Fault decides how the run meets a failure that is not the unit's. until is the reset that the host stated, if any.
func (r *Run) Fault(reason Reason, detail string, until, now time.Time) Event {
	status := RunStatus{Phase: Paused, Reason: reason, Detail: detail}
	if reason == Login || reason == NoReview || reason == ExtensionFailed {
		return Event{Faulted: &status} // Waiting would not help.
	}
	if r.Faults+1 >= maxFaults {
		status.Detail = fmt.Sprintf("%d times in a row: %s", maxFaults, detail)
		return Event{Faulted: &status}
	}
	status.Phase = Waiting
	status.Until = until
	if until.IsZero() {
		status.Until = now.Add(backoff(r.Faults))
	}
	if r.Phase == Waiting && r.Until.After(status.Until) {
		status = r.RunStatus
	}
	return Event{Faulted: &status}
}

// EndpointMoved pauses a run whose next call would go where its owner has not approved. No fallback takes that call.
func (r *Run) EndpointMoved(detail string) []Event {
	if r.Phase == Halted {
		return nil
	}
	return statusChange(RunStatus{Phase: Paused, Reason: Login, Detail: detail})
}

// backoff doubles with each earlier fault in a row.
func backoff(earlier int) time.Duration {
	return min(firstBackoff<<min(earlier, maxFaults), maxBackoff)
}

// TickFailed meets an error of git, the disk or the like. It costs no attempt, and pauses the run when it repeats.
func (r *Run) TickFailed(cause string) []Event {
	if !r.Phase.Active() {
		return nil
	}
	events := []Event{{Failed: &Failed{Cause: cause}}}
	if r.Errors+1 < maxErrors {
		return events
	}
	return append(events, statusChange(RunStatus{Phase: Paused, Reason: KeepsFailing, Detail: cause})...)
}
