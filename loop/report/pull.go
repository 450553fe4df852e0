package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"oac-guard/state"
)

// maxPullBody leaves room, within the 65,536 characters that GitHub takes, for what people write around it.
const maxPullBody = 56_000

// HoldsUpPull reports whether anything needs the owner before others should review.
func (r Report) HoldsUpPull() bool {
	return r.Run.State != state.Complete || len(r.view.InDoubt()) > 0
}

// PullBody is the text of a pull request: the goal, what is still open, the owner's rulings, and each unit's evidence.
// included are the finished units whose work the pull request has. All text of others is escaped.
func (r Report) PullBody(goal string, included []string) string {
	var body strings.Builder
	body.WriteString(asProse(goal))
	fmt.Fprintf(&body, "%d of %s done. oac-guard ran each command below itself.\n", r.view.Count(state.Done), counted(len(r.Units), "unit"))
	section(&body, "To look at", "", r.needsOfReviewers(), func(n Need) string {
		return fmt.Sprintf("- **%s** %s", n.Kind, escaped(clipped(withLabel(n.Unit, n.Message))))
	})
	section(&body, "The owner's rulings", "", r.rulings(), func(text string) string { return "- " + escaped(clipped(text)) })
	isLeftOut := func(u UnitReport) bool { return u.Proof == "" && !slices.Contains(included, u.ID) }
	section(&body, "Evidence", "", slices.DeleteFunc(slices.Clone(r.Units), isLeftOut), evidenceOf)
	text := body.String()
	if len(text) <= maxPullBody {
		return text
	}
	return text[:strings.LastIndexByte(text[:maxPullBody], '\n')] + "\n\nThe rest is in `oac-guard report`.\n"
}

// asProse is the start of a plan's goal as plain paragraphs, without its headings and fences.
func asProse(goal string) string {
	var prose strings.Builder
	for paragraph := range strings.SplitSeq(fmt.Sprintf("%.3000s", strings.ReplaceAll(goal, "\r", "")), "\n\n") {
		lines := slices.DeleteFunc(strings.Split(paragraph, "\n"), func(line string) bool {
			return strings.HasPrefix(line, "#") || strings.HasPrefix(line, "```")
		})
		for _, line := range lines {
			prose.WriteString(escaped(strings.TrimSpace(line)) + "\n")
		}
		if len(lines) > 0 {
			prose.WriteString("\n")
		}
	}
	return prose.String()
}

// asCode shows a command as it is, within more backticks than it has in a row.
func asCode(command string) string {
	text := strings.ReplaceAll(Line(clipped(command)), "<!--", "<! --")
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}

func clipped(text string) string { return fmt.Sprintf("%.400s", text) }

// needsOfReviewers leaves out what concerns only the owner's machine.
func (r Report) needsOfReviewers() []Need {
	needs := slices.DeleteFunc(slices.Clone(r.Needs), func(n Need) bool {
		return slices.Contains([]string{needRun, needNote, needForced, needSync, needNotProven}, n.Kind)
	})
	if r.Run.State != state.Complete {
		needs = slices.Insert(needs, 0, Need{Kind: needRun, Message: "the run is " + r.view.headline()})
	}
	return needs
}

func (r Report) rulings() []string {
	var all []string
	for _, u := range r.Units {
		switch u.Status {
		case state.Forced:
			all = append(all, withDetail(u.ID+" was passed without the gate", u.Reason))
		case state.Skipped:
			all = append(all, withDetail(u.ID+" is left out", u.Reason))
		}
	}
	for _, steer := range r.view.Steering {
		all = append(all, withLabel(steer.Unit, steer.Text))
	}
	return all
}

func evidenceOf(u UnitReport) string {
	facts := slices.DeleteFunc([]string{string(u.Status), u.ProofWords(), u.Diff()}, func(fact string) bool { return fact == "" })
	lines := []string{fmt.Sprintf("- **%s** %s (%s)", escaped(u.ID), escaped(clipped(u.Title)), strings.Join(facts, "; "))}
	for _, ran := range u.Ran {
		if ran.On == "set-up" {
			continue
		}
		outcome := "failed"
		if ran.Passed {
			outcome = "passed"
		}
		if ran.On != "" {
			outcome += " on " + ran.On
		}
		lines = append(lines, fmt.Sprintf("  - %s: %s", asCode(ran.Command), escaped(outcome)))
	}
	for _, experiment := range u.Experiments {
		lines = append(lines, "  - "+escaped(clipped(strings.ReplaceAll(experiment, "`", ""))))
	}
	if u.NotProven != "" {
		lines = append(lines, "  - not proven: "+escaped(clipped(u.NotProven)))
	}
	for _, review := range u.Reviews {
		lines = append(lines, fmt.Sprintf("  - the %s reviewer, a model: %s", escaped(review.Role), escaped(clipped(review.Summary))))
	}
	return strings.Join(slices.Compact(lines), "\n")
}

// PullTerms is the approval screen's row on --pr, if that was given.
func PullTerms(w io.Writer, terms string) {
	if terms != "" {
		sheet{w}.row("Pushes", terms)
		fmt.Fprintln(w)
	}
}
