package loop

import (
	"path/filepath"
	"slices"
	"strings"

	"oac-guard/loop/approval"
	"oac-guard/loop/live"
	"oac-guard/state/hint"
	"oac-guard/state/home"
	"oac-guard/state/plan"
)

// Request is what the owner asks to have run: a plan's file or folder, or else a goal.
type Request struct {
	Plan string
	// Queue has further plans, each of which is to stand on the one before.
	Queue  []string
	Goal   string
	Verify []string
	// Dir is where the owner gave the goal.
	Dir string
	// Here and Session are as in approval.Proposal.
	Here    bool
	Session string
	Choices approval.Choices
}

// source reads the plan, and gives its path as a run knows it.
func (r Request) source(checkout home.Checkout) (path string, source plan.Source, err error) {
	if r.Plan == "" {
		return "", goalSource(r.Goal, r.Verify), nil
	}
	paths := r.paths(checkout)
	for i, path := range paths {
		if len(paths) > 1 && (filepath.IsAbs(path) || slices.Contains(paths[:i], path)) {
			return "", source, hint.Errorf("%s cannot be queued", path).Then("name each plan once, and copy it into the repository")
		}
	}
	source, err = plan.ReadAll(checkout.Root, paths)
	return paths[0], source, err
}

func (r Request) paths(checkout home.Checkout) (paths []string) {
	if r.Plan == "" {
		return nil
	}
	for _, path := range append([]string{r.Plan}, r.Queue...) {
		paths = append(paths, checkout.Relative(path))
	}
	return paths
}

// HasPathsOf reports whether the request's plans lie where the run's do.
func (r Request) HasPathsOf(run *live.Run) bool {
	return slices.Equal(r.paths(run.Checkout), run.State().Plans())
}

// goalSource is a plan of one unit.
func goalSource(goal string, verify []string) plan.Source {
	title, text, _ := strings.Cut(strings.TrimSpace(goal), "\n")
	draft := plan.Draft{Units: []plan.DraftUnit{{ID: "G1", Title: title, Text: text, Verify: verify}}}
	return plan.SourceOf("goal", draft.Markdown())
}

// Names reports whether the request names the run's own plan. For a run that has ended, the bytes and the choices must match too.
func (r Request) Names(run *live.Run) bool {
	path, source, err := r.source(run.Checkout)
	if err != nil || !r.HasPathsOf(run) {
		return false
	}
	sameBytes := source.Sum() == run.State().Hashes.Plan
	if !run.State().Phase.Ended() {
		return path != "" || sameBytes
	}
	approved, err := approval.Load(run.Journal)
	if err != nil {
		return false
	}
	return sameBytes && r.Choices.Only == approved.Choices.Only && r.AgreesWith(run)
}

// AgreesWith reports whether the run was started with the request's choice of units and of flow, as far as it makes one.
func (r Request) AgreesWith(run *live.Run) bool {
	only, flow := r.Choices.Only, r.Choices.Overrides.Flow
	if only == "" && flow == nil {
		return true
	}
	approved, err := approval.Load(run.Journal)
	if err != nil {
		return false
	}
	sameUnits := only == "" || only == approved.Choices.Only
	sameFlow := flow == nil || *flow == approved.Config.Flow
	return sameUnits && sameFlow
}
