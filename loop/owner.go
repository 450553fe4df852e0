package loop

import (
	"errors"
	"time"

	"oac-guard/loop/approval"
	"oac-guard/loop/live"
	"oac-guard/loop/look"
	"oac-guard/loop/tick"
	"oac-guard/state"
	"oac-guard/state/config"
	"oac-guard/state/hint"
)

// command records one of the owner's decisions.
func command(r *live.Run, decide live.Decision) error {
	if err := r.OwnerMayRework(); err != nil {
		return err
	}
	err := r.Record(decide)
	if errors.Is(err, live.ErrStale) {
		return hint.Errorf("something else was approved meanwhile").Then("give the command again")
	}
	if err != nil {
		return err
	}
	return settle(r)
}

// settle brings what is kept beside the journal up to date, after the owner may have had a complete run go on.
func settle(r *live.Run) error {
	if err := r.TellSessions(); err != nil {
		return err
	}
	return r.Journal.Save()
}

// Pause lets the attempts under way finish, and starts no other.
func Pause(r *live.Run) error {
	return command(r, func(run *state.Run) ([]state.Event, error) { return run.Pause("you paused it"), nil })
}

// Resume sets the limits that are given, a deadline from now, and lets the run go on if it can.
func Resume(r *live.Run, given config.Overrides) error {
	if _, err := config.Defaults().With(given); err != nil {
		return err
	}
	edit := r.Edit()
	return command(r, func(run *state.Run) ([]state.Event, error) {
		return run.Resume(limitsWith(run.Limits, given), edit, time.Now()), nil
	})
}

func limitsWith(limits state.Limits, given config.Overrides) state.Limits {
	if given.Attempts != nil {
		limits.Attempts = *given.Attempts
	}
	if given.Ticks != nil {
		limits.Ticks = *given.Ticks
	}
	if given.BudgetUSD != nil {
		limits.BudgetUSD = *given.BudgetUSD
	}
	if given.Jobs != nil {
		limits.Jobs = *given.Jobs
	}
	if given.KeepGoing != nil {
		limits.KeepGoing = *given.KeepGoing
	}
	if given.Deadline != nil {
		limits.Deadline = time.Now().Add(given.Deadline.Duration).UTC()
	}
	return limits
}

// Stop ends the run for good. It returns once every agent is gone and its work is kept.
func Stop(r *live.Run) error {
	slots := r.State().SlotsToTry()
	if err := command(r, func(run *state.Run) ([]state.Event, error) { return run.Stop(), nil }); err != nil {
		return err
	}
	if err := r.Retire(); err != nil {
		return err
	}
	for _, number := range slots {
		if err := tick.WhenFree(r, number, func(t *tick.Tick) error { return r.InTipQueue(t.MarkPlan) }); err != nil {
			return err
		}
	}
	return r.Journal.Save()
}

// Steer adds the owner's word to the briefs of one unit, or of all. Running agents get it at their next tool call.
func Steer(r *live.Run, text, unit string) error {
	return command(r, func(run *state.Run) ([]state.Event, error) { return run.Steer(text, unit) })
}

// Act carries out the owner's action on a unit. An attempt at it is ended first, and its work kept.
func Act(r *live.Run, action state.OwnerActed) error {
	if err := r.OwnerMayRework(); err != nil {
		return err
	}
	unit, err := r.State().FindUnit(action.Unit)
	if err != nil {
		return err
	}
	action.Unit = unit.ID
	if action.Action == state.Force {
		return tick.Force(r, action)
	}
	approved, err := approval.Load(r.Journal)
	if err != nil {
		return err
	}
	if unit.Commit != "" {
		action.LastWords = look.LastWords(r, unit.ID)
	}
	hash := r.State().Hashes.Approved
	f := approved.Flow(approved.SpecOf(unit))
	err = command(r, func(run *state.Run) ([]state.Event, error) {
		if run.Hashes.Approved != hash {
			return nil, live.ErrStale
		}
		events, err := run.Act(action, f)
		return append(live.Reactivate(run, approved), events...), err
	})
	if err != nil {
		return err
	}
	return tick.AwaitEndedCalls(r)
}

// CancelAll pauses the run, and ends every attempt under way at no charge.
func CancelAll(r *live.Run, why string) error {
	if err := command(r, func(run *state.Run) ([]state.Event, error) { return run.CancelAll(why), nil }); err != nil {
		return err
	}
	return tick.AwaitEndedCalls(r)
}
