package plan

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// The two tools whose plan is a folder of JSON files: OpenAgentsControl and custom-agents.
var (
	subtasks = jsonDialect{"oac", "status", `"completed"`}
	epics    = jsonDialect{"custom-agents", "status", `"done"`}
)

func subtaskFiles(folder string) []string {
	names := filesIn(folder, ".", "subtask_", ".json")
	if len(names) == 0 {
		return nil
	}
	return append(filesIn(folder, ".", "task.json", ""), names...)
}

func isSubtaskFolder(r *reading) bool {
	return r.source.Folder && (r.firstFile() == "task.json" || strings.HasPrefix(r.firstFile(), "subtask_"))
}

func readSubtasks(r *reading) error {
	var shared []string
	for i, file := range r.source.Files {
		doc, err := r.jsonFile(i)
		if err != nil {
			return err
		}
		if file.Path == "task.json" {
			r.Title = doc.root.Get("name").String()
			r.Goal = strings.Join(slices.Concat(texts(doc.root.Get("objective")), texts(doc.root.Get("exit_criteria"))), "\n- ")
			shared = texts(doc.root.Get("context_files"))
			continue
		}
		e, err := r.jsonUnit(subtasks, doc, doc.root)
		if err != nil {
			return err
		}
		add(&e.Context, shared...)
	}
	return nil
}

func epicFiles(folder string) []string {
	epicNames := filesIn(folder, "epics", "", ".json")
	taskNames := filesIn(folder, "tasks", "", ".json")
	if len(epicNames) == 0 || len(taskNames) == 0 {
		return nil
	}
	return slices.Concat(epicNames, taskNames, filesIn(folder, "specs", "", ".md"), filesIn(folder, "tasks", "", ".md"))
}

func isEpicFolder(r *reading) bool {
	return r.source.Folder && strings.HasPrefix(r.firstFile(), "epics/")
}

// readEpics reads a .tasks folder, where a task's text is a Markdown file beside its JSON.
func readEpics(r *reading) error {
	textOf := map[string]string{}
	for i, file := range r.source.Files {
		textOf[file.Path] = r.texts[i]
	}
	dropped := map[string]bool{}
	for i, file := range r.source.Files {
		if path.Ext(file.Path) != ".json" {
			continue
		}
		doc, err := r.jsonFile(i)
		if err != nil {
			return err
		}
		if strings.HasPrefix(file.Path, "epics/") {
			id := doc.root.Get("id").Str
			dropped[id] = doc.root.Get("status").Str == "cancelled"
			r.Title = cmp.Or(r.Title, doc.root.Get("title").Str)
			r.Goal = Excerpt(r.Goal+"\n"+textOf["specs/"+id+".md"], maxGoal)
			continue
		}
		e, err := r.jsonUnit(epics, doc, doc.root)
		if err != nil {
			return err
		}
		e.Optional = e.Optional || dropped[doc.root.Get("epic_id").Str]
		spec := textOf[strings.TrimSuffix(file.Path, "json")+"md"]
		e.Text = strings.TrimSuffix(e.Text+"\n\n"+spec, "\n\n")
		if err := r.readText(e, spec, false); err != nil {
			return err
		}
	}
	slices.SortStableFunc(r.entries, func(a, b *entry) int { return compareIDs(a.ID, b.ID) })
	return nil
}

// compareIDs puts task 2 before task 10.
func compareIDs(a, b string) int {
	return slices.CompareFunc(strings.Split(a, "."), strings.Split(b, "."), func(a, b string) int {
		if len(a) != len(b) {
			return cmp.Compare(len(a), len(b))
		}
		return cmp.Compare(strings.ToLower(a), strings.ToLower(b))
	})
}
