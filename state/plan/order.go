package plan

import (
	"slices"
	"strings"
	"unicode"

	"oac-guard/state/cmdline"
	"oac-guard/state/short"
)

// dependency is one statement of what a unit comes after.
type dependency struct {
	names []string
	line  int
	trust trust
	// mayMeanPackages is set for "Dependencies:" in a plan that was not written for oac-guard.
	mayMeanPackages bool
}

// trust says what is made of a name that is no unit's.
type trust uint8

const (
	stated  trust = iota // a sub-line or a schema's field: it is an error
	tracked              // a tracker's field: the task is finished and filed away, so the name is passed over
	inProse              // "Depends on: Task 3": the line counts only if it starts with a unit's name
)

// after is a dependency from a schema's field. An empty list says that the unit waits for nothing.
func after(names []string, trust trust) []dependency {
	return []dependency{{names: append([]string{"none"}, names...), trust: trust}}
}

// maxJoined bounds the units that one unit follows by mere order, so that the links stay linear in the plan.
const maxJoined = 100

// order checks the ids, and works out what each unit comes after.
func (r *reading) order() error {
	ids, err := r.checkIDs()
	if err != nil {
		return err
	}
	// before is what the next unit follows, and beside is a stretch of units marked as parallel.
	var before, beside []string
	for i, e := range r.entries {
		if len(beside) > 0 && (len(beside) == maxJoined || !e.isBeside(r.entries[i-1])) {
			before = beside
			beside = nil
		}
		said, err := r.resolve(i, ids)
		if err != nil {
			return err
		}
		if !said {
			e.After = before
			e.Ordered = true
		}
		switch {
		case e.Parallel:
			beside = append(beside, e.ID)
		case said && e.waitsFor[0].trust == inProse && len(before) < maxJoined:
			// Where prose names the dependencies, a unit that names none follows all the branches above it.
			before = slices.DeleteFunc(slices.Clone(before), func(id string) bool { return slices.Contains(e.After, id) })
			before = append(before, e.ID)
		default:
			before = []string{e.ID}
		}
	}
	return r.refuseCircle(ids)
}

func (e *entry) isBeside(above *entry) bool {
	return e.Parallel && e.words.Section == above.words.Section
}

func (r *reading) checkIDs() (*idIndex, error) {
	ids := &idIndex{exact: make(map[string]int, len(r.entries)), ids: make([]string, 0, len(r.entries))}
	for _, e := range r.entries {
		if twin, taken := ids.exact[e.ID]; taken {
			return nil, r.errorAt(e, "the id %s is a duplicate: line %d has it too", e.ID, r.entries[twin].Line).
				Then("give each unit an id of its own")
		}
		if strings.ContainsFunc(e.ID, unicode.IsControl) {
			return nil, r.errorAt(e, "the id %q holds a control character", e.ID).Then("rename it")
		}
		ids.add(e.ID)
	}
	return ids, nil
}

// resolve fills in After for the unit at a position, and reports whether the plan says what it comes after.
func (r *reading) resolve(position int, ids *idIndex) (said bool, err error) {
	e := r.entries[position]
	for _, d := range e.waitsFor {
		if d.trust == inProse {
			said = e.resolveProse(d, position, ids) || said
			continue
		}
		said = true
		for _, name := range d.names {
			if strings.HasPrefix(name, "(") && len(e.After) > 0 {
				break // A remark.
			}
			if !e.waitFor(bare(name), d.trust, ids) {
				return false, r.errorAt(e.at(max(e.Line, d.line)), "%s comes after %s, which is unknown: no unit has that id", e.ID, bare(name)).
					Then("name a unit's id, or write `after: none`")
			}
		}
	}
	return said, nil
}

func (e *entry) waitFor(name string, trust trust, ids *idIndex) (known bool) {
	if trust == tracked {
		if at, found := ids.findOne(name); found && ids.ids[at] != e.ID {
			add(&e.After, ids.ids[at])
		}
		return true
	}
	found, known := ids.find(name)
	for _, at := range found {
		// A prefix or a range may take in the unit itself.
		if id := ids.ids[at]; id != e.ID || len(found) == 1 {
			e.After = append(e.After, id)
		}
	}
	return known || saysNone(name) || isJoiner(name)
}

// resolveProse reads "Tasks 1 and 2 (the parser)". "react 18, zod 3" names no unit, and neither does "Wave 1".
// Only units above count, since a number in prose is too weak to turn the plan's order round.
func (e *entry) resolveProse(d dependency, position int, ids *idIndex) (said bool) {
	for i, name := range d.names {
		name = bare(name)
		found, known := ids.find(name)
		standsForUnit := i == 0 || isJoiner(bare(d.names[i-1])) || strings.ContainsFunc(d.names[i-1], endsReference)
		switch {
		case known && (standsForUnit || !unicode.IsDigit(rune(name[0]))):
			for _, at := range found {
				if at < position {
					add(&e.After, ids.ids[at])
					said = true
				}
			}
		case i == 0 && saysNone(name):
			return !d.mayMeanPackages
		}
	}
	return said
}

func endsReference(r rune) bool { return unicode.IsDigit(r) || r == ')' }

func bare(name string) string { return strings.Trim(name, ".()[]#") }

func saysNone(name string) bool {
	return strings.EqualFold(name, "none") || strings.EqualFold(name, "nothing") || strings.Trim(name, "—–-") == ""
}

func isJoiner(word string) bool {
	return cmdline.Among(strings.ToLower(word), "and & + task tasks step steps phase phases unit units milestone")
}

// circleFinder walks the dependencies depth first.
type circleFinder struct {
	*reading
	ids     *idIndex
	path    []string
	onPath  []bool
	cleared []bool
}

func (r *reading) refuseCircle(ids *idIndex) error {
	f := circleFinder{reading: r, ids: ids, onPath: make([]bool, len(r.entries)), cleared: make([]bool, len(r.entries))}
	for i := range r.entries {
		if err := f.visit(i); err != nil {
			return err
		}
	}
	return nil
}

func (f *circleFinder) visit(i int) error {
	e := f.entries[i]
	if f.cleared[i] {
		return nil
	}
	if f.onPath[i] {
		circle := slices.Concat(f.path[slices.Index(f.path, e.ID):], []string{e.ID})
		line := e.Line
		for _, d := range e.waitsFor {
			line = max(line, d.line)
		}
		return f.errorAt(e.at(line), "the order is circular: %s", short.Text(strings.Join(circle, " after "), 200)).
			Then("change an `after:` line; a unit without one comes after the unit above it")
	}
	f.onPath[i] = true
	f.path = append(f.path, e.ID)
	for _, id := range e.After {
		if err := f.visit(f.ids.exact[id]); err != nil {
			return err
		}
	}
	f.path = f.path[:len(f.path)-1]
	f.cleared[i] = true
	return nil
}

// Waves groups the open units so that each comes after units of earlier waves only.
func (p *Plan) Waves() (waves [][]string) {
	ids := indexIDs(p.Units)
	// lengths has the number of open units in the longest chain that ends with each open unit, or 0 while that is unknown.
	lengths := make([]int, len(p.Units))
	var chainTo func(int) int
	chainTo = func(i int) int {
		if p.Units[i].Done || lengths[i] > 0 {
			return lengths[i]
		}
		lengths[i] = 1
		for _, id := range p.Units[i].After {
			lengths[i] = max(lengths[i], chainTo(ids.exact[id])+1)
		}
		return lengths[i]
	}
	for i := range p.Units {
		length := chainTo(i)
		for len(waves) < length {
			waves = append(waves, nil)
		}
		if length > 0 {
			waves[length-1] = append(waves[length-1], p.Units[i].ID)
		}
	}
	return waves
}
