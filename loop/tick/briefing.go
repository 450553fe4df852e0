package tick

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"oac-guard/loop/brief"
	"oac-guard/loop/gate"
	"oac-guard/loop/memory"
	"oac-guard/loop/standards"
	"oac-guard/loop/team"
	"oac-guard/state"
	"oac-guard/state/plan"
	"oac-guard/state/secret"
)

// task is what every agent of the attempt is told.
func (a *Attempt) task() (brief.Task, error) {
	pages, err := a.Tick.Approved.LoadStandards(a.Tick.Run.Journal)
	if err != nil {
		return brief.Task{}, err
	}
	return brief.Task{
		Plan:      a.Tick.Approved.Plan.Of(a.unit),
		Unit:      a.unit,
		Steering:  a.Tick.state().SteeringFor(a.unit.ID),
		Missing:   missingUnits(a.Tick.state(), a.unit.ID),
		Standards: standards.Rank(pages, a.unit.Text),
	}, nil
}

func missingUnits(run *state.Run, id string) (missing []string) {
	for _, unit := range run.PassedOver(id) {
		missing = append(missing, fmt.Sprintf("%s %s (%s)", unit.ID, unit.Title, cmp.Or(unit.History().Why, "it needs a blocked unit")))
	}
	return missing
}

// builderTask adds the builder's role, and what the extensions have to say.
func (a *Attempt) builderTask(ctx context.Context) (brief.Task, error) {
	open, err := a.Open()
	if err != nil {
		return brief.Task{}, err
	}
	task, err := a.task()
	if err != nil {
		return task, err
	}
	onBase := state.Work{Base: open.Base, Commit: open.Base}
	replies, err := a.askExtensions(ctx, gate.Question{Point: team.AtBrief, Attempt: open.Number, Work: onBase})
	if err != nil {
		return task, err
	}
	for _, reply := range replies {
		task.Extra = append(task.Extra, secret.MaskShapes(reply.Text))
	}
	name := a.unit.Role
	if ofNode := a.rolesForUnit(a.flow.Node(open.Node)); len(ofNode) > 0 {
		name = ofNode[0]
	}
	if name != "" {
		task.Role = a.Tick.Approved.Team.Role(name)
	}
	return task, nil
}

// BuilderBrief is what the attempt's builder is told.
func (a *Attempt) BuilderBrief(ctx context.Context) (brief.Build, error) {
	task, err := a.builderTask(ctx)
	if err != nil {
		return brief.Build{}, err
	}
	open, err := a.Open()
	if err != nil {
		return brief.Build{}, err
	}
	run := a.Tick.state()
	unit := run.Unit(open.Unit)
	past := unit.History()
	b := brief.Build{
		Task:         task,
		Attempt:      open.Number,
		AttemptsLeft: run.AttemptsLeft(unit) - 1,
		Done:         run.Count(state.Done, state.Forced),
		Total:        len(run.Units),
		Earlier:      earlierWork(run, unit.ID),
		Tips:         tipsFor(run),
		ToCome:       unitsToCome(run, unit.ID),
		Work:         open.Work,
		Checks:       run.Checks,
		Protect:      a.Tick.Approved.Config.Protect,
		Package:      a.Tick.Approved.Choices.Package,
		PlanPath:     strings.Join(run.Plans(), ", "),
		Artifacts:    a.Tick.Slot.Artifacts(a.Serial),
		Findings:     past.Findings,
		Helped:       helpersOf(run, unit.ID),
		HeldTests:    run.IsHead(open.Base),
		Advice:       past.Advice,
		Memory:       memory.Recall(a.Tick.Run.Checkout.Root, a.unit.Text),
		LastWords:    past.LastWords,
	}
	if a.unit.Kind == plan.KindFix && past.Request == nil {
		b.Backlog = backlog(run)
	}
	return b, nil
}

// earlierWork says what the latest accepted units changed, the newest first.
func earlierWork(run *state.Run, except string) (lines []string) {
	for _, landed := range slices.Backward(run.Learned.Landed) {
		if unit := run.Unit(landed.Unit); unit != nil && unit.ID != except {
			lines = append(lines, strings.TrimSuffix(unit.ID+" "+unit.Title+": "+strings.Join(landed.Files, ", "), ": "))
		}
	}
	return lines
}

// tipsFor are the notes of earlier builders, the newest first.
func tipsFor(run *state.Run) (lines []string) {
	for _, tip := range slices.Backward(run.Learned.Tips) {
		lines = append(lines, fmt.Sprintf("%s (from unit %s)", tip.Text, cmp.Or(tip.Unit, "since removed")))
	}
	return lines
}

// unitsToCome names the next few that nobody has done yet.
func unitsToCome(run *state.Run, except string) (titles []string) {
	const most = 12
	for i := 0; i < len(run.Units) && len(titles) < most; i++ {
		unit := &run.Units[i]
		if unit.ID != except && (unit.Status == state.Pending || unit.Status == state.InProgress) {
			titles = append(titles, unit.ID+" "+unit.Title)
		}
	}
	return titles
}

// helpersOf names the helper units that a unit asked for, with how each ended.
func helpersOf(run *state.Run, id string) (helpers []string) {
	for i := range slices.Backward(run.Units) {
		unit := &run.Units[i]
		if unit.Past != nil && unit.Past.Request != nil && unit.Past.Request.From == id {
			helpers = append(helpers, fmt.Sprintf("%s (%s): %s", unit.Title, unit.Past.Request.Role, unit.Status))
		}
	}
	return helpers
}

// backlog is what reviews left open in the done units, the latest first.
func backlog(run *state.Run) (findings []state.Finding) {
	for _, unit := range slices.Backward(run.Units) {
		if unit.Status == state.Done {
			findings = append(findings, state.Only(unit.History().Findings, state.Yellow)...)
		}
	}
	return findings
}

// learn keeps, for later briefs, the red findings of reviewers and extensions that an accepted attempt has fixed.
func (a *Attempt) learn(fixed []state.Finding) {
	const most = 3
	lessons := slices.DeleteFunc(state.Only(fixed, state.Red), func(f state.Finding) bool {
		fromReader := strings.HasPrefix(f.Rule, "review.") || strings.HasPrefix(f.Rule, "extension.")
		return !fromReader || f.Rule == state.RuleRethink
	})
	for _, f := range lessons[:min(len(lessons), most)] {
		text := fmt.Sprintf("%.400s (%.200s)", f.Message, cmp.Or(f.File, a.unit.Title))
		entry := memory.Entry{Kind: memory.Pitfall, Text: text, From: a.unit.ID}
		_, _ = memory.Add(a.Tick.Run.Checkout.Root, entry) // A run does without.
	}
}
