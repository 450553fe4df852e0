package state_test

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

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

// world plays the loop's part against the machine, with outcomes and the owner's commands drawn at random.
type world struct {
	*rapid.T
	run  *state.Run
	flow *flow.Flow
	now  time.Time
	// clean holds each commit on which the gate found nothing red, and objected each that a reviewer refused.
	clean, objected map[string]bool
	commits         int
	record          func(...state.Event) error
}

func (w *world) chance(name string, oneIn int) bool {
	return rapid.IntRange(1, oneIn).Draw(w.T, name) == oneIn
}

func (w *world) do(events ...state.Event) {
	if err := w.record(events...); err != nil {
		w.Fatalf("the machine refused its own decision: %v", err)
	}
}

func (w *world) findings() []state.Finding {
	severity := rapid.SampledFrom([]state.Severity{state.Green, state.Green, state.Green, state.Green, state.Yellow, state.Red}).Draw(w.T, "severity")
	return []state.Finding{{Rule: "rule", Severity: severity, Message: fmt.Sprint("tab\tand\nline ", rapid.IntRange(0, 3).Draw(w.T, "way"))}}
}

func (w *world) started() state.Started {
	s := state.Started{Origin: state.Origin{ID: "run", Base: "base"}}
	s.Limits = state.Limits{Attempts: rapid.IntRange(1, 6).Draw(w.T, "attempts"), Ticks: 30 - rapid.IntRange(0, 29).Draw(w.T, "ticks"),
		BudgetUSD: 40 - rapid.Float64Range(0, 39).Draw(w.T, "budget"), Deadline: w.now.Add(3 * time.Hour), Jobs: rapid.IntRange(1, 3).Draw(w.T, "jobs")}
	for i := range rapid.IntRange(1, 5).Draw(w.T, "units") {
		spec := state.Spec{ID: fmt.Sprint("U", i), Title: "Ünit", Manual: w.chance("manual", 8)}
		if i > 0 && w.chance("after", 2) {
			spec.After = []string{fmt.Sprint("U", rapid.IntRange(0, i-1).Draw(w.T, "before"))}
		}
		s.Units = append(s.Units, state.Planned{Spec: spec})
	}
	return s
}

// step does one thing in a slot, so that slots interleave.
func (w *world) step(slot int) {
	if i := slices.IndexFunc(w.run.Calls, func(c state.Call) bool { return c.Slot == slot }); i >= 0 {
		w.endCall(w.run.Calls[i])
		return
	}
	switch next := w.run.Next(slot, w.now); next.Action {
	case state.ChangeStatus:
		w.do(state.Event{StatusChanged: &next.Status})
	case state.Finish:
		w.do(state.Event{StatusChanged: &state.RunStatus{Phase: state.Complete}})
	case state.Begin:
		w.do(w.run.Begin(next.Unit, slot, w.flow.Start(), state.Work{Base: w.run.Tip, Commit: w.run.Tip}))
	case state.Resume:
		w.pursue(w.run.AttemptIn(slot))
	}
}

func (w *world) commit() string {
	w.commits++
	return fmt.Sprint("c", w.commits)
}

func (w *world) pursue(a *state.Attempt) {
	node := w.flow.Node(a.Node)
	switch need := a.Need(node, node.Roles); {
	case need == state.NeedBuild:
		w.do(w.run.Reserve(a, []string{"build"}, true, nil, w.now)...)
	case need == state.NeedAnswers:
		w.do(w.run.Reserve(a, a.Unanswered(node.Roles), false, nil, w.now)...)
	case need == state.NeedVerdict:
		w.do(w.run.Conclude(a, w.flow, w.now))
	case need == state.NeedLanding && a.Base == w.run.Tip:
		w.do(w.run.Land(a, w.flow, ""))
	default:
		found := state.Evidence{Commit: w.commit(), Findings: w.findings(), Proof: state.ByVerify}
		w.clean[found.Commit] = !state.Any(found.Findings, state.Red)
		w.do(state.Event{Checked: &state.Checked{Attempt: a.Serial, Base: w.run.Tip, Evidence: found}})
	}
}

func (w *world) endCall(call state.Call) {
	called := state.Called{Serial: call.Serial, CostUSD: min(call.CapUSD, rapid.Float64Range(0, 2).Draw(w.T, "cost"))}
	if call.Base != "" {
		called.Left = w.commit()
	}
	events := []state.Event{{Called: &called}}
	switch a := w.run.Attempt(call.Attempt); {
	case a == nil || w.chance("crash", 12):
	case w.chance("fault", 12):
		events = append(events, w.run.Fault(state.RateLimit, "", time.Time{}, w.now))
	case call.Base != "" && w.chance("escalation", 12):
		events = append(events, state.Event{Built: &state.Built{Attempt: a.Serial, Build: state.Build{Request: &state.Request{Role: "helper"}}}})
	case call.Base != "":
		events = append(events, state.Event{Built: &state.Built{Attempt: a.Serial}})
	default:
		answer := state.Answer{Node: call.Node, Role: call.Role, Findings: w.findings()}
		w.objected[a.Commit] = w.objected[a.Commit] || state.Any(answer.Findings, state.Red) && a.Evidence != nil
		events = append(events, state.Event{Answered: &state.Answered{Attempt: a.Serial, Answer: answer}})
	}
	w.do(events...)
}

func (w *world) check() {
	run := w.run
	if run.Ticks > run.Limits.Ticks || run.CostUSD > run.Limits.BudgetUSD+1e-5 || len(run.Open) > run.Limits.Jobs {
		w.Fatalf("a limit was passed: %d ticks, $%v and %d attempts at once, under %+v", run.Ticks, run.CostUSD, len(run.Open), run.Limits)
	}
	for i := range run.Units {
		switch u := &run.Units[i]; {
		case u.Status == state.Done && (!w.clean[u.Commit] || w.objected[u.Commit] || u.Manual):
			w.Fatalf("%s is done without evidence", u.ID)
		case u.Status != state.Done && run.AttemptsLeft(u) < 0:
			w.Fatalf("%s had too many attempts", u.ID)
		case !w.flow.AttemptsOnly && len(u.History().Entered) > w.flow.MaxSteps+1:
			w.Fatalf("%s took %d steps", u.ID, len(u.History().Entered))
		}
	}
}

// play goes on until the run ends or needs its owner. Each step takes a little time, so the deadline bounds only waits.
func (w *world) play() {
	for steps := 0; w.run.Phase.Active(); steps++ {
		if w.now = w.now.Add(time.Second); steps > 5000 {
			w.Fatalf("the run does not end: %+v", w.run.RunStatus)
		}
		if w.run.Phase == state.Waiting && w.run.Until.After(w.now) {
			w.now = w.run.Until
		}
		if unit := rapid.SampledFrom(w.run.Units).Draw(w.T, "unit"); w.chance("owner", 40) && unit.Status != state.Done {
			w.do(state.Event{OwnerActed: &state.OwnerActed{Unit: unit.ID, Action: rapid.SampledFrom([]state.OwnerAction{state.Retry, state.Skip, state.Cancel}).Draw(w.T, "ruling")}})
		}
		w.step((steps + rapid.IntRange(0, 1).Draw(w.T, "slot")) % w.run.Limits.Jobs)
		w.check()
	}
}

func newWorld(t *rapid.T) *world {
	return &world{T: t, run: &state.Run{}, flow: anyFlow().Draw(t, "flow"), now: time.Now().UTC(), clean: map[string]bool{}, objected: map[string]bool{}}
}

func TestAnyFlowEndsWithinItsLimitsAndOnlyOnEvidence(t *testing.T) {
	seen := map[state.Reason]bool{}
	rapid.Check(t, func(t *rapid.T) {
		w := newWorld(t)
		w.record = func(events ...state.Event) (err error) {
			for _, e := range events {
				err = errors.Join(err, w.run.Apply(e, w.now))
			}
			return err
		}
		w.do(state.Event{Started: new(w.started())})
		w.play()
		seen[w.run.Reason] = true
	})
	for _, reason := range []state.Reason{"", state.UnitsBlocked, state.TickLimit, state.BudgetSpent} {
		if !seen[reason] {
			t.Errorf("no run ended for the reason %q, so the properties were not put to that test", reason)
		}
	}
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
		w.run, w.record = j.Run, func(events ...state.Event) error {
			defer func() { w.run = j.Run }()
			return j.Update(func(*state.Run) ([]state.Event, error) { return events, nil }, nil)
		}
		w.play()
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
