package plan

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"oac-guard/state/plan/layout"
)

// places are where each tool keeps its plans.
var places = []string{
	"*[Pp][Ll][Aa][Nn]*.md", "[Tt][Oo][Dd][Oo].md", "[Tt][Aa][Ss][Kk][Ss].md", "plans/*.md", ".harness/plan.md", ".ralph/fix_plan.md",
	"docs/plans/*.md", "docs/superpowers/plans/*.md", "specs/*/tasks.md", ".kiro/specs/*/tasks.md", ".sisyphus/plans/*.md",
	"prd.json", "*/prd.json", "scripts/ralph/prd.json", ".taskmaster/tasks/tasks.json", "tasks/tasks.json", ".tmp/tasks/*", ".tasks",
	".claude/plans/*.md", ".cursor/plans/*.md", "openspec/changes/*/tasks.md", ".planning/phases/*", "backlog", ".backlog", ".beads",
	"docs/stories/*.md", "_bmad-output/implementation-artifacts/[0-9]*.md", ".agent/*[Pp][Ll][Aa][Nn]*.md", ".agent/*[Pp]lans/*.md",
	"docs/exec-plans/active/*.md",
}

// Find lists the plans with open units in a checkout, relative to it. The active one in boulder.json stands alone.
// A document that would be one unit is listed only where there is nothing else, since most such files are notes.
func Find(root string) []string {
	if active := activePlan(root); active != "" {
		return []string{active}
	}
	var found, documents []string
	for _, place := range places {
		names, _ := fs.Glob(os.DirFS(root), place) // The patterns are valid.
		for _, name := range names {
			switch dialect := dialectIfOpen(filepath.Join(root, name)); {
			case dialect == "" || isAboutPlans(name, dialect):
			case dialect == layout.Whole:
				documents = append(documents, name)
			default:
				found = append(found, name)
			}
		}
	}
	if len(found) == 0 {
		return documents
	}
	return found
}

// isAboutPlans is true of a folder's README, and of the PLANS.md that tells Codex how to write a plan.
func isAboutPlans(name, dialect string) bool {
	base := strings.ToLower(path.Base(name))
	isGuide := base == "plans.md" && (path.Dir(name) != "." || dialect == layout.Whole)
	return isGuide || base == "readme.md" || strings.Contains(base, "template")
}

// dialectIfOpen gives "" for what is no plan, or has nothing left to do.
func dialectIfOpen(path string) string {
	source, err := Read(path)
	if err != nil {
		return ""
	}
	r, err := read(source, "")
	if err != nil || !slices.ContainsFunc(r.entries, (*entry).isToRun) {
		return ""
	}
	return r.Dialect
}

func activePlan(root string) string {
	for _, name := range []string{".sisyphus/boulder.json", "boulder.json"} {
		boulder, _ := os.ReadFile(filepath.Join(root, name))
		active := gjson.GetBytes(boulder, "active_plan").Str
		if active == "" {
			continue
		}
		// The path is absolute, and may be that of another machine.
		for _, plan := range []string{strings.TrimPrefix(active, root+"/"), ".sisyphus/plans/" + path.Base(active)} {
			if filepath.IsLocal(plan) && dialectIfOpen(filepath.Join(root, plan)) != "" {
				return plan
			}
		}
	}
	return ""
}
