package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"oac-guard/state/plan"
	"oac-guard/tools/rig"
)

// change is one unit's real work: what differs between two commits.
type change struct {
	from string
	to   string
}

// work is a plan's path from the repository, and the change of each of its units that has one.
type work struct {
	plan    string
	changes map[string]change
}

// divide shares the span's commits out among units.
func divide(r *rig.Rig, o options, s span) (work, error) {
	if o.plan == "" {
		return unitForEachCommit(r, s), nil
	}
	if err := r.Command("git", "cat-file", "-e", s.base+":"+o.plan).Run(); err != nil {
		return work{}, fmt.Errorf("%s is not in %.8s, where the range begins; begin after the commit that adds it", o.plan, s.base)
	}
	var ends []unitEnd
	var err error
	if o.units == "" {
		ends, err = endsFromTicks(r, o.plan, s)
	} else {
		ends, err = endsFromFile(o.units, s)
	}
	if err != nil {
		return work{}, err
	}
	return work{plan: o.plan, changes: changesUpTo(ends, s)}, nil
}

// unitForEachCommit writes a plan beside the repository. A commit that changes nothing is no work, and gets no unit.
func unitForEachCommit(r *rig.Rig, s span) work {
	w := work{plan: "../plan.md", changes: map[string]change{}}
	var draft plan.Draft
	from := s.base
	for _, commit := range s.commits {
		if r.Git("diff-tree", "--name-only", from, commit) == "" {
			continue
		}
		id := fmt.Sprint("C", len(draft.Units)+1)
		title, body, _ := strings.Cut(r.Git("log", "-1", "--format=%B", commit), "\n")
		draft.Units = append(draft.Units, plan.DraftUnit{ID: id, Title: title, Text: body})
		w.changes[id] = change{from: from, to: commit}
		from = commit
	}
	r.Write(w.plan, draft.Markdown())
	return w
}

// unitEnd is the place in the span of a unit's last commit.
type unitEnd struct {
	unit  string
	place int
}

// changesUpTo gives each unit the commits since the unit before it ended. Of units that end together, the first gets them all.
func changesUpTo(ends []unitEnd, s span) map[string]change {
	slices.SortStableFunc(ends, func(a, b unitEnd) int { return a.place - b.place })
	changes := map[string]change{}
	from := s.base
	for _, end := range ends {
		to := s.commits[end.place]
		if to != from {
			changes[end.unit] = change{from: from, to: to}
		}
		from = to
	}
	return changes
}

// endsFromFile reads lines such as "T3 1f0b479".
func endsFromFile(path string, s span) ([]unitEnd, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var ends []unitEnd
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\uFEFF")) {
		fields := strings.Fields(line)
		if len(fields) == 0 {
			continue
		}
		place := -1
		if len(fields) == 2 {
			place = s.place(fields[1])
		}
		if place < 0 {
			return nil, fmt.Errorf("%s: %q is not a unit's id and the hash of a commit in the range", path, strings.TrimSpace(line))
		}
		ends = append(ends, unitEnd{unit: fields[0], place: place})
	}
	return ends, nil
}

// endsFromTicks ends each open unit at the commit that ticks it in the plan.
func endsFromTicks(r *rig.Rig, path string, s span) ([]unitEnd, error) {
	units, err := unitsAt(r, s.base, path)
	if err != nil {
		return nil, err
	}
	ended := map[string]int{}
	for place, commit := range s.commits {
		later, err := unitsAt(r, commit, path)
		if err != nil {
			break // The plan was filed away.
		}
		for _, unit := range later {
			if _, earlier := ended[unit.ID]; unit.Done && !earlier {
				ended[unit.ID] = place
			}
		}
	}
	var ends []unitEnd
	for _, unit := range units {
		if place, ticked := ended[unit.ID]; ticked && !unit.Done {
			ends = append(ends, unitEnd{unit: unit.ID, place: place})
		}
	}
	if len(ends) == 0 {
		return nil, fmt.Errorf("no commit in the range ticks a unit of %s; name each unit's last commit with -units FILE", path)
	}
	return ends, nil
}

type plannedUnit struct {
	ID   string `json:"id"`
	Done bool   `json:"done"`
}

func unitsAt(r *rig.Rig, commit, path string) ([]plannedUnit, error) {
	r.Git("checkout", "-q", "-f", "--detach", commit)
	var complaint bytes.Buffer
	cmd := r.Command(r.Program, "plan", "check", path, "--json")
	cmd.Stderr = &complaint
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("the plan was not understood:\n%s", &complaint)
	}
	var read struct{ Units []plannedUnit }
	err = json.Unmarshal(output, &read)
	return read.Units, err
}

// unknownUnit names a unit that has a change and is not in the run, if there is one.
func unknownUnit(changes map[string]change, units []unit) (id string, found bool) {
	for _, id := range slices.Sorted(maps.Keys(changes)) {
		if !slices.ContainsFunc(units, func(u unit) bool { return u.ID == id }) {
			return id, true
		}
	}
	return "", false
}
