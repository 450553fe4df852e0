// Package look owns what the owner can read of a run: its status, its log and its report. It changes nothing,
// and waits for no tick.
package look

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"oac-guard/loop/live"
	"oac-guard/loop/report"
	"oac-guard/loop/slot"
	"oac-guard/schedule"
	"oac-guard/state"
	"oac-guard/state/home"
	"oac-guard/state/journal"
)

// View is the run for a report. It starts no git while the plan is as approved.
func View(run *live.Run) report.View { return viewOf(run.Journal, run.Status()) }

func viewOf(j *journal.Journal, status state.RunStatus) report.View {
	workspace := func(number int) string {
		if j.Run.Here.Building {
			return j.Run.Root
		}
		return filepath.Join(slot.Dir(j.ID(), number), "work")
	}
	return report.View{
		Run:       j.Run,
		Status:    status,
		ID:        j.ID(),
		StateDir:  j.Dir,
		Now:       time.Now(),
		Timed:     schedule.Has(j.Dir),
		Working:   status.Phase.Active() && live.IsWorking(j),
		Earlier:   j.IsEarlier(),
		Workspace: workspace,
	}
}

// All lists the runs of all checkouts, the newest first.
func All() (views []report.View, err error) {
	folders, err := os.ReadDir(journal.RunsDir())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	key, _ := home.ReadKey(home.State()) // Without it every run shows as tampered.
	for _, folder := range slices.Backward(folders) {
		j, err := journal.Peek(folder.Name(), key)
		switch {
		case errors.Is(err, fs.ErrNotExist) || !folder.IsDir():
			continue
		case err != nil:
			views = append(views, viewOf(j, state.TamperedStatus(err.Error())))
		default:
			views = append(views, inItsCheckout(j))
		}
	}
	return views, nil
}

// inItsCheckout asks a live run's checkout, which knows more than its journal.
func inItsCheckout(j *journal.Journal) report.View {
	if !j.Run.Phase.Ended() {
		if run, err := live.Open(j.Run.Root); err == nil && run.Journal.ID() == j.ID() {
			return View(run)
		}
	}
	return viewOf(j, j.Run.RunStatus)
}
