package plan

import (
	"encoding/json"
	"strings"
	"testing"
)

const toSplit = "# P\n\nRead it.\n```sh\nmake one\nmake two\n```\n\nShow it.\n"

func splitOf(units ...SplitUnit) Source {
	source := SourceOf("P", toSplit)
	source.Split = &Split{Units: units}
	return source
}

func lines(id string, start, end int, commands ...SplitCommand) SplitUnit {
	return SplitUnit{ID: id, Title: "Do it", Kind: "implement", Start: start, End: end, Verify: commands}
}

func TestASplitIsCheckedMechanically(t *testing.T) {
	circular := lines("A", 3, 7)
	circular.After = []string{"B"}
	for want, source := range map[string]Source{
		"no units":            splitOf(),
		"the file has 1 to 9": splitOf(lines("A", 3, 10)),
		"overlap":             splitOf(lines("A", 9, 9), lines("B", 3, 9)),
		"hold no text":        splitOf(lines("A", 2, 2)),
		"inside a code block": splitOf(lines("A", 3, 5)),
		"used once":           splitOf(lines("A", 3, 7), lines("A", 9, 9)),
		"circular":            splitOf(circular, lines("B", 9, 9)),
		"not marked":          splitOf(lines("A", 3, 7, SplitCommand{Command: "make three"})),
	} {
		if _, err := Parse(source, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func FuzzSplit(f *testing.F) {
	f.Add(toSplit, `{"units":[{"id":"A","title":"a","kind":"manual","start":3,"end":7,"after":[],"verify":[{"command":"make one"}]}]}`)
	f.Fuzz(func(t *testing.T, text, answer string) {
		source := SourceOf("P", text)
		if json.Unmarshal([]byte(answer), &source.Split) != nil || source.Split == nil {
			return
		}
		p, err := Parse(source, "")
		if err != nil {
			return
		}
		for i, unit := range source.Split.Units {
			if p.Units[i].ID != unit.ID || !p.Units[i].Unmarked {
				t.Fatalf("unit %d is %+v", i, p.Units[i])
			}
		}
	})
}
