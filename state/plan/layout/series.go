package layout

import (
	"slices"
	"strings"

	"oac-guard/state/plan/infer"
	"oac-guard/state/plan/outline"
)

// shape is what the members of one series have in common.
type shape struct {
	form  form
	depth int // a heading's level, or an item's indent
	label string
}

// run is lines of one shape whose numbers go up.
type run struct {
	shape
	starts []int
}

// seriesReadings finds every numbered series of headings, items or paragraphs.
func (p *Page) seriesReadings() (readings []*reading) {
	type kind struct {
		shape
		weight int
	}
	joined := map[kind]*reading{}
	for _, run := range p.runs() {
		r := p.readRun(run)
		if r == nil {
			continue
		}
		// A count that starts anew, as under "Backend changes" and then "Frontend", goes on with the series before it.
		key := kind{run.shape, r.weight}
		if p.isUnderPart(r) {
			key.weight = -1
		}
		if before := joined[key]; before != nil && p.goesOn(before, r) {
			before.units = append(before.units, r.units...)
			before.size += r.size
			before.weight = max(before.weight, r.weight)
			continue
		}
		joined[key] = r
		readings = append(readings, r)
	}
	for _, r := range readings {
		isUnsigned := r.weight == 1 && !p.roleAround(r.units[0].Start).isAside()
		if !p.isPlausible(r) {
			r.weight = 0
		} else if isUnsigned && r.form == headingForm && r.ordersChanges() {
			r.weight = sign
		}
	}
	return readings
}

// isUnderPart reports whether numbered headings stand under one that names a part of the project, and no stage of the plan.
func (p *Page) isUnderPart(r *reading) bool {
	holder := p.holder(r.units[0].Start)
	return r.form == headingForm && r.word == unknownWord && holder.namesPart()
}

func (p *Page) runs() (runs []*run) {
	open := map[shape]*run{}
	for i, m := range p.marks {
		if m == nil || p.isTitle(i) {
			continue
		}
		s := p.shapeAt(i)
		if open[s] == nil || !p.extends(open[s], i) {
			open[s] = &run{shape: s}
			runs = append(runs, open[s])
		}
		open[s].starts = append(open[s].starts, i)
	}
	return runs
}

// isTitle is true of "# Phase 3: Search" if it is the only heading of its level.
func (p *Page) isTitle(i int) bool {
	if len(p.Sections) <= 2 {
		return false
	}
	first := p.Sections[1]
	return first.Start == i && first.Level == 1 && first.End == len(p.Lines)
}

func (p *Page) shapeAt(i int) shape {
	line, m := &p.Lines[i], p.marks[i]
	switch {
	case line.Kind == outline.Heading && m.word == namesTask:
		return shape{form: headingForm, label: "task"}
	case line.Kind == outline.Heading:
		return shape{headingForm, line.Level, m.label}
	case IsRow(line):
		return shape{form: rowForm, label: m.label}
	case line.Kind == outline.Item:
		return shape{itemForm, line.Indent / 2, m.label}
	}
	return shape{paragraphForm, line.Indent / 2, m.label}
}

func (p *Page) extends(r *run, i int) bool {
	last := r.starts[len(r.starts)-1]
	m, before := p.marks[i], p.marks[last]
	if p.holder(i) != p.holder(last) {
		role := p.roleAround(i)
		isLater := role == LeftOut || role == Background
		isLabelled := r.form == headingForm && m.label != ""
		if isLabelled && m.follows(before) && !isLater {
			return true
		}
		return m.isAfter(before) && role.isAside() == p.roleAround(last).isAside()
	}
	// Markdown lets every item be "1.", and people forget to count on.
	isRepeat := slices.Equal(m.order, before.order) && (r.form != itemForm || p.itemEnd(last, "") == i)
	return m.isAfter(before) || isRepeat
}

// holder is the section that a line is in. For a heading, that is the one above its own.
func (p *Page) holder(i int) *Section {
	if p.Lines[i].Kind == outline.Heading {
		return p.SectionAt[i].Parent
	}
	return p.SectionAt[i]
}

func (p *Page) roleAround(i int) Role {
	if p.Lines[i].Kind == outline.Heading {
		return p.holder(i).Role
	}
	return p.RoleAt[i]
}

// readRun makes units of a run, or gives nil if its numbers are no series, as with "Node 18" and "Node 22".
func (p *Page) readRun(run *run) *reading {
	first := run.starts[0]
	r := &reading{dialect: Numbered, form: run.form, word: p.marks[first].word}
	if r.word < namesWork && !p.countsUp(run.starts) {
		return nil
	}
	r.weight = weightOf(r.word, p.roleAround(first))
	starts := run.starts
	if r.weight == 1 && len(p.marks[first].order) > 1 && p.holder(first).isChapter {
		starts = nil // "4.1" and "4.2" are only the parts of chapter 4.
	} else if r.weight == 1 && r.form == headingForm && len(run.label) <= 1 {
		starts = p.withoutChapters(starts)
	}
	if len(starts) == 0 {
		for _, start := range run.starts {
			p.SectionAt[start].isChapter = p.SectionAt[start].isChapter || run.form == headingForm
		}
		return nil
	}
	for n, start := range starts {
		unit := Unit{Head: p.headAt(start), Start: start, End: p.memberEnd(run.form, starts, n)}
		r.units = append(r.units, unit)
		r.size += p.size(unit.Start, unit.End)
	}
	if r.word == namesTask && r.form == headingForm {
		r.dialect = p.taskDialect()
	}
	return r
}

func (p *Page) countsUp(starts []int) bool {
	steps := 0
	for n := 1; n < len(starts); n++ {
		m, before := p.marks[starts[n]], p.marks[starts[n-1]]
		if m.follows(before) || !m.isAfter(before) {
			steps++
		}
	}
	return 2*steps >= len(starts)-1
}

func weightOf(word stepWord, around Role) int {
	switch {
	case word == namesTask && around.isAside():
		return 1
	case word == notWork:
		return 0
	case word == namesTask:
		return sign * sign * sign
	case around == Background || around == Tests:
		return 1
	case around.isAside():
		return 0
	}
	weight := 1
	if word == namesWork {
		weight *= sign
	}
	if around == Work || around == Order {
		weight *= sign
	}
	return weight
}

// withoutChapters drops "1. Overview" and "7. Risks" from numbered headings. If many are such, the numbers are only
// the document's chapters, and nothing is left.
func (p *Page) withoutChapters(starts []int) (kept []int) {
	chapters, orders := 0, 0
	// Where even the overview has a number, everything has.
	if role, _ := roleOf(p.marks[starts[0]].title); role == Background && !p.followsBackground(starts[0]) {
		chapters = len(starts)
	}
	for _, start := range starts {
		role, exact := roleOf(p.marks[start].title)
		switch {
		case exact && role == Work:
			chapters += len(starts) // The work is in "6. Implementation plan".
		case infer.OrdersChange(p.marks[start].title):
			orders++
		case exact && role == Background:
			chapters += 2
		case role == Background:
			chapters++
		}
		isAround := role == Files || role == Background
		isContext := role == Order || (exact && isAround)
		if !isContext && !role.HoldsNoUnits() {
			kept = append(kept, start)
		}
	}
	if 2*chapters > len(starts) && 3*orders < len(starts) {
		return nil
	}
	return kept
}

// followsBackground reports whether a heading such as "Context", with no number, stands above a line.
func (p *Page) followsBackground(i int) bool {
	return slices.ContainsFunc(p.Sections, func(s *Section) bool { return s.Start < i && s.Role == Background && s.isExact })
}

func (p *Page) headAt(i int) Head {
	m := p.marks[i]
	head := Head{ID: m.id, Title: m.title}
	if head.Title == "" {
		head.Title = strings.Trim(p.Lines[i].Text, outline.Emphasis+":")
	}
	return head
}

// memberEnd finds where starts[n] ends. What stands between two members under one heading belongs to the first.
func (p *Page) memberEnd(f form, starts []int, n int) int {
	start := starts[n]
	next := len(p.Lines)
	if n+1 < len(starts) {
		next = starts[n+1]
	}
	if f == rowForm {
		return start + 1
	}
	if f == headingForm {
		return min(next, p.SectionAt[start].End)
	}
	if next < len(p.Lines) && p.SectionAt[next] == p.SectionAt[start] {
		return next
	}
	if f == itemForm {
		return min(next, p.itemEnd(start, ""))
	}
	end := start + 1
	for end < next && p.Lines[end].Kind != outline.Heading && !p.startsAnew(start, end) {
		end++
	}
	return end
}

// startsAnew reports whether a paragraph begins another series of the same shape.
func (p *Page) startsAnew(start, i int) bool {
	return p.marks[i] != nil && p.shapeAt(i) == p.shapeAt(start)
}

// goesOn reports whether a run is the next part of a series: both stand under headings of one parent.
func (p *Page) goesOn(before, r *reading) bool {
	last := before.units[len(before.units)-1]
	if last.End > r.units[0].Start {
		return false
	}
	if r.word == namesTask {
		return true
	}
	first, second := p.holder(last.Start), p.holder(r.units[0].Start)
	if first.Parent != second.Parent {
		return false
	}
	if first == second || p.marks[first.Start] != nil {
		return true
	}
	// "Changes" and then "Implementation steps" tell the same work twice.
	return first.namesPart() && second.namesPart()
}

// isPlausible reports whether a series could be the whole of the work.
func (p *Page) isPlausible(r *reading) bool {
	first := r.units[0].Start
	work := p.holder(first).work
	total := p.size(0, len(p.Lines))
	switch role := p.roleAround(first); {
	case r.word == namesTask && r.form == headingForm:
		return true
	case len(r.units) < 2:
		return false
	case r.word >= namesWork && r.form == headingForm && !role.isAside():
		return true
	case r.form == rowForm && !r.isNamed(p):
		return false
	case role.isAside():
		// "P0" to "P4" under "Findings" are the plan if they are most of it, and no section says that it is the work.
		isMost := 2*r.size >= total || (r.word >= namesWork && role == Background)
		return r.form == headingForm && isMost && 4*p.workOutside(r) < r.size
	case role == Work && work != nil:
		// A list inside one of several changes is only that change's detail.
		return 5*r.size >= 2*p.size(work.Start+1, work.End) && (work.isExact || 8*r.size >= total)
	case r.weight > 1:
		return true
	case r.form != headingForm && !r.ordersChanges():
		return 2*r.size >= total
	}
	return p.standsOut(r)
}

// ordersChanges reports whether half of the titles start as "Add" and "Update" do.
func (r *reading) ordersChanges() bool {
	const sample = 20
	units := r.units[:min(len(r.units), sample)]
	orders := 0
	for _, unit := range units {
		if infer.OrdersChange(unit.Title) {
			orders++
		}
	}
	return 2*orders >= len(units)
}

// standsOut reports whether a reading with no sign for it is a good part of the document, and of its work.
func (p *Page) standsOut(r *reading) bool {
	return 4*r.size >= p.size(0, len(p.Lines)) && 2*r.size >= p.workOutside(r)
}

// workOutside counts the bytes that stand under a heading such as "Implementation", and in none of a reading's units.
func (p *Page) workOutside(r *reading) (size int) {
	for i, role := range p.RoleAt {
		if role == Work && r.unitAt(i) < 0 {
			size += p.size(i, i+1)
		}
	}
	return size
}

func (p *Page) taskDialect() string {
	isFirstStep := func(line outline.Line) bool {
		return line.Box.Exists() && strings.HasPrefix(strings.TrimLeft(line.Text, "*"), "Step 1")
	}
	switch {
	case p.hasSection("TODOs"):
		return sisyphus
	case slices.ContainsFunc(p.Lines, isFirstStep):
		return "superpowers"
	}
	return "ralphex"
}
