package infer

import "strings"

// stepKind is what one step asks for.
type stepKind uint8

const (
	unclearStep  stepKind = iota
	checkingStep          // "run make test", "verify that the flag is listed"
	maybeStep             // "update the README if needed", "fix any failures"
	idleStep              // "do not touch the changelog", "commit"
	buildingStep          // "add the flag"
)

// The openings of steps. A label such as "Step 2:" or "[Final]" is cut off before they are tried.
var (
	stepLabel = newRule("", `^(?:\W*(?:step \d+\w*|final(?:ly)?\s*[\]:,—–-]|\[\w+\]|\S*\d\S*:|\d+(?:\.\d+)+\.?\s)\W*?\s*)*[*_\s]*`)

	// Words that order a change, as in "add the flag" and "Modify: main.go".
	ordersChange = newRule("", `^(?:add|append|implement|write|create|update|edit|modify|change|document|describe|refactor|remove|`+
		`delete|drop|rename|move|wire|migrate|set up|configure|fix|replace|extend|extract|introduce|define|bump|upgrade|install|`+
		`convert|port|rewrite|split|support|handle|expose|register|enable|disable|build an?|make (?:it|them|the))\b`)
	// A second order in the same step, as in "run the tests and add one for tabs".
	ordersChangeToo = newRule("and |then ", `\s(?:and|then)\s+(?:add|implement|write|create|update|document|refactor)\s`)
	// What makes an order depend on what the checks find.
	onlyIfNeeded = newRule("if |as ne|where |any |fix|only", `\b(?:if|as|where) (?:needed|necessary|required|applicable|appropriate|relevant|any)\b`+
		`|\(only if\s|^update \S+(?: [\w-]+){0,4} \(?if\s|^fix (?:any|all|whatever)\b[^.;]*\b(?:fail|issue|error|warning|finding|problem|regression|lint)`)
	// "do NOT update the changelog", "No code changes expected", "Commit", "Files:".
	ordersNothing = newRule("", `^(?:do not|don't|never|none\b|n/a\b|no (?:\w+ )?changes?\b|expected\b|commit\b|files\W*$)`)

	// "verify …", "run …", "manual test: …", "check that …".
	ordersCheck = newRule("", `^(?:(?:re-?|double-|spot-|sanity[ -]|manually )?(?:verify|confirm|re-?read|inspect)\b`+
		`|(?:re-?)?(?:run|execute)\b|(?:manual(?:ly)?|smoke|regression)[ -](?:test|check|smoke|verif)|(?:double|spot|sanity)[ -]check`+
		`|(?:check|test|validate|ensure|make sure) (?:that|whether|coverage|for regressions)\b)`)
	// A step that states a green result, as in "`make lint` passes" and "all tests are green".
	statesGreen = newRule("pass|succe|green|clean|coverage|no ", "(?:^`[^`]+`|\\b(?:tests?|suites?|checks|lint\\w*|builds?|ci|type ?checks?)\\b)"+
		`[^.;]{0,40}\b(?:pass(?:es|ing)?|succeeds?|green|clean|no (?:\w+ )?(?:issues|errors|warnings))\b|^(?:test )?coverage\b`)

	// A name such as "Verify and finalize", "Final checks" or "Testing".
	namesChecking = newRule("", `^(?:(?:final|full|manual|end-to-end|e2e|build and|test(?:ing)? (?:and|&))\s+)*`+
		`(?:verif(?:y|ication)|validation\W*$|finali[sz]e\W*$|check(?:s|point)\b|testing\W*$|qa\b|smoke[ -]test|wrap[ -]up|sign[ -]off)`)
)

// Check finds a unit that may finish with no change: none of its steps orders one, and at least one looks at the result.
// The title decides only where there are no steps, or where a step's wording is not understood.
func Check(u Unit) string {
	if found := u.typed("check", "verify", "accept", "acceptance", "gate", "qa", "test-verify", "e2e-verify"); found != "" {
		return found
	}
	if u.typed("implement", "build", "feat", "feature", "fix", "ui", "refactor") != "" {
		return ""
	}
	title := withoutLabel(firstSentence(u.Lead))
	first := map[stepKind]string{}
	for _, step := range u.Steps {
		kind := kindOfStep(step)
		if first[kind] == "" {
			first[kind] = step
		}
	}
	evidence := first[checkingStep]
	if evidence == "" {
		evidence = first[maybeStep]
	}
	switch {
	case first[buildingStep] != "":
		return ""
	case u.NamedChecks:
		return title
	case evidence == "":
		return titleOnlyChecks(title)
	case ordersChange.matches(title) && !sameVerb(title, first[maybeStep]):
		// "Add the flag", with the one step "run the tests".
		return ""
	case first[unclearStep] == "" && !u.LeadIsStep:
		return evidence
	case namesChecking.matches(title) || titleOnlyChecks(title) != "":
		return evidence
	}
	return ""
}

func titleOnlyChecks(title string) string {
	if rules().builds.find(title) != "" {
		return ""
	}
	return rules().checks.find(title)
}

func kindOfStep(step string) stepKind {
	step = withoutLabel(step)
	changes := ordersChange.matches(step) || ordersChangeToo.matches(step)
	switch {
	case step == "" || ordersNothing.matches(step):
		return idleStep
	case changes && onlyIfNeeded.matches(step):
		return maybeStep
	case changes:
		return buildingStep
	case ordersCheck.matches(step) || statesGreen.matches(step):
		return checkingStep
	}
	return unclearStep
}

func withoutLabel(text string) string {
	return text[len(stepLabel.pattern().FindString(text)):]
}

// sameVerb is true of "Update the docs" and "update README.md if needed".
func sameVerb(title, step string) bool {
	return strings.EqualFold(ordersChange.find(title), ordersChange.find(withoutLabel(step)))
}

// OrdersChange reports whether a text opens by ordering a change, as "Add the flag" does.
func OrdersChange(text string) bool { return ordersChange.matches(withoutLabel(text)) }
