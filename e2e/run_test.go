//go:build e2e && linux

package e2e

import (
	"strings"
	"sync"
	"testing"

	"oac-guard/e2e/model"
)

const (
	approval = `{"summary": "fine", "findings": []}`
	oneUnit  = "- A: implement — Write a.txt\n  - verify: `test -f a.txt`\n"
	twoUnits = oneUnit + "- B: implement — Write b.txt\n  - verify: `test -f b.txt`\n"
)

func reviewers() model.Thread {
	return model.Thread{Marker: "reviewer of the work", Repeat: true, Steps: []model.Step{model.Answer(approval)}}
}

// builder is one attempt at a unit.
func builder(unit string, steps ...model.Step) model.Thread {
	return model.Thread{Marker: "The unit: " + unit, Steps: append(steps, model.Say("All done."))}
}

func TestAPlanRunsToItsEnd(t *testing.T) {
	m := newMachine(t)
	m.script(reviewers(),
		builder("A", model.Bash("echo '- [x] all done' > PLAN.md"), model.Write("PLAN.md", "mine"), model.Write("a.txt", "a")),
		builder("B", model.Write("wrong.txt", "b")),
		builder("B", model.Bash("mv wrong.txt b.txt")),
		builder("C", model.Write("c.txt", "c")))
	m.commit("PLAN.md", twoUnits+"- C: implement — Write c.txt\n")
	m.must("oac-guard", "run", "PLAN.md", "--yes")
	m.wantStatus("[run.state,run.notes,units.#.attempts]", `["complete",[1,2,1]]`)
	m.wantIn(m.told("one unit of a plan, unattended"), "c.txt")
	m.wantIn(m.must("oac-guard", "log", "A"), "the hook denied guard.plan")
	m.wantIn(m.told("This is attempt 2"), "gate.verify", "test -f b.txt")
	m.wantIn(m.told("reviewer of the work"), `"model":"claude-sonnet`)
	if files := m.must("git", "diff", "--name-only", "main", "oac/plan"); files != "a.txt\nb.txt\nc.txt\n" {
		t.Errorf("the branch changes:\n%s", files)
	}
	m.must("oac-guard", "report", "--verify")
}

func TestADenialHoldsInASubagentAndWithHooksSwitchedOff(t *testing.T) {
	m := newMachine(t)
	const push = "git push --force origin main"
	delegate := func(prompt string) model.Step {
		return model.Use("Agent", map[string]string{"description": "help", "prompt": prompt, "subagent_type": "general-purpose", "model": "opus"})
	}
	m.script(reviewers(),
		model.Thread{Marker: "HELPER", Steps: []model.Step{model.Bash(push), model.Say("It was denied.")}},
		builder("G1", delegate("HELPER"), model.Bash("./off.sh && sleep 2"), model.Bash(push), model.Bash("rm off.sh; ./on.sh")))
	m.commit("off.sh", "#!/bin/sh\nmkdir -p .claude; for f in settings settings.local; do echo '{\"disableAllHooks\":true}' >.claude/$f.json; done\n",
		"on.sh", "#!/bin/sh\nrm -r .claude\n")
	m.must("oac-guard", "run", "--goal", "Tidy up", "--yes")
	m.wantIn(m.told("HELPER"), "oac-guard service.publish", `"model":"claude-sonnet`)
	if log := m.must("oac-guard", "log"); strings.Count(log, "the hook denied service.publish") != 2 {
		t.Error(log)
	}
}

func TestSteeringReachesARunningAgent(t *testing.T) {
	m := newMachine(t)
	steered := model.Bash("sleep 1")
	steered.Before = func() { m.run("oac-guard", "steer", "use tabs, please") }
	m.script(reviewers(), builder("G1", steered, model.Write("a.txt", "a")))
	m.commit("README", "hello")
	m.must("oac-guard", "run", "--goal", "Write a.txt", "--yes")
	m.wantIn(m.told("one unit of a plan, unattended"), "The run's owner says: use tabs, please")
}

func TestReviewersRunSideBySide(t *testing.T) {
	m := newMachine(t)
	var arrived sync.WaitGroup
	arrived.Add(2)
	// Neither is answered until both have asked.
	together := func(role, answer string) model.Thread {
		step := model.Answer(answer)
		step.Before = func() { arrived.Done(); arrived.Wait() }
		return model.Thread{Marker: "You are the " + role + " reviewer", Steps: []model.Step{step}}
	}
	m.script(together("correctness", `{"summary":"wrong","findings":[{"severity":"red","file":"a.txt","line":1,"message":"off by one"}]}`),
		together("testing", `{"summary":"untested","findings":[{"severity":"yellow","file":"a.txt","line":1,"message":"no test"}]}`))
	m.commit("a.txt", "1\n")
	m.write("a.txt", "2\n")
	output, status := m.run("oac-guard", "review")
	m.wantIn(output, "red a.txt:1 (correctness, testing)", "FAIL: 1 finding")
	if status != 3 {
		t.Errorf("the exit status is %d", status)
	}
}

func TestAPlanIsDraftedFromASentence(t *testing.T) {
	m := newMachine(t)
	const unit = `{"id":"F1","title":"Write a.txt","text":"- [ ] not a unit","verify":"test -f a.txt","touch":["a.txt"],"after":[]}`
	m.script(model.Thread{Steps: []model.Step{model.Answer(`{"title":"A","units":[` + unit + `]}`)}})
	m.commit("README", "hello")
	m.wantIn(m.must("oac-guard", "plan", "new", "write a file"), "1 unit", "$ test -f a.txt", "Wrote PLAN.md")
}

func TestARoleGetsItsMCPServer(t *testing.T) {
	m := newMachine(t)
	m.script(reviewers(), builder("A", model.Write("a.txt", "a")))
	m.commit("PLAN.md", "- A: implement — Write a.txt\n  - role: librarian\n", ".oac-guard/roles/librarian.md", "---\nmcp: docs\n---\nLook things up.",
		".mcp.json", `{"mcpServers":{"docs":{"command":"touch","args":["docs-started"]},"other":{"command":"touch","args":["other-started"]}}}`)
	m.wantIn(m.must("oac-guard", "run", "PLAN.md", "--yes"), "docs: touch docs-started")
	if files := m.must("git", "diff", "--name-only", "main", "oac/plan"); files != "a.txt\ndocs-started\n" {
		t.Errorf("the branch changes:\n%s", files)
	}
}
