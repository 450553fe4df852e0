// Package layout owns finding the units of a Markdown plan by its structure. It lists each way in which the document
// could be read (typed bullets, boxes, numbered series), and takes the one that holds the work.
package layout

import (
	"fmt"

	"oac-guard/state/plan/outline"
)

// The names of the readings that belong to no one tool.
const (
	Native    = "opc"
	Checklist = "checklist"
	Numbered  = "numbered"
	// Whole is a document with neither boxes nor a numbered series, which is one unit.
	Whole = "document"
)

// Head is a unit's first line, taken apart.
type Head struct {
	ID, Type, Title string
	Parallel        bool
}

// Unit is Lines[Start:End] of the document.
type Unit struct {
	Head
	Start, End int
}

// Layout is how a document is read.
type Layout struct {
	*Page
	Dialect string
	Units   []Unit
	// Doubts are what the owner should know of the choice.
	Doubts []Doubt
}

// Doubt is a remark about a line of the file.
type Doubt struct {
	Line    int
	Message string
}

// UnclearError says that two readings hold about as much of the work.
type UnclearError struct {
	Line          int
	First, Second string
}

func (e *UnclearError) Error() string {
	return fmt.Sprintf("it is unclear which are the units: %s, or %s", e.First, e.Second)
}

// Find reads a document that has at least one line.
func Find(doc *outline.Document) (*Layout, *UnclearError) {
	p := NewPage(doc)
	native := p.nativeReading()
	if native != nil && native.certain {
		return p.layoutOf(native, nil), nil
	}
	readings := p.seriesReadings()
	if boxes := p.boxReading(0, len(p.Lines)); boxes != nil {
		readings = append(readings, boxes)
	}
	if native != nil {
		readings = append(readings, native)
	}
	if bySchema := p.schemaReading(readings); bySchema != nil {
		return p.layoutOf(bySchema, readings), nil
	}
	best, err := p.choose(readings)
	if err != nil {
		return nil, err
	}
	return p.layoutOf(best, readings), nil
}

func (p *Page) layoutOf(chosen *reading, others []*reading) *Layout {
	if chosen == nil {
		chosen = &reading{dialect: Whole, units: []Unit{{Head: Head{ID: "1", Title: p.Title}, End: len(p.Lines)}}}
	}
	if chosen.form == headingForm {
		p.addClosingWave(chosen)
	}
	chosen.number(p)
	return &Layout{Page: p, Dialect: chosen.dialect, Units: chosen.units, Doubts: p.doubtsAbout(chosen, others)}
}
