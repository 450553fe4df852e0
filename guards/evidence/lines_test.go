package evidence

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// Lines that look like parts of a patch must not confuse the reading of one.
func TestAddedLinesAreWhereTheySayAndAccountForTheChange(t *testing.T) {
	texts := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "", "+++ new", "--- old", "@@ -1 +9 @@", `\ No newline`}), 0, 12)
	rapid.Check(t, func(t *rapid.T) {
		before, after := texts.Draw(t, "before"), texts.Draw(t, "after")
		content := func(lines []string) []byte { return []byte(strings.Join(append(slices.Clone(lines), ""), "\n")) }
		added, removed := Change{Old: content(before), New: content(after)}.lines()
		for _, l := range added {
			if after[l.number-1] != l.text {
				t.Fatalf("line %d is %q, not %q", l.number, after[l.number-1], l.text)
			}
		}
		if len(before)+len(added)-len(removed) != len(after) {
			t.Fatalf("%v added and %v removed", added, removed)
		}
	})
}
