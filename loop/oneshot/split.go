package oneshot

import (
	"context"
	"encoding/json"

	"oac-guard/loop/brief"
	"oac-guard/state/hint"
	"oac-guard/state/plan"
	"oac-guard/state/secret"
)

const splitSchema = `{"type": "object", "required": ["units"], "properties": {"units": {"type": "array", "minItems": 1, "items": {
	"type": "object", "required": ["id", "title", "start", "end", "kind", "after", "verify"],
	"properties": {
		"id": {"type": "string"}, "title": {"type": "string"}, "start": {"type": "integer"}, "end": {"type": "integer"},
		"kind": {"type": "string", "enum": ["implement", "check", "review", "manual"]},
		"after": {"type": "array", "items": {"type": "string"}},
		"verify": {"type": "array", "items": {
			"type": "object", "required": ["command", "proposed"],
			"properties": {"command": {"type": "string"}, "proposed": {"type": "boolean"}}}}}}}}}`

// Split has the agent divide a document into units, and gives a division that the plan's reader accepts.
func (p Planner) Split(ctx context.Context, source plan.Source) (split *plan.Split, costUSD float64, err error) {
	b := brief.Split{Lines: source.Lines(), Checks: p.Settings.OwnChecks()}
	costUSD, err = p.study(func(j *job) error {
		for range tries {
			result, err := j.askPlanner(ctx, b.String(), splitSchema)
			if err != nil {
				return err
			}
			b.Last = string(result.Answer)
			split, b.Refusal = p.checkSplit(source, result.Answer)
			if split != nil {
				return nil
			}
			if result.Error != "" {
				b.Refusal = result.Error
			}
		}
		return hint.Errorf("none of %d divisions would do; the last: %s", tries, secret.MaskShapes(b.Refusal)).
			Then("number the plan's steps, as in \"## Step 1: …\", or run it as it is")
	})
	return split, costUSD, err
}

func (p Planner) checkSplit(source plan.Source, answer []byte) (split *plan.Split, refusal string) {
	if err := json.Unmarshal(answer, &split); err != nil || split == nil {
		return nil, "the last line is not the JSON object that was asked for"
	}
	split.Sum = source.Sum()
	source.Split = split
	if _, err := plan.Parse(source, p.Checkout.Root); err != nil {
		return nil, err.Error()
	}
	return split, ""
}
