package loop

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"oac-guard/loop/git"
	"oac-guard/state"
	"oac-guard/state/config"
	"oac-guard/state/hint"
)

// maxSteering bounds, in bytes, all that the owner adds to a unit's briefs.
const maxSteering = 8000

// command records what the owner decides on the latest state.
func (l *Loop) command(decide func(*state.Run) ([]state.Event, error)) error {
	if err := l.ownersTurn(); err != nil {
		return err
	}
	if err := l.update(decide); err != nil {
		return err
	}
	return l.Journal.Save()
}

// Pause lets the attempts under way finish, and starts no other.
func (l *Loop) Pause() error {
	return l.command(func(run *state.Run) ([]state.Event, error) {
		if !run.Phase.Active() {
			return nil, nil
		}
		return []state.Event{{StatusChanged: &state.RunStatus{Phase: state.Paused, Reason: state.ByOwner, Detail: "you paused it"}}}, nil
	})
}

// Resume sets the limits that are given, a deadline from now, and lets the run go on if it can.
func (l *Loop) Resume(o config.Overrides) error {
	if _, err := config.Defaults().With(o); err != nil {
		return err
	}
	return l.command(func(run *state.Run) (events []state.Event, err error) {
		limits := run.Limits
		limits.Attempts, limits.Ticks = *cmp.Or(o.Attempts, &limits.Attempts), *cmp.Or(o.Ticks, &limits.Ticks)
		limits.BudgetUSD, limits.Jobs = *cmp.Or(o.BudgetUSD, &limits.BudgetUSD), *cmp.Or(o.Jobs, &limits.Jobs)
		if o.Deadline != nil {
			limits.Deadline = time.Now().Add(o.Deadline.Duration).UTC()
		}
		if limits != run.Limits {
			events = append(events, state.Event{Raised: &limits})
		}
		standing := run.Resumed(limits, time.Now())
		if edit := l.edit(run); edit != "" {
			standing = state.RunStatus{Phase: state.Halted, Reason: state.PlanChanged, Detail: edit}
		}
		if standing != run.RunStatus {
			events = append(events, state.Event{StatusChanged: &standing})
		}
		return events, nil
	})
}

// Stop ends the run for good. It returns once every agent is gone and its work is kept.
func (l *Loop) Stop() error {
	slots := slotsToTry(l.State())
	err := l.command(func(*state.Run) ([]state.Event, error) {
		return []state.Event{{StatusChanged: &state.RunStatus{Phase: state.Stopped, Reason: state.ByOwner, Detail: "you stopped it"}}}, nil
	})
	for _, number := range slots {
		if err == nil {
			err = l.whenFree(number, func(t *tick) error { return t.merging(t.tickPlan) })
		}
	}
	if err != nil {
		return err
	}
	return errors.Join(l.retire(), l.Journal.Save())
}

// whenFree waits for a slot whose tick is on its way out.
func (l *Loop) whenFree(number int, do func(*tick) error) error {
	for {
		if taken, err := l.inSlot(number, do); taken || err != nil {
			return err
		}
		time.Sleep(pollEvery / 10)
	}
}

// Steer adds the owner's word to the briefs of one unit, or of all. Running agents get it at their next tool call.
func (l *Loop) Steer(text, unit string) error {
	return l.command(func(run *state.Run) ([]state.Event, error) {
		if text = strings.TrimSpace(text); text == "" {
			return nil, hint.Errorf("there is nothing to pass on").Then("give the text in quotes")
		}
		if unit != "" {
			found, err := FindUnit(run, unit)
			if err != nil {
				return nil, err
			}
			unit = found.ID
		}
		if len(strings.Join(run.SteeringFor(unit), ""))+len(text) > maxSteering {
			return nil, hint.Errorf("steering is limited to %d bytes in all", maxSteering).Then("put it in the plan, and run `oac-guard approve`")
		}
		return []state.Event{{Steered: &state.Steer{Unit: unit, Text: text}}}, nil
	})
}

// FindUnit finds a unit by its id, in any letter case if that leaves no doubt.
func FindUnit(run *state.Run, id string) (*state.Unit, error) {
	found := run.Unit(id)
	if found != nil {
		return found, nil
	}
	matches := 0
	for i := range run.Units {
		if strings.EqualFold(run.Units[i].ID, id) {
			found, matches = &run.Units[i], matches+1
		}
	}
	if matches != 1 {
		return nil, hint.Errorf("the run has no unit %q", id).Then("see the units with `oac-guard status`")
	}
	return found, nil
}

// Merge brings the proven work into the checkout's branch, and names that branch. It never merges over uncommitted work.
func (l *Loop) Merge() (into string, err error) {
	if err := l.ownersOnly(); err != nil {
		return "", err
	}
	if l.Damage != nil {
		return "", l.ownersTurn()
	}
	run, repo := l.State(), l.repo()
	head, branch, err := repo.Head()
	switch {
	case err != nil:
		return "", err
	case run.Tip == run.Base:
		return "", hint.Errorf("the run has no proven work to merge").Then("see where it stands with `oac-guard status`")
	case branch == "":
		return "", hint.Errorf("the checkout is on no branch").Then("switch to the branch that is to get the work")
	}
	var flags []string
	if branch == run.From && head != "" && !repo.Contains(head, run.Base) {
		// A run in a repository with no commit has a root of its own.
		flags = append(flags, "--allow-unrelated-histories")
	}
	repo = &git.Repo{Checkout: l.Checkout, Author: repo.Identity()}
	err = repo.Merge(run.Tip, "Merge "+run.Branch, flags...)
	if uncommitted, _ := repo.Uncommitted(true); err != nil && len(uncommitted) > 0 && run.Here.Allowed() && run.Here.Handed == 0 &&
		branch == run.From && (head == "" || repo.Contains(run.Tip, head)) {
		err = l.mergeHere(repo, head)
	}
	return branch, err
}
