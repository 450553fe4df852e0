package report

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"oac-guard/state"
)

// UnitStory is all that is known of one unit, and the JSON of `show`.
type UnitStory struct {
	UnitReport
	// DiffText is each of its changes on the branch, or else its last attempt's.
	DiffText string `json:"diff"`
	// Proposals are the changes to the plan that its builder suggests.
	Proposals []state.Proposal `json:"proposals,omitempty"`
}

// Story tells of one of the run's units.
func (r Report) Story(id string) (story UnitStory, err error) {
	story.UnitReport = r.Units[slices.IndexFunc(r.Units, func(u UnitReport) bool { return u.ID == id })]
	story.Proposals = slices.DeleteFunc(slices.Clone(r.facts.Proposals), func(p state.Proposal) bool { return p.Unit != id })
	story.DiffText, _, err = r.patchOf(story.UnitReport, math.MaxInt64)
	return story, err
}

// patchOf gives up to so many bytes of the unit's diff.
func (r Report) patchOf(u UnitReport, limit int64) (text string, cut bool, err error) {
	for _, work := range u.works() {
		one, cut, err := r.facts.Patch(work, limit-int64(len(text)))
		text += one
		if err != nil || cut {
			return text, cut, err
		}
	}
	return text, false, nil
}

// Write prints the story, with the diff last.
func (s UnitStory) Write(w io.Writer, style Style) {
	style.Width = 0 // It is for reading whole.
	heading := func(text string) { fmt.Fprintf(w, "\n%s\n", style.paint(bold, text)) }
	fmt.Fprintln(w, style.paint(bold, Line(s.ID+"  "+s.Title)))
	fmt.Fprintln(w, style.paint(statusColor(s.Status), string(s.Status)), "·", s.facts())
	if s.Reason != "" {
		fmt.Fprint(w, indented(s.Reason, "  "))
	}
	if len(s.Experiments)+len(s.Ran) > 0 || s.NotProven != "" {
		heading("What the gate tried")
		s.writeProof(w)
	}
	if s.Summary != "" {
		heading("In the builder's own words, which nobody has checked")
		fmt.Fprint(w, indented(s.Summary, "  "))
		Lines(w, "  NOTE: ", s.Tips)
	}
	if len(s.Proposals) > 0 {
		heading("The builder proposes this change to the plan; take it with `oac-guard approve --proposed`")
		Proposals(w, s.Proposals)
	}
	if len(s.Reviews) > 0 {
		heading("Reviewers")
		for _, review := range s.Reviews {
			fmt.Fprintf(w, "  %s: %s\n", Line(review.Role), Line(review.Summary))
		}
	}
	if len(s.History) > 0 {
		heading("Attempts")
		s.writeAttempts(w, style)
	}
	if s.DiffText != "" {
		heading("Diff")
		writePatch(w, readPatch(s.DiffText), style)
	}
}

func (s UnitStory) facts() string {
	parts := []string{s.ProofWords(), fmt.Sprintf("%.12s", s.Commit), s.Diff(), counted(s.Attempts, "attempt"), dollars(s.CostUSD)}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " · ")
}

func (s UnitStory) writeProof(w io.Writer) {
	if s.NotProven != "" {
		fmt.Fprintf(w, "  Not proven: %s\n", Line(s.NotProven))
	}
	Lines(w, "  ", s.Experiments)
	for _, ran := range s.Ran {
		result := "failed"
		if ran.Passed {
			result = "passed"
		}
		on := ""
		if ran.On != "" {
			on = "  (" + ran.On + ")"
		}
		fmt.Fprintf(w, "  %s  %s\n", result, Line(ran.Command+on))
	}
}

func (s UnitStory) writeAttempts(w io.Writer, style Style) {
	for _, attempt := range s.History {
		verdict := string(attempt.Verdict)
		if verdict == "" {
			verdict = "no verdict"
		}
		entry := Entry{Time: attempt.Began, Findings: attempt.Findings, color: verdictColor(attempt.Verdict)}
		entry.Message = fmt.Sprintf("attempt %d: %s, after %s", attempt.Attempt, verdict, span(attempt.Ended.Sub(attempt.Began)))
		fmt.Fprint(w, "  ")
		entry.Write(w, style, true)
	}
}

func writePatch(w io.Writer, patch Patch, style Style) {
	colors := map[lineKind]color{lineAdded: green, lineRemoved: red, linePlace: faint}
	for _, file := range patch.Files {
		fmt.Fprintf(w, "\n%s  +%d -%d\n", style.paint(bold, Line(file.Name)), file.Added, file.Removed)
		for _, line := range file.Lines {
			fmt.Fprintln(w, style.paint(colors[line.Kind], Plain(line.Text)))
		}
	}
}

// Proposals prints changes to the plan as a diff.
func Proposals(w io.Writer, proposals []state.Proposal) {
	for _, p := range proposals {
		fmt.Fprint(w, indented(proposalDiff(p), "  "))
	}
}

func proposalDiff(p state.Proposal) string {
	var diff strings.Builder
	for line := range strings.Lines(p.Old) {
		diff.WriteString("- " + strings.TrimSuffix(line, "\n") + "\n")
	}
	for line := range strings.Lines(p.New) {
		diff.WriteString("+ " + strings.TrimSuffix(line, "\n") + "\n")
	}
	return diff.String()
}
