package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"oac-guard/state/plan"
)

const (
	maxTitleShown = 100
	// maxNotesShown is for each kind of note. `plan check --json` has them all.
	maxNotesShown = 8
)

// Plan shows what was understood of a plan: each unit with its commands and inferences, and what was left aside.
func Plan(w io.Writer, p *plan.Plan) {
	var unproven []string
	for _, u := range p.Units {
		box := "[ ]"
		if u.Done {
			box = "[x]"
		}
		title, _, _ := strings.Cut(u.Title, "\n")
		fmt.Fprintf(w, "  %s %s  %s\n", box, Line(u.ID), Style{Width: maxTitleShown}.fit(Line(title), 0))
		if u.Done {
			continue
		}
		for _, line := range settingsOf(u) {
			fmt.Fprintf(w, "        %s\n", Line(line))
		}
		if !u.Proven() && u.Kind != plan.KindReview && u.Kind != plan.KindHousekeeping {
			unproven = append(unproven, u.ID)
		}
	}
	if len(unproven) > 0 {
		fmt.Fprintf(w, "\nNo proof of their own, so only the checks and the reviewers judge: %s\n", Line(few(unproven)))
	}
	if p.MoveTo != "" {
		fmt.Fprintf(w, "\nOnce every unit is done, oac-guard moves the plan to %s, if git tracks it.\n", Line(p.MoveTo))
	}
	shown := map[string]int{}
	for i, note := range p.Notes {
		if i == 0 {
			fmt.Fprintln(w)
		}
		if shown[note.Rule]++; shown[note.Rule] <= maxNotesShown {
			fmt.Fprintf(w, "note: %s: %s\n", strings.TrimSpace(fmt.Sprintf("%s line %d", Line(note.File), note.Line)), Line(note.Message))
		}
	}
	for _, note := range p.Notes {
		if more := shown[note.Rule] - maxNotesShown; more > 0 {
			fmt.Fprintf(w, "note: and %d more of the kind %s; `oac-guard plan check --json` lists them\n", more, note.Rule)
			shown[note.Rule] = 0
		}
	}
}

func settingsOf(u plan.Unit) (lines []string) {
	for _, command := range u.Verify {
		lines = append(lines, "$ "+command)
	}
	for _, command := range u.VerifyOnce {
		lines = append(lines, "$ "+command+"  (once)")
	}
	say := func(holds bool, key string, values ...string) {
		isInferred := slices.ContainsFunc(u.Inferred, func(i plan.Inference) bool { return i.What == key && key != "manual" })
		if holds && !isInferred {
			lines = append(lines, strings.TrimSuffix(key+": "+strings.Join(values, ", "), ": "))
		}
	}
	say(!u.Ordered && len(u.After) > 0, "after", u.After...)
	say(u.Optional, "optional, so left out unless --only names it")
	say(len(u.Touch) > 0, "touch", u.Touch...)
	say(len(u.Freeze) > 0, "freeze", u.Freeze...)
	say(u.Flow != "", "flow", u.Flow)
	say(u.Role != "", "role", u.Role)
	say(u.ExpectRed, "expect: red")
	say(u.TestsMayChange, "tests: may-change")
	for _, step := range u.Manual {
		say(!slices.Contains(u.Inferred, plan.Inference{What: "manual", From: step}), "manual", step)
	}
	for _, step := range u.Housekeeping {
		lines = append(lines, fmt.Sprintf("housekeeping, which no agent is asked to do: %q", step))
	}
	for _, inference := range u.Inferred {
		lines = append(lines, fmt.Sprintf("%s (inferred from %q)", inference.What, inference.From))
	}
	return lines
}

// PlanCheck is the whole answer of `plan check`.
func PlanCheck(w io.Writer, name string, p *plan.Plan) {
	waves, open := p.Waves(), 0
	for _, wave := range waves {
		open += len(wave)
	}
	fmt.Fprintf(w, "%s (%s): %s, %d done\n", Line(name), p.Dialect, counted(len(p.Units), "unit"), len(p.Units)-open)
	Plan(w, p)
	if len(p.Checks) > 0 {
		fmt.Fprintln(w)
		sheet{w}.commands("Checks", p.Checks, "")
	}
	if len(waves) == open {
		return
	}
	fmt.Fprintf(w, "\n%s in %s, so --jobs can make it up to %.1fx as fast:\n", counted(open, "open unit"), counted(len(waves), "wave"), float64(open)/float64(len(waves)))
	for i, wave := range waves[:min(len(waves), maxListed)] {
		fmt.Fprintf(w, "  %2d  %s\n", i+1, Line(few(wave)))
	}
}

// PlanJSON is `plan check --json`.
type PlanJSON struct {
	Dialect string         `json:"dialect"`
	Title   string         `json:"title,omitempty"`
	Checks  []string       `json:"checks,omitempty"`
	Units   []PlanUnitJSON `json:"units"`
	Waves   [][]string     `json:"waves,omitempty"`
	Notes   []plan.Note    `json:"notes,omitempty"`
	MoveTo  string         `json:"move_to,omitempty"`
}

// PlanUnitJSON always has the fields of the public contract. Its Verify holds every command of the plan's that would run.
type PlanUnitJSON struct {
	plan.Unit
	Title  string   `json:"title"`
	Done   bool     `json:"done"`
	After  []string `json:"after"`
	Verify []string `json:"verify"`
}

// DescribePlan gives the JSON form of a plan.
func DescribePlan(p *plan.Plan) PlanJSON {
	units := make([]PlanUnitJSON, len(p.Units))
	for i, u := range p.Units {
		verify := append(append([]string{}, u.Verify...), u.VerifyOnce...)
		for _, check := range p.Checks {
			if !slices.Contains(verify, check) {
				verify = append(verify, check)
			}
		}
		units[i] = PlanUnitJSON{u, u.Title, u.Done, append([]string{}, u.After...), verify}
	}
	return PlanJSON{p.Dialect, p.Title, p.Checks, units, p.Waves(), p.Notes, p.MoveTo}
}
