package plan

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// jsonDialect says which value marks a unit as done. The other keys are read alike in all.
type jsonDialect struct{ name, doneKey, doneValue string }

var (
	ralph      = jsonDialect{"ralph-prd", "passes", "true"}
	taskMaster = jsonDialect{"taskmaster", "status", `"done"`}
)

// proseKeys hold what a task's builder has to read.
var proseKeys = []string{
	"description", "objective", "details", "design", "steps", "deliverables", "reference_files",
	"acceptanceCriteria", "acceptance_criteria", "testStrategy", "notes",
}

// jsonFile is one of the source's files, with a line counter that only moves forwards.
type jsonFile struct {
	root                gjson.Result
	file, counted, line int
}

func (r *reading) jsonFile(file int) (*jsonFile, error) {
	if err := r.checkJSON(file, 1, r.texts[file]); err != nil {
		return nil, err
	}
	return &jsonFile{root: gjson.Parse(r.texts[file]), file: file, line: 1}, nil
}

// checkJSON refuses a text that is not JSON. It starts on the given line of the file.
func (r *reading) checkJSON(file, line int, text string) error {
	var whole json.RawMessage
	bad, isBad := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), &whole))
	if !isBad {
		return nil
	}
	line += strings.Count(text[:max(bad.Offset-1, 0)], "\n")
	return r.errorf(file, line, "this is not valid JSON: %w", bad).Then("correct that line")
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

func isJSON(r *reading) bool { return r.hasExtension(".json") }

// readJSON reads ralph's prd.json and Task Master's tasks.json.
func readJSON(r *reading) error {
	doc, err := r.jsonFile(0)
	if err != nil {
		return err
	}
	r.Title = first(doc.root, "project", "name").String()
	r.Goal = doc.root.Get("description").String()
	dialect, list, err := r.taskList(doc.root)
	if err != nil {
		return err
	}
	if list.Get("0.passes").Exists() {
		dialect = ralph
	} else if list.Get("0.complete").Exists() {
		dialect = jsonDialect{dialect.name, "complete", "true"}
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

func (r *reading) taskList(root gjson.Result) (jsonDialect, gjson.Result, error) {
	if root.IsArray() {
		return ralph, root, nil
	}
	if stories := first(root, "userStories", "stories"); stories.Exists() {
		return ralph, stories, nil
	}
	if tasks := first(root, "tasks", "master.tasks"); tasks.Get("#").Int() > 0 {
		return taskMaster, tasks, nil
	}
	tasks, err := r.onlyTag(root)
	return taskMaster, tasks, err
}

// onlyTag finds Task Master's list under a tag of another name than master.
func (r *reading) onlyTag(root gjson.Result) (list gjson.Result, err error) {
	var tags []string
	for tag, value := range root.ForEach {
		if tasks := value.Get("tasks"); tasks.Get("#").Int() > 0 {
			tags = append(tags, tag.Str)
			list = tasks
		}
	}
	switch len(tags) {
	case 0:
		return list, r.errorf(0, 1, `the plan has no units: it lists neither "userStories" nor "tasks"`).
			Then("for task.json, a subtask or an epic, name its folder")
	case 1:
		return list, nil
	}
	return list, r.errorf(0, 1, "there are tasks under the tags %s, and none under master", strings.Join(tags, ", ")).
		Then("copy one tag into a file of its own")
}

func (r *reading) jsonUnit(dialect jsonDialect, doc *jsonFile, object gjson.Result) (*entry, error) {
	r.Dialect = dialect.name
	doc.line += strings.Count(r.texts[doc.file][doc.counted:object.Index], "\n")
	doc.counted = object.Index
	e := &entry{Unit: Unit{
		ID:    cmp.Or(first(object, "seq", "id").String(), strconv.Itoa(len(r.entries)+1)),
		Title: first(object, "title", "name", "description").String(),
		File:  r.fileName(doc.file), Line: doc.line,
		Context:  texts(object.Get("context_files")),
		Parallel: object.Get("parallel").Bool(),
	}}
	if !object.IsObject() || e.Title == "" {
		return nil, r.errorAt(e, "this unit has neither a title nor a description").Then(`add "title"`)
	}
	e.setStatus(object.Get(dialect.doneKey).String())
	e.words.Lead = e.Title
	e.words.LeadIsStep = true
	e.words.Steps = texts(object.Get("steps"))
	e.Text = e.Title + proseOf(object, e.Title)
	e.markJSON(dialect, doc.file, object)
	r.readSubtaskList(e, dialect, doc.file, object.Get("subtasks"))
	if names := first(object, "dependsOn", "depends_on", "dependencies"); names.Exists() {
		e.waitsFor = after(texts(names), stated)
	}
	for _, criterion := range texts(first(object, "acceptanceCriteria", "acceptance_criteria", "testStrategy")) {
		r.criterion(e, criterion)
	}
	for _, line := range texts(first(object, "verify", "validation", "validation_command", "validation_commands")) {
		r.verifyLine(e, line, false)
	}
	r.entries = append(r.entries, e)
	return e, nil
}

func proseOf(object gjson.Result, title string) string {
	var text strings.Builder
	for key, value := range object.ForEach {
		if !slices.Contains(proseKeys, key.Str) || value.String() == title {
			continue
		}
		if items := texts(value); len(items) > 0 {
			text.WriteString("\n\n" + key.Str + ":\n- " + strings.Join(items, "\n- "))
		}
	}
	return text.String()
}

// readSubtaskList adds Task Master's subtasks to their task's text. Open ones under a done task are only reported,
// since that tool closes a task's subtasks with it.
func (r *reading) readSubtaskList(e *entry, dialect jsonDialect, file int, subtasks gjson.Result) {
	var text strings.Builder
	open := 0
	for _, subtask := range subtasks.ForEach {
		box := "\n- [ ] "
		switch statusOf(subtask.Get("status").Str) {
		case statusDone:
			box = "\n- [x] "
		case statusOpen:
			open++
			e.markJSON(dialect, file, subtask)
		}
		text.WriteString(box + strings.Join(texts(subtask.Get("[title,description,details,testStrategy]")), ". "))
	}
	e.Text += text.String()
	if e.Done && open > 0 {
		r.note(NoteOpenWork, e, e.ID+" is done, so it is not run, though it has open subtasks; set it to pending to have them built")
	}
}

func (e *entry) markJSON(dialect jsonDialect, file int, object gjson.Result) {
	switch mark := object.Get(dialect.doneKey); {
	case e.Done, mark.Type == gjson.JSON: // A list or an object is the user's data, and no mark.
	case mark.Exists():
		e.marks = append(e.marks, edit{file, mark.Index, mark.Index + len(mark.Raw), dialect.doneValue})
	case object.IsObject() && len(object.Map()) > 0:
		e.marks = append(e.marks, edit{file, object.Index + 1, object.Index + 1, `"` + dialect.doneKey + `": ` + dialect.doneValue + ","})
	}
}
