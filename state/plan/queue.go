package plan

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// Queued is one of several plans that a Source holds, to be run one after the other.
type Queued struct {
	Path   string `json:"path"`
	Name   string `json:"name"`
	Folder bool   `json:"folder,omitempty"`
	Split  *Split `json:"split,omitempty"`
	// Files counts those of the source's files that are this plan's.
	Files int `json:"files"`
}

// ReadAll reads one plan, or several as a queue. Each path is absolute, or relative to root.
func ReadAll(root string, paths []string) (Source, error) {
	var all Source
	for _, path := range paths {
		full := path
		if !filepath.IsAbs(path) {
			full = filepath.Join(root, path)
		}
		one, err := Read(full)
		if err != nil || len(paths) == 1 {
			return one, err
		}
		all.Queue = append(all.Queue, Queued{Path: path, Name: one.Name, Folder: one.Folder, Split: one.Split, Files: len(one.Files)})
		all.Files = append(all.Files, one.Files...)
	}
	all.Name = strings.Join(paths, ", ")
	return all, nil
}

// Parts are the sources of a queue's plans, or else just this one.
func (s Source) Parts() (parts []Source) {
	if s.Queue == nil {
		return []Source{s}
	}
	files := s.Files
	for _, q := range s.Queue {
		parts = append(parts, Source{Name: q.Name, Folder: q.Folder, Split: q.Split, Files: files[:q.Files]})
		files = files[q.Files:]
	}
	return parts
}

// PathsFrom gives the path of each file, if the plans lie at the given paths.
func (s Source) PathsFrom(plans ...string) (paths []string) {
	for i, part := range s.Parts() {
		for _, file := range part.Files {
			path := plans[i]
			if part.Folder {
				path = filepath.Join(path, file.Path)
			}
			paths = append(paths, path)
		}
	}
	return paths
}

// Of is the plan that a unit comes from. It has no units.
func (p *Plan) Of(unit Unit) Plan {
	if unit.Queued < len(p.Queue) {
		return p.Queue[unit.Queued]
	}
	return *p
}

// parseQueue joins the plans into one, in which each stands on the one before.
func parseQueue(s Source, root string) (*Plan, error) {
	all := &Plan{}
	taken := map[string]bool{}
	// ends are the units that the next plan waits for.
	var ends []string
	for i, part := range s.Parts() {
		one, err := Parse(part, root)
		if err != nil {
			return nil, err
		}
		one.prefixIDs(prefixFor(one, s.Queue[i].Path, taken))
		for _, unit := range one.Units {
			unit.Queued = i
			if len(unit.After) == 0 {
				unit.After = ends
				unit.Ordered = true
			}
			taken[unit.ID] = true
			all.Units = append(all.Units, unit)
		}
		if own := one.openEnds(); len(own) > 0 {
			ends = own
		}
		all.join(one, s.Queue[i].Path)
	}
	return all, nil
}

func (p *Plan) join(next *Plan, path string) {
	if p.Dialect == "" || next.Dialect == "checklist" {
		// A checklist's ids are only places, which an approval must know.
		p.Dialect = next.Dialect
	}
	add(&p.Checks, next.Checks...)
	for _, note := range next.Notes {
		note.File = strings.TrimSuffix(path+"/"+note.File, "/")
		p.Notes = append(p.Notes, note)
	}
	p.programs = append(p.programs, next.programs...)
	context := *next
	context.Units = nil
	context.Notes = nil
	p.Queue = append(p.Queue, context)
}

// prefixFor keeps a plan's ids from being an earlier plan's. As a rule it is the file's name, as in "billing.3".
func prefixFor(p *Plan, path string, taken map[string]bool) string {
	name := strings.Join(strings.Fields(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))), "-")
	prefix := ""
	for n := 1; slices.ContainsFunc(p.Units, func(u Unit) bool { return taken[prefix+u.ID] }); n++ {
		prefix = name + "."
		if n > 1 {
			prefix = fmt.Sprintf("%s-%d.", name, n)
		}
	}
	return prefix
}

func (p *Plan) prefixIDs(prefix string) {
	for i := range p.Units {
		unit := &p.Units[i]
		unit.ID = prefix + unit.ID
		unit.After = slices.Clone(unit.After)
		for j := range unit.After {
			unit.After[j] = prefix + unit.After[j]
		}
	}
}

// openEnds are the open units that no other open one follows.
func (p *Plan) openEnds() (ends []string) {
	followed := map[string]bool{}
	for _, unit := range p.Units {
		for _, id := range unit.After {
			followed[id] = followed[id] || !unit.Done
		}
	}
	for _, unit := range p.Units {
		if !unit.Done && !followed[unit.ID] {
			ends = append(ends, unit.ID)
		}
	}
	return ends
}

// markQueue marks each plan by itself, under the ids that it has alone.
func markQueue(s Source, done map[string]bool) (Source, error) {
	all, err := parseQueue(s, "")
	if err != nil {
		return Source{}, err
	}
	joined := all.Units
	var files []File
	for _, part := range s.Parts() {
		alone, err := Parse(part, "")
		if err != nil {
			return Source{}, err
		}
		doneAlone := map[string]bool{}
		for i, unit := range alone.Units {
			doneAlone[unit.ID] = done[joined[i].ID]
		}
		joined = joined[len(alone.Units):]
		marked, err := MarkDone(part, doneAlone)
		if err != nil {
			return Source{}, err
		}
		files = append(files, marked.Files...)
	}
	s.Files = files
	return s, nil
}
