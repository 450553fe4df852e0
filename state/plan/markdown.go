package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"oac-guard/state/plan/outline"
)

const (
	maxGoal  = 8000
	maxIntro = 400
)

// section is a heading, with what it makes of the lists below it.
type section struct {
	outline.Line
	role  sectionRole
	intro string
	units int
}

// markdown is the one walk that all Markdown dialects share.
type markdown struct {
	*reading
	lines    []outline.Line
	dialect  markdownDialect
	sections []section
	// label is a line such as "Acceptance criteria:" whose list is being read.
	label *outline.Line
	goal  strings.Builder
	// final holds the commands that must pass once the whole plan is built.
	final []string
}

func (r *reading) readMarkdown() error {
	doc, limit := outline.Parse(r.texts[0])
	if limit != nil {
		return r.errorf(0, limit.Line, "%w", limit).Then("split the plan")
	}
	m := &markdown{reading: r, lines: doc.Lines, dialect: dialectOf(doc.Lines), sections: []section{{}}}
	r.Dialect = m.dialect.name
	for i := 0; i < len(m.lines); {
		next, err := m.step(i)
		if err != nil {
			return err
		}
		i = next
	}
	r.Goal = strings.TrimSpace(m.goal.String())
	if len(r.entries) == 0 {
		return m.noUnits()
	}
	for _, command := range m.final {
		add(&r.entries[len(r.entries)-1].Verify, command)
	}
	m.number()
	return nil
}

func (m *markdown) section() *section { return &m.sections[len(m.sections)-1] }

// step reads the line at i, with all that belongs to it, and says where to go on.
func (m *markdown) step(i int) (next int, err error) {
	line := m.lines[i]
	if line.Unclosed && looksLikeUnit(line) {
		return 0, m.errorf(0, line.Number, "this looks like a unit, but a code fence above it is never closed").Then("close the fence")
	}
	if line.Kind == outline.Heading {
		m.enter(line)
	}
	if m.label != nil && line.Opens && (line.Kind != outline.Item || m.label.Kind == outline.Item) && line.Indent <= m.label.Indent {
		m.label = nil
	}
	if head, ok := m.unitAt(line); ok {
		end := m.endOf(i, head)
		return end, m.unit(head, m.lines[i:end])
	}
	if role := m.section().role; role == validationSection || role == finalCommandsSection {
		return m.validation(i), nil
	}
	m.context(line)
	if _, value, keyed := cutKey(line.Text); line.Kind <= outline.Item && (value == "" || !keyed) && roleOf(line.Text, true) == criteriaSection {
		m.label = &m.lines[i]
	}
	return i + 1, nil
}

func (m *markdown) enter(heading outline.Line) {
	for m.label = nil; m.section().Level >= heading.Level; {
		m.sections = m.sections[:len(m.sections)-1]
	}
	role := roleOf(heading.Text, heading.Level == 1)
	if m.Title == "" && heading.Level == 1 {
		m.Title = heading.Text
	}
	m.sections = append(m.sections, section{Line: heading, role: cmp.Or(role, m.section().role)})
}

// unitAt says whether a unit starts at the line.
func (m *markdown) unitAt(line outline.Line) (h head, ok bool) {
	role := m.section().role
	switch {
	case line.Kind == outline.Heading:
		if h, ok = nativeHead(line.Text); ok && m.dialect.native || line.Box.Exists() {
			return cmp.Or(h, boxHead(line.Text)), role != criteriaSection
		}
		if h, ok = taskHead(line.Text); ok && m.dialect.headings {
			// Its title may hold words such as "acceptance criteria".
			return h, m.sections[len(m.sections)-2].role != criteriaSection
		}
		return h, false
	case line.Kind != outline.Item || isScope(line.Text):
		return h, false
	}
	if h, ok = nativeHead(line.Text); ok && m.dialect.native && (h.typed() || role != criteriaSection && m.label == nil) {
		return h, true
	}
	if role == criteriaSection || role == validationSection || m.label != nil || m.dialect.headings && role != waveSection {
		return h, false
	}
	h = boxHead(line.Text)
	return h, line.Box.Exists() || m.dialect.native && m.section().units > 0 && sameSeries(h.id, m.entries[len(m.entries)-1].ID)
}

// endOf finds the first line that is no longer part of the unit at start.
func (m *markdown) endOf(start int, h head) int {
	first := m.lines[start]
	for i := start + 1; i < len(m.lines); i++ {
		line := m.lines[i]
		var ends bool
		switch {
		case line.Unclosed && looksLikeUnit(line) && (first.Kind != outline.Heading || !line.Bulleted):
			ends = true
		case line.Kind == outline.Heading:
			_, isTask := taskHead(line.Text)
			ends = first.Kind != outline.Heading || line.Level <= first.Level || isTask
		case first.Kind == outline.Heading:
		case line.Kind == outline.Item:
			nested, isNative := nativeHead(line.Text)
			_, _, isSetting := cutKey(line.Text)
			leaf := line.Box.Exists() && m.dialect.leaves && strings.HasPrefix(boxHead(line.Text).id, h.id+".")
			// Sub-lines count even where their indent was lost.
			ends = isNative && nested.typed() || line.Indent <= first.Indent+1 && !leaf && (line.Box.Exists() || !isSetting || !isSubLine(line.Text))
		default:
			ends = line.Opens && line.Indent <= first.Indent && line.Kind != outline.Code && !isSubLine(line.Text)
		}
		if ends {
			return i
		}
	}
	return len(m.lines)
}

func (m *markdown) unit(h head, lines []outline.Line) error {
	first, within := lines[0], m.section()
	if first.Kind == outline.Heading {
		within = &m.sections[len(m.sections)-2]
	}
	within.units++
	e := &entry{Unit: Unit{
		ID: h.id, Type: h.kind, Title: h.title, Line: first.Number, Done: first.Box.Ticked, Parallel: h.parallel,
		Optional: first.Box.Optional || saysOptional(h.title),
		Text:     strings.ReplaceAll(m.texts[0][first.Start:lines[len(lines)-1].End], "\r", ""),
	}}
	if within.Level > 1 {
		e.Section = strings.TrimSpace(within.Text + "\n" + within.intro)
	}
	e.words.Type, e.words.Section, e.words.Intro, e.words.Lead = h.kind, within.Text, within.intro, h.title
	e.words.LeadIsStep = first.Kind != outline.Heading
	steps, open := 0, 0
	for _, line := range lines {
		isStep := line.Number == first.Number || first.Kind == outline.Heading || m.dialect.leaves && boxHead(line.Text).id != ""
		if !line.Box.Exists() || line.Kind > outline.Heading || !isStep || line.Box.Optional && line.Number != first.Number {
			continue
		}
		if !line.Box.Ticked {
			e.marks = append(e.marks, edit{0, line.Box.Start, line.Box.End, "x"})
		}
		if line.Number != first.Number {
			if steps++; !line.Box.Ticked {
				open++
			}
		}
	}
	e.Done = e.Done || steps > 0 && open == 0
	m.entries = append(m.entries, e)
	return m.readBody(e, lines[1:], first.Kind == outline.Item)
}

// context takes a line that belongs to no unit.
func (m *markdown) context(line outline.Line) {
	switch {
	case line.Kind == outline.Comment, line.Kind == outline.Heading && line.Text == m.Title:
		return
	case line.Kind == outline.Item && isScope(line.Text):
		m.scope = append(m.scope, Note{Rule: NoteUncoveredScope, Line: line.Number, Message: line.Text})
	case line.Kind == outline.Code || !looksLikeUnit(line) || line.Box.Ticked:
	case m.section().role == criteriaSection || m.label != nil:
		m.notTaken(line, "it is in a list of criteria or of what is left out")
	case line.Kind == outline.Quote:
		m.notTaken(line, "it is quoted")
	default:
		m.notTaken(line, "it is not written as this plan's units are")
	}
	if within := m.section(); line.Kind == outline.Prose && within.units == 0 && len(within.intro) < maxIntro {
		within.intro = clip(strings.TrimSpace(within.intro+" "+line.Text), maxIntro)
	}
	// A quote that addresses the agent tells it to use the tool that wrote the plan.
	if m.goal.Len() < maxGoal && (line.Kind != outline.Quote || !strings.Contains(line.Text, "SUB-SKILL")) {
		m.goal.WriteString(clip(m.texts[0][line.Start:line.End], maxGoal) + "\n")
	}
}

func (m *markdown) notTaken(line outline.Line, why string) {
	m.note(NoteNotTaken, lineOnly(line.Number), fmt.Sprintf("%q is not a unit: %s", clip(line.Text, 60), why))
}

// validation reads a line or a block of the plan's own checks.
func (m *markdown) validation(i int) (next int) {
	line, scratch := m.lines[i], lineOnly(m.lines[i].Number)
	switch next = i + 1; line.Kind {
	case outline.Code:
		next = i + m.block(scratch, m.lines[i:])
	case outline.Item, outline.Prose:
		m.verifyLine(scratch, line.Text, false)
	}
	if m.section().role == finalCommandsSection {
		add(&m.final, scratch.Verify...)
	} else {
		add(&m.Checks, slices.Concat(scratch.Verify, scratch.VerifyOnce)...)
	}
	return next
}

// number gives units without an id their place. So it does to all, where most have none or each section starts anew.
func (m *markdown) number() {
	taken, restarts, named := map[string]*entry{}, false, 0
	for _, e := range m.entries {
		if e.ID != "" {
			named++
			twin := taken[e.ID]
			restarts = restarts || twin != nil && twin.words.Section != e.words.Section && strings.Trim(e.ID, "0123456789.") == ""
			taken[e.ID] = e
		}
	}
	if !m.dialect.native && !m.dialect.headings && (restarts || 2*named < len(m.entries)) {
		m.Dialect, taken = "checklist", nil
	}
	for i, e := range m.entries {
		if e.ID == "" || taken == nil {
			for e.ID = strconv.Itoa(i + 1); taken[e.ID] != nil; {
				e.ID += "a"
			}
		}
	}
}

func (m *markdown) noUnits() error {
	const how = "write each as `- [ ] text` or `- F1: implement — text`, or draft a plan with `oac-guard plan new`"
	for _, note := range m.Notes {
		if note.Rule == NoteNotTaken {
			return m.errorf(0, note.Line, "the plan has no units; %s", note.Message).Then(how)
		}
	}
	at := max(slices.IndexFunc(m.lines, func(l outline.Line) bool { return l.Bulleted }), 0)
	if len(m.lines) == 0 {
		return m.errorf(0, 1, "the plan is empty, and so has no units").Then(how)
	}
	return m.errorf(0, m.lines[at].Number, "the plan has no units").Then(how)
}
