package layout

import (
	"fmt"
	"sort"
	"strconv"
	"strings"

	"oac-guard/state/plan/outline"
)

// form is what the units of a reading look like.
type form uint8

const (
	nativeForm form = iota + 1
	boxForm
	headingForm
	paragraphForm // "**Step 1: …**"
	itemForm
	rowForm // of a table
)

// reading is one way to divide a document into units.
type reading struct {
	dialect string
	form    form
	units   []Unit
	word    stepWord
	// size is the bytes of work that the units hold. weight is how surely they are the work, and 0 if they are not.
	size, weight int
	// inherited is the score of a reading that this one took the place of.
	inherited int
	// certain is set for a reading that no other can beat. hasIDs is set for boxes that are numbered as tasks are.
	certain, hasIDs bool
	// outer is the series whose members these units divide further.
	outer *reading
}

// A reading's weight grows by this much for each sign that it is the work: its words, and the heading above it.
const sign = 4

func (r *reading) score() int { return max(r.size*r.weight, r.inherited) }

// unitAt gives the index of the unit that holds a line, or -1.
func (r *reading) unitAt(line int) int {
	i := sort.Search(len(r.units), func(i int) bool { return r.units[i].End > line })
	if i < len(r.units) && r.units[i].Start <= line {
		return i
	}
	return -1
}

// describe names a reading for the owner.
func (r *reading) describe(p *Page) string {
	const longest = 50
	noun := map[form]string{nativeForm: "typed bullet", boxForm: "box", headingForm: "heading", rowForm: "row"}[r.form]
	if noun == "" {
		noun = "numbered item"
	}
	first := p.Lines[r.units[0].Start]
	text := first.Text
	if len(text) > longest {
		text = strings.ToValidUTF8(text[:longest], "") + "…"
	}
	if len(r.units) == 1 {
		return fmt.Sprintf("the %s %q on line %d", noun, text, first.Number)
	}
	return fmt.Sprintf("the %d %ss from %q on line %d", len(r.units), strings.Replace(noun, "box", "boxe", 1), text, first.Number)
}

// number gives each unit an id of its own. Where most have none, or each section starts anew, that is its place.
func (r *reading) number(p *Page) {
	taken := make(map[string]int, len(r.units))
	named := 0
	restarts := false
	for i, unit := range r.units {
		if unit.ID == "" {
			continue
		}
		named++
		if twin, found := taken[unit.ID]; found {
			restarts = restarts || r.mayRepeat(p, r.units[twin], unit)
		}
		taken[unit.ID] = i
	}
	mostlyUnnamed := r.form == boxForm && 2*named < len(r.units)
	if restarts || mostlyUnnamed {
		taken = nil
	}
	if taken == nil && r.dialect == kiro {
		r.dialect = Checklist
	}
	for i := range r.units {
		if r.units[i].ID == "" || taken == nil {
			r.units[i].ID = freeID(strconv.Itoa(i+1), taken)
		}
	}
}

// mayRepeat reports whether an id is used twice because the count starts anew, and not by a slip that the owner should mend.
func (r *reading) mayRepeat(p *Page, first, second Unit) bool {
	if r.form == nativeForm {
		return false
	}
	return r.form != boxForm || p.SectionAt[first.Start] != p.SectionAt[second.Start] || isDigit(rune(first.ID[0]))
}

func freeID(id string, taken map[string]int) string {
	for {
		if _, found := taken[id]; !found {
			return id
		}
		id += "a"
	}
}

// itemEnd finds the first line that is no longer part of the list item at start.
// With leaves, the boxes numbered under its id belong to it even where they are not indented.
func (p *Page) itemEnd(start int, leaves string) int {
	for i := start + 1; i < len(p.Lines); i++ {
		if endsItem(&p.Lines[start], &p.Lines[i], leaves) {
			return i
		}
	}
	return len(p.Lines)
}

func endsItem(first, line *outline.Line, leaves string) bool {
	switch line.Kind {
	case outline.Heading:
		return true
	case outline.Code:
		return false
	case outline.Item:
		if nested, isNative := nativeHead(line.Text); isNative && IsType(nested.Type) {
			return true
		}
		if line.Indent > first.Indent+1 {
			return false
		}
		if line.Box.Exists() {
			return leaves == "" || !strings.HasPrefix(boxHead(line.Text).ID, leaves)
		}
		// Sub-lines count even where their indent was lost.
		return !IsSubLine(line.Text)
	}
	return line.Opens && line.Indent <= first.Indent && !IsSubLine(line.Text)
}

// endOf finds the end of a unit that is a heading or a list item.
func (p *Page) endOf(start int, leaves string) int {
	if p.Lines[start].Kind == outline.Heading {
		return p.SectionAt[start].End
	}
	return p.itemEnd(start, leaves)
}
