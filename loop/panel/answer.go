package panel

import (
	"cmp"
	"fmt"

	"github.com/tidwall/gjson"

	"oac-guard/loop/agent"
	"oac-guard/state"
)

const (
	// RuleAnswer is a reviewer's answer to one of the gate's questions.
	RuleAnswer = "review.answer"
	// ReviewTries is how often in a row reviewers may give no valid answer.
	ReviewTries = 3
	// CommandsRole answers for the commands of an execute node.
	CommandsRole = "run"
)

// Answer reads what a reviewer or an adviser said, or says why that is no answer.
func (r Reply) Answer(questions []state.Finding) (state.Answer, error) {
	name := r.Role.Name
	answer := state.Answer{Node: r.Call.Node, Role: name}
	if r.Result.Ending != agent.Finished {
		return answer, fmt.Errorf("the %s reviewer failed: %s", name, r.Result.Error)
	}
	if purpose, _ := purposeOf(r.Call); purpose == ToDiscuss {
		answer.Summary = cmp.Or(r.Result.Text, gjson.GetBytes(r.Result.Answer, "summary").Str)
		answer.Advice = true
		return answer, nil
	}
	review, err := agent.ReadReview(r.Result.Answer)
	if err != nil {
		return answer, fmt.Errorf("the %s reviewer gave no valid answer: %w", name, err)
	}
	answer.Summary = review.Summary
	answer.Rethink = review.Rethink
	for _, f := range review.Findings {
		f.Rule = "review." + name
		answer.Findings = append(answer.Findings, f)
	}
	for i := range min(len(review.Answers), len(questions)) {
		note := state.Notef(RuleAnswer, "%s: %s", name, review.Answers[i])
		answer.Findings = append(answer.Findings, note.In(questions[i].File))
	}
	if review.Rethink {
		rethink := state.Redf(state.RuleRethink, "the %s reviewer asks for a new start: %s", name, answer.Summary)
		answer.Findings = append(answer.Findings, rethink)
	}
	return answer, nil
}
