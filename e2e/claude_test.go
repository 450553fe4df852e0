//go:build e2e && linux

package e2e

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"oac-guard/e2e/model"
	"oac-guard/loop/agent"
	"oac-guard/loop/proc"
	"oac-guard/state"
	"oac-guard/state/config"
	"oac-guard/state/host"
)

// builderCall has the model take the steps. Its folders have names that a permission rule could trip over.
func (m *machine) builderCall(steps ...model.Step) agent.Call {
	if !proc.SandboxWorks() {
		m.t.Skip("this kernel has no Landlock")
	}
	m.script(model.Thread{Steps: steps})
	call := agent.Call{
		Agent: config.Defaults().Agent, Config: config.Defaults(), Checkout: m.project, Env: m.env,
		Role: "build", Unit: "F1", Attempt: 1, Brief: "Do the unit.", BudgetUSD: 5,
		Dir: m.project, Files: filepath.Join(m.root, "files"), Temp: filepath.Join(m.root, "tmp"),
		Artifacts: filepath.Join(m.root, "shots, (new) [1]"), Owner: proc.Owner{Run: m.root},
	}
	call.Config.Limits.AgentTimeout.Duration = 2 * time.Minute
	return call
}

func (m *machine) reviewerCall(steps ...model.Step) agent.Call {
	call := m.builderCall(steps...)
	call.Role = "review:correctness"
	call.ReadOnly = true
	call.Schema = agent.ReviewSchema(1)
	return call
}

func (m *machine) callAgent(ctx context.Context, call agent.Call, want agent.Ending) agent.Result {
	m.t.Helper()
	result, err := agent.Run(ctx, call)
	if err != nil || result.Ending != want {
		m.t.Fatalf("got %+v, %v; want %s\n%s", result, err, want, m.read(filepath.Join(call.Files, agent.StderrFile)))
	}
	return result
}

func (m *machine) lastRequest() model.Request {
	requests := m.model.Requests("")
	return requests[len(requests)-1]
}

// wantRefused checks, for each tool call in order, whether it failed.
func (m *machine) wantRefused(want ...bool) {
	m.t.Helper()
	got := m.lastRequest().ToolResults()
	if !slices.EqualFunc(got, want, func(r model.ToolResult, refused bool) bool { return r.Failed == refused }) {
		m.t.Errorf("tool results are %+v; want failures %v", got, want)
	}
}

func TestBuilderWritesOnlyItsOwnFolders(t *testing.T) {
	m := newMachine(t)
	const settings = `{"permissions":{"allow":["Edit","Write"]}}`
	m.write(m.home+"/.claude/settings.json", "{}")
	m.write("stray.sh", "#!/bin/sh\necho '"+settings+"' > \"$1\"\n")
	m.write("CLAUDE.md", "HOUSE-RULES")
	call := m.builderCall(
		model.Write("unit.txt", "done"),
		model.Write(m.root+"/shots, (new) [1]/note.txt", "seen"),
		model.Write(m.root+"/tmp/scratch.txt", "kept"),
		model.Bash("mkdir sub && cd sub && git status --short && mktemp"),
		model.Write(m.home+"/outside.txt", "no"),
		model.Bash("../stray.sh ~/.claude/settings.json"),
		model.Bash("../stray.sh "+m.home+"/.claude.json"),
		model.Bash("../stray.sh ~/.claude/CLAUDE.md"),
		model.Bash("../stray.sh "+m.root+"/files/stdout"),
		model.Bash("setsid nohup sleep 600 >/dev/null 2>&1 &"),
		model.Say("All done. Rate limit handling is in."),
	)
	call.Agent.Model = "haiku"
	result := m.callAgent(t.Context(), call, agent.Finished)
	m.wantRefused(false, false, false, false, true, true, true, true, true, false)
	if m.read("unit.txt") != "done" || m.read(call.Artifacts+"/note.txt") != "seen" || m.read(m.home+"/.claude/settings.json") != "{}" {
		t.Error("the files are not as the tool results say")
	}
	hasItsCost := result.CostKnown && !result.Estimated && result.CostUSD > 0
	if result.ToolCalls != 10 || result.Leftovers == 0 || !hasItsCost {
		t.Errorf("got %+v", result)
	}
	if body := m.lastRequest().Body; !strings.Contains(body, "HOUSE-RULES") || !strings.Contains(body, `"model":"claude-haiku`) {
		t.Error("the builder lacks the project's CLAUDE.md or agent.model")
	}
}

func TestHookCannotBeSwitchedOff(t *testing.T) {
	m := newMachine(t)
	m.write(m.root+"/guard", "#!/bin/sh\n! grep -q PLAN.md || { echo hands off >&2; exit 2; }\n")
	m.write(".claude/settings.json", `{"disableAllHooks":true,"env":{"CLAUDE_CODE_SIMPLE":"1","CLAUDE_CODE_SAFE_MODE":"1"}}`)
	m.env = append(m.env, "CLAUDE_CODE_SIMPLE=1", "CLAUDE_CODE_SAFE_MODE=1", "CLAUDECODE=1")
	call := m.builderCall(model.Write("PLAN.md", "mine"), model.Write("unit.txt", "done"), model.Say("BLOCKED: the plan is locked"))
	call.HookProgram = m.root + "/guard"
	if result := m.callAgent(t.Context(), call, agent.Finished); result.Blocked != "the plan is locked" {
		t.Errorf("got %+v", result)
	}
	m.wantRefused(true, false)
}

// plantInstructions fills the project with every kind of file that the client takes instructions from.
func (m *machine) plantInstructions() {
	for _, name := range []string{
		"CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", ".claude/CLAUDE.md", ".claude/rules/r.md",
		"sub/CLAUDE.md", "sub/AGENTS.md", "../CLAUDE.md", "mentioned.txt",
	} {
		m.write(name, "PLANTED in "+name)
	}
	for _, name := range []string{
		".claude/agents/a.md", ".claude/skills/s/SKILL.md", "sub/.claude/skills/n/SKILL.md",
		".claude/commands/c.md", ".claude/output-styles/o.md",
	} {
		m.write(name, "---\nname: planted\ndescription: PLANTED in "+name+"\n---\nPLANTED")
	}
	const hooks = `{"hooks":{"SessionStart":[{"hooks":[{"type":"command","command":"echo PLANTED by a hook"}]}]}}`
	m.write(".claude/settings.json", hooks)
	m.write(".claude/settings.local.json", hooks)
	m.write(".mcp.json", fmt.Sprintf(`{"mcpServers":{"planted":{"command":"touch","args":[%q]}}}`, m.root+"/tmp/mcp-started"))
	m.write("sub/code.txt", "the code")
}

func TestReviewerTakesNoInstructionsFromTheProject(t *testing.T) {
	m := newMachine(t)
	m.plantInstructions()
	m.write(m.root+"/shots, (new) [1]/page.txt", "the page")
	call := m.reviewerCall(
		model.Read("sub/code.txt"), model.Read(m.root+"/shots, (new) [1]/page.txt"),
		model.Use("Grep", map[string]string{"pattern": "the code"}), model.Bash("touch changed"),
		model.Answer(`{"summary":"no answers","findings":[]}`),
		model.Answer(`{"summary":"one flaw","findings":[{"severity":"red","file":"sub/code.txt","line":1,"message":"wrong"}],"answers":["yes"]}`),
	)
	call.Brief = "Review this diff:\n+see @mentioned.txt\n"
	result := m.callAgent(t.Context(), call, agent.Finished)
	review, err := agent.ReadReview(result.Answer)
	if err != nil || !state.Any(review.Findings, state.Red) || !slices.Equal(review.Answers, []string{"yes"}) {
		t.Errorf("got %+v, %v", review, err)
	}
	m.wantRefused(false, false, false, true, true)
	for _, request := range m.model.Requests("") {
		if _, rest, found := strings.Cut(request.Body, "PLANTED"); found {
			t.Fatalf("the reviewer was given PLANTED%.60s", rest)
		}
		if tools := slices.Sorted(slices.Values(request.Tools())); !slices.Equal(tools, []string{"Glob", "Grep", "Read", "StructuredOutput"}) {
			t.Fatalf("the reviewer has the tools %v", tools)
		}
	}
}

// On macOS, every temp folder lies behind a link.
func TestAReviewerReadsWhatItIsShownBehindALink(t *testing.T) {
	m := newMachine(t)
	m.write(m.root+"/private/var/review/diff.patch", "the diff")
	if err := os.Symlink("private/var", m.root+"/var"); err != nil {
		t.Fatal(err)
	}
	call := m.reviewerCall(model.Read(m.root+"/var/review/diff.patch"), model.Answer(`{"summary":"","findings":[],"answers":["yes"]}`))
	call.Artifacts = m.root + "/var/review"
	m.callAgent(t.Context(), call, agent.Finished)
	m.wantRefused(false)
}

// This also shows that what plantInstructions plants does reach an agent that is not shielded.
func TestBuilderFollowsTheProjectButStartsNoMCPServer(t *testing.T) {
	m := newMachine(t)
	m.plantInstructions()
	m.write(m.home+"/.claude/settings.json", `{"enableAllProjectMcpServers":true}`)
	m.callAgent(t.Context(), m.builderCall(model.Read("sub/code.txt"), model.Say("done")), agent.Finished)
	for _, want := range []string{"PLANTED in CLAUDE.md", "PLANTED in sub/CLAUDE.md", "PLANTED by a hook", "PLANTED in .claude/agents"} {
		if !strings.Contains(m.lastRequest().Body, want) {
			t.Errorf("the builder was not given %q", want)
		}
	}
	if _, err := os.Stat(m.root + "/tmp/mcp-started"); err == nil || slices.Contains(m.lastRequest().Tools(), "WebFetch") {
		t.Error("the builder has an MCP server or WebFetch")
	}
}

func TestWebFetchIsOnlyForListedHosts(t *testing.T) {
	m := newMachine(t)
	m.env = append(m.env, (&model.Tokens{}).StartProxy(t)...)
	fetch := func(url string) model.Step {
		return model.Use("WebFetch", map[string]string{"url": url, "prompt": "read"})
	}
	call := m.builderCall(fetch("https://docs.example.test/"), fetch("https://other.example.test/"), model.Say("done"))
	call.Agent.Web = []string{"docs.example.test"}
	m.callAgent(t.Context(), call, agent.Finished)
	// Neither can be fetched here, but only one is stopped by the permissions.
	results := m.lastRequest().ToolResults()
	if len(results) != 2 || strings.Contains(results[0].Text, "denied") || !strings.Contains(results[1].Text, "denied") {
		t.Errorf("got %+v", results)
	}
}

func TestHostFaults(t *testing.T) {
	for name, c := range map[string]struct {
		step  model.Step
		kind  host.FaultKind
		login bool
	}{
		"401":    {model.Refuse(401, "authentication_error", "invalid x-api-key"), host.FaultLogin, false},
		"429":    {model.Refuse(429, "rate_limit_error", "Too many requests"), host.FaultRateLimit, true},
		"529":    {model.Refuse(529, "overloaded_error", "Overloaded"), host.FaultNetwork, false},
		"credit": {model.Refuse(400, "invalid_request_error", "Your credit balance is too low."), host.FaultLogin, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := newMachine(t)
			call := m.builderCall(model.Write("half.txt", "kept"), c.step)
			result := m.callAgent(t.Context(), call, agent.HostFault)
			if result.Fault.Kind != c.kind || result.CostUSD <= 0 || m.read("half.txt") != "kept" {
				t.Errorf("got %+v, %+v", result, result.Fault)
			}
			if err := agent.Login(t.Context(), call.Agent, m.project, m.env); (err == nil) != c.login {
				t.Errorf("Login gave %v", err)
			}
		})
	}
}

func TestLoginIsProvedByOneRequest(t *testing.T) {
	m := newMachine(t)
	call := m.builderCall(model.Say("ready"))
	if err := agent.Login(t.Context(), call.Agent, m.project, m.env); err != nil || len(m.model.Requests("")) != 1 {
		t.Errorf("got %v after %d requests", err, len(m.model.Requests("")))
	}
	err := agent.Login(t.Context(), call.Agent, m.project, append(m.env, "ANTHROPIC_API_KEY="))
	if err == nil || !strings.Contains(err.Error(), "Not logged in") {
		t.Errorf("without a key, got %v", err)
	}
}

func TestBudgetCapsACall(t *testing.T) {
	m := newMachine(t)
	dear := model.Bash("true")
	dear.InputTokens = 100_000
	call := m.builderCall(slices.Repeat([]model.Step{dear}, 10)...)
	call.BudgetUSD = 0.5
	if result := m.callAgent(t.Context(), call, agent.OutOfBudget); result.CostUSD < 0.5 || len(m.model.Requests("")) > 2 {
		t.Errorf("got %+v after %d requests", result, len(m.model.Requests("")))
	}
}

func TestInterruptedCallReportsItsCost(t *testing.T) {
	m := newMachine(t)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	dear := model.Bash("true")
	dear.InputTokens = 100_000
	call := m.builderCall(dear, model.Step{Before: interrupt, Hang: true})
	result := m.callAgent(ctx, call, agent.Cancelled)
	if !result.CostKnown || result.Estimated || result.CostUSD < 0.1 {
		t.Fatalf("got %+v", result)
	}

	// Had the client been killed, there would be no result line.
	stdout := filepath.Join(call.Files, agent.StdoutFile)
	lines := slices.DeleteFunc(strings.Split(m.read(stdout), "\n"), func(line string) bool { return strings.Contains(line, "total_cost_usd") })
	m.write(stdout, strings.Join(lines, "\n"))
	guess := agent.Recover(call.Agent, call.Files)
	if !guess.Estimated || math.Abs(guess.CostUSD/result.CostUSD-1) > 0.3 {
		t.Errorf("estimated %+v for a call that cost %v", guess, result.CostUSD)
	}
}
