package live

import (
	"cmp"
	"fmt"
	"strings"

	"oac-guard/state"
)

// planTrailer is in the message of a commit that only does the plan's housekeeping.
const planTrailer = "Oac-Plan: marked"

// CommitMessage is that of a unit's commit.
func CommitMessage(run *state.Run, unit state.Spec) string {
	subject, body := cmp.Or(subjectOf(unit.Title), unit.ID), ""
	if unit.Title != "" && subject != unit.Title {
		body = unit.Title + "\n\n"
	}
	return fmt.Sprintf("%s\n\n%sOac-Unit: %s\nOac-Run: %s\n", subject, body, unit.ID, run.ID)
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
