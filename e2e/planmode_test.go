//go:build e2e && linux

package e2e

import (
	"bufio"
	"fmt"
	"os/exec"
	"regexp"
	"testing"

	"github.com/tidwall/gjson"

	"oac-guard/e2e/model"
	"oac-guard/loop/proc"
)

const planModePlan = "# Two files\n\n## Context\n\nWe lack them.\n\n## Changes\n\n### 1. Write a.txt\n\nWith an a.\n\n" +
	"### 2. Write b.txt\n\nWith a b.\n\n## Verification\n\n- [ ] Both are there\n"

// attended runs one turn of a session whose user says yes to each of the client's prompts.
func (m *machine) attended(prompt string, args ...string) {
	m.t.Helper()
	path, _ := proc.LookPath("claude", m.env)
	client := exec.CommandContext(m.t.Context(), path, append(args, "-p", "--verbose",
		"--input-format", "stream-json", "--output-format", "stream-json", "--permission-prompt-tool", "stdio")...)
	client.Dir = m.project
	client.Env = m.env
	in, _ := client.StdinPipe()
	out, _ := client.StdoutPipe()
	if err := client.Start(); err != nil {
		m.t.Fatal(err)
	}
	fmt.Fprintf(in, `{"type":"user","message":{"role":"user","content":%q}}`+"\n", prompt)
	lines := bufio.NewScanner(out)
	lines.Buffer(nil, 16<<20)
	for lines.Scan() {
		switch event := gjson.Parse(lines.Text()); event.Get("type").Str {
		case "control_request":
			const yes = `{"type":"control_response","response":{"subtype":"success","request_id":%s,` +
				`"response":{"behavior":"allow","updatedInput":%s}}}` + "\n"
			fmt.Fprintf(in, yes, event.Get("request_id").Raw, event.Get("request.input").Raw)
		case "result":
			_ = in.Close()
		}
	}
	if err := client.Wait(); err != nil {
		m.t.Fatal(err)
	}
}

// planInPlanMode has the client write a plan where it chooses to, and the user accept it. The threads script what follows.
func (m *machine) planInPlanMode(threads ...model.Thread) (path string) {
	m.commit("README", "hello")
	// The client makes the file's name up, so the model has to hear it before it can write there.
	m.script(model.Thread{Marker: "PLANNING", Steps: []model.Step{model.Say("Let me think.")}})
	m.attended("PLANNING", "--session-id", firstSession, "--permission-mode", "plan")
	path = regexp.MustCompile(`/[\w/.-]+/plans/[\w-]+\.md`).FindString(m.told("PLANNING"))
	steps := []model.Step{model.Write(path, planModePlan), model.Use("ExitPlanMode", map[string]string{}), model.Say("Accepted.")}
	m.script(append([]model.Thread{{Marker: "PLANNING", Steps: steps}}, threads...)...)
	m.attended("Go on.", "--resume", firstSession, "--permission-mode", "plan")
	m.wantIn(m.told("PLANNING"), "User has approved your plan")
	return path
}

func TestAPlanFromPlanModeRunsToItsEnd(t *testing.T) {
	m := newMachine(t)
	path := m.planInPlanMode(reviewers(), builder("1", model.Write("a.txt", "a")), builder("2", model.Write("b.txt", "b")))
	m.wantIn(m.must("oac-guard", "run", "--yes"), path)
	m.wantStatus("[run.state,units.#.title]", `["complete",["Write a.txt","Write b.txt"]]`)
	m.wantIn(m.told("The unit: 2"), "We lack them")
	m.wantIn(m.told("reviewer of the work"), "Both are there")
	if m.read(path) != planModePlan {
		t.Error("the plan was rewritten")
	}
}

func TestThePluginsLoopTakesThePlanJustAccepted(t *testing.T) {
	m := newMachine(t)
	next := model.Bash("oac-guard next")
	submit := model.Bash("oac-guard submit")
	m.planInPlanMode(reviewers(), model.Thread{Marker: "PLANNING", Steps: []model.Step{
		model.Bash("oac-guard start --here --yes"),
		next, model.Write("a.txt", "a"), submit, next, model.Write("b.txt", "b"), submit, model.Say("Complete."),
	}})
	m.write("PLAN.md", "- [ ] Another plan\n")
	m.withPlugin()
	m.attended("/oac-guard:loop", "--resume", firstSession, "--permission-mode", "acceptEdits")
	m.wantStatus("[run.state,units.#.title]", `["complete",["Write a.txt","Write b.txt"]]`)
}
