package project

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"oac-guard/guards/evidence/pattern"
	"oac-guard/guards/evidence/recipe"
	"oac-guard/guards/lang"
	"oac-guard/state/plan"
)

// PackageAt is the package of a monorepo that holds a path of the checkout in dir, or "" if only the top does.
// A package has a manifest, or a target that runs its tests.
func PackageAt(dir, file string) string {
	if !filepath.IsLocal(file) {
		return ""
	}
	top := topAt(dir)
	pkg := ""
	f := top
	for name := range strings.SplitSeq(path.Clean(file), "/") {
		if !lang.MayHoldProject(name) { // docs/ may have a Makefile of its own, and is no package.
			break
		}
		f = f.Sub(name)
		if isPackage(top, f) {
			pkg = f.Path
		}
	}
	return pkg
}

func isPackage(top, f lang.Folder) bool {
	if recipe.NamedLikeTest(path.Base(f.Path)) && len(partsIn(top)) > 0 {
		return false // tests/requirements.txt belongs to the project above.
	}
	return len(partsIn(f)) > 0 || recipe.Offered(f.Path, top.Bytes)["test"] != ""
}

// Place has the commands of a plan that lies in a package run there, but for those that are written from the top.
func Place(dir, pkg string, p *plan.Plan) {
	if pkg == "" {
		return
	}
	lists := [][]string{p.Checks}
	for _, unit := range p.Units {
		lists = append(lists, unit.Verify, unit.VerifyOnce)
	}
	top := topAt(dir)
	sides := map[string]side{}
	for _, command := range slices.Concat(lists...) {
		sides[command] = sideOf(command, top, top.Sub(pkg))
	}
	// A command that would do in either place goes with the others.
	all := slices.Collect(maps.Values(sides))
	usual := inPackage
	if slices.Contains(all, atTop) && !slices.Contains(all, inPackage) {
		usual = atTop
	}
	placed := func(commands []string) []string {
		commands = slices.Clone(commands)
		for i, command := range commands {
			if cmp.Or(sides[command], usual) == inPackage {
				commands[i] = lang.Within(pkg, command)
			}
		}
		return commands
	}
	p.Checks = placed(p.Checks)
	for i := range p.Units {
		unit := &p.Units[i]
		unit.Verify = placed(unit.Verify)
		unit.VerifyOnce = placed(unit.VerifyOnce)
		unit.Touch = fromTop(unit.Touch, top, pkg)
		unit.Freeze = fromTop(unit.Freeze, top, pkg)
	}
}

// side is where a command was written to run. The zero value is that it does not tell.
type side int

const (
	atTop side = iota + 1
	inPackage
)

func sideOf(command string, top, pkg lang.Folder) side {
	const picksPackage pattern.Lazy = `\b(?:(?:npm|pnpm|yarn) .*?(?:-w|-F|--filter|--workspace|workspace)\b|turbo|nx|mvnw? .*-pl)\b`
	if picksPackage.In(command) {
		return atTop
	}
	var found side
	for _, word := range strings.FieldsFunc(command, func(r rune) bool { return strings.ContainsRune(" \t\n\"'`;&|()<>=:", r) }) {
		switch sideOfPath(word, top, pkg) {
		case atTop:
			if isWithin(word, pkg) {
				return atTop
			}
			found = cmp.Or(found, atTop)
		case inPackage:
			found = inPackage
		}
	}
	return cmp.Or(found, sideOfTargets(command, top, pkg))
}

func isWithin(word string, pkg lang.Folder) bool {
	return strings.HasPrefix(path.Clean(word)+"/", pkg.Path+"/")
}

// sideOfPath goes by where the first part of a path exists, since the unit may be the one to make the rest.
func sideOfPath(word string, top, pkg lang.Folder) side {
	first, _, _ := strings.Cut(path.Clean(word), "/")
	switch {
	case first == "..":
		return inPackage
	case isWithin(word, pkg) && !pkg.Has(first):
		return atTop
	case !strings.ContainsAny(word, "./"): // In `make test`, the word is no folder.
		return 0
	case top.Has(first) && !pkg.Has(first):
		return atTop
	case pkg.Has(first) && !top.Has(first):
		return inPackage
	}
	return 0
}

// sideOfTargets goes by where the targets and package scripts that the command names exist.
func sideOfTargets(command string, top, pkg lang.Folder) side {
	reached := func(f lang.Folder) int {
		r := recipe.Trace(lang.Within(f.Path, command), top.Bytes)
		if slices.Contains(slices.Collect(maps.Values(r.Files)), recipe.Package) {
			return 1
		}
		return min(1, len(r.Targets))
	}
	switch reached(top) - reached(pkg) {
	case 1:
		return atTop
	case -1:
		return inPackage
	}
	return 0
}

// fromTop adds to each glob that may be written from the package's folder the same one from the top.
func fromTop(globs []string, top lang.Folder, pkg string) []string {
	all := slices.Clone(globs)
	for _, glob := range globs {
		matchesAnywhere := strings.HasPrefix(glob, "**") || (strings.HasPrefix(glob, "*") && !strings.Contains(glob, "/"))
		if !matchesAnywhere && sideOfPath(glob, top, top.Sub(pkg)) != atTop {
			all = append(all, path.Join(pkg, glob))
		}
	}
	return all
}
