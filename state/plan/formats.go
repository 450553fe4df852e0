package plan

import (
	"path"
	"slices"
	"strings"
)

// format is a kind of plan with a schema of its own.
type format struct {
	fits func(*reading) bool
	read func(*reading) error
	// filesIn lists, in a fixed order, the files that make a folder such a plan. It is nil if the plan is always one file.
	filesIn func(folder string) []string
}

// formats are tried in order. The last takes any Markdown.
func formats() []format {
	return []format{
		{fits: isSplit, read: readSplit},
		{fits: isSubtaskFolder, read: readSubtasks, filesIn: subtaskFiles},
		{fits: isEpicFolder, read: readEpics, filesIn: epicFiles},
		{fits: isBeads, read: readBeads, filesIn: oneOf("issues.jsonl", "beads.jsonl")},
		{fits: isJSON, read: readJSON, filesIn: oneOf("tasks.md", "tasks.json", "tasks/tasks.json", "prd.json")},
		{fits: isGSD, read: readGSD, filesIn: gsdFiles},
		{fits: isBacklog, read: readBacklog, filesIn: backlogFiles},
		{fits: isCursor, read: readCursor},
		{fits: func(*reading) bool { return true }, read: readMarkdown},
	}
}

func formatOf(r *reading) format {
	all := formats()
	return all[slices.IndexFunc(all, func(f format) bool { return f.fits(r) })]
}

func planFilesIn(folder string) []string {
	for _, f := range formats() {
		if f.filesIn == nil {
			continue
		}
		if names := f.filesIn(folder); len(names) > 0 {
			return names
		}
	}
	return nil
}

func (r *reading) firstFile() string { return r.source.Files[0].Path }

func (r *reading) hasExtension(extension string) bool {
	return strings.EqualFold(path.Ext(r.firstFile()), extension)
}

// status is what a tracker's word for a task's state means here.
type status uint8

const (
	statusOpen status = iota
	statusDone
	statusDropped // it is run only when --only names it
)

func statusOf(word string) status {
	switch strings.ToLower(strings.TrimSpace(word)) {
	case "true", "done", "completed", "complete", "closed", "finished":
		return statusDone
	case "cancelled", "canceled", "deferred", "skipped", "draft", "pinned", "wontfix", "won't do", "won't fix":
		return statusDropped
	}
	return statusOpen
}

func (e *entry) setStatus(word string) {
	e.Done = statusOf(word) == statusDone
	e.Optional = statusOf(word) == statusDropped
}
