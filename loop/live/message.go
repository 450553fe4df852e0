package live

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"oac-guard/loop/git"
	"oac-guard/state"
	"oac-guard/state/plan"
)

// planTrailer is in the message of a commit that only does the plan's housekeeping.
const planTrailer = "Oac-Plan: marked"

// maxQuoted bounds each quotation in a commit's message.
const maxQuoted = 1200

// CommitMessage is that of a unit's commit: what was asked, how it is checked, and what its builder says it did.
func CommitMessage(run *state.Run, unit state.Spec, spec plan.Unit, buildersWords string) string {
	subject := cmp.Or(subjectOf(unit.Title), unit.ID)
	paragraphs := []string{subject}
	if text := strings.TrimSpace(spec.Text); strings.Contains(text, "\n") || subject != unit.Title {
		paragraphs = append(paragraphs, "The task:\n"+quote(cmp.Or(text, unit.Title)))
	}
	if commands := slices.Concat(spec.Verify, spec.VerifyOnce); len(commands) > 0 {
		paragraphs = append(paragraphs, "Its verify commands:\n"+quote(strings.Join(commands, "\n")))
	}
	if buildersWords != "" {
		paragraphs = append(paragraphs, "In the builder's own words, which nobody has checked:\n"+quote(buildersWords))
	}
	if run.Plan != "" {
		paragraphs = append(paragraphs, fmt.Sprintf("This is unit %s of %s.", unit.ID, run.Plans()[spec.Queued]))
	}
	return fmt.Sprintf("%s\n\nOac-Unit: %s\nOac-Run: %s\n", strings.Join(paragraphs, "\n\n"), unit.ID, run.ID)
}

// skipsCI matches what has a forge skip its checks, such as [skip ci], [no ci] and skip-checks: true.
var skipsCI = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\[(skip[ -]\w+|\w+[ -]skip|no ci)\]|(skip-checks):`)
})

// quote sets a text off, so that no line of it is a trailer, and none gives orders to a forge.
func quote(text string) string {
	if len(text) > maxQuoted {
		text = text[:maxQuoted] + " […]"
	}
	text = strings.Map(func(r rune) rune {
		if r < ' ' && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, strings.ToValidUTF8(text, ""))
	text = skipsCI().ReplaceAllString(text, "(${1}${2})")
	return "> " + strings.ReplaceAll(text, "\n", "\n> ")
}

func subjectOf(title string) string {
	const maxSubject = 72
	if letters := []rune(title); len(letters) > maxSubject {
		return strings.TrimSpace(string(letters[:maxSubject-1])) + "…"
	}
	return title
}

// PlanMessage is that of a commit that only does the plan's housekeeping.
func PlanMessage(run *state.Run, subject string) string {
	return fmt.Sprintf("%s\n\n%s\nOac-Run: %s\n", subject, planTrailer, run.ID)
}

// IsPlanCommit reports whether a commit only does the plan's housekeeping. In format 1, only its subject says so.
func IsPlanCommit(commit git.Revision) bool {
	hasNoUnit := commit.Trailer("Oac-Run") != "" && commit.Trailer("Oac-Unit") == ""
	return hasNoUnit && (strings.Contains(commit.Message, planTrailer) || strings.HasPrefix(commit.Message, "Tick the done units in "))
}
