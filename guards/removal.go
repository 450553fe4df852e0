package guards

import (
	"path"
	"slices"
	"strings"

	"oac-guard/guards/facts"
	"oac-guard/guards/shell"
)

const (
	// toolOutput are names that only tools use. The other rebuildable ones have ordinary names.
	toolOutput = "node_modules htmlcov __pycache__ .pytest_cache .mypy_cache .ruff_cache .tox .venv .cache .next .nuxt .turbo " +
		".svelte-kit .parcel-cache .vite .gradle .nyc_output .DS_Store .terraform test-results playwright-report"
	rebuildable   = toolOutput + " dist build out target bin obj coverage tmp .tmp temp venv"
	junkEndings   = ".pyc .pyo .o .class .log .tmp .bak .orig .rej .swp .out .egg-info .tsbuildinfo .map"
	codeEndings   = ".go .py .js .jsx .ts .tsx .rs .java .kt .rb .c .h .cc .cpp .cs .php .swift .sh .md .sql .html .css"
	sourceEndings = codeEndings + " .json .yml .yaml .*"
)

// maxGitCalls bounds the time for one call. Past it, a folder is taken to hold work.
const maxGitCalls = 8

func (j *judge) judgeRemoval(op Op, t target, zone zone) {
	dir, emptied := emptiedFolder(t)
	if isSelective(t.Found) {
		j.judgeSelectiveRemoval(t, dir, zone)
		return
	}
	recursive := op == RemoveTree || t.Found != nil
	takesAll := recursive || emptied
	switch {
	case takesAll && t.Known() && j.isVital(dir):
		// "rm *" at the project's top leaves its folders and its history.
		if recursive || zone != zoneProject {
			j.object(ruleRmEverything)
		}
		j.object(ruleRmUncommitted)
	case zone != zoneProject:
		j.judgeOutsideRemoval(dir, zone)
	case recursive:
		j.judgeFolderRemoval(t, dir)
	}
}

// emptiedFolder gives dir for "dir/*", which takes all that matters of it. Any other target stays as it is.
func emptiedFolder(t target) (dir string, emptied bool) {
	dir = t.file
	for t.Glob && dir != "/" && fitsAnyName(path.Base(dir)) {
		dir = path.Dir(dir)
	}
	return dir, dir != t.file
}

// fitsAnyName is true of patterns such as "*", "*.*" and ".[!.]*".
func fitsAnyName(pattern string) bool { return strings.Trim(pattern, "*.?[!]^") == "" }

// isSelective reports whether a search leaves some files out.
func isSelective(search *shell.Search) bool {
	if search == nil {
		return false
	}
	return len(search.Names) > 0 || search.Narrowed || search.Empty
}

func (j *judge) judgeOutsideRemoval(dir string, zone zone) {
	if zone != zoneScratch || j.zoneOf(dir) != zoneScratch {
		j.object(ruleRmOutside)
	}
}

// judgeFolderRemoval judges a folder inside the project.
func (j *judge) judgeFolderRemoval(t target, dir string) {
	fromRoot, _ := j.inProject(dir)
	if within(".git", fromRoot) || inRebuildable(fromRoot) {
		return
	}
	if strings.HasPrefix(path.Base(t.Text), shell.Unknown) {
		j.object(ruleRmUnknown)
		return
	}
	if !j.Unattended && facts.IsDir(dir) && j.holdsWork(dir) {
		j.objectTo(ruleRmUncommitted, fromRoot)
	}
}

// judgeSelectiveRemoval judges the removal of what a search picks out of dir.
func (j *judge) judgeSelectiveRemoval(t target, dir string, zone zone) {
	names := t.Found.Names
	if among(dir, tempRoots) && len(names) > 0 {
		return
	}
	if zone != zoneProject {
		j.judgeOutsideRemoval(dir, zone)
		return
	}
	if slices.Contains(names, ".git") {
		j.object(ruleRmEverything)
		return
	}
	fromRoot, _ := j.inProject(dir)
	if j.Unattended || findsOnlyJunk(t.Found) || inRebuildable(fromRoot) {
		return
	}
	takesWorkOfAnyName := len(names) == 0 && (fromRoot == "" || j.holdsWork(t.file))
	if takesWorkOfAnyName || slices.ContainsFunc(names, fitsAllSourceOfAKind) {
		j.object(ruleRmUncommitted)
	}
}

// fitsAllSourceOfAKind is true of "*.go".
func fitsAllSourceOfAKind(pattern string) bool {
	ending := path.Ext(pattern)
	return pattern == "*"+ending && among(ending, sourceEndings)
}

// isVital is true of the project and its history, a home folder, the system, and all that holds one of them.
func (j *judge) isVital(dir string) bool {
	if fromRoot, ok := j.inProject(dir); ok {
		return fromRoot == "" || fromRoot == ".git"
	}
	if j.holdsOwner(dir) {
		return true
	}
	switch path.Dir(dir) {
	case "/home", "/Users":
		return true
	case "/":
		isWellKnown := among(path.Base(dir), systemRoots+" home root Users")
		return !among(dir, tempRoots) && (isWellKnown || facts.IsDir(dir))
	}
	return false
}

// holdsWork asks git about a file or a folder, unless the call is stopped already.
func (j *judge) holdsWork(file string) bool {
	j.gitCalls++
	if j.worst.Answer != 0 {
		return false
	}
	return j.gitCalls > maxGitCalls || facts.Uncommitted(file)
}

func isRebuildable(name string) bool {
	return among(name, rebuildable) || among(path.Ext(name), junkEndings)
}

// inRebuildable reports whether a path is, or lies in, something that a build makes again.
func inRebuildable(fromRoot string) bool {
	return slices.ContainsFunc(strings.Split(fromRoot, "/"), isRebuildable)
}

func findsOnlyJunk(search *shell.Search) bool {
	if search == nil {
		return false
	}
	if search.Empty {
		return true
	}
	mayBeWork := func(name string) bool { return !isRebuildable(name) }
	return len(search.Names) > 0 && !slices.ContainsFunc(search.Names, mayBeWork)
}
