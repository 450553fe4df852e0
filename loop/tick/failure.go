package tick

import (
	"errors"
	"fmt"

	"oac-guard/loop/live"
	"oac-guard/state"
	"oac-guard/state/hint"
	"oac-guard/state/secret"
)

// counted is the error of a tick that the run has on record. It pauses when there are too many, so trying again is safe.
type counted struct{ error }

func (c counted) Unwrap() error { return c.error }

// recordFailure puts an error of git, the disk or the like where the owner will see it: under a timer, nobody reads stderr.
func recordFailure(run *live.Run, failure error) error {
	const maxCause = 1000
	cause := fmt.Sprintf("%.*s", maxCause, secret.MaskShapes(failure.Error()))
	if hinted, ok := errors.AsType[*hint.Error](failure); ok && hinted.Next != "" {
		cause += "; " + hinted.Next
	}
	if err := run.Record(func(now *state.Run) ([]state.Event, error) { return now.TickFailed(cause), nil }); err != nil {
		run.AnnounceUnrecorded(cause)
		return failure
	}
	_ = run.Journal.Save() // A stale snapshot costs only time.
	return counted{failure}
}
