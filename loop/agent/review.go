package agent

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"oac-guard/state"
	"oac-guard/state/host"
)

// Bounds on a review.
const (
	maxReviewBytes = 1 << 20
	maxFindings    = 50
	maxMessage     = 2000
)

// Review is a reviewer's answer. Its findings have no rule yet.
type Review struct {
	Summary  string
	Findings []state.Finding
	// Rethink asks that the next attempt start again from the base.
	Rethink bool
	// Answers are to the gate's questions, in their order.
	Answers []string
}

// ReviewSchema is the JSON schema of a review that answers so many questions.
func ReviewSchema(questions int) string {
	const finding = `{"type":"object","required":["severity","message"],"properties":{` +
		`"severity":{"type":"string","enum":["red","yellow","green"]},"file":{"type":"string"},"line":{"type":"integer"},` +
		`"message":{"type":"string","minLength":1}}}`
	properties := `"summary":{"type":"string"},"findings":{"type":"array","items":` + finding + `},` +
		`"rethink":{"type":"boolean","description":"True only if the approach is wrong and the work should start again."}`
	required := `"summary","findings"`
	if questions > 0 {
		properties += fmt.Sprintf(`,"answers":{"type":"array","description":"One answer for each question, in order.",`+
			`"items":{"type":"string"},"minItems":%d,"maxItems":%[1]d}`, questions)
		required += `,"answers"`
	}
	return `{"type":"object","required":[` + required + `],"properties":{` + properties + `}}`
}

// ReadReview refuses an answer that could be taken for a pass by mistake. Of too many findings it keeps the gravest.
func ReadReview(answer json.RawMessage) (Review, error) {
	if len(answer) == 0 {
		return Review{}, errors.New("the reviewer gave no answer in JSON")
	}
	if len(answer) > maxReviewBytes {
		return Review{}, fmt.Errorf("the review is longer than %d bytes", maxReviewBytes)
	}
	var review Review
	if err := json.Unmarshal(answer, &review); err != nil {
		return Review{}, fmt.Errorf("the review is not in the form asked for: %w", err)
	}
	if review.Findings == nil {
		return Review{}, errors.New(`the review has no "findings" list`)
	}
	for i, f := range review.Findings {
		severity := state.Severity(strings.ToLower(strings.TrimSpace(string(f.Severity))))
		if severity.Rank() < 0 {
			return Review{}, fmt.Errorf("finding %d has the severity %q, which is not red, yellow or green", i+1, host.Clip(string(severity), 40))
		}
		// Built anew, so that a reviewer cannot pose as a rule or a check.
		review.Findings[i] = state.Finding{
			Severity: severity,
			Message:  cmp.Or(host.Clip(f.Message, maxMessage), host.NoReason),
			File:     host.Clip(f.File, host.MaxDetail),
			Line:     max(f.Line, 0),
		}
	}
	slices.SortStableFunc(review.Findings, func(a, b state.Finding) int { return a.Severity.Rank() - b.Severity.Rank() })
	review.Summary = host.Clip(review.Summary, maxMessage)
	review.Findings = review.Findings[:min(len(review.Findings), maxFindings)]
	review.Answers = review.Answers[:min(len(review.Answers), maxFindings)]
	for i, text := range review.Answers {
		review.Answers[i] = host.Clip(text, maxMessage)
	}
	return review, nil
}
