package layout

import (
	"oac-guard/state/plan/outline"
)

// Section is a heading, with Lines[Start:End] below it.
type Section struct {
	Title      string
	Level      int // 0 for the text before the first heading
	Start, End int
	Role       Role // its own, or else its parent's
	Parent     *Section
	// work is the nearest section, this one included, whose own heading says that it holds the work.
	work *Section
	// isExact is set if the heading says nothing but its role.
	isExact bool
	// isChapter is set for a heading whose number only gives its place in the document.
	isChapter bool
}

// namesPart is true of "Frontend" and "Backend changes", and false of "Changes" and "Risks".
func (s *Section) namesPart() bool { return s.Role <= Work && !s.isExact }

// namer is the outermost of the sections around this one that have its role.
func (s *Section) namer() *Section {
	for s.Parent != nil && s.Parent.Role == s.Role {
		s = s.Parent
	}
	return s
}

// Page is a document with its sections.
type Page struct {
	*outline.Document
	Title    string
	Sections []*Section
	// SectionAt and RoleAt have an entry for each line. A label such as "Acceptance criteria:" gives its list a role too.
	SectionAt []*Section
	RoleAt    []Role
	// marks has the number that each line starts with, or nil.
	marks []*mark
	// sizes has the bytes of text before each line. Code counts for less, so that a long listing outweighs no list of steps.
	sizes []int
}

// NewPage finds a document's sections.
func NewPage(doc *outline.Document) *Page {
	count := len(doc.Lines)
	p := &Page{
		Document: doc, SectionAt: make([]*Section, count), RoleAt: make([]Role, count),
		marks: make([]*mark, count), sizes: make([]int, count+1),
	}
	section := &Section{End: count}
	p.Sections = []*Section{section}
	var label Label
	for i := range doc.Lines {
		line := &doc.Lines[i]
		p.marks[i] = markOf(line)
		if line.Kind == outline.Heading {
			section = p.enter(section, i)
		}
		p.SectionAt[i] = section
		p.RoleAt[i] = section.Role
		if role := label.Read(line); role != NoRole && !section.Role.HoldsNoUnits() {
			p.RoleAt[i] = role
		}
		p.sizes[i+1] = p.sizes[i] + sizeOf(line)
	}
	return p
}

func sizeOf(line *outline.Line) int {
	switch line.Kind {
	case outline.Comment:
		return 0
	case outline.Code:
		return len(line.Text) / 3
	}
	return len(line.Text) + 1
}

func (p *Page) size(start, end int) int { return p.sizes[end] - p.sizes[start] }

// enter ends the sections that the heading at i ends, and begins its own.
func (p *Page) enter(parent *Section, i int) *Section {
	heading := &p.Lines[i]
	for parent.Level >= heading.Level {
		parent.End = i
		parent = parent.Parent
	}
	section := &Section{
		Title: heading.Text, Level: heading.Level, Start: i, End: len(p.Lines),
		Role: parent.Role, Parent: parent, work: parent.work,
	}
	isTitle := heading.Level == 1 && len(p.Sections) == 1
	if p.Title == "" && heading.Level == 1 {
		p.Title = heading.Text
	}
	p.Sections = append(p.Sections, section)
	own, exact := p.ownRole(i, isTitle)
	// "Steps" under "Verification" are still checks, and "What works" under "Current state" is still background.
	parentHolds := parent.Role >= Tests || (parent.Role == Background && !exact)
	if own == NoRole || (own < parent.Role && parentHolds) {
		return section
	}
	section.Role = own
	section.isExact = exact
	if own == Work {
		section.work = section
	}
	return section
}

func (p *Page) ownRole(i int, isTitle bool) (role Role, exact bool) {
	const shortTitle = 3
	m := p.marks[i]
	if m != nil && m.word >= namesWork && !isTitle {
		return Work, true
	}
	role, exact = roleOf(p.Lines[i].Text)
	if exact {
		return role, true
	}
	// A title such as "Fix the tests", or a step such as "3. Risk scoring", only happens to have the word.
	if isTitle {
		return NoRole, false
	}
	isStep := m != nil && role <= Background
	if isStep && (role != Work || len(wordsOf(m.title)) > shortTitle) {
		return NoRole, false
	}
	return role, false
}

// Label follows a line such as "Acceptance criteria:" for as long as its list lasts.
type Label struct {
	role Role
	line *outline.Line
}

// Read gives the role that the latest label lends to a line, the label's own line included.
func (l *Label) Read(line *outline.Line) Role {
	if l.role != NoRole && Leaves(l.line, line) {
		l.role = NoRole
	}
	if line.Kind > outline.Item || line.Box.Exists() {
		return l.role
	}
	if role := RoleOfLabel(line.Text); role != NoRole && !l.role.HoldsNoUnits() {
		l.role = role
		l.line = line
	}
	return l.role
}

// Leaves reports whether a line is past the list or the block that a label announces.
func Leaves(label, line *outline.Line) bool {
	switch {
	case line.Kind == outline.Heading:
		return true
	case !line.Speaks() || !line.Opens || line.Indent > label.Indent:
		return false
	case line.Kind == outline.Item && label.Kind != outline.Item:
		return line.Indent < label.Indent
	}
	return true
}
