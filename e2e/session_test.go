//go:build e2e && linux

package e2e

import (
	"path/filepath"
	"testing"

	"oac-guard/e2e/model"
	"oac-guard/loop/proc"
)

// withPlugin installs the plugin as its user would.
func (m *machine) withPlugin() {
	m.must("oac-guard", "plugin", m.root+"/plugin")
	m.must("claude", "plugin", "marketplace", "add", m.root+"/plugin")
	m.must("claude", "plugin", "install", "oac-guard@oac-guard")
}

// session runs the client as a user's own, and gives its last message.
func (m *machine) session(id, prompt string) string {
	return m.must("claude", "-p", prompt, "--session-id", id, "--permission-mode", "acceptEdits", "--allowedTools=Bash")
}

const (
	firstSession  = "11111111-1111-4111-8111-111111111111"
	secondSession = "22222222-2222-4222-8222-222222222222"
)

func TestThePluginIsValid(t *testing.T) {
	m := newMachine(t)
	m.must("oac-guard", "plugin", m.root+"/plugin")
	m.must("claude", "plugin", "validate", "--strict", m.root+"/plugin")
	m.must("claude", "plugin", "validate", "--strict", m.root+"/plugin/.claude-plugin/plugin.json")
}

func TestWithoutTheProgramThePluginBlocksNothing(t *testing.T) {
	m := newMachine(t)
	m.script(model.Thread{Steps: []model.Step{model.Write("a.txt", "a"), model.Say("Done.")}})
	client, _ := proc.LookPath("claude", m.env)
	plugin, _ := filepath.Abs("../hooks/plugin")
	output := m.must("env", "PATH=/usr/bin:/bin", client, "-p", "Go.", "--plugin-dir", plugin, "--permission-mode", "acceptEdits",
		"--verbose", "--output-format", "stream-json")
	m.wantIn(output, "make install")
	if m.read("a.txt") != "a" {
		t.Error("the call was blocked")
	}
}

func TestNoEditComesBeforeApproval(t *testing.T) {
	m := newMachine(t)
	m.script(model.Thread{Steps: []model.Step{
		model.Write("a.txt", "a"), model.Write("PLAN.md", twoUnits), model.Bash("oac-guard start PLAN.md --here --yes"),
		model.Bash("echo a > a.txt"), model.Say("Done."),
	}})
	m.commit("README", "hello")
	m.withPlugin()
	m.wantIn(m.must("oac-guard", "doctor", "--offline"), "the plugin's denies")
	// Nobody is there to say yes to the host's prompt, and the model's --yes does not.
	m.session(firstSession, "/oac-guard:work write two files")
	m.wantRefused(true, false, true, true)
	m.wantIn(m.told(""), "workflow.approval", "guard.owner")
}

func TestASessionIsKeptAtItsPlan(t *testing.T) {
	m := newMachine(t)
	next, submit := model.Bash("oac-guard next"), model.Bash("oac-guard submit")
	m.script(reviewers(),
		model.Thread{Marker: "SECOND", Steps: []model.Step{model.Write("notes.txt", "mine"), model.Say("Stopped at once.")}},
		model.Thread{Marker: "FIRST", Steps: []model.Step{
			next, model.Write("a.txt", "a"), submit, model.Say("That will do."), next, model.Write("b.txt", "b"), submit, model.Say("Complete."),
		}})
	m.commit("PLAN.md", twoUnits)
	m.withPlugin()
	m.must("oac-guard", "start", "PLAN.md", "--here", "--yes", "--session", firstSession)
	m.wantIn(m.session(secondSession, "SECOND"), "Stopped at once.")
	m.wantIn(m.session(firstSession, "FIRST"), "Complete.")
	m.wantIn(m.told("FIRST"), "the plan is not done")
	m.wantStatus("run.state", `"complete"`)
	if files := m.must("git", "diff", "--name-only", "main", "oac/plan"); files != "a.txt\nb.txt\n" || m.read("notes.txt") != "mine" {
		t.Errorf("the branch changes:\n%s", files)
	}
}

func TestASessionWorksInItsHostsOwnSandbox(t *testing.T) {
	m := newMachine(t)
	m.needs("bwrap", "socat")
	m.script(reviewers(), model.Thread{Steps: []model.Step{
		model.Bash("oac-guard next"), model.Write("a.txt", "a"), model.Bash("oac-guard submit"), model.Say("Complete."),
	}})
	m.write(m.home+"/.claude/settings.json", `{"sandbox":{"enabled":true}}`)
	m.commitPlan("claude", "")
	m.withPlugin()
	m.must("oac-guard", "start", "PLAN.md", "--here", "--yes", "--session", firstSession)
	m.session(firstSession, "Go.")
	m.wantStatus("run.state", `"complete"`)
}

func TestTheGateTurnsBackASessionThatBreaksACheck(t *testing.T) {
	m := newMachine(t)
	m.script(model.Thread{Steps: []model.Step{
		model.Write("broken", "x"), model.Say("All done."), model.Bash("mv broken mended"), model.Say("Mended."),
	}})
	m.commit(".oac-guard/config.toml", `checks = ["test ! -e broken"]`)
	m.must("oac-guard", "init", "--gate", "--yes")
	m.wantIn(m.session(firstSession, "Go."), "Mended.")
	m.wantIn(m.told(""), "gate.check")
}
