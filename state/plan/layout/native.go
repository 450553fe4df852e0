package layout

import (
	"strings"

	"oac-guard/state/plan/outline"
)

// nativeReading reads bullets and headings such as `F1: implement — text`. Boxes among them are units too.
func (p *Page) nativeReading() *reading {
	typed, untyped := p.countNative()
	if typed+untyped == 0 {
		return nil
	}
	r := &reading{dialect: Native, form: nativeForm, weight: 1, certain: typed > 1, units: make([]Unit, 0, typed+untyped)}
	if typed > 0 {
		r.weight = sign * sign * sign
	}
	for i := 0; i < len(p.Lines); i++ {
		head, isUnit := p.nativeUnitAt(r, i, typed > 0)
		if !isUnit {
			continue
		}
		unit := Unit{Head: head, Start: i, End: p.endOf(i, "")}
		r.units = append(r.units, unit)
		r.size += p.size(unit.Start, unit.End)
		i = unit.End - 1
	}
	if len(r.units) == 0 {
		return nil
	}
	if typed == 0 && !p.standsOut(r) {
		r.weight = 0
	}
	return r
}

// countNative counts the lines of that shape. Under a box or a task, an indented one is that unit's detail.
func (p *Page) countNative() (typed, untyped int) {
	hasOthers := false
	for i := range p.Lines {
		line := &p.Lines[i]
		if line.Kind != outline.Item && line.Kind != outline.Heading {
			continue
		}
		head, isNative := nativeHead(line.Text)
		switch {
		case !isNative:
			isTask := p.marks[i] != nil && p.marks[i].word == namesTask
			hasOthers = hasOthers || line.Box.Exists() || isTask
		case IsType(head.Type) && (line.Indent < 4 || !hasOthers):
			typed++
		case line.Kind == outline.Item:
			untyped++
		}
	}
	if hasOthers {
		return typed, 0
	}
	return typed, untyped
}

func (p *Page) nativeUnitAt(r *reading, i int, takesBoxes bool) (Head, bool) {
	line := &p.Lines[i]
	if (line.Kind != outline.Item && line.Kind != outline.Heading) || IsScope(line.Text) {
		return Head{}, false
	}
	head, isNative := nativeHead(line.Text)
	if isNative && IsType(head.Type) && line.Kind == outline.Item {
		return head, true
	}
	if p.RoleAt[i].HoldsNoUnits() {
		return Head{}, false
	}
	if isNative {
		return head, true
	}
	head = boxHead(line.Text)
	if line.Box.Exists() {
		return head, takesBoxes
	}
	// "- F3: no type" after F1 and F2.
	if len(r.units) == 0 || line.Kind != outline.Item || head.ID == "" {
		return Head{}, false
	}
	last := r.units[len(r.units)-1]
	sameSeries := strings.TrimRight(head.ID, "0123456789.") == strings.TrimRight(last.ID, "0123456789.")
	return head, sameSeries && p.SectionAt[last.Start] == p.SectionAt[i]
}
