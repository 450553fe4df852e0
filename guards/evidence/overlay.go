package evidence

import (
	"bytes"
	"cmp"
	"maps"
	"path"
	"slices"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"oac-guard/guards/evidence/recipe"
	"oac-guard/guards/evidence/suite"
	"oac-guard/guards/lang"
)

// Overlay is a change to a checkout of the candidate. Apply Delete first, then Write.
type Overlay struct {
	// Delete lists files to remove; each is a file or a symlink in the candidate.
	Delete []string
	Write  []Content
}

// Content is a file to put in place of whatever is at Path, making its folders. For a symlink, Data is the target.
// The candidate may hold a symlink anywhere on the way, so write through an os.Root.
type Content struct {
	Path string
	Mode filemode.FileMode
	Data []byte
}

// Empty reports that the overlay changes nothing.
func (o Overlay) Empty() bool { return len(o.Delete)+len(o.Write) == 0 }

// Paths lists every path that the overlay changes, sorted.
func (o Overlay) Paths() []string {
	paths := slices.Clone(o.Delete)
	for _, file := range o.Write {
		paths = append(paths, file.Path)
	}
	return sorted(paths)
}

// replace gives the change's file other content.
func (o *Overlay) replace(c Change, data []byte) {
	if !bytes.Equal(data, c.New) {
		o.Write = append(o.Write, Content{c.Path, c.Mode, data})
	}
}

// restore brings the change's old file back, and leaves the new one where that has another path.
func (o *Overlay) restore(c Change) {
	if !c.adds() {
		o.Write = append(o.Write, Content{c.OldPath, c.OldMode, c.Old})
	}
}

// undo takes the change back.
func (o *Overlay) undo(c Change) {
	if c.arrives() {
		o.Delete = append(o.Delete, c.Path)
	}
	o.restore(c)
}

// baseTests puts back the tests, and whatever defines one of the commands, as they are at the base. Product code,
// dependencies, new make targets and new package scripts stay. It is empty when the attempt only adds ordinary tests.
func baseTests(attempt Attempt) Overlay {
	r := rollBack(attempt)
	if !r.overlay.Empty() {
		r.dropClashes(attempt.Changes)
	}
	return r.finish()
}

// onlyBaseTests is baseTests without any test that the attempt added.
func onlyBaseTests(attempt Attempt) Overlay {
	r := rollBack(attempt)
	for _, c := range r.grown {
		r.putBack(c)
	}
	return r.finish()
}

// rollback is an overlay in the making.
type rollback struct {
	overlay  Overlay
	defining map[string]recipe.Kind
	base     Reader
	// grown are the changes that only add tests.
	grown []Change
}

func rollBack(attempt Attempt) *rollback {
	r := &rollback{defining: definingFiles(attempt), base: attempt.Base}
	for _, change := range attempt.Changes {
		r.weigh(change)
	}
	return r
}

func (r *rollback) finish() Overlay {
	r.overlay.Delete = sorted(r.overlay.Delete)
	slices.SortFunc(r.overlay.Write, func(a, b Content) int { return cmp.Compare(a.Path, b.Path) })
	return r.overlay
}

// definingFiles are the files that the commands go through at the base, and the makefiles that now come before those.
func definingFiles(attempt Attempt) map[string]recipe.Kind {
	files := map[string]recipe.Kind{}
	for _, command := range attempt.commands() {
		before := recipe.Trace(command, attempt.Base).Files
		maps.Copy(files, before)
		if !slices.Contains(slices.Collect(maps.Values(before)), recipe.Makefile) {
			continue
		}
		for file, kind := range recipe.Trace(command, attempt.Candidate).Files {
			comesFirst := path.Base(file) == "GNUmakefile" || path.Base(file) == "makefile"
			if kind == recipe.Makefile && comesFirst {
				files[file] = kind
			}
		}
	}
	return files
}

func (r *rollback) weigh(c Change) {
	if c.isSubmodule() || c.wasLarge() {
		return
	}
	if grafted, isManifest := lang.Graft(c.Path, c.Old, c.New); isManifest && !suite.IsData(c.Path) {
		r.overlay.replace(c, grafted)
		return
	}
	if c.adds() {
		r.weighAdded(c)
		return
	}
	role := suite.RoleOf(c.OldPath)
	kind := r.defining[c.OldPath]
	inPlace := c.Path == c.OldPath && c.Mode == c.OldMode
	definesCommand := kind != 0 && kind != recipe.Target
	switch {
	case kind == recipe.Makefile && inPlace:
		if grafted, same := recipe.GraftMakefile(c.Old, c.New); !same {
			r.overlay.replace(c, grafted)
		}
	case suite.HasInline(c.OldPath):
		r.weighInline(c)
	case role == suite.Tests && inPlace && c.onlyAddsTests():
		r.grown = append(r.grown, c)
	case role != suite.Product || definesCommand:
		r.putBack(c)
	case c.Renames():
		r.weighAdded(Change{Path: c.Path, Mode: c.Mode, New: c.New})
	}
}

func (c Change) onlyAddsTests() bool {
	was, is := c.parse()
	return is.Extends(was)
}

// weighInline is for product code that keeps its tests beside it.
func (r *rollback) weighInline(c Change) {
	_, oldTests := suite.SplitInline(c.OldPath, string(c.Old))
	switch {
	case !suite.HasInline(c.Path):
		// The file is gone, and its tests with it. Put back, it runs only if a module still names it.
		if len(suite.Parse(c.OldPath, c.Old).Tests) > 0 {
			r.overlay.restore(c)
		}
	case c.onlyAddsTests():
		r.grown = append(r.grown, c)
	case oldTests != "":
		r.putBack(c)
	}
}

func (r *rollback) weighAdded(c Change) {
	role := suite.RoleOf(c.Path)
	hooksIn := role == suite.Tests && suite.Parse(c.Path, c.New).Hooks()
	steersRunner := role == suite.Config || r.defining[c.Path] != 0
	hidesTests := suite.EndsRunner(c.Path, c.New) || r.hidesFolder(c.Path)
	switch {
	case steersRunner || hooksIn || hidesTests:
		r.putBack(c)
	case holdsTests(c.Path):
		r.grown = append(r.grown, c)
	}
}

// hidesFolder reports whether a new file makes its folder a project of its own, which the one above then leaves out.
func (r *rollback) hidesFolder(file string) bool {
	name := path.Base(file)
	isNested := lang.IsBoundary(name) && file != name
	return isNested && !suite.IsData(file) && r.base(name) != nil
}

func (r *rollback) putBack(c Change) {
	switch {
	case suite.HasInline(c.Path) && (c.adds() || suite.HasInline(c.OldPath)):
		r.overlay.replace(c, graftInline(c.Path, c.New, c.Old))
	case c.Renames() && suite.RoleOf(c.Path) == suite.Product:
		r.overlay.restore(c) // A file that moved from the tests into the product may be needed there.
	default:
		r.overlay.undo(c)
	}
}

// graftInline joins the product code of one version of a file with the inline tests of another.
func graftInline(file string, productFrom, testsFrom []byte) []byte {
	product, _ := suite.SplitInline(file, string(productFrom))
	_, tests := suite.SplitInline(file, string(testsFrom))
	return []byte(product + "\n" + tests)
}

// dropClashes takes out new tests that an old file defines too. Where a folder's test files share their names and
// helpers, it takes out all new tests beside one that is put back.
func (r *rollback) dropClashes(changes []Change) {
	overlaid := setOf(r.overlay.Paths())
	oldNames := map[string]bool{}
	sharedFolders := map[string]bool{}
	for _, c := range changes {
		for _, file := range c.paths() {
			if overlaid[file] && sharesFolder(file) {
				sharedFolders[path.Dir(file)] = true
			}
		}
		if overlaid[c.OldPath] || overlaid[c.Path] {
			for _, test := range suite.Parse(c.OldPath, c.Old).Tests {
				oldNames[test.Name] = true
			}
		}
	}
	for _, c := range r.grown {
		besideOldTests := sharesFolder(c.Path) && sharedFolders[path.Dir(c.Path)]
		reusesName := slices.ContainsFunc(suite.Parse(c.Path, c.New).Tests, func(t suite.Test) bool { return oldNames[t.Name] })
		if besideOldTests || reusesName {
			r.putBack(c)
		}
	}
}

func sharesFolder(testFile string) bool {
	return lang.Of(testFile).Scrutiny.SharesFolder && lang.NamedLikeTest(testFile)
}
