package brief

import (
	"fmt"
	"strings"

	"oac-guard/loop/standards"
)

// Draft is what the agent that drafts a plan is told.
type Draft struct {
	Request string
	Checks  []string
	// Standards are ranked for the request.
	Standards []standards.Standard
	// Asking has the agent put questions instead. Answers are the owner's to those.
	Asking  bool
	Answers []string
	// Refusal says what was wrong with Last, its previous draft.
	Refusal, Last string
}

func (d Draft) String() string {
	var p page
	p.say("You are planning work on the project in your working directory. Study it first. Change nothing.")
	p.section("The request", d.Request)
	p.section("The owner's answers", bullets("%s", d.Answers))
	p.section("Run for every unit already", bullets("`%s`", d.Checks))
	p.standards(d.Standards)
	if d.Asking {
		p.section("Your answer", `Ask at most five questions whose answers would change the plan, and that the code cannot answer.
One JSON object, as your last line: {"questions": ["…"]}`)
		return p.String()
	}
	if d.Refusal != "" {
		p.section("Your last draft was refused", d.Refusal+"\n\n"+fenced(d.Last))
	}
	p.section("Your answer", `Split the work into small units, each within one component, and each leaving the project working.
An agent that has seen only the request and the answers builds each unit, so its text names the files, the behaviour and the tests.
- type: implement, fix, refactor, docs, ui (it needs a screenshot), check (it may change nothing), or review (of all work so far).
- verify: one shell command that fails now and passes once the unit is done. It needs no server, network or person.
  It may be "" only for a check, a review, or a unit with a manual step.
- eval: what reviewers should check, and no command can.
- manual: steps that only the owner can take, such as making an account or deploying. Most units have none.
- touch: globs of every file that the unit may change, its tests included.
- after: the ids of the units that it needs. Units that need none can run side by side.
One JSON object, as your last line:
{"title": "…", "units": [{"id": "F1", "type": "implement", "title": "…", "text": "…", "verify": "…", `+
		`"eval": [], "manual": [], "touch": ["…"], "after": []}]}`)
	return p.String()
}

// Split is what the agent that divides a document is told.
type Split struct {
	Lines  []string
	Checks []string
	// Refusal says what was wrong with Last, its previous answer.
	Refusal, Last string
}

func (s Split) String() string {
	var numbered strings.Builder
	for i, line := range s.Lines {
		fmt.Fprintf(&numbered, "%d| %s\n", i+1, line)
	}
	var p page
	p.say("You are dividing a plan for the project in your working directory into units of work. Change nothing, and carry none of it out.")
	p.section("The plan, with its line numbers", fenced(numbered.String()))
	p.section("Run for every unit already", bullets("`%s`", s.Checks))
	if s.Refusal != "" {
		p.section("Your last answer was refused", s.Refusal+"\n\n"+fenced(s.Last))
	}
	p.section("Your answer", `List the units in the order in which they should run. Each should leave the project working.
A unit's builder gets its lines, and as context all lines that are in no unit. So put every line that orders work into a unit,
and leave background, criteria and file lists out.
- start, end: its first and last line. No two units share a line, and none starts or ends inside a code block.
- kind: implement, check (it may change nothing), review (of all work so far), or manual (only the owner can do it).
- after: the ids of the units that it needs. Units that need none can run side by side.
- verify: shell commands that pass once the unit is done, and need no server, network or person. Copy each from the plan exactly,
  or else set "proposed". The list may be empty.
One JSON object, as your last line:
{"units": [{"id": "S1", "title": "…", "start": 1, "end": 9, "kind": "implement", "after": [], `+
		`"verify": [{"command": "…", "proposed": false}]}]}`)
	return p.String()
}
