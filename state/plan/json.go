package plan

import (
	"cmp"
	"encoding/json"
	"errors"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"oac-guard/state/plan/outline"
)

// jsonDialect says which value marks a unit as done. The other keys are read alike in all.
type jsonDialect struct{ name, doneKey, doneValue string }

var (
	ralph      = jsonDialect{"ralph-prd", "passes", "true"}
	taskMaster = jsonDialect{"taskmaster", "status", `"done"`}
	subtasks   = jsonDialect{"oac", "status", `"completed"`}
	epics      = jsonDialect{"custom-agents", "status", `"done"`}
)

// document is one of the source's files, with a line counter that only moves forwards.
type document struct {
	gjson.Result
	file, counted, line int
}

func (r *reading) document(file int) (*document, error) {
	text := r.texts[file]
	var whole json.RawMessage
	if bad, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), &whole)); ok {
		return nil, r.errorf(file, 1+strings.Count(text[:max(bad.Offset-1, 0)], "\n"), "this is not valid JSON: %w", bad).Then("correct that line")
	}
	return &document{Result: gjson.Parse(text), file: file, line: 1}, nil
}

// first is the value of the first of the keys that the object has.
func first(object gjson.Result, keys ...string) gjson.Result {
	for _, key := range keys {
		if value := object.Get(key); value.Exists() && value.Type != gjson.Null {
			return value
		}
	}
	return gjson.Result{}
}

func texts(value gjson.Result) (all []string) {
	for _, item := range value.Array() {
		if item.IsObject() {
			item = first(item, "path", "command", "description", "title")
		}
		add(&all, strings.TrimSpace(item.String()))
	}
	return all
}

func (r *reading) readJSON() error {
	doc, err := r.document(0)
	if err != nil {
		return err
	}
	r.Title, r.Goal = first(doc.Result, "project", "name").String(), doc.Get("description").String()
	dialect, list := ralph, first(doc.Result, "userStories", "stories")
	switch {
	case doc.IsArray():
		list = doc.Result
	case !list.Exists():
		if dialect, list = taskMaster, first(doc.Result, "tasks", "master.tasks"); list.Get("#").Int() == 0 {
			if list, err = r.onlyTag(doc); err != nil {
				return err
			}
		}
	}
	if list.Get("0.passes").Exists() {
		dialect = ralph
	} else if list.Get("0.complete").Exists() {
		dialect.doneKey, dialect.doneValue = "complete", "true"
	}
	ranks := map[*entry]float64{}
	for _, object := range list.ForEach {
		e, err := r.jsonUnit(dialect, doc, object)
		if err != nil {
			return err
		}
		ranks[e] = object.Get("priority").Num
	}
	// ralph takes the lowest number first.
	slices.SortStableFunc(r.entries, func(a, b *entry) int { return cmp.Compare(ranks[a], ranks[b]) })
	return nil
}

// onlyTag finds Task Master's list under a tag of another name than master.
func (r *reading) onlyTag(doc *document) (list gjson.Result, err error) {
	var tags []string
	for tag, value := range doc.ForEach {
		if tasks := value.Get("tasks"); tasks.Get("#").Int() > 0 {
			tags, list = append(tags, tag.Str), tasks
		}
	}
	switch len(tags) {
	case 0:
		return list, r.errorf(0, 1, `the plan has no units: it lists neither "userStories" nor "tasks"`).Then("for task.json, a subtask or an epic, name its folder")
	case 1:
		return list, nil
	}
	return list, r.errorf(0, 1, "there are tasks under the tags %s, and none under master", strings.Join(tags, ", ")).Then("copy one tag into a file of its own")
}

func (r *reading) jsonUnit(dialect jsonDialect, doc *document, object gjson.Result) (*entry, error) {
	r.Dialect = dialect.name
	doc.line += strings.Count(r.texts[doc.file][doc.counted:object.Index], "\n")
	doc.counted = object.Index
	e := &entry{Unit: Unit{
		ID: cmp.Or(first(object, "seq", "id").String(), strconv.Itoa(len(r.entries)+1)), File: r.fileName(doc.file), Line: doc.line,
		Title: first(object, "title", "name", "description").String(), Context: texts(object.Get("context_files")),
	}}
	if !object.IsObject() || e.Title == "" {
		return nil, r.errorAt(e, "this unit has neither a title nor a description").Then(`add "title"`)
	}
	mark := object.Get(dialect.doneKey)
	status := strings.ToLower(mark.String())
	e.Done = status == "true" || status == "done" || status == "completed"
	e.Optional = status == "cancelled" || status == "deferred"
	e.Parallel = object.Get("parallel").Bool()
	e.markJSON(dialect, doc.file, object)
	if after := first(object, "dependsOn", "depends_on", "dependencies"); after.Exists() {
		e.waitsFor = append([]string{"none"}, texts(after)...)
	}
	e.words.Lead, e.words.Steps = e.Title, texts(object.Get("steps"))
	e.words.LeadIsStep = true
	var text strings.Builder
	text.WriteString(e.Title)
	for key, value := range object.ForEach {
		if prose := slices.Contains(proseKeys, key.Str) && value.String() != e.Title && len(texts(value)) > 0; prose {
			text.WriteString("\n\n" + key.Str + ":\n- " + strings.Join(texts(value), "\n- "))
		}
	}
	for _, subtask := range object.Get("subtasks").ForEach {
		box := "\n- [ ] "
		if subtask.Get("status").Str == "done" {
			box = "\n- [x] "
		} else if subtask.Get("status").Str != "cancelled" {
			e.markJSON(dialect, doc.file, subtask)
		}
		text.WriteString(box + strings.Join(texts(subtask.Get("[title,description,details,testStrategy]")), ". "))
	}
	e.Text = text.String()
	for _, criterion := range texts(first(object, "acceptanceCriteria", "acceptance_criteria", "testStrategy")) {
		r.criterion(e, criterion)
	}
	for _, line := range texts(first(object, "verify", "validation", "validation_command", "validation_commands")) {
		r.verifyLine(e, line, false)
	}
	r.entries = append(r.entries, e)
	return e, nil
}

var proseKeys = []string{"description", "objective", "details", "steps", "deliverables", "reference_files", "acceptanceCriteria",
	"acceptance_criteria", "testStrategy", "notes"}

func (e *entry) markJSON(dialect jsonDialect, file int, object gjson.Result) {
	switch mark := object.Get(dialect.doneKey); {
	case e.Done, mark.Type == gjson.JSON: // A list or an object is the user's data, and no mark.
	case mark.Exists():
		e.marks = append(e.marks, edit{file, mark.Index, mark.Index + len(mark.Raw), dialect.doneValue})
	case object.IsObject() && len(object.Map()) > 0:
		e.marks = append(e.marks, edit{file, object.Index + 1, object.Index + 1, `"` + dialect.doneKey + `": ` + dialect.doneValue + ","})
	}
}

// readSubtasks reads a task folder of OpenAgentsControl.
func (r *reading) readSubtasks() error {
	var shared []string
	for i, file := range r.source.Files {
		doc, err := r.document(i)
		if err != nil {
			return err
		}
		if file.Path == "task.json" {
			r.Title, shared = doc.Get("name").String(), texts(doc.Get("context_files"))
			r.Goal = strings.Join(slices.Concat(texts(doc.Get("objective")), texts(doc.Get("exit_criteria"))), "\n- ")
			continue
		}
		e, err := r.jsonUnit(subtasks, doc, doc.Result)
		if err != nil {
			return err
		}
		add(&e.Context, shared...)
	}
	return nil
}

// readEpics reads the .tasks folder of custom-agents, where a task's text is a Markdown file beside its JSON.
func (r *reading) readEpics() error {
	places, dropped := map[string]int{}, map[string]bool{}
	for i, file := range r.source.Files {
		places[file.Path] = i
	}
	for i, file := range r.source.Files {
		if path.Ext(file.Path) != ".json" {
			continue
		}
		doc, err := r.document(i)
		if err != nil {
			return err
		}
		if id := doc.Get("id").Str; strings.HasPrefix(file.Path, "epics/") {
			dropped[id] = doc.Get("status").Str == "cancelled"
			if r.Title = cmp.Or(r.Title, doc.Get("title").Str); places["specs/"+id+".md"] > 0 {
				r.Goal = clip(strings.TrimSpace(r.Goal+"\n"+r.texts[places["specs/"+id+".md"]]), maxGoal)
			}
			continue
		}
		e, err := r.jsonUnit(epics, doc, doc.Result)
		if err != nil {
			return err
		}
		e.Optional = e.Optional || dropped[doc.Get("epic_id").Str]
		if spec := places[strings.TrimSuffix(file.Path, "json")+"md"]; spec > 0 {
			e.Text += "\n\n" + r.texts[spec]
			body, _ := outline.Parse(r.texts[spec]) // Past a limit it is only text.
			if err := (&markdown{reading: r}).readBody(e, body.Lines, false); err != nil {
				return err
			}
		}
	}
	// By name, task 10 would come before task 2.
	slices.SortStableFunc(r.entries, func(a, b *entry) int {
		epicA, numberA, _ := strings.Cut(a.ID, ".")
		epicB, numberB, _ := strings.Cut(b.ID, ".")
		return cmp.Or(cmp.Compare(len(epicA), len(epicB)), cmp.Compare(epicA, epicB), cmp.Compare(len(numberA), len(numberB)))
	})
	return nil
}
