package tick

import (
	"fmt"
	"strings"

	"oac-guard/loop/approval"
	"oac-guard/loop/git"
	"oac-guard/state"
)

// Bounds on what is kept of a builder's last message.
const (
	maxSummary  = 4000
	maxTipBytes = 400
	// maxOfAKind is for its notes, and for its proposals.
	maxOfAKind = 5
)

// readWords takes from a builder's last message its summary, and the lines that the brief taught it.
func readWords(text string, build *state.Build) {
	var summary []string
	for line := range strings.SplitSeq(strings.TrimSpace(text), "\n") {
		if tip, found := cutKeyword(line, "NOTE"); found {
			build.Tips = append(build.Tips, fmt.Sprintf("%.*s", maxTipBytes, tip))
			continue
		}
		if change, found := cutKeyword(line, "PLAN"); found && strings.Contains(change, "=>") {
			build.Proposals = append(build.Proposals, proposalIn(change))
			continue
		}
		summary = append(summary, line)
	}
	build.Tips = build.Tips[:min(len(build.Tips), maxOfAKind)]
	build.Proposals = build.Proposals[:min(len(build.Proposals), maxOfAKind)]
	build.Summary = endOf(strings.TrimSpace(strings.Join(summary, "\n")), maxSummary)
}

// cutKeyword reads a line such as `NOTE: text`, also as a model dresses it: `- **NOTE:** text`.
func cutKeyword(line, keyword string) (text string, found bool) {
	rest, found := strings.CutPrefix(strings.TrimLeft(line, " \t-*`_>"), keyword)
	if !found {
		return "", false
	}
	rest, found = strings.CutPrefix(strings.TrimLeft(rest, "*_"), ":")
	text = strings.TrimSpace(strings.TrimLeft(rest, "*_"))
	if strings.HasPrefix(strings.TrimSpace(line), "`") {
		text = strings.TrimSuffix(text, "`")
	}
	return text, found && text != ""
}

// proposalIn reads `old words => new words`, where \n stands for a line break.
func proposalIn(change string) state.Proposal {
	before, after, _ := strings.Cut(fmt.Sprintf("%.*s", maxSummary, change), "=>")
	lines := func(text string) string { return strings.ReplaceAll(strings.TrimSpace(text), `\n`, "\n") }
	return state.Proposal{Old: lines(before), New: lines(after)}
}

// endOf keeps the end of a long text, where a question or a conclusion stands.
func endOf(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return "[…] " + strings.ToValidUTF8(text[len(text)-limit:], "")
}

// escalation reads `ESCALATE: role | WHAT: … | WHERE: … | CONTEXT: …` from the last line of a builder's summary.
func escalation(summary string) *state.Request {
	rest, found := cutKeyword(summary[strings.LastIndexByte(summary, '\n')+1:], "ESCALATE")
	if !found {
		return nil
	}
	role, details, _ := strings.Cut(strings.TrimRight(rest, "* "), "|")
	role = git.RefSafe(role)
	firstDetail, _, _ := strings.Cut(details, "|")
	what, named := strings.CutPrefix(strings.TrimSpace(firstDetail), "WHAT:")
	if !named || role == "" {
		return nil
	}
	return &state.Request{Role: role, What: approval.Title(what), Text: strings.ReplaceAll(strings.TrimSpace(details), " | ", "\n")}
}
