package approval

import (
	"fmt"
	"slices"
	"strings"

	"oac-guard/state"
	"oac-guard/state/config"
	"oac-guard/state/plan"
)

// Change is one difference between what is in force and a draft.
type Change struct {
	// What names the unit or the file, and How says in a few words what happened to it.
	What, How      string
	Removed, Added []string
}

// Amend fits the draft to a run under way, so that its units keep what they have earned. It lists what differs
// from old, what is in force, which is nil if it was lost.
func (d *Draft) Amend(run *state.Run, old *Approved) (changes []Change) {
	d.matchUnits(run)
	if old == nil {
		d.Limits = run.Limits
		return []Change{{What: "everything", How: "the stored copy was lost, so it is all approved anew"}}
	}
	changes = slices.Concat(
		changed(config.UserFile(), string(old.Files.User), string(d.Files.User)),
		changed(config.ProjectFile, string(old.Files.Project), string(d.Files.Project)),
		changed("the project's endpoints", old.endpointListing(), d.endpointListing()),
		changed("checks", strings.Join(old.Checks(), "\n"), strings.Join(d.Checks(), "\n")),
		changed("flows, roles and extensions", old.Team.Listing(), d.Team.Listing()),
		changed("the project's standards", old.Standards, d.standardsSum()),
		changed("the plan's introduction", old.Plan.Goal, d.Plan.Goal))
	changes = append(changes, d.unitChanges(run, old)...)
	d.keepLimits(run.Limits, old.Config)
	return changes
}

// Added counts the units that an amended draft gives the run to do, besides those that it had.
func (d *Draft) Added() (n int) {
	for _, unit := range d.Units {
		isNew := unit.Was == "" || unit.Joins
		if isNew && !unit.MarkedDone && unit.LeftOut == "" {
			n++
		}
	}
	return n
}

// unitChanges lists the units that were added, edited, ticked or removed, and notes on each what follows for it.
func (d *Draft) unitChanges(run *state.Run, old *Approved) (changes []Change) {
	oldUnits := old.Units()
	before := map[string]plan.Unit{}
	for _, unit := range oldUnits {
		before[unit.ID] = unit
	}
	sameTeam := old.Team.Listing() == d.Team.Listing()
	stays := map[string]bool{}
	for i, unit := range d.Plan.Units {
		planned := &d.Units[i]
		was := before[planned.Was]
		stays[planned.Was] = true
		planned.Joins = planned.Was != "" && planned.LeftOut == "" && run.Unit(planned.Was).WasNotPicked()
		switch {
		case planned.Joins:
			changes = append(changes, Change{What: unit.ID, How: "now to run", Added: lines(unit.Text)})
		case planned.Was == "":
			changes = append(changes, Change{What: unit.ID, How: "added", Added: lines(unit.Text)})
		case was.Done != unit.Done && plan.SameButMarks([]byte(was.Text), []byte(unit.Text)):
			changes = append(changes, Change{What: unit.ID, How: markChange(unit.Done, run.Unit(planned.Was).Status)})
		default:
			edit := editOf(was, unit)
			changes = append(changes, edit...)
			planned.Edited = edit != nil
			planned.GoesOn = edit == nil && sameTeam && was.Flow == unit.Flow
		}
	}
	for _, unit := range oldUnits {
		if !stays[unit.ID] {
			changes = append(changes, Change{What: unit.ID, How: "removed", Removed: lines(unit.Text)})
		}
	}
	return changes
}

// editOf also sees a verify command that changed outside the unit's own text.
func editOf(was, now plan.Unit) []Change {
	if edit := changed(now.ID, was.Text, now.Text); edit != nil {
		return edit
	}
	return changed(now.ID, strings.Join(was.Verify, "\n"), strings.Join(now.Verify, "\n"))
}

func markChange(ticked bool, status state.Status) string {
	switch {
	case !ticked:
		return "unticked"
	case status.Settled():
		return "ticked"
	}
	return "ticked, so it will not run and has no proof"
}

// matchUnits finds each unit's former self: by id and title, then by title, then by an id that is not just its place.
func (d *Draft) matchUnits(run *state.Run) {
	keys := []func(state.Spec) string{
		func(s state.Spec) string { return s.ID + "\n" + s.Title },
		func(s state.Spec) string { return s.Title },
	}
	if d.Plan.Dialect != "checklist" {
		keys = append(keys, func(s state.Spec) string { return s.ID })
	}
	taken := map[string]bool{}
	for _, key := range keys {
		free := map[string][]string{}
		for _, unit := range run.Units {
			if !taken[unit.ID] && unit.History().Request == nil {
				free[key(unit.Spec)] = append(free[key(unit.Spec)], unit.ID)
			}
		}
		for i := range d.Units {
			planned := &d.Units[i]
			ids := free[key(planned.Spec)]
			if planned.Was != "" || len(ids) == 0 {
				continue
			}
			planned.Was = ids[0]
			taken[ids[0]] = true
			free[key(planned.Spec)] = ids[1:]
		}
	}
}

// keepLimits leaves each limit as the run has it, which the owner may have raised, unless its setting changed.
func (d *Draft) keepLimits(inForce state.Limits, old config.Config) {
	now, was := d.Config.Limits, old.Limits
	added := d.Added()
	if now.Attempts == was.Attempts {
		d.Limits.Attempts = inForce.Attempts
	}
	if now.Deadline == was.Deadline {
		d.Limits.Deadline = inForce.Deadline
	}
	if d.Config.Jobs == old.Jobs {
		d.Limits.Jobs = inForce.Jobs
	}
	if d.Config.KeepGoing == old.KeepGoing {
		d.Limits.KeepGoing = inForce.KeepGoing
	}
	d.Limits.Ticks = amended(inForce.Ticks, was.Ticks, now.Ticks, added*ticksPerUnit)
	d.Limits.BudgetUSD = amended(inForce.BudgetUSD, was.BudgetUSD, now.BudgetUSD, float64(added*dollarsPerUnit))
}

func amended[T int | float64](inForce T, was, now *T, forNewUnits T) T {
	switch {
	case now == nil:
		return inForce + forNewUnits
	case was != nil && *was == *now:
		return inForce
	}
	return *now
}

// changed compares two texts line by line, and gives one change or none.
func changed(what, before, after string) []Change {
	old, now := lines(before), lines(after)
	if slices.Equal(old, now) {
		return nil
	}
	c := Change{What: what, Removed: without(old, now), Added: without(now, old)}
	c.How = fmt.Sprintf("edited (+%d -%d)", len(c.Added), len(c.Removed))
	return []Change{c}
}

func lines(text string) (all []string) {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			all = append(all, line)
		}
	}
	return all
}

func without(all, others []string) (rest []string) {
	left := map[string]int{}
	for _, line := range others {
		left[line]++
	}
	for _, line := range all {
		left[line]--
		if left[line] < 0 {
			rest = append(rest, line)
		}
	}
	return rest
}
