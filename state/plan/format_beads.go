package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

var beads = jsonDialect{"beads", "status", `"closed"`}

func isBeads(r *reading) bool { return r.hasExtension(".jsonl") }

// readBeads reads the issues that beads exports, one JSON object on each line.
func readBeads(r *reading) error {
	doc := &jsonFile{line: 1}
	issues := map[*entry]gjson.Result{}
	number, offset := 0, 0
	for line := range strings.Lines(r.texts[0]) {
		number++
		issue := gjson.Parse(line)
		issue.Index += offset
		offset += len(line)
		if strings.TrimSpace(line) == "" {
			continue
		}
		if err := r.checkJSON(0, number, line); err != nil {
			return err
		}
		if !isIssue(issue) {
			continue
		}
		e, err := r.jsonUnit(beads, doc, issue)
		if err != nil {
			return err
		}
		issues[e] = issue
	}
	if len(r.entries) == 0 {
		return r.errorf(0, 1, "the plan has no units: no line is an issue of beads").Then("export the issues with `bd export`")
	}
	// As `bd ready` has them: the most urgent first, and then the oldest.
	slices.SortStableFunc(r.entries, func(a, b *entry) int {
		if order := cmp.Compare(issues[a].Get("priority").Float(), issues[b].Get("priority").Float()); order != 0 {
			return order
		}
		return cmp.Compare(issues[a].Get("created_at").Str, issues[b].Get("created_at").Str)
	})
	tasks := make([]trackedTask, len(r.entries))
	for i, e := range r.entries {
		tasks[i] = linksOf(e, issues[e])
	}
	link(tasks)
	return nil
}

// isIssue is false of a deleted issue, and of the other records that beads keeps in the same file.
func isIssue(record gjson.Result) bool {
	isOther := record.Get("_type").Exists() && record.Get("_type").Str != "issue"
	return record.Get("status").Str != "tombstone" && !isOther
}

func linksOf(e *entry, issue gjson.Result) trackedTask {
	task := trackedTask{entry: e}
	for _, link := range issue.Get("dependencies").Array() {
		switch other := link.Get("depends_on_id").Str; link.Get("type").Str {
		case "blocks":
			task.blockers = append(task.blockers, other)
		case "parent-child":
			task.parent = other
		}
	}
	return task
}
