package guards

import (
	"path"
	"slices"
	"strings"
)

// maxUnplanned is how many files a change without a plan may reach.
const maxUnplanned = 3

// The rules of the workflow, which hold only in a session that has entered it.
var (
	ruleUnapproved = Rule{
		ID: "workflow.approval", Answer: Deny,
		Reason: "nothing may be edited before the user has approved a plan",
		Instead: "Write PLAN.md and run `oac-guard start PLAN.md --here --yes`, or for a small change " +
			"`oac-guard start --here --yes --goal \"…\" --verify \"…\"`. `oac-guard leave` asks the user to end the workflow.",
	}
	ruleNoUnit = Rule{
		ID: "workflow.next", Answer: Deny,
		Reason:  "this session has no unit in hand",
		Instead: "Run `oac-guard next`.",
	}
	ruleContext = Rule{
		ID: "workflow.context", Answer: Deny,
		Reason:  "the unit's context files have not been read",
		Instead: "Read them first.",
	}
	ruleBreakDown = Rule{
		ID: "workflow.break-down", Answer: Deny,
		Reason:  "a change without a plan has reached a fourth file",
		Instead: "Break it down: write PLAN.md, then `oac-guard stop` and `oac-guard start PLAN.md --here --yes`.",
	}
	ruleDelegate = Rule{
		ID: "workflow.delegate", Answer: Deny,
		Reason:  "the main agent does not edit in this project",
		Instead: "Hand the edit to a subagent.",
	}
)

// Stage is how far a session has come in the workflow.
type Stage struct {
	Entered, Approved, InHand bool
	// Unread are the unit's context files that the session has not read.
	Unread []string
	// Unplanned is how many files a change without a plan would have reached with this call.
	Unplanned int
	// MustDelegate is set for a main agent that may not edit.
	MustDelegate bool
}

// JudgeEdit decides on a call that would change the files.
func (s Stage) JudgeEdit(files []string) Decision {
	first := slices.IndexFunc(files, func(file string) bool { return !IsPlanning(file) })
	if first < 0 {
		return Decision{}
	}
	file := files[first]
	switch {
	case s.MustDelegate:
		return Decision{ruleDelegate, file}
	case !s.Entered:
		return Decision{}
	case !s.Approved:
		return Decision{ruleUnapproved, file}
	case !s.InHand:
		return Decision{ruleNoUnit, file}
	case len(s.Unread) > 0:
		return Decision{ruleContext, strings.Join(s.Unread, ", ")}
	case s.Unplanned > maxUnplanned:
		return Decision{ruleBreakDown, file}
	}
	return Decision{}
}

// IsPlanning reports whether a path is by its name a plan, or a folder of plans, which may be written at any stage.
func IsPlanning(file string) bool {
	file = strings.ToLower(file)
	isPlanFile := strings.HasSuffix(file, ".md") && strings.Contains(file, "plan")
	return isPlanFile || path.Base(file) == "plans"
}
