package evidence

import (
	"fmt"
	"slices"
	"strings"
)

// Few lists the first names, and says how many more there are.
func Few(names []string) string {
	const shown = 5
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}

// pick gives the items for which keep holds.
func pick[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

func without(names, known []string) []string {
	set := setOf(known)
	return pick(names, func(name string) bool { return !set[name] })
}

func inBoth(names, others []string) []string {
	set := setOf(others)
	return pick(names, func(name string) bool { return set[name] })
}

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}

func sorted(names []string) []string {
	slices.Sort(names)
	return slices.Compact(names)
}
