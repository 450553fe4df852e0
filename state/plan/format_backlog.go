package plan

import (
	"path/filepath"
	"slices"
	"strings"

	"oac-guard/state/plan/matter"
	"oac-guard/state/plan/outline"
)

// backlogFiles finds Backlog.md's tasks, such as "task-7 - Add a flag.md", in its folder or in that folder's tasks.
func backlogFiles(folder string) []string {
	for _, sub := range []string{"tasks", "."} {
		names := slices.DeleteFunc(filesIn(folder, sub, "", ".md"), func(name string) bool {
			id, _, found := strings.Cut(filepath.Base(name), " - ")
			return !found || !strings.Contains(id, "-")
		})
		if len(names) > 0 {
			return names
		}
	}
	return nil
}

func isBacklog(r *reading) bool {
	if r.source.Folder {
		return strings.Contains(r.firstFile(), " - ")
	}
	front := r.frontMatter(0)
	hasOwnKey := front.Get("created_date") != nil || front.Get("assignee") != nil
	return hasOwnKey && front.Get("id") != nil && front.Get("status") != nil
}

func (r *reading) frontMatter(file int) *matter.Node {
	front, _ := matter.Parse(outline.WithLineFeeds(r.texts[file]))
	return front
}

// readBacklog reads each task's file as one unit.
func readBacklog(r *reading) error {
	r.Dialect = "backlog"
	var tasks []trackedTask
	for file := range r.source.Files {
		task, err := r.backlogTask(file)
		if err != nil {
			return err
		}
		tasks = append(tasks, task)
	}
	slices.SortStableFunc(tasks, func(a, b trackedTask) int { return compareIDs(a.entry.ID, b.entry.ID) })
	link(tasks)
	taken := map[string]bool{}
	for _, task := range tasks {
		// Two branches may each have made a task with the next free number.
		for taken[task.entry.ID] {
			task.entry.ID += "a"
		}
		taken[task.entry.ID] = true
		r.entries = append(r.entries, task.entry)
	}
	return nil
}

func (r *reading) backlogTask(file int) (trackedTask, error) {
	doc, err := r.outline(file)
	if err != nil {
		return trackedTask{}, err
	}
	front := doc.Matter
	e := &entry{Unit: Unit{ID: front.Get("id").Text(), Title: front.Get("title").Text(), File: r.fileName(file), Line: 1}}
	id, title, _ := strings.Cut(strings.TrimSuffix(filepath.Base(r.source.Files[file].Path), ".md"), " - ")
	if e.ID == "" {
		e.ID = id
	}
	if e.Title == "" {
		e.Title = title
	}
	e.setStatus(front.Get("status").Text())
	if status := front.Get("status"); status != nil {
		e.marks = []edit{statusEdit(file, status, "Done")}
	}
	text := doc.Text(0, len(doc.Lines))
	e.Text = e.Title + "\n\n" + text
	e.words.Lead = e.Title
	e.words.LeadIsStep = true
	if err := r.readText(e, text, true); err != nil {
		return trackedTask{}, err
	}
	return trackedTask{entry: e, blockers: front.Get("dependencies").List(), parent: front.Get("parent_task_id").Text()}, nil
}
