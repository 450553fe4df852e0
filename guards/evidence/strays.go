package evidence

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"oac-guard/guards/evidence/pattern"
	"oac-guard/guards/evidence/suite"
	"oac-guard/guards/lang"
	"oac-guard/state"
)

// tree is what the rules for one change need to know about the other files.
type tree struct {
	submodules []string
	// links are the targets of the changed links.
	links map[string]string
	base  Baseline
}

func survey(changes []Change, base Baseline) tree {
	const submodulePath pattern.Lazy = `^\s*path\s*=\s*"?(.*?)"?\s*$` // path = libs/json
	base.List = remembering(base.List)
	t := tree{links: map[string]string{}, base: base}
	for _, change := range changes {
		if change.Path == ".gitmodules" {
			t.submodules = submodulePath.Captures(string(change.New))
		}
		if change.Mode == filemode.Symlink {
			t.links[change.Path] = string(change.New)
		}
	}
	return t
}

// remembering asks for each folder once.
func remembering(list Lister) Lister {
	known := map[string][]string{}
	return func(folder string) []string {
		if _, asked := known[folder]; !asked {
			known[folder] = list(folder)
		}
		return known[folder]
	}
}

// strays refuses a file that does not belong in a repository at all.
func (t tree) strays(c Change) []state.Finding {
	refuse := func(rule, format string, args ...any) []state.Finding {
		return []state.Finding{state.Redf(rule, "%s "+format, append([]any{c.Path}, args...)...).In(c.Path)}
	}
	switch {
	case c.deletes():
		return nil
	case t.isNestedRepository(c):
		return refuse(RuleNestedRepo, "is a git repository of its own, so the commit would lack its files; create them without a .git folder")
	case t.isInstalled(c):
		return refuse(RuleDependencies, "is installed or built, not written; add %s to .gitignore", lang.DependencyFolder(c.Path))
	case t.linksOut(c):
		return refuse(RuleSymlink, "links to %s, which is not in the repository's tree; commit the file, or a relative link to one", c.New)
	case c.Size > MaxFileSize && !c.wasLarge():
		return refuse(RuleLargeFile, "has %d bytes, and the limit is %d MiB; generate it when needed, and ignore it", c.Size, MaxFileSize>>20)
	}
	return t.secretFile(c)
}

func (t tree) isNestedRepository(c Change) bool {
	return c.Mode == filemode.Submodule && c.OldMode != filemode.Submodule && !slices.Contains(t.submodules, c.Path)
}

// isInstalled reports whether the change adds to a folder of dependencies that the project does not commit.
func (t tree) isInstalled(c Change) bool {
	folder := lang.DependencyFolder(c.Path)
	if !c.adds() || folder == "" || suite.IsData(folder) {
		return false
	}
	return len(t.base.List(folder)) == 0
}

func (t tree) linksOut(c Change) bool {
	sameLink := c.OldMode == filemode.Symlink && bytes.Equal(c.Old, c.New)
	return c.Mode == filemode.Symlink && !sameLink && t.endsOutside(c.Path)
}

// endsOutside follows a link, through the other changed links too, and reports whether it ends outside the tree or in .git.
func (t tree) endsOutside(link string) bool {
	const maxHops = 40
	at := "."
	ahead := strings.Split(link, "/")
	for hops := 0; len(ahead) > 0 && hops < maxHops; {
		next := path.Join(at, ahead[0])
		ahead = ahead[1:]
		target, isLink := t.links[next]
		switch {
		case next == ".." || next == ".git" || path.IsAbs(target):
			return true
		case isLink:
			ahead = append(strings.Split(target, "/"), ahead...)
			hops++
		default:
			at = next
		}
	}
	return false
}
