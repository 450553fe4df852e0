package live

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"oac-guard/state"
	"oac-guard/state/config"
	"oac-guard/state/home"
	"oac-guard/state/plan"
)

// ReadPlan reads the run's plans as they are now.
func (r *Run) ReadPlan() (plan.Source, error) {
	return plan.ReadAll(r.Checkout.Root, r.State().Plans())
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
	source, err := r.ReadPlan()
	sum := r.planHash.of(source)
	approved := sum == run.Hashes.Plan || slices.Contains(run.Hashes.MarkedPlans, sum)
	name := strings.Join(run.Plans(), " or ")
	switch {
	case approved || r.OnlySwitched(run.Plans()...):
		return ""
	case errors.Is(err, fs.ErrNotExist):
		return name + " was removed after you approved it"
	}
	return name + " changed after you approved it"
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

// OnlySwitched reports whether files differ only because the checkout is on another branch than at the start.
func (r *Run) OnlySwitched(paths ...string) bool {
	if slices.ContainsFunc(paths, filepath.IsAbs) {
		return false
	}
	commit, branch, err := r.Repo().Head()
	if err != nil {
		return false
	}
	detachedElsewhere := branch == "" && commit != r.State().Base
	elsewhere := branch != r.State().From || detachedElsewhere
	return elsewhere && !r.Repo().Differs(paths...)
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
