//go:build e2e && linux

package e2e

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	"oac-guard/e2e/model"
	"oac-guard/loop/proc"
)

// terminal is a program's screen and keyboard, in a tmux server of the test's own.
type terminal struct {
	machine *machine
	socket  string
}

func (m *machine) openTerminal(command ...string) terminal {
	term := terminal{machine: m, socket: m.root + "/tmux"}
	m.env = append(m.env, "LANG=C.UTF-8")
	term.tmux(append([]string{"-f", "/dev/null", "new-session", "-d", "-x", "80", "-y", "80"}, command...)...)
	m.t.Cleanup(func() {
		// The test's context has ended by now.
		tmux, _ := proc.LookPath("tmux", m.env)
		_ = exec.Command(tmux, "-S", term.socket, "kill-server").Run()
	})
	return term
}

func (term terminal) tmux(args ...string) string {
	term.machine.t.Helper()
	return term.machine.must("tmux", append([]string{"-S", term.socket}, args...)...)
}

// await gives the screen once it shows the text, wherever its lines are broken.
func (term terminal) await(text string) (screen string) {
	term.machine.t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(200 * time.Millisecond) {
		screen = term.tmux("capture-pane", "-p", "-S", "-")
		// A dialog has a bar before each of its lines.
		if flowing := strings.Join(strings.Fields(strings.ReplaceAll(screen, "│", "")), " "); strings.Contains(flowing, text) {
			return flowing
		}
	}
	term.machine.t.Fatalf("the screen never showed %q:\n%s", text, screen)
	return ""
}

func (term terminal) enter(line string) {
	term.tmux("send-keys", "-l", line)
	term.await(line)
	term.tmux("send-keys", "Enter")
}

// press repeats a key until the screen shows the text. A dialog ignores keys for a moment after it opens.
func (term terminal) press(key, untilShown string) {
	term.machine.t.Helper()
	for range 30 {
		term.tmux("send-keys", key)
		time.Sleep(2 * time.Second)
		if strings.Contains(term.tmux("capture-pane", "-p", "-S", "-"), untilShown) {
			return
		}
	}
	term.await(untilShown)
}

func TestASessionInATerminal(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.needs("tmux")
	working := make(chan struct{})
	m.script(reviewers(), model.Thread{Steps: []model.Step{
		model.Bash("oac-guard start PLAN.md --here --yes"), model.Say("That will do."),
		model.Bash("oac-guard next"), {Before: func() { close(working) }, Hang: true},
		model.Say("It is noon."),
		model.Bash("oac-guard next"), model.Write("a.txt", "a"), model.Say("Nearly there."),
		model.Bash("oac-guard submit"), model.Say("The unit is done."),
	}})
	// A plan whose list is long must not push the rest out of the prompt.
	plan := oneUnit
	for n := range 30 {
		plan += fmt.Sprintf("- D%d: implement — One of many more units\n  - verify: `test -f a.txt -o -f %[1]d`\n", n)
	}
	m.commit("PLAN.md", plan)
	m.write(m.home+"/.claude.json", fmt.Sprintf(`{"hasCompletedOnboarding":true,"theme":"dark",`+
		`"customApiKeyResponses":{"approved":["dummy"]},"projects":{%q:{"hasTrustDialogAccepted":true}}}`, m.project))
	m.withPlugin()
	m.env = append(m.env, "CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION=false")
	term := m.openTerminal("claude", "--permission-mode=acceptEdits", "--allowedTools=Bash", "--", "Run the plan.")

	// Bash is allowed and the model said --yes, yet the user is asked, and sees what they would approve.
	m.wantIn(term.await("Do you want to proceed?"), "a yes approves this run", "Write a.txt", "$ test -f a.txt", "Limits", "billed to")
	if _, status := m.run("oac-guard", "status"); status == 0 {
		t.Fatal("the run began before the user's yes")
	}
	term.press("Enter", "That will do.")

	// The model's stop is turned back, with the way out.
	m.wantIn(term.await("the plan is not done"), "interrupting the session")
	select {
	case <-working:
	case <-time.After(2 * time.Minute):
		t.Fatal("the session did not go on")
	}

	// After an interruption, the session may stop.
	term.press("Escape", "Interrupted")
	term.enter("What time is it?")
	term.await("waits since you interrupted it")
	m.wantStatus("units.0.status", `"running"`)

	// Once it has asked for work again, it is held to the plan again.
	term.enter("Go on with the plan.")
	term.await("The unit is done.")
	m.wantStatus("units.0.status", `"done"`)
}
