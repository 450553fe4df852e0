package state_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"oac-guard/state"
	"oac-guard/state/flow"
	"oac-guard/state/home"
	"oac-guard/state/journal"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

// anyFlow draws graphs until one is valid.
func anyFlow() *rapid.Generator[*flow.Flow] {
	return rapid.Custom(func(t *rapid.T) *flow.Flow {
		size := rapid.IntRange(2, 5).Draw(t, "nodes")
		f := &flow.Flow{MaxSteps: rapid.IntRange(size, 20).Draw(t, "steps"), AttemptsOnly: rapid.Bool().Draw(t, "attempts only")}
		back := rapid.SampledFrom([]string{"", "n0", "n0", "n0", "n1"})
		for i := range size {
			types := []flow.Type{flow.Build, flow.Review, flow.Execute, flow.Discussion, flow.Gate}
			node := flow.Node{Name: fmt.Sprint("n", i), Type: rapid.SampledFrom(types).Draw(t, "type"), Pass: fmt.Sprint("n", i+1),
				Iterate: back.Draw(t, "iterate"), Fail: back.Draw(t, "fail")}
			if i == size-1 {
				node.Type, node.Pass = flow.Gate, flow.Done
			}
			if node.Type == flow.Review || node.Type == flow.Discussion {
				node.Roles = []string{"a", "b"}
			}
			f.Nodes = append(f.Nodes, node)
		}
		return f
	}).Filter(func(f *flow.Flow) bool { return f.Validate() == nil })
}

func TestAnyFlowEndsWithinItsLimitsAndOnlyOnEvidence(t *testing.T) {
	seen := map[state.Reason]bool{}
	drawn := map[string]bool{}
	rapid.Check(t, func(t *rapid.T) {
		w := newWorld(t)
		w.record = func(events ...state.Event) error {
			for _, e := range events {
				if err := w.run.Apply(e, w.now); err != nil {
					return err
				}
				drawn[kindOf(e)] = true
			}
			return nil
		}
		w.do(state.Event{Started: new(w.started())})
		w.playNightAndMorning()
		seen[w.run.Reason] = true
	})
	for _, reason := range []state.Reason{"", state.UnitsBlocked, state.TickLimit, state.BudgetSpent} {
		if !seen[reason] {
			t.Errorf("no run ended for the reason %q, so the properties were not put to that test", reason)
		}
	}
	for _, kind := range []string{"Approved", "Restacked", "HereChanged", "Rejected", "TookIn", "Added", "Escalated", "FellBack"} {
		if !drawn[kind] {
			t.Errorf("no event %s was drawn, so the properties were not put to that test", kind)
		}
	}
}

// kindOf names the one field that is set.
func kindOf(e state.Event) string {
	for field, value := range reflect.ValueOf(e).Fields() {
		if !value.IsNil() {
			return field.Name
		}
	}
	return ""
}

func TestReplayEqualsSnapshot(t *testing.T) {
	scratch := t.TempDir()
	t.Setenv("XDG_STATE_HOME", scratch)
	rapid.Check(t, func(t *rapid.T) {
		must := func(err error) {
			if err != nil {
				t.Fatal(err)
			}
		}
		dir, err := os.MkdirTemp(scratch, "run")
		must(err)
		w, checkout := newWorld(t), home.Checkout{Root: dir, GitDir: dir}
		j, err := journal.Prepare(checkout, filepath.Base(dir))
		must(err)
		started := w.started()
		started.ID = j.ID()
		must(j.Start(checkout, started))
		w.run = j.Run
		w.record = func(events ...state.Event) error {
			defer func() { w.run = j.Run }()
			return j.Update(func(*state.Run) ([]state.Event, error) { return events, nil }, nil)
		}
		w.playNightAndMorning()
		must(j.Save())
		for _, source := range []string{"the snapshot", "a replay"} {
			read, err := journal.Open(checkout)
			must(err)
			if diff := cmp.Diff(j.Run, read.Run, cmpopts.IgnoreUnexported(state.Run{}), cmpopts.EquateEmpty()); diff != "" {
				t.Fatalf("%s differs:\n%s", source, diff)
			}
			must(os.RemoveAll(filepath.Join(j.Dir, "snapshot")))
		}
	})
}

func TestAFindingThatOnlyTheFinalProofShowsHaltsTheRun(t *testing.T) {
	tests := state.Check{Command: "make test", Green: true}
	lint := func(findings ...string) state.Check {
		return state.Check{Command: "make lint", NoTests: true, Errors: findings}
	}
	for want, final := range map[state.Phase]state.Check{state.Complete: lint("old"), state.Halted: lint("new", "old")} {
		run := state.Run{Checks: []state.Check{tests, lint("mended", "old")}}
		red := []state.Finding{state.Redf("gate.check", "the check failed")}
		events, _ := run.Finish(state.FinalProof{Checks: []state.Check{tests, final}, Findings: red})
		if got := events[len(events)-1].StatusChanged.Phase; got != want {
			t.Errorf("with the findings %q the run is %s, not %s", final.Errors, got, want)
		}
	}
}
