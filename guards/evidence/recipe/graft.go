package recipe

import (
	"slices"
	"strings"

	"oac-guard/guards/evidence/pattern"
)

// GraftMakefile is the old makefile with the targets and variables that the current one adds, as far as they cannot
// change an old target. same reports that this is all that the current one changed.
func GraftMakefile(old, current []byte) (grafted []byte, same bool) {
	oldBlocks := blocksOf(old)
	blocks := blocksOf(current)
	names := namesIn(oldBlocks)
	var before, after []string
	for _, b := range oldBlocks {
		if !b.isPhonyList() {
			before = append(before, b.String())
		}
	}
	added := "\n"
	for _, b := range blocks {
		if b.isPhonyList() || names.leaveRoomFor(b) {
			added += b.String()
		} else {
			after = append(after, b.String())
		}
	}
	return slices.Concat(old, []byte(added)), slices.Equal(before, after) && firstTarget(oldBlocks) == firstTarget(blocks)
}

func (b block) isPhonyList() bool { return strings.HasPrefix(b.head, ".PHONY") }

// usedNames are a makefile's targets, and every word in it.
type usedNames struct{ targets, words map[string]bool }

func namesIn(blocks []block) usedNames {
	const word pattern.Lazy = `[\w.-]+`
	names := usedNames{targets: map[string]bool{}, words: map[string]bool{}}
	for _, b := range blocks {
		for _, target := range b.targets() {
			names.targets[target] = true
		}
		for _, name := range word.All(b.String()) {
			names.words[name] = true
		}
	}
	return names
}

// leaveRoomFor reports whether the block is a new rule or a new variable that the old makefile cannot notice.
func (u usedNames) leaveRoomFor(b block) bool {
	const reachesEverything pattern.Lazy = `^(?:export|override|SHELL|MAKE|PATH|\.)`
	if reachesEverything.In(b.head) {
		return false
	}
	if variable := makeVariable.Captures(b.head); variable != nil {
		return !u.words[variable[0]]
	}
	mayBeOld := func(target string) bool { return u.targets[target] || strings.ContainsAny(target, "%$") }
	return len(b.targets()) > 0 && !slices.ContainsFunc(b.targets(), mayBeOld)
}
