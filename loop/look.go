package loop

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"oac-guard/hooks"
	"oac-guard/loop/report"
	"oac-guard/loop/slot"
	"oac-guard/schedule"
	"oac-guard/state"
	"oac-guard/state/home"
	"oac-guard/state/journal"
)

// View is the run for a report. It waits for no tick, and starts no git while the plan is as approved.
func (l *Loop) View() report.View { return viewOf(l.Journal, l.Status()) }

func viewOf(j *journal.Journal, standing state.RunStatus) report.View {
	return report.View{Run: j.Run, Status: standing, ID: j.ID(), StateDir: j.Dir, Now: time.Now(), Timed: schedule.Has(j.Dir),
		Workspace: func(number int) string {
			if j.Run.Here.Building {
				return j.Run.Root
			}
			return filepath.Join(slot.Dir(j.ID(), number), "work")
		}}
}

// Twin is another handle on the run, for another goroutine. It has read nothing until its Refresh.
func (l *Loop) Twin() *Loop {
	return &Loop{Checkout: l.Checkout, Journal: l.Journal.Twin(), Progress: l.Progress}
}

// All lists the runs of all checkouts, the newest first.
func All() (views []report.View, err error) {
	folders, err := os.ReadDir(journal.RunsDir())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	key, _ := home.ReadKey(home.State()) // Without it every run shows as tampered.
	for _, folder := range slices.Backward(folders) {
		j, peekErr := journal.Peek(folder.Name(), key)
		switch {
		case errors.Is(peekErr, fs.ErrNotExist) || !folder.IsDir():
		case peekErr != nil:
			views = append(views, viewOf(j, state.RunStatus{Phase: state.Halted, Reason: state.StateTampered, Detail: peekErr.Error()}))
		default:
			views = append(views, inItsCheckout(j))
		}
	}
	return views, err
}

// inItsCheckout asks a live run's checkout, which knows more than its journal.
func inItsCheckout(j *journal.Journal) report.View {
	if !j.Run.Phase.Ended() {
		if l, err := Open(j.Run.Root); err == nil && l.Journal.ID() == j.ID() {
			return l.View()
		}
	}
	return viewOf(j, j.Run.RunStatus)
}

// Log gives, oldest first, what happened in the latest run of the checkout that holds dir, and the calls that the hook
// stopped in the owner's own sessions there. With a unit it gives only that unit's entries.
// On a damaged run it gives what can be trusted, and then the error.
func Log(dir, unit string, visit func(report.Entry)) error {
	checkout, err := FindCheckout(dir)
	if err != nil {
		return err
	}
	var decisions []hooks.Decision
	if unit == "" {
		if decisions, err = hooks.Decisions(checkout.Root); err != nil {
			return err
		}
	}
	decisionsUntil := func(t time.Time) {
		for ; len(decisions) > 0 && (t.IsZero() || decisions[0].Time.Before(t)); decisions = decisions[1:] {
			visit(report.DescribeDecision(decisions[0]))
		}
	}
	defer decisionsUntil(time.Time{})
	l, err := open(checkout)
	if errors.Is(err, journal.ErrNoRun) && unit == "" {
		return nil
	} else if err != nil {
		return err
	}
	if unit != "" {
		found, err := FindUnit(l.State(), unit)
		if err != nil {
			return err
		}
		unit = found.ID
	}
	err = l.Journal.Replay(func(before *state.Run, record journal.Record, e state.Event) {
		decisionsUntil(record.At)
		visitEvent(before, record, e, unit, visit)
	})
	if l.Damage != nil {
		return l.ownersTurn()
	}
	return err
}
