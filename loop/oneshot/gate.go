package oneshot

import (
	"context"
	"errors"
	"slices"
	"strings"

	"oac-guard/guards/evidence"
	"oac-guard/loop/approval"
	"oac-guard/loop/gate"
	"oac-guard/loop/git"
	"oac-guard/loop/project"
	"oac-guard/loop/report"
	"oac-guard/state"
	"oac-guard/state/config"
	"oac-guard/state/flow"
	"oac-guard/state/hint"
	"oac-guard/state/home"
	"oac-guard/state/plan"
)

// Gate is `oac-guard gate`, ready to run. It needs no plan and calls no agent.
type Gate struct {
	Settings *approval.OneShot

	repo    *git.Repo
	subject subject
	inCI    bool
}

// NewGate works out what is to be judged. revisions is a range, or empty for the uncommitted work, or else the branch.
func NewGate(checkout home.Checkout, revisions string) (*Gate, error) {
	repo := ownersRepo(checkout)
	change, err := changeIn(repo, revisions)
	if err != nil {
		return nil, err
	}
	return newGate(repo, change)
}

func newGate(repo *git.Repo, change subject) (*Gate, error) {
	settings, err := approval.NewOneShot(repo.Root, plan.Unit{Flow: flow.ReviewOnly}, config.Overrides{})
	if err != nil {
		return nil, err
	}
	// To run the project's commands is what is asked for. Only a wider sandbox for them needs a yes.
	settings.Unapproved = slices.DeleteFunc(settings.Unapproved, func(what string) bool { return what != approval.OwnSandbox })
	return &Gate{Settings: settings, repo: repo, subject: change}, nil
}

// ForCI is for a change that may be anyone's. The settings must not be its own, and it may not alter them.
func (g *Gate) ForCI() error {
	head, _, err := g.repo.Head()
	if err != nil {
		return err
	}
	work := g.subject.work
	holdsPartOfChange := work.Changed() && g.repo.Fork(head, work.Commit) != work.Base
	if holdsPartOfChange || g.repo.Differs(ownSettings) {
		return hint.Errorf("this checkout holds the change, which would then choose its own settings").
			Then("run this in a checkout of the base, as docs/gate.md shows")
	}
	g.inCI = true
	return nil
}

const ownSettings = ".oac-guard"

// refuseSettings turns the doubt about a change to oac-guard's settings into a red finding.
func (g *Gate) refuseSettings(findings []state.Finding) []state.Finding {
	isOwn := func(path string) bool { return strings.HasPrefix(strings.ToLower(path)+"/", ownSettings+"/") }
	findings = slices.DeleteFunc(findings, func(f state.Finding) bool { return f.Rule == evidence.RuleSettings && isOwn(f.File) })
	if at := slices.IndexFunc(g.subject.paths, isOwn); at >= 0 {
		const message = "this changes the settings that later changes are judged by; a maintainer has to accept that by hand"
		findings = append(findings, state.Redf(evidence.RuleSettings, message).In(g.subject.paths[at]))
	}
	return findings
}

// Subject says in words what is judged.
func (g *Gate) Subject() string { return g.subject.words }

// Run puts the change through the same gate as an attempt's, in a folder of its own.
func (g *Gate) Run(ctx context.Context) (report.Gate, error) {
	var found state.Evidence
	_, err := withSlot(g.repo, g.Settings, g.subject.work.Commit, func(j *job) (err error) {
		found, err = examine(ctx, j, g.subject)
		return err
	})
	if _, failed := errors.AsType[*gate.SetupError](err); failed {
		err = hint.Errorf("%w", err).Then("mend that, or say how to set up with `setup = [...]` in .oac-guard/config.toml")
	}
	if len(g.subject.paths) > 0 && len(g.Settings.OwnChecks()) == 0 {
		const blind = "no check was found, so nothing ran; name some with `checks = [...]` in .oac-guard/config.toml"
		found.Findings = append(found.Findings, state.Notef(evidence.RuleNoTests, blind))
	}
	if g.inCI {
		found.Findings = g.refuseSettings(found.Findings)
	}
	return report.NewGate(g.Subject(), g.subject.work, found), err
}

// examine judges a change that belongs to no unit.
func examine(ctx context.Context, j *job, change subject) (state.Evidence, error) {
	if len(change.paths) == 0 {
		return state.Evidence{Basis: state.Unchanged}, nil
	}
	g := j.agents.Gate
	if err := detectChecks(g, change.work); err != nil {
		return state.Evidence{}, err
	}
	notes, err := chooseChecks(ctx, g, change.work)
	if err != nil {
		return state.Evidence{}, err
	}
	s := gate.Subject{Work: change.work, Start: change.work.Base, Message: "The change\n", Unmeasured: true, ByOwner: true}
	for _, command := range g.Approved.OwnChecks() {
		s.Checks = append(s.Checks, state.Check{Command: command})
	}
	found, err := g.Examine(ctx, s)
	for _, note := range notes {
		found.Findings = append(found.Findings, state.Notef(gate.RuleCheck, "%s", note))
	}
	return found.Evidence, err
}

// chooseChecks lets the base decide which detected checks give way, and says which did. It tries them on the change
// first, where they must run anyway, since mostly none does.
func chooseChecks(ctx context.Context, g *gate.Gate, work state.Work) ([]string, error) {
	detected := g.Approved.Detected
	for _, commit := range []string{work.Commit, work.Base} {
		_, err := g.ChooseChecks(ctx, commit)
		if _, failed := errors.AsType[*gate.SetupError](err); failed {
			return nil, nil // The gate meets it again, and knows whom to blame.
		}
		notes := g.Approved.Detected.Notes[len(detected.Notes):]
		if err != nil || len(notes) == 0 || commit == work.Base {
			return notes, err
		}
		g.Approved.Detected = detected
	}
	return nil, nil
}

// detectChecks goes by the base, so that the change cannot take a check away. Where that has none, it goes by the change.
func detectChecks(g *gate.Gate, work state.Work) error {
	if g.Approved.Config.Checks != nil {
		return nil
	}
	for _, commit := range []string{work.Base, work.Commit} {
		if err := g.Slot.Check.Sync(commit); err != nil {
			return err
		}
		g.Approved.Detected = project.Detect(g.Slot.Check.Dir)
		if len(g.Approved.Detected.Checks) > 0 {
			return nil
		}
	}
	return nil
}
