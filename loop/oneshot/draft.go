package oneshot

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/tidwall/gjson"

	"oac-guard/guards"
	"oac-guard/loop/agent"
	"oac-guard/loop/approval"
	"oac-guard/loop/brief"
	"oac-guard/loop/panel"
	"oac-guard/loop/standards"
	"oac-guard/loop/team"
	"oac-guard/state/hint"
	"oac-guard/state/home"
	"oac-guard/state/plan"
)

const (
	questionsSchema = `{"type":"object","required":["questions"],` +
		`"properties":{"questions":{"type":"array","maxItems":5,"items":{"type":"string"}}}}`
	draftSchema = `{"type":"object","required":["title","units"],"properties":{"title":{"type":"string"},` +
		`"units":{"type":"array","minItems":1,` +
		`"items":{"type":"object","required":["id","title","text","verify","touch","after"],"properties":{"id":{"type":"string"},` +
		`"title":{"type":"string"},"text":{"type":"string"},"verify":{"type":"string"},` +
		`"touch":{"type":"array","items":{"type":"string"}},"after":{"type":"array","items":{"type":"string"}}}}}}}`
	draftTries = 3
)

// Drafter has an agent that only reads turn a request into a plan.
type Drafter struct {
	Settings *approval.OneShot
	Checkout home.Checkout
	// Ask, if set, puts one of the agent's questions to the owner.
	Ask func(question string) string
}

// Draft gives a plan in the native format that passes `plan check`, and in which each unit has a verify command.
func (d Drafter) Draft(ctx context.Context, request string) (text string, costUSD float64, err error) {
	repo := ownersRepo(d.Checkout)
	work, err := repo.WorkingOnHead(guards.IsSecretFile)
	if err != nil {
		return "", 0, err
	}
	b := brief.Draft{Request: request, Checks: d.Settings.OwnChecks(), Standards: standards.Rank(standards.Find(repo.Root), request)}
	costUSD, err = withJob(repo, d.Settings, work.Commit, func(j *job) (err error) {
		if b.Answers, err = d.interview(ctx, j, b); err != nil {
			return err
		}
		text, err = d.write(ctx, j, b)
		return err
	})
	return text, costUSD, err
}

// interview gives each of the agent's questions together with the owner's answer.
func (d Drafter) interview(ctx context.Context, j *job, b brief.Draft) (answers []string, err error) {
	if d.Ask == nil {
		return nil, nil
	}
	b.Asking = true
	result, err := j.askPlanner(ctx, b.String(), questionsSchema)
	if err != nil {
		return nil, err
	}
	for _, question := range gjson.GetBytes(result.Answer, "questions").Array() {
		answers = append(answers, question.String()+" "+cmp.Or(d.Ask(question.String()), "(left to you)"))
	}
	return answers, nil
}

func (d Drafter) write(ctx context.Context, j *job, b brief.Draft) (string, error) {
	for range draftTries {
		result, err := j.askPlanner(ctx, b.String(), draftSchema)
		if err != nil {
			return "", err
		}
		b.Last = markdownOf(result)
		b.Refusal = cmp.Or(result.Error, refusalOf(b.Last, d.Checkout.Root))
		if b.Refusal == "" {
			return b.Last, nil
		}
	}
	return "", hint.Errorf("none of %d drafts would do; the last: %s", draftTries, guards.Mask(b.Refusal)).
		Then("say more in the request, or answer questions with -i")
}

// markdownOf takes the agent's last message where it gave no answer by the schema.
func markdownOf(result agent.Result) string {
	var drafted plan.Draft
	if json.Unmarshal(result.Answer, &drafted) == nil && len(drafted.Units) > 0 {
		return drafted.Markdown()
	}
	return result.Text + "\n"
}

// askPlanner calls one agent that only reads, with no role.
func (j *job) askPlanner(ctx context.Context, text, schema string) (agent.Result, error) {
	readers := panel.Readers{Schema: schema, Brief: func(team.Role) string { return text }}
	replies, err := j.ask(ctx, panel.ToPlan, string(panel.ToPlan), []string{""}, readers)
	if err != nil {
		return agent.Result{}, err
	}
	return replies[0].Result, nil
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
