package loop

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"oac-guard/loop/agent"
	"oac-guard/loop/approval"
	"oac-guard/loop/git"
	"oac-guard/loop/live"
	"oac-guard/loop/project"
	"oac-guard/state/config"
	"oac-guard/state/hint"
	"oac-guard/state/home"
	"oac-guard/state/journal"
	"oac-guard/state/plan"
)

// Propose works out what a run would do. It runs none of the project's commands, and stores nothing.
func Propose(checkout home.Checkout, r Request) (*approval.Proposal, error) {
	if err := noLiveRun(checkout); err != nil {
		return nil, err
	}
	draft, err := draftOf(checkout, r)
	if err != nil {
		return nil, err
	}
	for _, each := range draft.Config.Agents() {
		if err := agent.Ready(each, checkout.Root, nil); err != nil {
			return nil, err
		}
	}
	repo := &git.Repo{Checkout: checkout}
	draft.Author = repo.Identity()
	p := &approval.Proposal{Draft: draft, Here: r.Here, Session: r.Session}
	if err := placeInRepository(p, repo); err != nil {
		return nil, err
	}
	draft.Detected, err = detect(repo, p.Base, draft.Choices.Package, len(p.Uncommitted) > 0)
	return p, err
}

func draftOf(checkout home.Checkout, r Request) (*approval.Draft, error) {
	path, source, err := r.source(checkout)
	if err != nil {
		return nil, err
	}
	r.Choices.Package = project.PackageAt(checkout.Root, cmp.Or(path, checkout.Relative(r.Dir)))
	draft, err := approval.NewDraft(checkout.Root, path, source, r.Choices)
	if err != nil {
		return nil, err
	}
	if path != "" && r.Choices.Only == "" {
		leaveOutMerged(checkout, draft)
	}
	if draft.ToRun() == 0 {
		return nil, hint.Errorf("%s has no open unit: all %d are ticked, optional, or merged from an earlier run", source.Name, len(draft.Units)).
			Then("untick one, or name one with --only")
	}
	return draft, nil
}

// leaveOutMerged keeps the work that the checkout already has from being built again.
func leaveOutMerged(checkout home.Checkout, draft *approval.Draft) {
	paths := draft.Paths()
	titles := make([][]string, len(paths))
	for i, unit := range draft.Plan.Units {
		titles[unit.Queued] = append(titles[unit.Queued], draft.Units[i].Title)
	}
	type place struct {
		plan  int
		title string
	}
	merged := map[place][]live.MergedUnit{}
	for i, path := range paths {
		for _, unit := range live.MergedUnits(checkout, path, titles[i]) {
			merged[place{i, unit.Title}] = append(merged[place{i, unit.Title}], unit)
		}
	}
	draft.LeaveOutMerged(func(title string, unit plan.Unit) bool {
		// Units that share a title are matched in their order.
		same := merged[place{unit.Queued, title}]
		if len(same) == 0 {
			return false
		}
		merged[place{unit.Queued, title}] = same[1:]
		return unit.Unmarked || !same[0].Marked
	})
}

// placeInRepository finds where the run would start, its branch, and which of the checkout's files it would see.
func placeInRepository(p *approval.Proposal, repo *git.Repo) (err error) {
	if p.Base, p.From, err = repo.Head(); err != nil {
		return err
	}
	if p.Branch, err = repo.FreeBranch(branchName(p.Path, p.Plan)); err != nil {
		return err
	}
	if p.Included, err = repo.Included(); err != nil {
		return err
	}
	uncommitted, err := repo.Uncommitted(true)
	if err != nil {
		return err
	}
	// The run has these as they are now, since they are approved.
	approved := append(p.Paths(), config.ProjectFile, filepath.Dir(config.ProjectFile)+"/")
	p.Uncommitted = slices.DeleteFunc(uncommitted, func(file string) bool { return slices.Contains(approved, file) })
	return nil
}

func noLiveRun(checkout home.Checkout) error {
	last, err := live.OpenIn(checkout)
	if errors.Is(err, journal.ErrNoRun) {
		return nil
	}
	if err != nil {
		return err
	}
	if err := last.OwnerOnly(); err != nil {
		return err
	}
	if last.Damage != nil || last.State().Phase.Ended() {
		return last.Undamaged()
	}
	return hint.Errorf("this checkout has a live run, on %s", last.State().Branch).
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
	if safe := git.RefSafe(name); safe != "" {
		return safe
	}
	return "plan"
}

// detect looks at the files that the run will see, which in a dirty checkout are not the checkout's.
func detect(repo *git.Repo, base, pkg string, dirty bool) (project.Commands, error) {
	in := func(dir string) project.Commands {
		detected := project.DetectIn(dir, pkg)
		detected.Hints = project.Hints(dir, pkg)
		return detected
	}
	if base == "" {
		return project.Commands{}, nil
	}
	if !dirty {
		return in(repo.Root), nil
	}
	scratch, err := os.MkdirTemp("", "oac-detect-")
	if err != nil {
		return project.Commands{}, err
	}
	defer func() { _ = git.RemoveTree(scratch) }()
	folder := repo.Folder(filepath.Join(scratch, "project"))
	if err := folder.Sync(base); err != nil {
		return project.Commands{}, err
	}
	return in(folder.Dir), nil
}
