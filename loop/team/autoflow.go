package team

import (
	"fmt"
	"strings"

	"oac-guard/loop/words"
	"oac-guard/state/flow"
	"oac-guard/state/plan"
)

// risky are the words of work that is costly to get wrong.
var risky = []string{
	"auth", "authentication", "authorization", "password", "permission", "payment", "billing", "migration", "schema",
	"encryption", "concurrency", "race", "transaction", "public api", "protocol", "architecture", "rewrite",
}

// The scores from which a unit gets each flow.
const (
	standardFrom    = 2
	buildVerifyFrom = 6
	fullStackFrom   = 10
)

// AutoFlow picks a unit's flow by a score of its complexity, and says how that came about.
func AutoFlow(u plan.Unit) (name, why string) {
	c := complexityOf(u)
	switch {
	case c.score < standardFrom:
		name = flow.Quick
	case c.score < buildVerifyFrom, u.ExpectRed, u.Kind != "":
		name = flow.Standard
	case c.score < fullStackFrom:
		name = flow.BuildVerify
	default:
		name = flow.FullStack
	}
	return name, c.String()
}

// complexity is a score, and what it is made of.
type complexity struct {
	score int
	parts []string
}

func complexityOf(u plan.Unit) (c complexity) {
	risks := words.Of(u.Text).Among(risky)
	c.add("length", min(len(strings.Fields(u.Text))/60, 4))
	c.add("paths", min(len(u.Touch)/2, 3))
	c.add("criteria", min(len(u.Eval)/2, 2))
	c.add(strings.Join(risks, "/"), min(2*len(risks), 6))
	if u.UI {
		c.add("UI", 2)
	}
	if !u.Proven() {
		c.add("no verify", 2)
	}
	return c
}

func (c *complexity) add(what string, points int) {
	if points > 0 {
		c.score += points
		c.parts = append(c.parts, fmt.Sprintf("%s +%d", what, points))
	}
}

func (c *complexity) String() string {
	if c.score == 0 {
		return "score 0"
	}
	return fmt.Sprintf("score %d: %s", c.score, strings.Join(c.parts, ", "))
}
