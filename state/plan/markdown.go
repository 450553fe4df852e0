package plan

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"oac-guard/state/plan/layout"
	"oac-guard/state/plan/outline"
	"oac-guard/state/short"
)

// markdown is a document being read by its structure.
type markdown struct {
	*reading
	layout *layout.Layout
	// intros has what each section says before its first unit.
	intros map[*layout.Section]string
}

func readMarkdown(r *reading) error {
	doc, err := r.outline(0)
	if err != nil {
		return err
	}
	if !hasWords(doc) {
		return r.errorf(0, 1, "the plan is empty, and so has no units").
			Then("write each as `- [ ] text` or `- F1: implement — text`, or draft a plan with `oac-guard plan new`")
	}
	found, unclear := layout.Find(doc)
	if unclear != nil {
		return r.errorf(0, unclear.Line, "%w", unclear).
			Then("have `oac-guard plan split` divide it, or put one of the two under a heading such as \"Context\" or \"Done when\"")
	}
	if err := r.readLayout(found); err != nil {
		return err
	}
	if found.Dialect == layout.Whole {
		r.note(NoteOneUnit, lineOnly(1), "it has no boxes and no numbered steps to go by, so it is one unit; `oac-guard plan split` divides it")
	}
	if r.source.staleSplit {
		r.note(NoteReading, lineOnly(1), "the file has changed since `oac-guard plan split` divided it, so that division is not used")
	}
	return nil
}

// hasWords is false of a file with only a title or a comment in it.
func hasWords(doc *outline.Document) bool {
	for i := range doc.Lines {
		line := &doc.Lines[i]
		isTitle := i == 0 && line.Kind == outline.Heading && !layout.LooksLikeUnit(line)
		isRemark := line.Kind == outline.Comment && !line.Unclosed
		if !isTitle && !isRemark {
			return true
		}
	}
	return false
}

func (r *reading) readLayout(found *layout.Layout) error {
	m := &markdown{reading: r, layout: found, intros: map[*layout.Section]string{}}
	r.Dialect = found.Dialect
	r.Title = found.Title
	if err := m.refuseHiddenUnits(); err != nil {
		return err
	}
	for _, doubt := range found.Doubts {
		r.note(NoteReading, lineOnly(doubt.Line), doubt.Message)
	}
	for _, unit := range found.Units {
		if err := m.readUnit(unit); err != nil {
			return err
		}
	}
	r.readRest(found)
	return nil
}

// refuseHiddenUnits stops where a fence or a comment that was never closed swallows what looks like units.
func (m *markdown) refuseHiddenUnits() error {
	first := m.layout.Lines[m.layout.Units[0].Start]
	for i := range m.layout.Lines {
		line := &m.layout.Lines[i]
		if !line.Unclosed || !layout.LooksLikeUnit(line) || strings.HasPrefix(line.Text, "<!--") {
			continue
		}
		if line.Kind == outline.Comment {
			return m.errorf(0, line.Number, "this looks like a unit, but a comment above it is never closed").Then("close it with -->")
		}
		// Where headings are the units, a box in the last one's text still reaches its builder.
		isStep := line.Bullet != "" && first.Kind == outline.Heading && m.layout.Dialect != layout.Whole
		if !isStep {
			return m.errorf(0, line.Number, "this looks like a unit, but a code fence above it is never closed").Then("close the fence")
		}
	}
	return nil
}

func (m *markdown) readUnit(unit layout.Unit) error {
	first := &m.layout.Lines[unit.Start]
	e := &entry{Unit: Unit{
		ID: unit.ID, Type: unit.Type, Title: unit.Title, Line: first.Number, Parallel: unit.Parallel,
		Text: m.layout.Text(unit.Start, unit.End),
	}}
	m.entries = append(m.entries, e)
	b := body{reading: m.reading, entry: e, page: m.layout.Page, isProse: isProse(m.Dialect)}
	if m.Dialect == layout.Whole {
		e.Title = wholeTitle(m.layout, m.firstFile())
		e.words.Lead = e.Title
		m.noteBoxesOfWhole()
		return b.read(unit.Start, unit.End)
	}
	start := m.readLead(e, unit)
	e.Optional = first.Box.Optional || saysOptional(e.Title)
	m.readSection(e, unit.Start)
	if m.Dialect != splitDialect {
		m.readMarks(e, unit)
	}
	return b.read(start, unit.End)
}

// isProse reports whether a dialect's authors have never heard of sub-lines, so that "Role:" is only a word.
func isProse(dialect string) bool {
	return slices.Contains([]string{layout.Numbered, layout.Whole, splitDialect, "execplan"}, dialect)
}

func wholeTitle(l *layout.Layout, file string) string {
	const longest = 120
	for _, title := range []string{l.Title, l.Matter.Get("title").Text(), l.Matter.Get("name").Text()} {
		if title != "" {
			return title
		}
	}
	if first := l.Lines[0]; first.Kind == outline.Prose {
		return short.Text(first.Text, longest)
	}
	return strings.TrimSuffix(path.Base(file), path.Ext(file))
}

// noteBoxesOfWhole tells of quoted boxes, which the owner may have meant as the units.
func (m *markdown) noteBoxesOfWhole() {
	for i := range m.layout.Lines {
		if line := &m.layout.Lines[i]; line.Kind == outline.Quote || !line.Box.Exists() {
			m.noteNotTaken(m.layout.Page, i)
		}
	}
}

// readLead reads the paragraph that opens a unit, and gives the index of the line after it. A title that wraps is whole.
func (m *markdown) readLead(e *entry, unit layout.Unit) (next int) {
	const longestTitle = 400
	lines := m.layout.Lines
	e.words.Type = unit.Type
	e.words.Lead = e.Title
	e.words.LeadIsStep = lines[unit.Start].Kind != outline.Heading
	e.words.NamedChecks = layout.NamesChecks(e.Title)
	wraps := m.Dialect != splitDialect
	for next = unit.Start + 1; e.words.LeadIsStep && next < unit.End; next++ {
		line := &lines[next]
		if !line.Continues() || layout.IsSubLine(line.Text) {
			break
		}
		wraps = wraps && len(e.Title) < longestTitle && isWrap(lines[next-1].Text, line.Text)
		switch {
		case wraps:
			e.Title += " " + line.Text
			e.words.Lead = e.Title
		case len(e.words.Lead) < maxGoal:
			e.words.Lead += "\n" + line.Text
		}
	}
	return next
}

// isWrap reports whether a line only carries on the sentence above it, and is not a description or a remark of its own.
func isWrap(above, line string) bool {
	const longestKey = 20
	key, _ := outline.CutKey(line)
	hasLabel := len(key) <= longestKey && key != strings.ToLower(key)
	isRemark := hasLabel || strings.IndexAny(line, "_|<") == 0
	hasEnded := strings.ContainsAny(above[max(len(above)-1, 0):], ".:\\") || strings.HasSuffix(above, "**") || strings.HasSuffix(above, "。")
	return !isRemark && !hasEnded && !strings.HasPrefix(line, "**")
}

// readSection tells a unit of the heading above it, and of what that says first.
func (m *markdown) readSection(e *entry, start int) {
	const maxIntro = 400
	within := m.layout.SectionAt[start]
	if m.layout.Lines[start].Kind == outline.Heading {
		within = within.Parent
	}
	intro, known := m.intros[within]
	if !known {
		for i := within.Start; i < start && len(intro) < maxIntro; i++ {
			if m.layout.SectionAt[i] == within && m.layout.Lines[i].Kind == outline.Prose {
				intro = short.Text(strings.TrimSpace(intro+" "+m.layout.Lines[i].Text), maxIntro)
			}
		}
		m.intros[within] = intro
	}
	e.words.Section = within.Title
	e.words.Intro = intro
	if within.Level > 1 {
		e.Section = strings.TrimSpace(within.Title + "\n" + intro)
	}
}

func saysOptional(title string) bool {
	if !strings.Contains(title, "ptional") && !strings.Contains(title, "PTIONAL") {
		return false
	}
	title = strings.ToLower(strings.Trim(title, outline.Emphasis))
	for _, opening := range []string{"(optional)", "[optional]", "optional:"} {
		if strings.HasPrefix(title, opening) {
			return true
		}
	}
	return strings.HasSuffix(title, "(optional)")
}

// noteNotTaken tells of a line that the owner may take for a unit.
func (r *reading) noteNotTaken(page *layout.Page, i int) {
	line := &page.Lines[i]
	isHidden := line.Kind == outline.Code || line.Kind == outline.Comment
	if isHidden || line.Box.Ticked || !layout.LooksLikeUnit(line) {
		return
	}
	why := "it is not written as this plan's units are"
	switch role := page.RoleAt[i]; {
	case line.Kind == outline.Quote:
		why = "it is quoted"
	case role == layout.LeftOut:
		why = "it is in a list of what is left out"
	case useOf(role) != UseContext:
		why = "it is in a list of criteria"
	}
	r.note(NoteNotTaken, lineOnly(line.Number), fmt.Sprintf("%q is not a unit: %s", short.Text(line.Text, 60), why))
}
