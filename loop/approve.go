package loop

import (
	"errors"
	"time"

	"oac-guard/hooks"
	"oac-guard/loop/approval"
	"oac-guard/loop/project"
	"oac-guard/state"
	"oac-guard/state/config"
	"oac-guard/state/hint"
	"oac-guard/state/journal"
	"oac-guard/state/plan"
)

// Amendment is the plan and the config as they are now, ready to replace the terms in force.
type Amendment struct {
	*approval.Draft
	Changes []approval.Change
	// replaces names the terms that it was compared with.
	replaces string
}

// Amend reads the files anew, and works out what approving them would change.
func (l *Loop) Amend() (*Amendment, error) {
	if err := l.ownersTurn(); err != nil {
		return nil, err
	}
	run := l.State()
	old, err := approval.Load(l.Journal)
	if _, lost := errors.AsType[*journal.Tampered](err); lost {
		old = nil
	} else if err != nil {
		return nil, err
	}
	source, err := l.presentSource(old)
	if err != nil {
		return nil, err
	}
	var choices approval.Choices
	if old != nil {
		choices = old.Choices
	}
	draft, err := approval.NewDraft(l.Checkout.Root, run.Plan, source, choices, time.Now())
	if err != nil {
		return nil, err
	}
	if draft.Author = l.repo().Identity(); old != nil {
		draft.Detected = old.Detected
	} else {
		draft.Detected = project.Detect(l.Checkout.Root)
	}
	a := &Amendment{Draft: draft, Changes: draft.Amend(run, old), replaces: run.Hashes.Approved}
	if edit := l.edit(run); edit != "" && len(a.Changes) == 0 {
		a.Changes = []approval.Change{{What: edit, How: "no unit and no setting differs"}}
	}
	return a, nil
}

// presentSource is the plan's file. A run without one, or a checkout on another branch, keeps the approved bytes.
func (l *Loop) presentSource(old *approval.Approved) (plan.Source, error) {
	run := l.State()
	switch {
	case old != nil && (run.Plan == "" || l.onlySwitched(run, run.Plan)):
		return old.LoadSource(l.Journal)
	case run.Plan == "":
		return plan.Source{}, hint.Errorf("the run's goal is lost").Then("end the run with `oac-guard stop`")
	}
	return plan.Read(l.planFile(run.Plan))
}

// Approve puts an amendment in force. Attempts under way start again, from their work so far.
func (l *Loop) Approve(a *Amendment) error {
	approved, err := a.Seal(l.Journal)
	if err != nil {
		return err
	}
	err = l.command(func(run *state.Run) ([]state.Event, error) {
		if run.Hashes.Approved != a.replaces {
			return nil, hint.Errorf("another approval came first").Then("run `oac-guard approve` again")
		}
		return []state.Event{{Approved: &approved}}, nil
	})
	if err != nil {
		return err
	}
	return hooks.ApproveConfig(l.Checkout.Root, a.Files)
}

// ProjectConfig reads and checks the config of a checkout with no live run, for the owner to approve for the hook.
func ProjectConfig(root string) (config.Files, error) {
	files, err := config.Read(root)
	if err != nil {
		return files, err
	}
	if len(files.Project) == 0 {
		return files, hint.Errorf("there is no live run and no %s to approve", config.ProjectFile).Then("start a run with `oac-guard run PLAN.md`")
	}
	_, err = files.Parse()
	return files, err
}
