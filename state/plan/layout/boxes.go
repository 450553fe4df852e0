package layout

import (
	"slices"
	"strings"

	"oac-guard/state/plan/infer"
	"oac-guard/state/plan/outline"
)

// The tools whose plans are boxes, told apart by their ids and headings.
const (
	specKit  = "spec-kit"
	kiro     = "kiro"
	sisyphus = "sisyphus"
)

// boxReading reads the outermost boxes of Lines[start:end], without those that are criteria.
func (p *Page) boxReading(start, end int) *reading {
	r := &reading{form: boxForm, dialect: p.boxDialect(start, end)}
	r.hasIDs = r.dialect != Checklist
	inWork, aside := 0, 0
	for i := start; i < end; i++ {
		if !p.isOpenToUnits(i) {
			continue
		}
		unit := Unit{Head: boxHead(p.Lines[i].Text), Start: i}
		leaves := ""
		if r.dialect == kiro && unit.ID != "" {
			leaves = strings.TrimSuffix(unit.ID, ".0") + "."
		}
		unit.End = p.endOf(i, leaves)
		r.units = append(r.units, unit)
		size := p.size(unit.Start, unit.End)
		isTask := r.hasIDs && unit.ID != ""
		switch role := p.RoleAt[i]; {
		case role == Work || role == Order || isTask:
			inWork += size
		case role.isAside():
			aside += size
		}
		r.size += size
		i = unit.End - 1
	}
	if len(r.units) == 0 {
		return nil
	}
	p.weighBoxes(r, inWork, aside)
	p.dropAsides(r)
	return r
}

func (p *Page) isOpenToUnits(i int) bool {
	line := &p.Lines[i]
	if !line.Box.Exists() || !line.Speaks() {
		return false
	}
	return !p.RoleAt[i].HoldsNoUnits() && !IsScope(line.Text)
}

func (p *Page) weighBoxes(r *reading, inWork, aside int) {
	all := r.size
	r.size -= aside
	switch {
	case r.size == 0 && 2*all >= p.size(0, len(p.Lines)):
		r.size = all // The plan is nothing but "Tests" or "Goals".
		r.weight = 1
	case r.size == 0:
	case 2*inWork >= r.size:
		r.weight = sign * sign
	case p.isAfterthought(r):
	case sign*r.size >= p.workOutside(r):
		r.weight = sign
	}
}

// isAfterthought reports whether a few boxes follow a section that is called "Tasks" or the like, and that has more to say,
// or whether a long document has only a few boxes, under a heading of their own.
func (p *Page) isAfterthought(r *reading) bool {
	const longDocument, few = 1500, 4
	total := p.size(0, len(p.Lines))
	if 5*r.size >= total {
		return false
	}
	if isTiny := len(r.units) <= few && 10*r.size < total; isTiny && total > longDocument {
		return p.SectionAt[r.units[0].Start].Level > 1
	}
	return slices.ContainsFunc(p.Sections, func(s *Section) bool {
		isTasks := s.work == s && s.isExact
		return isTasks && s.End <= r.units[0].Start && p.size(s.Start, s.End) >= r.size
	})
}

// dropAsides leaves a list such as "Verification" to the reviewers, unless it has ids or orders a change.
// Beside a list that is surely the work, so it does with "Files" and "Notes".
func (p *Page) dropAsides(r *reading) {
	holdsWork := map[*Section]bool{}
	for _, unit := range r.units {
		role := p.RoleAt[unit.Start]
		if role < Files {
			continue
		}
		// "3. Validation" is a stage of the work, as "1." and "2." are.
		isStage := role == Checking && p.marks[p.SectionAt[unit.Start].Start] != nil
		isNumbered := unit.ID != "" || isStage
		if isNumbered || (role != Files && infer.OrdersChange(unit.Title)) {
			holdsWork[p.SectionAt[unit.Start]] = true
		}
	}
	isAside := func(unit Unit) bool {
		section := p.SectionAt[unit.Start]
		switch role := p.RoleAt[unit.Start]; {
		case holdsWork[section]:
			return false
		case role == Files || role == Background:
			return r.weight > sign && section.namer().isExact
		default:
			return role == Checking
		}
	}
	if slices.ContainsFunc(r.units, func(unit Unit) bool { return !isAside(unit) }) {
		r.units = slices.DeleteFunc(r.units, isAside)
	}
}

func (p *Page) boxDialect(start, end int) string {
	boxes, numbered := 0, 0
	for i := start; i < end; i++ {
		line := &p.Lines[i]
		if line.Kind != outline.Item || !p.isOpenToUnits(i) {
			continue
		}
		id := boxHead(line.Text).ID
		if isSpecKitID(id) {
			return specKit
		}
		// Details without a number do not count against the tasks that they are under.
		if id != "" && isDigit(rune(id[0])) {
			numbered++
			boxes++
		} else if line.Indent < 2 {
			boxes++
		}
	}
	switch {
	case p.hasWave() || (p.hasSection("TODOs") && numbered > 0):
		return sisyphus
	case 2*numbered > boxes:
		return kiro
	}
	return Checklist
}

func (p *Page) hasWave() bool {
	return slices.ContainsFunc(p.Sections, func(s *Section) bool { return s.Role == ClosingWave })
}

func (p *Page) hasSection(title string) bool {
	return slices.ContainsFunc(p.Sections, func(s *Section) bool { return strings.EqualFold(s.Title, title) })
}

// addClosingWave adds the reviews that follow a Sisyphus plan's headings.
func (p *Page) addClosingWave(r *reading) {
	for _, section := range p.Sections {
		if section.Role != ClosingWave || section.Start < r.units[len(r.units)-1].End {
			continue
		}
		if wave := p.boxReading(section.Start, section.End); wave != nil {
			r.units = append(r.units, wave.units...)
		}
	}
}
