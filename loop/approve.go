package loop

import (
	"errors"
	"slices"
	"time"

	"oac-guard/hooks"
	"oac-guard/loop/approval"
	"oac-guard/loop/live"
	"oac-guard/loop/project"
	"oac-guard/state"
	"oac-guard/state/config"
	"oac-guard/state/hint"
	"oac-guard/state/journal"
	"oac-guard/state/plan"
)

// Amendment is the plan and the config as they are now, ready to replace what is in force.
type Amendment struct {
	Draft   *approval.Draft
	Changes []approval.Change
	// replaces is the hash of the approval that it was compared with.
	replaces string
}

// Amend reads the files anew, and works out what approving them would change. only is nil to keep the choice of units.
func Amend(r *live.Run, only *string) (*Amendment, error) {
	if err := r.OwnerMayRework(); err != nil {
		return nil, err
	}
	old, err := approval.Load(r.Journal)
	if _, lost := errors.AsType[*journal.Tampered](err); err != nil && !lost {
		return nil, err
	}
	draft, err := redraft(r, old, only)
	if err != nil {
		return nil, err
	}
	a := &Amendment{Draft: draft, Changes: draft.Amend(r.State(), old), replaces: r.State().Hashes.Approved}
	if edit := r.Edit(); edit != "" && len(a.Changes) == 0 {
		a.Changes = []approval.Change{{What: edit, How: "no unit and no setting differs"}}
	}
	return a, nil
}

// Extends reports whether the amendment gives a run more to do, and keeps every unit that has landed. A plan that does not
// is another plan at the same path.
func (a *Amendment) Extends(run *state.Run) bool {
	stays := map[string]bool{}
	for _, planned := range a.Draft.Units {
		stays[planned.Was] = true
	}
	losesLanded := slices.ContainsFunc(run.Units, func(u state.Unit) bool {
		return u.Commit != "" && u.History().Request == nil && !stays[u.ID]
	})
	return a.Draft.Added() > 0 && !losesLanded
}

// redraft keeps what was settled at the start. old is nil if its stored copy was lost.
func redraft(r *live.Run, old *approval.Approved, only *string) (*approval.Draft, error) {
	source, err := presentSource(r, old)
	if err != nil {
		return nil, err
	}
	choices := approval.Choices{Package: project.PackageAt(r.Checkout.Root, r.State().Plan)}
	if old != nil {
		choices = old.Choices
	}
	if only != nil {
		choices.Only = *only
	}
	draft, err := approval.NewDraft(r.Checkout.Root, r.State().Plan, source, choices)
	if err != nil {
		return nil, err
	}
	draft.Author = r.Repo().Identity()
	if old != nil {
		draft.Detected = old.Detected
	} else {
		draft.Detected = project.DetectIn(r.Checkout.Root, choices.Package)
	}
	return draft, nil
}

// presentSource is the plan's file. A run without one, or a checkout on another branch, keeps the approved bytes.
func presentSource(r *live.Run, old *approval.Approved) (plan.Source, error) {
	path := r.State().Plan
	switch {
	case old != nil && (path == "" || r.OnlySwitched(r.State().Plans()...)):
		return old.LoadSource(r.Journal)
	case path == "":
		return plan.Source{}, hint.Errorf("the run's goal is lost").Then("end the run with `oac-guard stop`")
	}
	return r.ReadPlan()
}

// Approve puts an amendment in force. An attempt at a unit that it changes starts again, from its work so far.
func Approve(r *live.Run, a *Amendment) error {
	approved, err := a.Draft.Seal(r.Journal)
	if err != nil {
		return err
	}
	err = command(r, func(run *state.Run) ([]state.Event, error) {
		if run.Hashes.Approved != a.replaces {
			return nil, hint.Errorf("another approval came first").Then("run `oac-guard approve` again")
		}
		if run.Phase == state.Complete {
			approved.Limits.Deadline = time.Now().Add(a.Draft.Config.Limits.Deadline.Duration).UTC()
		}
		return append(run.Reactivate(time.Time{}, time.Now()), state.Event{Approved: &approved}), nil
	})
	if err != nil {
		return err
	}
	return hooks.ApproveConfig(r.Checkout.Root, a.Draft.Files)
}

// ProjectConfig reads and checks the config of a checkout with no live run, for the owner to approve for the hook.
func ProjectConfig(root string) (config.Files, error) {
	files, err := config.Read(root)
	if err != nil {
		return files, err
	}
	if len(files.Project) == 0 {
		return files, hint.Errorf("there is no live run and no %s to approve", config.ProjectFile).
			Then("start a run with `oac-guard run PLAN.md`")
	}
	_, err = files.Parse()
	return files, err
}
