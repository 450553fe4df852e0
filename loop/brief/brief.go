// Package brief owns what agents are told. A brief stands alone, and does not grow with the plan.
package brief

import (
	"fmt"
	"strings"

	"oac-guard/loop/standards"
	"oac-guard/loop/team"
	"oac-guard/state"
	"oac-guard/state/plan"
	"oac-guard/state/short"
)

// Bounds, in bytes, on the parts of a brief that are not the unit's own text.
const (
	maxGoal     = 2500
	maxFindings = 4500
	maxMissing  = 1000
	maxAdvice   = 4000
	// wholeBrief is what a host hands back to its model after a compaction. Standards get what is left of it.
	wholeBrief        = 9500
	leastForStandards = 1200
)

// Task is what every agent of an attempt is told.
type Task struct {
	Plan plan.Plan
	Unit plan.Unit
	// Steering is what the owner has said since the start.
	Steering []string
	// Missing names the earlier units that are blocked, in a run that goes on past them.
	Missing []string
	Role    team.Role
	// Standards are ranked for the unit, and Extra is what extensions have added.
	Standards []standards.Standard
	Extra     []string
}

// page is Markdown being written.
type page struct{ strings.Builder }

func (p *page) say(format string, args ...any) { fmt.Fprintf(p, format+"\n", args...) }

// section writes nothing for an empty body.
func (p *page) section(title, body string) {
	if body = strings.TrimSpace(body); body != "" {
		p.say("\n## %s\n\n%s", title, body)
	}
}

func (p *page) task(t Task) {
	p.section("The plan's goal", plan.Excerpt(t.Plan.Title+"\n\n"+t.Plan.Goal, maxGoal))
	p.section("This part of the plan", t.Unit.Section)
	p.section("The unit: "+t.Unit.ID, t.Unit.Text)
	if len(t.Missing) > 0 {
		const without = "The run went on past these earlier units, so their work is not there. It is no part of this unit.\n\n"
		p.section("What is missing", without+short.Text(bullets("%s", t.Missing), maxMissing))
	}
	p.section("The owner has added", bullets("%s", t.Steering))
}

// restOfPlan comes last, since a host cuts a long brief's end after a compaction.
func (p *page) restOfPlan(t Task) {
	p.section("What the whole plan must meet; this unit answers only for its own part", t.Plan.Criteria)
	p.section("More from the plan, as context", t.Plan.Background)
}

// standards quotes the best pages as far as there is room, and names the next few.
func (p *page) standards(ranked []standards.Standard) {
	const quoted, named = 4, 8
	var pages page
	room := max(wholeBrief-p.Len(), leastForStandards)
	ranked = ranked[:min(len(ranked), named)]
	for _, s := range ranked {
		room -= len(s.Path) + 40
	}
	for i, s := range ranked {
		share := room
		if i+1 < len(ranked) {
			share = room / 2
		}
		if i >= quoted || share < min(len(s.Text), 300) {
			pages.say("See also %s.", s.Path)
			continue
		}
		text := short.Text(s.Text, share)
		room -= len(text)
		pages.say("From %s:\n%s", s.Path, fenced(text))
	}
	p.section("The project's standards", pages.String())
}

func bullets(format string, items []string) string {
	var list page
	for _, item := range items {
		list.say("- "+format, item)
	}
	return list.String()
}

func quoted(items []string) string { return "`" + strings.Join(items, "`, `") + "`" }

// findings lists them in full for as long as there is room, and then without their output.
func findings(all []state.Finding) string {
	var list page
	for i, f := range all {
		if list.Len() > maxFindings {
			list.say("- and %d more", len(all)-i)
			break
		}
		list.say("- [%s] %s%s: %s", f.Severity, f.Rule, place(f), f.Message)
		if f.Output != "" && list.Len()+len(f.Output) < maxFindings {
			list.say("%s", fenced(f.Output))
		}
	}
	return list.String()
}

func place(f state.Finding) string {
	if f.File == "" {
		return ""
	}
	return " " + f.Place()
}

// fenced picks a fence that the text cannot close.
func fenced(text string) string {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += fence
	}
	return fence + "\n" + strings.TrimRight(text, "\n") + "\n" + fence
}
