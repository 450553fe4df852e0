package loop

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"oac-guard/loop/agent"
	"oac-guard/loop/approval"
	"oac-guard/loop/brief"
	"oac-guard/loop/git"
	"oac-guard/loop/project"
	"oac-guard/state"
	"oac-guard/state/config"
	"oac-guard/state/hint"
	"oac-guard/state/home"
	"oac-guard/state/journal"
	"oac-guard/state/plan"
)

// Request is what the owner asks to have run: a plan's file or folder, or else a goal.
type Request struct {
	Plan   string
	Goal   string
	Verify []string
	// Here and Session are as in approval.Proposal.
	Here    bool
	Session string
	approval.Choices
}

// source reads the plan, and gives its path as a run knows it.
func (r Request) source(checkout home.Checkout) (path string, source plan.Source, err error) {
	if r.Plan == "" {
		return "", goalSource(r.Goal, r.Verify), nil
	}
	source, err = plan.Read(r.Plan)
	return checkout.Relative(r.Plan), source, err
}

// goalSource is a plan of one unit.
func goalSource(goal string, verify []string) plan.Source {
	first, rest, _ := strings.Cut(strings.TrimSpace(goal), "\n")
	return plan.SourceOf("goal", plan.Draft{Units: []plan.DraftUnit{{ID: "G1", Title: first, Text: rest, Verify: verify}}}.Markdown())
}

// Matches reports whether the request names the run's own plan. For a run that has ended, the bytes and the choices must match too.
func (l *Loop) Matches(r Request) bool {
	run := l.State()
	path, source, err := r.source(l.Checkout)
	if err != nil || path != run.Plan {
		return false
	}
	if !run.Phase.Ended() {
		return path != "" || source.Sum() == run.Hashes.Plan
	}
	t, err := approval.Load(l.Journal)
	return err == nil && source.Sum() == run.Hashes.Plan && r.Only == t.Choices.Only && l.Chose(r)
}

// Chose reports whether the run was started with the request's choice of units and of flow.
func (l *Loop) Chose(r Request) bool {
	t, err := approval.Load(l.Journal)
	return err == nil && cmp.Or(r.Only, t.Choices.Only) == t.Choices.Only && *cmp.Or(r.Overrides.Flow, &t.Config.Flow) == t.Config.Flow
}

// Propose works out what a run would do. It runs none of the project's commands, and stores nothing.
func Propose(checkout home.Checkout, r Request) (*approval.Proposal, error) {
	if err := noLiveRun(checkout); err != nil {
		return nil, err
	}
	path, source, err := r.source(checkout)
	if err != nil {
		return nil, err
	}
	draft, err := approval.NewDraft(checkout.Root, path, source, r.Choices, time.Now())
	if err != nil {
		return nil, err
	}
	if path != "" && r.Only == "" {
		draft.LeaveOut(mergedUnits(checkout, path), doneBefore)
	}
	if draft.ToRun() == 0 {
		return nil, hint.Errorf("%s has no open unit: all %d are ticked, optional, or merged from an earlier run", source.Name, len(draft.Units)).
			Then("untick one, or name one with --only")
	}
	if err := cmp.Or(agent.Check(draft.Config.Agent, nil), agent.Check(draft.Config.Reader(), nil)); err != nil {
		return nil, err
	}
	repo := &git.Repo{Checkout: checkout}
	p := &approval.Proposal{Draft: draft, Here: r.Here, Session: r.Session}
	draft.Author = repo.Identity()
	if p.Base, p.From, err = repo.Head(); err != nil {
		return nil, err
	}
	if p.Branch, err = repo.FreeBranch(branchName(path, draft.Plan)); err != nil {
		return nil, err
	}
	if p.Included, err = repo.Included(); err != nil {
		return nil, err
	}
	if p.Uncommitted, err = repo.Uncommitted(true); err != nil {
		return nil, err
	}
	p.Uncommitted = slices.DeleteFunc(p.Uncommitted, func(file string) bool {
		return file == path || file == config.ProjectFile || file == filepath.Dir(config.ProjectFile)+"/"
	})
	draft.Detected, err = detect(repo, p.Base, len(p.Uncommitted) > 0)
	return p, err
}

const doneBefore = "merged from an earlier run"

// mergedUnits are those that the checkout has from its last run of the plan. Not every dialect has a mark for that.
func mergedUnits(checkout home.Checkout, path string) (merged []state.Spec) {
	last, err := open(checkout)
	if err != nil || last.State().Plan != path || !last.repo().Contains("HEAD", last.State().Tip) {
		return nil
	}
	for _, unit := range last.State().Units {
		if unit.Status == state.Done && unit.Proof != state.ByPlan || unit.Status == state.Forced || unit.History().Why == doneBefore {
			merged = append(merged, unit.Spec)
		}
	}
	return merged
}

func noLiveRun(checkout home.Checkout) error {
	l, err := open(checkout)
	switch {
	case errors.Is(err, journal.ErrNoRun):
		return nil
	case err != nil:
		return err
	case l.Damage != nil:
		return l.ownersTurn()
	case l.State().Phase.Ended():
		return l.ownersOnly()
	}
	return hint.Errorf("this checkout has a live run, on %s", l.State().Branch).
		Then("go on with `oac-guard run`, take in an edit with `oac-guard approve`, or end it with `oac-guard stop`")
}

// branchName is the plan's name, or its folder's where every plan of its dialect has the same.
func branchName(path string, p *plan.Plan) string {
	name := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	if folder := filepath.Base(filepath.Dir(path)); name == "tasks" && folder != "." {
		name = folder
	}
	if path == "" {
		name = p.Units[0].Title
	}
	if name = git.RefSafe(name); name == "" {
		return "plan"
	}
	return name
}

// detect looks at the files that the run will see, which in a dirty checkout are not the checkout's.
func detect(repo *git.Repo, base string, dirty bool) (project.Commands, error) {
	if base == "" {
		return project.Commands{}, nil
	}
	if !dirty {
		return project.Detect(repo.Root), nil
	}
	scratch, err := os.MkdirTemp("", "oac-detect-")
	if err != nil {
		return project.Commands{}, err
	}
	folder := repo.Folder(filepath.Join(scratch, "project"))
	err = folder.Sync(base)
	return project.Detect(folder.Dir), errors.Join(err, git.RemoveTree(scratch))
}

// specOf is the unit's text and settings. A helper unit is in no plan, and has its request instead.
func specOf(t *approval.Approved, unit *state.Unit) plan.Unit {
	if request := unit.History().Request; request != nil {
		return brief.HelperUnit(unit.Spec, *request)
	}
	spec, _ := t.Unit(unit.ID) // The units and the terms come from one approval.
	return spec
}
