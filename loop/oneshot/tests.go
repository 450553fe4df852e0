package oneshot

import (
	"context"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"oac-guard/loop/approval"
	"oac-guard/loop/brief"
	"oac-guard/state/home"
)

const (
	testsSchema = `{"type": "object", "required": ["commands"],
		"properties": {"commands": {"type": "array", "maxItems": 3, "items": {"type": "string"}}}}`
	mostProposals = 3
	// findingTestsUSD caps the one call, which reads a few files.
	findingTestsUSD = 1.0
)

// ProposeTests has an agent that only reads say how the tests of a commit are run. Nothing vouches for its answer.
func ProposeTests(ctx context.Context, checkout home.Checkout, approved *approval.Approved, commit string) ([]string, float64, error) {
	question := brief.FindTests{Hints: approved.Detected.Hints, Package: approved.Detected.Package, Tried: approved.Checks()}
	var commands []string
	costUSD, err := withJob(ownersRepo(checkout), &approval.OneShot{Approved: *approved}, commit, func(j *job) error {
		j.budget = min(j.budget, findingTestsUSD)
		result, err := j.askPlanner(ctx, question.String(), testsSchema)
		if err != nil {
			return err
		}
		for _, item := range gjson.GetBytes(result.Answer, "commands").Array() {
			if command := strings.TrimSpace(item.Str); command != "" && !slices.Contains(commands, command) {
				commands = append(commands, command)
			}
		}
		return nil
	})
	return commands[:min(len(commands), mostProposals)], costUSD, err
}
