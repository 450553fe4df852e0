package oneshot

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"oac-guard/loop/agent"
	"oac-guard/loop/approval"
	"oac-guard/loop/brief"
	"oac-guard/loop/panel"
	"oac-guard/loop/standards"
	"oac-guard/loop/team"
	"oac-guard/state/hint"
	"oac-guard/state/home"
	"oac-guard/state/plan"
	"oac-guard/state/secret"
)

const (
	questionsSchema = `{"type": "object", "required": ["questions"],
		"properties": {"questions": {"type": "array", "maxItems": 5, "items": {"type": "string"}}}}`
	draftSchema = `{"type": "object", "required": ["title", "units"], "properties": {
		"title": {"type": "string"},
		"units": {"type": "array", "minItems": 1, "items": {
			"type": "object", "required": ["id", "title", "text", "verify", "touch", "after"],
			"properties": {
				"id": {"type": "string"}, "type": {"type": "string"}, "title": {"type": "string"}, "text": {"type": "string"},
				"verify": {"type": "string"},
				"eval": {"type": "array", "items": {"type": "string"}}, "manual": {"type": "array", "items": {"type": "string"}},
				"touch": {"type": "array", "items": {"type": "string"}}, "after": {"type": "array", "items": {"type": "string"}}}}}}}`
	// tries is how often the agent may answer before the job is given up.
	tries = 3
)

// Planner has an agent that only reads draft a plan, or divide one.
type Planner struct {
	Settings *approval.OneShot
	Checkout home.Checkout
	// Ask, if set, puts one of the agent's questions to the owner.
	Ask func(question string) string
}

// study does some work with an agent that sees the checkout as it is now.
func (p Planner) study(work func(*job) error) (costUSD float64, err error) {
	repo := ownersRepo(p.Checkout)
	working, err := repo.WorkingOnHead(secret.IsFile)
	if err != nil {
		return 0, err
	}
	return withJob(repo, p.Settings, working.Commit, work)
}

// Draft gives a plan in the native format that passes `plan check`. Each unit that builds has a verify command.
func (p Planner) Draft(ctx context.Context, request string) (text string, costUSD float64, err error) {
	ranked := standards.Rank(standards.Find(p.Checkout.Root), request)
	b := brief.Draft{Request: request, Checks: p.Settings.OwnChecks(), Standards: ranked}
	costUSD, err = p.study(func(j *job) (err error) {
		if b.Answers, err = p.interview(ctx, j, b); err != nil {
			return err
		}
		text, err = p.write(ctx, j, b)
		return err
	})
	return text, costUSD, err
}

// interview gives each of the agent's questions together with the owner's answer.
func (p Planner) interview(ctx context.Context, j *job, b brief.Draft) (answers []string, err error) {
	if p.Ask == nil {
		return nil, nil
	}
	b.Asking = true
	result, err := j.askPlanner(ctx, b.String(), questionsSchema)
	if err != nil {
		return nil, err
	}
	for _, question := range gjson.GetBytes(result.Answer, "questions").Array() {
		answers = append(answers, question.String()+" "+cmp.Or(p.Ask(question.String()), "(left to you)"))
	}
	return answers, nil
}

func (p Planner) write(ctx context.Context, j *job, b brief.Draft) (string, error) {
	for range tries {
		result, err := j.askPlanner(ctx, b.String(), draftSchema)
		if err != nil {
			return "", err
		}
		b.Last = markdownOf(result, goalOf(b))
		b.Refusal = cmp.Or(result.Error, refusalOf(b.Last, p.Checkout.Root))
		if b.Refusal == "" {
			return b.Last, nil
		}
	}
	return "", hint.Errorf("none of %d drafts would do; the last: %s", tries, b.Refusal).
		Then("say more in the request, or answer questions with -i")
}

// goalOf keeps the owner's own words, so that every builder and reviewer has them.
func goalOf(b brief.Draft) string {
	if len(b.Answers) == 0 {
		return b.Request
	}
	return b.Request + "\n\nThe owner's answers:\n- " + strings.Join(b.Answers, "\n- ")
}

// markdownOf takes the agent's last message where it gave no answer by the schema.
func markdownOf(result agent.Result, goal string) string {
	drafted := plan.Draft{Goal: goal}
	if json.Unmarshal(result.Answer, &drafted) == nil && len(drafted.Units) > 0 {
		return drafted.Markdown()
	}
	return plan.Draft{Goal: goal}.Markdown() + result.Text + "\n"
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
		builds := unit.Kind == "" && len(unit.Manual) == 0
		if builds && !unit.Proven() {
			return "unit " + unit.ID + " has no verify command that can run unattended"
		}
	}
	return ""
}
