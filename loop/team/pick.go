package team

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"oac-guard/loop/words"
	"oac-guard/state/config"
	"oac-guard/state/flow"
)

const (
	// maxPathsWeighed keeps the pick quick for a huge change.
	maxPathsWeighed = 200
	// A role fits from this score on: by one changed file, or by two words.
	leastFit = 2
	// maxFilesCounted keeps many files of one kind from outweighing all else.
	maxFilesCounted = 3
)

// Fitting names the roles that a change calls for, the best first.
func (t *Team) Fitting(text string, paths []string) (names []string) {
	said := words.Of(text)
	paths = paths[:min(len(paths), maxPathsWeighed)]
	scores := map[string]int{}
	// light are the cheap roles that fit only a part of the change.
	var light []string
	for _, role := range t.roles() {
		files := role.countFitting(paths)
		score := leastFit*min(files, maxFilesCounted) + len(said.Among(role.Tags))
		if score < leastFit {
			continue
		}
		scores[role.Name] = score
		if role.Tier == config.Economy && files < len(paths) {
			light = append(light, role.Name)
		} else {
			names = append(names, role.Name)
		}
	}
	slices.SortStableFunc(names, func(a, b string) int { return scores[b] - scores[a] })
	// A stray Markdown file must not earn a change to code a lighter review.
	if len(light) > 0 && len(names) == 0 {
		names = append(names, "testing")
	}
	names = append(names, light...)
	return names[:min(len(names), flow.MaxRoles)]
}

// countFitting counts the paths that call for the role.
func (r *Role) countFitting(paths []string) (count int) {
	for _, file := range paths {
		if slices.ContainsFunc(r.Paths, func(glob string) bool { return matchesPath(glob, file) }) {
			count++
		}
	}
	return count
}

// matchesPath takes a glob without a folder to mean a file of that name anywhere.
func matchesPath(glob, file string) bool {
	if !strings.Contains(glob, "/") {
		file = path.Base(file)
	}
	return doublestar.MatchUnvalidated(strings.ToLower(glob), strings.ToLower(file))
}

// Cast names the roles that answer at a node. wide is set for a change to several files or to UI.
func (t *Team) Cast(node *flow.Node, fitting []string, wide bool) []string {
	wanted := node.Roles
	if wide && len(node.WideRoles) > 0 {
		wanted = node.WideRoles
	}
	names := fill(nil, len(wanted), wanted)
	names = fill(names, max(len(wanted), node.UpTo), fitting)
	if node.Type == flow.Build {
		return names
	}
	return fill(names, len(wanted), standIns)
}

// standIns take the places that no role fits.
var standIns = []string{"testing", "correctness", "devils-advocate", "maintainability", "security"}

// fill adds candidates that are not there yet, until there are so many names.
func fill(names []string, upTo int, candidates []string) []string {
	for _, name := range candidates {
		if len(names) < upTo && name != flow.Auto && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
