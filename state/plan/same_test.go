package plan

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestAUnitIsFoundAgainByItsTitleAndNotItsNumber(t *testing.T) {
	before := []Unit{{ID: "1", Title: "Parse"}, {ID: "2", Title: "Test"}, {ID: "3", Title: "Test"}}
	now := []Unit{{ID: "1", Title: "Prepare"}, {ID: "2", Title: "Parse"}, {ID: "3", Title: "Test"}, {ID: "4", Title: "Test"}}

	got := SameUnits(before, now, []string{"1", "2"})

	if diff := cmp.Diff(map[string]bool{"2": true, "3": true, "4": false}, got); diff != "" {
		t.Error(diff)
	}
}
