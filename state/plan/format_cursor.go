package plan

import (
	"cmp"
	"slices"
	"strconv"

	"oac-guard/state/plan/layout"
	"oac-guard/state/plan/matter"
)

func todoTitle(todo *matter.Node) string {
	return cmp.Or(todo.Get("content").Text(), todo.Get("title").Text(), todo.Text())
}

func isCursor(r *reading) bool {
	return slices.ContainsFunc(r.frontMatter(0).Get("todos").Items(), func(todo *matter.Node) bool { return todoTitle(todo) != "" })
}

// readCursor reads the todos in the front matter of a Cursor plan. The Markdown below is their shared context.
func readCursor(r *reading) error {
	doc, err := r.outline(0)
	if err != nil {
		return err
	}
	page := layout.NewPage(doc)
	todos := doc.Matter.Get("todos")
	r.Dialect = "cursor"
	r.Title = cmp.Or(page.Title, doc.Matter.Get("name").Text())
	r.Goal = doc.Matter.Get("overview").Text()
	r.Sections = []Section{{Title: "the todos of the front matter", Line: 1, Use: UseUnits}}
	for _, todo := range todos.Items() {
		if todoTitle(todo) != "" {
			r.entries = append(r.entries, r.cursorTodo(todo))
		}
	}
	// A todo that names no dependency follows the one above, so a link to one below could go round in a circle.
	seen := map[string]bool{}
	for _, e := range r.entries {
		for _, d := range e.waitsFor {
			d.names = slices.DeleteFunc(d.names, func(name string) bool { return name != "none" && !seen[name] })
			e.waitsFor = []dependency{d}
		}
		for seen[e.ID] {
			e.ID += "a"
		}
		seen[e.ID] = true
	}
	r.readRest(&layout.Layout{Page: page})
	return nil
}

func (r *reading) cursorTodo(todo *matter.Node) *entry {
	id := cmp.Or(todo.Get("id").Text(), strconv.Itoa(len(r.entries)+1))
	e := &entry{Unit: Unit{ID: id, Title: todoTitle(todo), Text: todoTitle(todo), Line: todo.Line}}
	e.words.Lead = e.Title
	e.words.LeadIsStep = true
	e.setStatus(todo.Get("status").Text())
	if status := todo.Get("status"); status != nil {
		e.marks = []edit{statusEdit(0, status, "completed")}
	}
	if names := todo.Get("dependencies").List(); len(names) > 0 {
		e.waitsFor = after(names, tracked)
	}
	return e
}
