package loop

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/tidwall/gjson"

	"oac-guard/guards"
	"oac-guard/loop/agent"
	"oac-guard/loop/approval"
	"oac-guard/loop/brief"
	"oac-guard/loop/git"
	"oac-guard/loop/standards"
	"oac-guard/loop/team"
	"oac-guard/state/hint"
	"oac-guard/state/home"
	"oac-guard/state/plan"
)

const (
	questionsSchema = `{"type":"object","required":["questions"],"properties":{"questions":{"type":"array","maxItems":5,"items":{"type":"string"}}}}`
	draftSchema     = `{"type":"object","required":["title","units"],"properties":{"title":{"type":"string"},"units":{"type":"array","minItems":1,` +
		`"items":{"type":"object","required":["id","title","text","verify","touch","after"],"properties":{"id":{"type":"string"},` +
		`"title":{"type":"string"},"text":{"type":"string"},"verify":{"type":"string"},` +
		`"touch":{"type":"array","items":{"type":"string"}},"after":{"type":"array","items":{"type":"string"}}}}}}}`
	draftTries = 3
)

// Drafter has an agent that only reads turn a request into a plan.
type Drafter struct {
	*approval.OneShot
	Checkout home.Checkout
	// Ask, if set, puts one of the agent's questions to the owner.
	Ask func(question string) string
}

// Draft gives a plan in the native format that passes `plan check`, and in which each unit has a verify command.
func (d Drafter) Draft(ctx context.Context, request string) (text string, costUSD float64, err error) {
	repo := &git.Repo{Checkout: d.Checkout}
	repo.Author = repo.Identity()
	work, err := workingCommit(repo)
	if err != nil {
		return "", 0, err
	}
	b := brief.Draft{Request: request, Checks: d.OwnChecks(), Standards: standards.Rank(standards.Find(repo.Root), request), Asking: d.Ask != nil}
	costUSD, err = inAside(d.Checkout, d.OneShot, work.Commit, func(a *aside) error {
		if b.Asking {
			result, err := a.askPlanner(ctx, b, questionsSchema)
			if b.Asking = false; err != nil {
				return err
			}
			for _, question := range gjson.GetBytes(result.Answer, "questions").Array() {
				b.Answers = append(b.Answers, question.String()+" "+cmp.Or(d.Ask(question.String()), "(left to you)"))
			}
		}
		for range draftTries {
			result, err := a.askPlanner(ctx, b, draftSchema)
			if err != nil {
				return err
			}
			var drafted plan.Draft
			if text = result.Text + "\n"; json.Unmarshal(result.Answer, &drafted) == nil && len(drafted.Units) > 0 {
				text = drafted.Markdown()
			}
			if b.Last, b.Refusal = text, cmp.Or(result.Error, refusalOf(text, repo.Root)); b.Refusal == "" {
				return nil
			}
		}
		return hint.Errorf("none of %d drafts would do; the last: %s", draftTries, guards.Mask(b.Refusal)).Then("say more in the request, or answer questions with -i")
	})
	return text, costUSD, err
}

func (a *aside) askPlanner(ctx context.Context, b brief.Draft, schema string) (agent.Result, error) {
	hearings, err := a.ask(ctx, toPlan, toPlan, []string{""}, panel{schema: schema, brief: func(team.Role) string { return b.String() }})
	if err != nil {
		return agent.Result{}, err
	}
	return hearings[0].result, nil
}

func refusalOf(text, root string) string {
	p, err := plan.Parse(plan.SourceOf("draft", text), root)
	if err != nil {
		return err.Error()
	}
	for _, unit := range p.Units {
		if !unit.Proven() {
			return "unit " + unit.ID + " has no verify command that can run unattended"
		}
	}
	return ""
}
