package plan

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"oac-guard/state/plan/infer"
	"oac-guard/state/plan/outline"
	"oac-guard/state/short"
)

// takeHousekeeping takes the steps about the plan's own file out of a unit, and reports whether nothing else was in it.
func (r *reading) takeHousekeeping(e *entry) (nothingLeft bool) {
	var steps []string
	for _, step := range e.words.Steps {
		if rest := r.withoutChores(e, step); rest != "" {
			steps = append(steps, rest)
		}
	}
	stepsWereChores := len(steps) == 0 && len(e.words.Steps) > 0
	e.words.Steps = steps
	title := r.withoutChores(e, e.Title)
	if len(e.Housekeeping) == 0 {
		return false
	}
	// A heading such as "Finalize" only names its steps. A box is work of its own.
	onlyNamesChores := stepsWereChores && !e.words.LeadIsStep && !infer.OrdersChange(title)
	titleIsIdle := title == "" || onlyNamesChores
	if titleIsIdle && len(steps) == 0 && !e.Proven() {
		return true
	}
	e.words.Lead = strings.Replace(e.words.Lead, e.Title, title, 1)
	e.Text = withoutSteps(e.Text, e.Housekeeping)
	return false
}

// withoutChores notes a step's chores on the unit and the plan, and gives the rest of the step.
func (r *reading) withoutChores(e *entry, step string) string {
	rest, chores := infer.Housekeeping(step, path.Base(r.source.Files[0].Path))
	for _, chore := range chores {
		add(&e.Housekeeping, chore.Words)
		switch {
		case chore.Deletes:
			r.note(NoteNotDone, e, fmt.Sprintf("%q is left to you: oac-guard ticks the plan, and never deletes it", short.Text(chore.Words, 60)))
		case chore.MoveTo == "":
		case !isSafePlace(chore.MoveTo):
			r.note(NoteNotDone, e, fmt.Sprintf("the plan is not moved: %s is no place in the project", short.Text(chore.MoveTo, 60)))
		case !strings.Contains(r.MoveTo, "/") || strings.Contains(chore.MoveTo, "/"):
			// A path says more than a word such as "completed" does.
			r.MoveTo = chore.MoveTo
		}
	}
	return rest
}

// isSafePlace refuses a path with a placeholder, one outside the project, and the folders of git and oac-guard.
func isSafePlace(place string) bool {
	if path.IsAbs(place) || strings.ContainsAny(place, "~$<>{}*\\:") || strings.Contains(place, "YYYY") {
		return false
	}
	folders := strings.Split(strings.ToLower(place), "/")
	return !slices.Contains(folders, ".git") && !slices.Contains(folders, ".oac-guard")
}

// withoutSteps cuts words from the ends of a text's lines. A line goes whole if nothing else was on it.
func withoutSteps(text string, steps []string) string {
	var kept []string
	for i, line := range strings.Split(text, "\n") {
		at := slices.IndexFunc(steps, func(step string) bool { return strings.HasSuffix(strings.TrimSpace(line), step) })
		if at < 0 {
			kept = append(kept, line)
			continue
		}
		line = line[:strings.LastIndex(line, steps[at])]
		if i > 0 && outline.Split(line).Text == "" {
			continue
		}
		for _, joint := range []string{" ", " then", " and", ",", ";"} {
			line = strings.TrimSuffix(line, joint)
		}
		kept = append(kept, line)
	}
	return strings.TrimRight(strings.Join(kept, "\n"), "\n")
}

// FiledAt gives the path that the plan at planPath asks to have once it is done, or "" if it stays.
// Both paths are relative to the checkout. For a plan that is a folder, they are the folder's.
func (p *Plan) FiledAt(planPath string) string {
	if p.MoveTo == "" || !filepath.IsLocal(planPath) {
		return ""
	}
	target := path.Join(baseOfMove(path.Dir(planPath), p.MoveTo), p.MoveTo)
	namesFile := path.Ext(planPath) != "" && path.Ext(p.MoveTo) == path.Ext(planPath)
	if !namesFile {
		target = path.Join(target, path.Base(planPath))
	}
	if !filepath.IsLocal(target) || target == planPath || strings.HasPrefix(target, planPath+"/") {
		return ""
	}
	return target
}

// baseOfMove finds the folder that a destination is written from. For web/docs/plans and docs/plans/done, it is web.
func baseOfMove(planFolder, destination string) string {
	first, rest, _ := strings.Cut(destination, "/")
	for folder := planFolder; folder != "."; folder = path.Dir(folder) {
		if path.Base(folder) == first {
			return path.Dir(folder)
		}
	}
	switch {
	case first == "." || first == "..":
		return planFolder
	case rest != "":
		return "."
	case path.Base(planFolder) == "active":
		return path.Dir(planFolder)
	}
	return planFolder
}
