package live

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

// PlanFile is where the run's plan lies now.
func (r *Run) PlanFile() string {
	path := r.State().Plan
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(r.Checkout.Root, path)
}

// Edit says which of the approved files the owner has changed, if any.
func (r *Run) Edit() string {
	if !r.State().MindsEdits() {
		return ""
	}
	if edit := r.planEdit(); edit != "" {
		return edit
	}
	settings, _ := os.ReadFile(filepath.Join(r.Checkout.Root, config.ProjectFile)) // One that cannot be read is not the approved one.
	if home.Sum(settings) != r.State().Hashes.Config && !r.OnlySwitched(config.ProjectFile) {
		return config.ProjectFile + " changed after you approved it"
	}
	return ""
}

func (r *Run) planEdit() string {
	run := r.State()
	if run.Plan == "" {
		return ""
	}
	source, err := plan.Read(r.PlanFile())
	sum := r.planHash.of(source)
	approved := sum == run.Hashes.Plan || slices.Contains(run.Hashes.MarkedPlans, sum)
	switch {
	case approved || r.OnlySwitched(run.Plan):
		return ""
	case errors.Is(err, fs.ErrNotExist):
		return run.Plan + " was removed after you approved it"
	}
	return run.Plan + " changed after you approved it"
}

// planHash hashes a plan only when its bytes are new to this process. A tick looks several times.
type planHash struct {
	source plan.Source
	sum    string
}

func (h *planHash) of(source plan.Source) string {
	sameFile := func(a, b plan.File) bool { return a.Path == b.Path && bytes.Equal(a.Data, b.Data) }
	if h.sum == "" || !slices.EqualFunc(source.Files, h.source.Files, sameFile) {
		*h = planHash{source, source.Sum()}
	}
	return h.sum
}

// OnlySwitched reports whether a file differs because the checkout is on another branch than at the start.
func (r *Run) OnlySwitched(path string) bool {
	if filepath.IsAbs(path) {
		return false
	}
	commit, branch, err := r.Repo().Head()
	if err != nil {
		return false
	}
	detachedElsewhere := branch == "" && commit != r.State().Base
	elsewhere := branch != r.State().From || detachedElsewhere
	return elsewhere && !r.Repo().Differs(path)
}

// NoticeEdits halts the run for an edit, and lets it go on once that is undone.
func (r *Run) NoticeEdits() error {
	edit := r.Edit()
	if len(r.State().AfterEdit(edit)) == 0 {
		return nil
	}
	comparedWith := r.State().Hashes
	return r.Record(func(run *state.Run) ([]state.Event, error) {
		if !run.Hashes.Same(comparedWith) {
			return nil, nil // The owner has approved meanwhile, and the next look is at the new files.
		}
		return run.AfterEdit(edit), nil
	})
}
