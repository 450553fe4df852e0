package state_test

import (
	"fmt"
	"slices"
	"time"

	"pgregory.net/rapid"

	"oac-guard/state"
	"oac-guard/state/flow"
)

// world plays the loop's part against the machine, with every outcome drawn at random.
type world struct {
	*rapid.T
	run  *state.Run
	flow *flow.Flow
	now  time.Time
	// clean holds each commit on which the gate found nothing red, and objected each that a reviewer refused.
	clean, objected map[string]bool
	// names counts the commits and the units that were made up so far.
	names int
	// interruptions counts the owner's commands. Each may have an attempt begin again, at no charge.
	interruptions int
	record        func(...state.Event) error
}

func newWorld(t *rapid.T) *world {
	return &world{
		T: t, run: &state.Run{}, flow: anyFlow().Draw(t, "flow"), now: time.Now().UTC(),
		clean: map[string]bool{}, objected: map[string]bool{},
	}
}

func (w *world) chance(name string, oneIn int) bool {
	return rapid.IntRange(1, oneIn).Draw(w.T, name) == oneIn
}

func (w *world) do(events ...state.Event) {
	if err := w.record(events...); err != nil {
		w.Fatalf("the machine refused its own decision: %v", err)
	}
}

func (w *world) name(prefix string) string {
	w.names++
	return fmt.Sprint(prefix, w.names)
}

func (w *world) findings() []state.Finding {
	mostlyGreen := []state.Severity{state.Green, state.Green, state.Green, state.Green, state.Yellow, state.Red}
	severity := rapid.SampledFrom(mostlyGreen).Draw(w.T, "severity")
	message := fmt.Sprint("tab\tand\nline ", rapid.IntRange(0, 3).Draw(w.T, "way"))
	return []state.Finding{{Rule: "rule", Severity: severity, Message: message}}
}

func (w *world) started() state.Started {
	s := state.Started{Origin: state.Origin{ID: "run", Base: "base"}}
	s.Limits = state.Limits{
		Attempts:  rapid.IntRange(1, 6).Draw(w.T, "attempts"),
		Ticks:     30 - rapid.IntRange(0, 29).Draw(w.T, "ticks"),
		BudgetUSD: 40 - rapid.Float64Range(0, 39).Draw(w.T, "budget"),
		Deadline:  w.now.Add(3 * time.Hour),
		Jobs:      rapid.IntRange(1, 3).Draw(w.T, "jobs"),
		KeepGoing: w.chance("keep going", 3),
	}
	if w.chance("in a session", 5) {
		s.Limits.Jobs = 1
		s.Here = state.Here{Building: true, Shown: state.Work{Base: s.Base, Commit: s.Base}}
	}
	for i := range rapid.IntRange(1, 5).Draw(w.T, "units") {
		spec := w.newSpec()
		if i > 0 && w.chance("after", 2) {
			spec.After = []string{s.Units[rapid.IntRange(0, i-1).Draw(w.T, "before")].ID}
			spec.Ordered = w.chance("only in order", 2)
		}
		s.Units = append(s.Units, state.Planned{Spec: spec})
	}
	return s
}

// newSpec has a title that stays its own, however its id changes.
func (w *world) newSpec() state.Spec {
	return state.Spec{ID: w.name("U"), Title: w.name("Ünit "), Manual: w.chance("manual", 8)}
}

// step does one thing in a slot, so that slots interleave.
func (w *world) step(slot int) {
	if i := slices.IndexFunc(w.run.Calls, func(c state.Call) bool { return c.Slot == slot }); i >= 0 {
		w.endCall(w.run.Calls[i])
		return
	}
	next := w.run.Next(slot, w.now)
	switch {
	case next.Action == state.ChangeStatus:
		w.do(state.Event{StatusChanged: &next.Status})
	case next.Action == state.Finish:
		events, _ := w.run.Finish(state.FinalProof{})
		w.do(events...)
	case next.Action == state.Measure:
		w.do(state.Event{Measured: &state.Measured{}})
	case next.Action == state.Rest:
	case w.run.HoldIsBehind():
		w.restack()
	case next.Action == state.Begin:
		base, _ := w.run.BaseFor(next.Unit, false)
		w.do(w.run.Begin(next.Unit, slot, w.flow.Start(), state.Work{Base: base, Commit: base}))
	default:
		w.pursue(w.run.AttemptIn(slot))
	}
}

// again is a commit that was made anew on another parent.
func (w *world) again(commit string) string {
	anew := w.name("c")
	w.clean[anew] = w.clean[commit]
	w.objected[anew] = w.objected[commit]
	return anew
}

func (w *world) restack() {
	restacked := state.Restacked{On: w.run.Tip}
	fitting := rapid.IntRange(0, len(w.run.Hold.Units)).Draw(w.T, "held units that fit")
	for _, id := range w.run.Hold.Units[:fitting] {
		restacked.Commits = append(restacked.Commits, w.again(w.run.Unit(id).Commit))
	}
	w.do(state.Event{Restacked: &restacked})
}

func (w *world) pursue(a *state.Attempt) {
	node := w.flow.Node(a.Node)
	need := a.Need(node, node.Roles)
	base, _ := w.run.BaseFor(a.Unit, a.Evidence != nil && a.Evidence.Holds)
	switch {
	case need == state.NeedBuild && w.run.Here.Building:
		w.buildInSession(a)
	case need == state.NeedBuild:
		w.do(w.run.Reserve(a, []string{"build"}, true, nil, w.now)...)
	case need == state.NeedAnswers:
		w.do(w.run.Reserve(a, a.Unanswered(node.Roles), false, nil, w.now)...)
	case need == state.NeedVerdict:
		w.do(w.run.Conclude(a, w.flow, w.now))
	case need == state.NeedLanding && a.Base == base:
		w.do(w.run.Land(a, w.flow, ""))
	default:
		w.examine(a, base)
	}
}

func (w *world) examine(a *state.Attempt, base string) {
	found := state.Evidence{Commit: w.name("c"), Findings: w.findings(), Proof: state.ByVerify}
	found.Holds = w.run.Incoming == nil && w.chance("tests first", 6)
	w.clean[found.Commit] = !state.Any(found.Findings, state.Red)
	w.do(state.Event{Checked: &state.Checked{Attempt: a.Serial, Base: base, Evidence: found}})
}

// buildInSession hands the attempt out, or else takes it back: as built, or for an unattended builder to go on with.
func (w *world) buildInSession(a *state.Attempt) {
	here := w.run.Here
	if here.Handed != a.Serial {
		here.Handed = a.Serial
		here.Unit = a.Unit
		w.do(state.Event{HereChanged: &here})
		return
	}
	here.Handed = 0
	here.Left = w.name("c")
	if w.chance("relieved", 6) {
		here.Building = false
		w.do(state.Event{HereChanged: &here})
		return
	}
	w.do(state.Event{HereChanged: &here}, state.Event{Built: &state.Built{Attempt: a.Serial}})
}

func (w *world) endCall(call state.Call) {
	called := state.Called{Serial: call.Serial, CostUSD: min(call.CapUSD, rapid.Float64Range(0, 2).Draw(w.T, "cost"))}
	if call.Builds() {
		called.Left = w.name("c")
	}
	events := []state.Event{{Called: &called}}
	switch a := w.run.Attempt(call.Attempt); {
	case a == nil || w.chance("crash", 12):
	case w.chance("fault", 12):
		events = append(events, w.run.Fault(state.RateLimit, "", time.Time{}, w.now))
	case call.Builds():
		events = append(events, state.Event{Built: &state.Built{Attempt: a.Serial, Build: w.build()}})
	default:
		answer := state.Answer{Node: call.Node, Role: call.Role, Findings: w.findings()}
		if a.Evidence != nil && state.Any(answer.Findings, state.Red) {
			w.objected[a.Commit] = true
		}
		events = append(events, state.Event{Answered: &state.Answered{Attempt: a.Serial, Answer: answer}})
	}
	w.do(events...)
}

func (w *world) build() state.Build {
	build := state.Build{Summary: "did\tit", Tips: []string{w.name("tip ")}}
	if w.chance("escalation", 12) {
		build.Request = &state.Request{Role: "helper", What: w.name("help ")}
	}
	return build
}

// play goes on until the run ends or needs its owner. Each step takes a little time, so the deadline bounds only waits.
func (w *world) play() {
	for steps := 0; w.run.Phase.Active(); steps++ {
		if steps > 5000 {
			w.Fatalf("the run does not end: %+v", w.run.RunStatus)
		}
		w.now = w.now.Add(time.Second)
		if w.run.Phase == state.Waiting && w.run.Until.After(w.now) {
			w.now = w.run.Until
		}
		if steps < 200 && w.chance("owner", 15) {
			w.ownerStepsIn()
		}
		w.step((steps + rapid.IntRange(0, 1).Draw(w.T, "slot")) % w.run.Limits.Jobs)
		w.check()
	}
}

// playNightAndMorning has the owner come back to a run that has come to rest.
func (w *world) playNightAndMorning() {
	w.play()
	for range rapid.IntRange(0, 2).Draw(w.T, "mornings") {
		w.ownerStepsIn()
		w.check()
		w.play()
	}
}

func (w *world) check() {
	run := w.run
	if run.Ticks > run.Limits.Ticks || run.CostUSD > run.Limits.BudgetUSD+1e-5 || len(run.Open) > run.Limits.Jobs {
		w.Fatalf("a limit was passed: %d ticks, $%v and %d attempts at once, under %+v", run.Ticks, run.CostUSD, len(run.Open), run.Limits)
	}
	if run.Incoming != nil && run.Incoming.Base != run.Tip {
		w.Fatalf("the tip has moved from under incoming commits")
	}
	if run.Phase == state.Complete && !run.Settled() {
		w.Fatalf("a complete run has open units")
	}
	for _, steer := range run.Steering {
		if title, aimed := w.steeredAt(steer); aimed && run.Unit(steer.Unit).Title != title {
			w.Fatalf("the steering for %q has gone to %s", title, steer.Unit)
		}
	}
	for i := range run.Units {
		w.checkUnit(&run.Units[i])
	}
}

func (w *world) checkUnit(u *state.Unit) {
	hasEvidence := w.clean[u.Commit] && !w.objected[u.Commit]
	isHeld := w.run.Hold != nil && slices.Contains(w.run.Hold.Units, u.ID)
	switch {
	case u.Status == state.Done && (!hasEvidence || u.Manual):
		w.Fatalf("%s is done without evidence", u.ID)
	case (u.Status == state.InProgress) != (w.run.AttemptAt(u.ID) != nil), (u.Status == state.Held) != isHeld:
		w.Fatalf("%s shows as %s, and is not", u.ID, u.Status)
	case u.Status == state.Pending && w.run.AttemptsLeft(u) < 0:
		w.Fatalf("%s had too many attempts", u.ID)
	case !w.flow.AttemptsOnly && len(u.History().Entered) > w.flow.MaxSteps+1+w.interruptions:
		w.Fatalf("%s took %d steps", u.ID, len(u.History().Entered))
	}
}
