package loop

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"oac-guard/guards"
	"oac-guard/loop/agent"
	"oac-guard/loop/approval"
	"oac-guard/loop/brief"
	"oac-guard/loop/git"
	"oac-guard/loop/report"
	"oac-guard/loop/standards"
	"oac-guard/loop/team"
	"oac-guard/state"
	"oac-guard/state/config"
	"oac-guard/state/flow"
	"oac-guard/state/hint"
	"oac-guard/state/home"
	"oac-guard/state/plan"
)

// AuditRequest is what `oac-guard review` is to judge, and how.
type AuditRequest struct {
	// Range is empty for the uncommitted work, or else the branch. With All it is a path in the checkout.
	Range string
	All   bool
	Flow  string
	Roles []string
	config.Overrides
}

// Audit is a review outside any run, ready to be held.
type Audit struct {
	*approval.OneShot
	// Subject says in words what is judged.
	Subject string

	request  AuditRequest
	repo     *git.Repo
	work     state.Work
	paths    []string
	standing string
}

// NewAudit works out what is to be judged, and by whom. It calls no agent.
func NewAudit(checkout home.Checkout, r AuditRequest) (a *Audit, err error) {
	a = &Audit{request: r, repo: &git.Repo{Checkout: checkout}}
	a.repo.Author = a.repo.Identity()
	if err := a.findWork(); err != nil {
		return nil, err
	}
	var off []string
	instructs := []string{".oac-guard", ".claude", ".opencode"}
	if !r.All && slices.ContainsFunc(a.paths, func(path string) bool { return guards.Covers(instructs, path) }) {
		off = append(off, team.Project) // Reviewers take no instructions from the change that they judge.
	}
	unit := plan.Unit{ID: "review", Flow: cmp.Or(r.Flow, flow.ReviewOnly), Text: "There is no plan. Judge " + a.Subject + " on its own merits."}
	if a.OneShot, err = approval.NewOneShot(checkout.Root, unit, r.Overrides, off...); err != nil {
		return nil, err
	}
	if len(r.Roles) > flow.MaxRoles {
		return nil, hint.Errorf("a review has at most %d roles", flow.MaxRoles).Then("name fewer")
	}
	for _, role := range r.Roles {
		err = cmp.Or(err, a.Team.Knows(role))
	}
	return a, err
}

// workingCommit is the checkout as it is, less untracked secrets, with the commit that it stands on.
func workingCommit(repo *git.Repo) (work state.Work, err error) {
	if work.Base, _, err = repo.Head(); err == nil && work.Base == "" {
		work.Base, err = repo.EmptyRoot()
	}
	if err == nil {
		work.Commit, err = repo.Working(work.Base, guards.IsSecretFile)
	}
	return work, err
}

func (a *Audit) findWork() (err error) {
	r := a.request
	if r.All || r.Range == "" {
		if a.work, err = workingCommit(a.repo); err != nil {
			return err
		}
	}
	switch a.Subject = "the uncommitted work"; {
	case r.All:
		a.standing, a.work.Base = cmp.Or(r.Range, "."), a.work.Commit
		a.Subject = "the code at " + a.standing
		entries, err := a.repo.Entries(a.work.Commit, a.standing)
		for _, entry := range entries {
			a.paths = append(a.paths, entry.Path)
		}
		if len(entries) == 0 || err != nil {
			return hint.Errorf("the repository has no file at %s", a.standing).Then("name a file or a folder in it")
		}
		return nil
	case !a.work.Changed():
		if a.work, err = a.resolve(cmp.Or(r.Range, "HEAD")); err != nil {
			return err
		}
		a.Subject = fmt.Sprintf("the changes %.12s..%.12s", a.work.Base, a.work.Commit)
	}
	diff, err := a.repo.Diff(a.work)
	if a.paths = diff.Paths(); err == nil && len(a.paths) == 0 {
		return hint.Errorf("there is no change to review").Then("name a range such as HEAD~1..HEAD, or use --all")
	}
	return err
}

// resolve reads A..B and A...B as what B has added since they parted. One revision is what HEAD has added to it,
// or what it has added to the main branch.
func (a *Audit) resolve(text string) (state.Work, error) {
	from, to, isRange := strings.Cut(strings.Replace(text, "...", "..", 1), "..")
	base, tip := a.repo.Resolve(cmp.Or(from, "HEAD")), a.repo.Resolve(cmp.Or(to, "HEAD"))
	if base == "" || tip == "" {
		return state.Work{}, hint.Errorf("%q names no commit", text).Then("give a branch, or a range such as main..HEAD; a shallow clone may lack it")
	}
	if trunk := a.repo.Trunk(); !isRange && base != trunk && (base == tip || !a.repo.Contains(tip, base)) {
		base, tip = cmp.Or(trunk, tip), base
	}
	return state.Work{Base: cmp.Or(a.repo.Fork(base, tip), base), Commit: tip}, nil
}

// Hold goes through the flow's nodes that judge, up to the first that finds something red.
func (a *Audit) Hold(ctx context.Context) (result report.Review, err error) {
	var answers []state.Answer
	cost, err := inAside(a.repo.Checkout, a.OneShot, a.work.Commit, func(v *aside) (err error) {
		text := brief.Review{Task: brief.Task{Unit: a.Unit}, WholePath: a.standing}
		if !slices.Contains(a.Config.Roles.Off, team.Project) {
			text.Standards = standards.Rank(standards.Find(a.repo.Root), strings.Join(a.paths[:min(len(a.paths), 200)], " "))
		}
		if text.Diff, err = v.exhibit(a.work, "diff.patch"); err != nil {
			return err
		}
		for _, node := range a.Flow(a.Unit).Way() {
			heard, err := a.at(ctx, v, node, text)
			answers = append(answers, heard...)
			if err != nil || state.Any((&state.Attempt{Answers: heard}).Findings(), state.Red) {
				return err
			}
			for _, answer := range heard {
				text.Ran = append(text.Ran, answer.Ran...)
			}
		}
		return nil
	})
	if err == nil && len(answers) == 0 {
		err = hint.Errorf("the flow %s has no node that judges", a.Flow(a.Unit).Name).Then("use --flow review")
	}
	return report.NewReview(a.Subject, answers, cost), err
}

func (a *Audit) at(ctx context.Context, v *aside, node *flow.Node, text brief.Review) (answers []state.Answer, err error) {
	if node.Type == flow.Execute {
		commands := node.Run
		if len(commands) == 0 {
			commands = a.OwnChecks()
		}
		answer, err := v.gate.Execute(ctx, a.work.Commit, commands)
		answer.Node, answer.Role = node.Name, commandsRole
		return []state.Answer{answer}, err
	}
	if node.Type == flow.Build || node.Type == flow.Discussion || len(node.Roles) == 0 {
		return nil, nil
	}
	roles := a.Team.Cast(node, a.Team.Fitting("", a.paths), len(a.paths) > 1)
	if len(a.request.Roles) > 0 && node.Type == flow.Review {
		roles = a.Team.Cast(&flow.Node{Roles: a.request.Roles}, nil, false)
	}
	p := panel{schema: agent.ReviewSchema(0), brief: func(role team.Role) string { text.Role = role; return text.String() }}
	var failure error
	for tries := 0; len(roles) > 0; tries++ {
		if tries == reviewTries {
			return nil, hint.Errorf("%w", failure).Then("there is no verdict; try again")
		}
		hearings, err := v.ask(ctx, toReview, node.Name, roles, p)
		if roles = nil; err != nil {
			return nil, err
		}
		for _, h := range hearings {
			if answer, invalid := h.answer(nil); invalid != nil {
				roles, failure = append(roles, h.role.Name), invalid
			} else {
				answers = append(answers, answer)
			}
		}
	}
	return answers, nil
}
