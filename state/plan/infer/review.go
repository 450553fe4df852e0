package infer

const (
	// "Final code review", "Security audit of the API"
	namedReview = `^(?:(?:final|independent|code|security|peer|quality)\s+)+(?:review|audit)(?:\s*$|\s+of\s|\s*[(:—–])`
	// "Review", "Review all changes"
	orderedReview = `^review(?:\s*$|\s+(?:the |all )?(?:changes|diff|code|implementation|work|branch)` + phraseEnd + `)`

	// "Address all open"
	mendAll = `^(?:address|fix|resolve|apply|close)\s+(?:(?:all|any|every|each|the|open|red|yellow|and|critical|code)\s+)*`
	// "review findings", "🔴", "reviewer comments"
	findings = `(?:review(?:ers?'?s?'?)?\s+)?findings?\b|🔴|🟡|review(?:er)? (?:comments|feedback|issues)`
	// "issues raised in the security review"
	fromReview = `(?:issues|feedback|comments) (?:from|found in|raised in) (?:the )?(?:\S+ )?review`
)

var (
	review        = rule{hints: "review|audit", pattern: namedReview + `|` + orderedReview}
	reviewWave    = rule{hints: "wave", pattern: `^final verification wave`}
	fixesFindings = rule{hints: "finding|🔴|🟡|review", pattern: mendAll + `(?:` + findings + `|` + fromReview + `)`}
	// "… and add a flag"
	buildsMore = rule{hints: "and |then |+ ", pattern: `\s(?:and|then|\+)\s+(?:add|implement|create|build)\s`}
)

// Review finds the plan's own review units.
func Review(u Unit) string {
	if u.hasType("review", "code-review", "audit") {
		return u.byType()
	}
	if u.Type != "" {
		return ""
	}
	found := reviewWave.find(u.Section)
	if found == "" {
		found = review.find(u.title())
	}
	if found == "" || builds.matches(u.title()) {
		return ""
	}
	return found
}

// Fix finds a unit that only addresses what a review found.
func Fix(u Unit) string {
	if !u.hasType("", "fix") {
		return ""
	}
	found := fixesFindings.find(u.Lead)
	if found == "" || buildsMore.matches(u.Lead) {
		return ""
	}
	return found
}
