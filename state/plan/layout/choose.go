package layout

import (
	"cmp"
	"fmt"
	"slices"

	"oac-guard/state/plan/outline"
)

// mostRivals bounds the readings that are compared with each other.
const mostRivals = 24

// choose takes the reading that holds the work, or nil if none does.
func (p *Page) choose(all []*reading) (*reading, *UnclearError) {
	readings := slices.DeleteFunc(slices.Clone(all), func(r *reading) bool { return r.weight == 0 })
	byScore := func(a, b *reading) int { return cmp.Compare(b.score(), a.score()) }
	slices.SortStableFunc(readings, byScore)
	readings = p.settleNesting(readings[:min(len(readings), mostRivals)])
	slices.SortStableFunc(readings, byScore)
	if len(readings) == 0 {
		return nil, nil
	}
	if len(readings) > 1 && isTossUp(readings[0], readings[1]) {
		return nil, &UnclearError{
			Line: p.Lines[readings[1].units[0].Start].Number, First: readings[0].describe(p), Second: readings[1].describe(p),
		}
	}
	return readings[0], nil
}

// isTossUp reports whether boxes and a series have the same signs for them, and hold about as much.
func isTossUp(best, next *reading) bool {
	differInKind := (best.form == boxForm) != (next.form == boxForm)
	// Where one lies partly in the other, they are the same work, and either will do.
	overlap := best.unitAt(next.units[0].Start) >= 0 || next.unitAt(best.units[0].Start) >= 0
	if !differInKind || overlap {
		return false
	}
	return best.weight == next.weight && 4*best.score() < 5*next.score()
}

// settleNesting keeps one of each two readings where one lies inside the other's units. The one kept has the better score.
func (p *Page) settleNesting(readings []*reading) []*reading {
	beaten := map[*reading]bool{}
	outermostFirst := slices.Clone(readings)
	slices.SortStableFunc(outermostFirst, func(a, b *reading) int { return cmp.Compare(b.size, a.size) })
	for _, outer := range outermostFirst {
		var heir *reading
		var inside []*reading
		for _, inner := range readings {
			settled := beaten[outer] || beaten[inner]
			if settled || inner == outer || !inner.liesIn(outer) {
				continue
			}
			inside = append(inside, inner)
			if heir == nil && p.isFiner(inner, outer) {
				heir = inner
			}
		}
		if heir != nil {
			beaten[outer] = true
			heir.inherited = max(heir.inherited, outer.score())
			heir.outer = outer
			continue
		}
		for _, inner := range inside {
			beaten[inner] = true
			outer.inherited = max(outer.inherited, inner.score())
		}
	}
	return slices.DeleteFunc(readings, func(r *reading) bool { return beaten[r] })
}

// liesIn reports whether most of a reading's units start inside another's.
func (r *reading) liesIn(outer *reading) bool {
	inside := 0
	for _, unit := range r.units {
		if at := outer.unitAt(unit.Start); at >= 0 && outer.units[at].Start < unit.Start {
			inside++
		}
	}
	return 3*inside >= 2*len(r.units)
}

// isFiner reports whether the inner reading is the units, and the outer one only groups them.
func (p *Page) isFiner(inner, outer *reading) bool {
	holders := map[int]bool{}
	for _, unit := range inner.units {
		holders[outer.unitAt(unit.Start)] = true
	}
	delete(holders, -1)
	spreads := 2*len(holders) >= len(outer.units)
	switch {
	case outer.form == boxForm || outer.form == nativeForm:
		return false
	case outer.word == namesTask && outer.form == headingForm:
		return inner.dialect == specKit
	case inner.word == namesTask && inner.form == headingForm:
		return true
	case inner.form == nativeForm:
		return spreads
	case inner.form == boxForm && inner.hasIDs:
		return spreads || inner.dialect == specKit
	case inner.form == boxForm && spreads:
		return 5*inner.size >= 2*p.bodySize(outer)
	}
	// Chapters with no sign of being work, one of which holds "Step 1" and "Step 2".
	isSurer := outer.weight == 1 && inner.weight > 1
	if !isSurer || len(holders) > 1 || !inner.isNamed(p) {
		return false
	}
	chapter := outer.unitAt(inner.units[len(inner.units)/2].Start)
	return inner.word >= namesWork || (chapter >= 0 && p.RoleAt[outer.units[chapter].Start] == Work)
}

// isNamed reports whether a series or the heading right above it says that it is the work.
func (r *reading) isNamed(p *Page) bool {
	if r.form == headingForm && r.word >= namesWork {
		return true
	}
	holder := p.holder(r.units[0].Start)
	if r.form == boxForm {
		return holder.work != nil
	}
	return (holder.Role == Work || holder.Role == Order) && holder.isExact
}

// bodySize counts the bytes of a reading's units, without headings, first lines and criteria.
func (p *Page) bodySize(r *reading) (size int) {
	for _, unit := range r.units {
		for i := unit.Start + 1; i < unit.End; i++ {
			if p.Lines[i].Kind != outline.Heading && !p.RoleAt[i].HoldsNoUnits() {
				size += p.size(i, i+1)
			}
		}
	}
	return size
}

// doubtsAbout names the readings that were passed over, and says so where the chosen one leaves work out.
func (p *Page) doubtsAbout(chosen *reading, others []*reading) (doubts []Doubt) {
	const mostNamed = 3
	others = slices.DeleteFunc(slices.Clone(others), func(r *reading) bool { return !p.competes(r, chosen) })
	slices.SortStableFunc(others, func(a, b *reading) int { return cmp.Compare(b.size*(b.weight+1), a.size*(a.weight+1)) })
	for _, other := range others[:min(len(others), mostNamed)] {
		doubts = append(doubts, p.doubt(other.units[0].Start, "%s could also be the units, and are not", other.describe(p)))
	}
	if chosen.outer != nil {
		doubts = append(doubts, p.emptyGroups(chosen)...)
	}
	if chosen.dialect == Numbered && !p.isSurelyWork(chosen) {
		const format = "little but their numbers says that %s are steps; if they are not, `oac-guard plan split` divides the file"
		doubts = append(doubts, p.doubt(chosen.units[0].Start, format, chosen.describe(p)))
	}
	const longDocument = 1500
	total := p.size(0, len(p.Lines))
	isSmall := chosen.size > 0 && 5*chosen.size < total
	if isSmall && chosen.weight <= sign && total > longDocument {
		doubts = append(doubts, p.doubt(chosen.units[0].Start, "the units hold only %d%% of the text", 100*chosen.size/total))
	}
	return doubts
}

func (p *Page) isSurelyWork(r *reading) bool {
	first := r.units[0].Start
	isLabelled := p.RoleAt[first] == Work && p.SectionAt[first].Role != Work
	// A list that starts at 2 has lost its first item to something that was not understood.
	startsLate := r.form == itemForm && p.marks[first].order[0] > 1 && len(p.marks[first].order) == 1
	if startsLate || p.roleAround(first).isAside() {
		return false
	}
	if r.word >= namesWork || isLabelled {
		return true
	}
	return r.isNamed(p) || r.ordersChanges()
}

// competes reports whether a reader could take another reading for the units.
func (p *Page) competes(other, chosen *reading) bool {
	if other == chosen || other.units[0].Start == chosen.units[0].Start {
		return false
	}
	if chosen.dialect == Whole {
		isSeries := len(other.units) > 1 && other.word != notWork && !p.roleAround(other.units[0].Start).isAside()
		return isSeries || other.form == boxForm
	}
	if other.liesIn(chosen) || chosen.liesIn(other) {
		return false
	}
	first := other.units[0].Start
	switch other.form {
	case boxForm:
		return other.size > 0
	case headingForm:
		// "Phase 4" under "Future work" may be meant as well, and so may "Woche 1" to "Woche 3".
		if other.weight > 0 || other.word >= namesWork {
			return true
		}
		return other.word == unknownWord && len(other.units) > 1 && p.roleAround(first) <= Order
	}
	return other.weight > 0
}

// emptyGroups finds a phase that has none of the boxes or tasks that the other phases have.
func (p *Page) emptyGroups(chosen *reading) (doubts []Doubt) {
	filled := map[int]bool{}
	for _, unit := range chosen.units {
		filled[chosen.outer.unitAt(unit.Start)] = true
	}
	for i, group := range chosen.outer.units {
		if !filled[i] && chosen.unitAt(group.Start) < 0 {
			doubts = append(doubts, p.doubt(group.Start, "%q has no unit in it, so it is only context", p.Lines[group.Start].Text))
		}
	}
	return doubts
}

func (p *Page) doubt(i int, format string, args ...any) Doubt {
	return Doubt{Line: p.Lines[i].Number, Message: fmt.Sprintf(format, args...)}
}
