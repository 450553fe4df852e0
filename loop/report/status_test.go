package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"oac-guard/state"
)

// viewOf is a run of units U1, U2 and so on, with these statuses.
func viewOf(phase state.Phase, statuses ...state.Status) View {
	run := &state.Run{Units: make([]state.Unit, len(statuses))}
	run.Phase = phase
	for i, status := range statuses {
		run.Units[i].ID = fmt.Sprint("U", i+1)
		run.Units[i].Status = status
		run.Units[i].Past = &state.Past{}
	}
	return View{Run: run, Status: state.RunStatus{Phase: phase}}
}

func TestALongPlanShowsWhatWaitsAndWhatIsNearTheWork(t *testing.T) {
	statuses := make([]state.Status, 100)
	for i := range statuses {
		statuses[i] = state.Done
		if i >= 50 {
			statuses[i] = state.Pending
		}
	}
	statuses[9] = state.Blocked
	var out strings.Builder
	viewOf(state.Running, statuses...).writeUnits(&out, Style{}, false)

	var got []string
	for line := range strings.Lines(out.String()) {
		got = append(got, strings.Join(strings.Fields(line)[:2], " "))
	}
	want := []string{
		"… 9", "U10 blocked", "… 35",
		"U46 done", "U47 done", "U48 done", "U49 done", "U50 done",
		"U51 pending", "U52 pending", "U53 pending", "U54 pending", "U55 pending",
		"… 45",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestNeedsComeByUrgencyWithACommandThatStillWorks(t *testing.T) {
	cases := map[state.Phase][]string{
		state.Running: {
			`blocked: oac-guard retry U3 --reason "what to do differently"`,
			`unproven: oac-guard pass U2 --reason "nothing was needed"`,
			"forced: oac-guard show U1",
		},
		state.Stopped: {"blocked: oac-guard show U3", "unproven: oac-guard show U2", "forced: oac-guard show U1"},
	}
	for phase, want := range cases {
		var got []string
		for _, need := range viewOf(phase, state.Forced, state.NeedsOwner, state.Blocked, state.Pending).needs(Facts{}) {
			got = append(got, need.Kind+": "+need.Command)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s:\n%s", phase, diff)
		}
	}
}
