package loop

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"oac-guard/state"
	"oac-guard/state/config"
	"oac-guard/state/home"
	"oac-guard/state/plan"
)

// planFile is where the run's plan lies now.
func (l *Loop) planFile(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(l.Checkout.Root, path)
}

// sealStanding halts a run whose plan or config was edited, and lets it go on once the bytes are back.
func (l *Loop) sealStanding(run *state.Run) (standing state.RunStatus, moved bool) {
	wasEdited := run.Phase == state.Halted && run.Reason == state.PlanChanged
	if run.Phase.Ended() || run.Reason == state.StateTampered {
		return standing, false
	}
	edit := l.edit(run)
	if edit == "" {
		return state.RunStatus{Phase: state.Running}, wasEdited
	}
	return state.RunStatus{Phase: state.Halted, Reason: state.PlanChanged, Detail: edit}, !wasEdited
}

// edit says which of the approved files the owner has changed, if any.
func (l *Loop) edit(run *state.Run) string {
	if run.Plan != "" {
		source, err := plan.Read(l.planFile(run.Plan))
		switch sum := l.sumOf(source); {
		case sum == run.Hashes.Plan || slices.Contains(run.Hashes.MarkedPlans, sum) || l.onlySwitched(run, run.Plan):
		case errors.Is(err, fs.ErrNotExist):
			return run.Plan + " was removed after you approved it"
		default:
			return run.Plan + " changed after you approved it"
		}
	}
	settings, _ := os.ReadFile(filepath.Join(l.Checkout.Root, config.ProjectFile)) // One that cannot be read is not the approved one.
	if home.Sum(settings) != run.Hashes.Config && !l.onlySwitched(run, config.ProjectFile) {
		return config.ProjectFile + " changed after you approved it"
	}
	return ""
}

// sumOf hashes the plan only when its bytes are new to this process. A tick looks several times.
func (l *Loop) sumOf(source plan.Source) string {
	if !slices.EqualFunc(source.Files, l.lastPlan.Files, func(a, b plan.File) bool { return a.Path == b.Path && bytes.Equal(a.Data, b.Data) }) || l.lastSum == "" {
		l.lastPlan, l.lastSum = source, source.Sum()
	}
	return l.lastSum
}

// onlySwitched reports whether a file differs because the checkout is on another branch than at the start.
func (l *Loop) onlySwitched(run *state.Run, path string) bool {
	if filepath.IsAbs(path) {
		return false
	}
	repo := l.repo()
	commit, branch, err := repo.Head()
	elsewhere := branch != run.From || branch == "" && commit != run.Base
	return err == nil && elsewhere && !repo.Differs(path)
}

// checkSeals records what sealStanding finds.
func (l *Loop) checkSeals() error {
	if _, moved := l.sealStanding(l.State()); !moved {
		return nil
	}
	return l.update(func(run *state.Run) ([]state.Event, error) {
		if standing, moved := l.sealStanding(run); moved {
			return []state.Event{{StatusChanged: &standing}}, nil
		}
		return nil, nil
	})
}
