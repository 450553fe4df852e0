// Package infer owns what a unit's own words imply. Each function returns the words that it went by, or "".
// A wrong guess either stalls honest work or opens a shortcut, so each rule asks for plain wording and stays silent
// otherwise: the plan can always say it with a sub-line.
package infer

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Unit is the wording of one unit.
type Unit struct {
	Type     string
	Lead     string   // its title, with the rest of that paragraph
	Steps    []string // what it says to do, without what it forbids
	Criteria []string
	// LeadIsStep is set where the lead is itself an order, as in a box, and not a name over the steps, as in a heading.
	LeadIsStep bool
	// NamedChecks is set where the title is a word such as "Verification", in any language.
	NamedChecks bool
	Section     string // the heading above it
	Intro       string // what that section says before its first unit
}

// rule is a pattern behind a cheap test, since most units match no rule.
type rule struct {
	hints   []string // lower case; a match holds one of them
	pattern func() *regexp.Regexp
}

func newRule(hints, pattern string) rule {
	return rule{strings.Split(hints, "|"), sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(?i)" + pattern) })}
}

// find gives the match, without the punctuation around it.
func (r rule) find(text string) string {
	lower := strings.ToLower(text)
	if !slices.ContainsFunc(r.hints, func(hint string) bool { return strings.Contains(lower, hint) }) {
		return ""
	}
	return strings.Trim(r.pattern().FindString(text), " \n.,;:+—–")
}

func (r rule) matches(text string) bool { return r.find(text) != "" }

// asked is find over several texts, less the matches that their sentence negates.
func (r rule) asked(texts ...string) string {
	for _, text := range texts {
		found := r.find(text)
		if found == "" {
			continue
		}
		before, _, _ := strings.Cut(text, found)
		if rules().negation.find(before[strings.LastIndexAny(before, ".;")+1:]) == "" {
			return found
		}
	}
	return ""
}

func (u Unit) typed(types ...string) string {
	if slices.Contains(types, u.Type) {
		return "type " + u.Type
	}
	return ""
}

func firstSentence(text string) string {
	text, _, _ = strings.Cut(text, "\n")
	text, _, _ = strings.Cut(text, ". ")
	return text
}

// Review finds the plan's own review units.
func Review(u Unit) string {
	if u.Type != "" {
		return u.typed("review", "code-review", "audit")
	}
	if rules().builds.find(firstSentence(u.Lead)) != "" {
		return ""
	}
	if found := rules().reviewWave.find(u.Section); found != "" {
		return found
	}
	return rules().review.find(firstSentence(u.Lead))
}

// Fix finds a unit that only addresses what a review found.
func Fix(u Unit) string {
	if u.Type != "" && u.Type != "fix" || rules().buildsMore.find(u.Lead) != "" {
		return ""
	}
	return rules().fixesFindings.find(u.Lead)
}

// Red finds a unit that only writes tests which must fail.
func Red(u Unit) string {
	found := u.typed("red", "test-red")
	if found == "" {
		found = rules().red.asked(u.Lead)
	}
	if found == "" && rules().namesTests.find(u.Lead) != "" {
		found = rules().redSection.find(u.Intro)
	}
	if found == "" || slices.ContainsFunc(append([]string{u.Lead}, u.Steps...), func(text string) bool { return rules().green.find(text) != "" }) {
		return ""
	}
	return found
}

// TestsMayChange finds a unit that asks to remove or rewrite tests, or the code that they cover.
func TestsMayChange(u Unit) string {
	if found := rules().changesTests.asked(append([]string{u.Lead}, u.Steps...)...); found != "" {
		return found
	}
	if found := rules().deletesFile.asked(u.Steps...); found != "" {
		return found
	}
	return rules().removesCode.asked(u.Lead)
}

// UI finds a unit whose result has to be looked at.
func UI(u Unit) string {
	if found := u.typed("ui", "implement-ui", "ui-implement", "frontend"); found != "" {
		return found
	}
	if u.typed("", "implement", "build", "feat", "feature", "design") == "" {
		return ""
	}
	if found := rules().looksAt.asked(u.Criteria...); found != "" {
		return found
	}
	title := firstSentence(u.Lead)
	if found := rules().visual.find(title); found != "" && rules().notVisual.find(title) == "" {
		return found
	}
	return ""
}

// Manual finds the steps that need a person, a secret or a deploy.
func Manual(u Unit) []string {
	if u.typed("manual", "human") != "" {
		return []string{u.Lead}
	}
	var steps []string
	for _, text := range slices.Concat([]string{u.Lead}, u.Steps, u.Criteria) {
		if found := rules().manual.asked(text); found != "" {
			steps = append(steps, found)
		}
	}
	return steps
}

// ByHand reports whether a verify line describes what a person does.
func ByHand(verify string) bool { return rules().byHand.find(verify) != "" }
