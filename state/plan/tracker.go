package plan

import (
	"slices"
	"strings"
)

// trackedTask is a task of an issue tracker, which waits only for what it names.
type trackedTask struct {
	entry    *entry
	blockers []string
	parent   string
}

// link orders a tracker's tasks. A parent comes after its children and only checks them, and they wait for what it waits for.
// Trackers allow links that go round in a circle, so one that would close a circle is dropped.
func link(tasks []trackedTask) {
	g := taskGraph{byID: map[string]int{}, after: make([][]int, len(tasks))}
	for i, task := range tasks {
		g.byID[strings.ToLower(task.entry.ID)] = i
	}
	for i, task := range tasks {
		if parent, found := g.find(task.parent); found {
			g.add(parent, i)
			tasks[parent].entry.words.Type = "check"
		}
	}
	for i, task := range tasks {
		blockers := task.blockers
		if parent, found := g.find(task.parent); found {
			blockers = slices.Concat(blockers, tasks[parent].blockers)
		}
		for _, name := range blockers {
			if blocker, found := g.find(name); found && !task.entry.Done {
				g.add(i, blocker)
			}
		}
	}
	for i, task := range tasks {
		var names []string
		for _, other := range g.after[i] {
			names = append(names, tasks[other].entry.ID)
		}
		task.entry.waitsFor = after(names, tracked)
	}
}

// taskGraph has, for each task, the positions of those that it comes after.
type taskGraph struct {
	byID  map[string]int
	after [][]int
}

func (g *taskGraph) find(id string) (int, bool) {
	i, found := g.byID[strings.ToLower(id)]
	return i, found && id != ""
}

func (g *taskGraph) add(task, blocker int) {
	if !g.reaches(blocker, task, map[int]bool{}) {
		g.after[task] = append(g.after[task], blocker)
	}
}

func (g *taskGraph) reaches(from, to int, seen map[int]bool) bool {
	if from == to {
		return true
	}
	if seen[from] {
		return false
	}
	seen[from] = true
	return slices.ContainsFunc(g.after[from], func(next int) bool { return g.reaches(next, to, seen) })
}
