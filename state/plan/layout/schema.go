package layout

import (
	"slices"
	"strings"
)

// schemas are the Markdown formats that keep their units under one fixed heading.
var schemas = []struct {
	dialect string
	// units is that heading, and others are those of which the document has at least one. All are words in lower case.
	units  string
	others []string
}{
	{"bmad", "tasks subtasks", []string{"story", "acceptance criteria", "dev notes"}},
	{"execplan", "progress", []string{"plan of work", "concrete steps", "decision log", "surprises discoveries"}},
}

// schemaReading reads a document by its schema, or gives nil if it has none.
func (p *Page) schemaReading(readings []*reading) *reading {
	for _, schema := range schemas {
		section := p.sectionNamed(schema.units)
		if section == nil || !slices.ContainsFunc(schema.others, func(title string) bool { return p.sectionNamed(title) != nil }) {
			continue
		}
		r := p.unitsUnder(section, readings)
		if r == nil {
			continue
		}
		r.dialect = schema.dialect
		r.weight = sign * sign
		for i := range r.units {
			r.units[i].Title = withoutTimestamp(r.units[i].Title)
		}
		return r
	}
	return nil
}

func (p *Page) sectionNamed(title string) *Section {
	const longest = 40
	for _, section := range p.Sections {
		isStep := section.Level > 0 && p.marks[section.Start] != nil && p.marks[section.Start].label != ""
		if isStep || len(section.Title) > longest || section.Level > 3 {
			continue
		}
		if strings.Join(wordsOf(section.Title), " ") == title {
			return section
		}
	}
	return nil
}

// unitsUnder gives a section's task headings, or else its boxes.
func (p *Page) unitsUnder(section *Section, readings []*reading) *reading {
	for _, r := range readings {
		first := r.units[0].Start
		isTasks := r.form == headingForm && r.word == namesTask
		if isTasks && first > section.Start && first < section.End {
			return r
		}
	}
	return p.boxReading(section.Start, section.End)
}

// withoutTimestamp drops the "(2026-01-02 13:00Z)" that opens an entry of an ExecPlan.
func withoutTimestamp(title string) string {
	stamp, rest, found := strings.Cut(title, ") ")
	if found && strings.HasPrefix(stamp, "(20") && rest != "" {
		return strings.TrimSpace(rest)
	}
	return title
}
