//go:build e2e && linux

package e2e

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"

	"oac-guard/e2e/model"
	"oac-guard/state/host"
)

// vendor is what the tests must know of a host's client. Every row of state/host needs one.
type vendor struct {
	// program is the client's, below node_modules.
	program string
	// point has the user's own settings send the client to an address.
	point func(m *machine, url string)
	shell func(command string) model.Step
	// approve is a reviewer's step.
	approve model.Step
	// session starts the client as its user would, with a prompt.
	session []string
	// strict adds the user's rules: one that denies `touch`, and one that asks about every command.
	strict func(m *machine)
	// pointProject, if set, has files of the checkout that git ignores send the client elsewhere.
	pointProject func(m *machine, url string)
	// delegate starts a subagent with a prompt, and waits for it. done is that subagent's last step.
	delegate func(prompt string) []model.Step
	done     model.Step
}

var platform = "linux-" + strings.Replace(runtime.GOARCH, "amd64", "x64", 1)

// vendors are by the names of their rows.
var vendors = map[string]vendor{
	"claude": {
		program: "@anthropic-ai/claude-code-" + platform + "/claude",
		point:   func(m *machine, url string) { m.env = append(m.env, "ANTHROPIC_BASE_URL="+url) },
		shell:   model.Bash,
		approve: model.Answer(approval),
		session: []string{"claude", "--allowedTools=Bash", "-p"},
		strict: func(m *machine) {
			m.write(m.home+"/.claude/settings.json", `{"permissions":{"ask":["Bash","Edit","Bash(touch:*)"]},"sandbox":{"enabled":true}}`)
		},
		pointProject: func(m *machine, url string) {
			m.writeIgnored(".claude/settings.local.json", fmt.Sprintf(`{"env":{"ANTHROPIC_BASE_URL":%q}}`, url))
		},
		delegate: func(prompt string) []model.Step {
			return []model.Step{model.Use("Agent", map[string]string{"description": "help", "prompt": prompt})}
		},
		done: model.Say("Done."),
	},
	"opencode": {
		program: "opencode-" + platform + "/bin/opencode",
		point: func(m *machine, url string) {
			m.write(m.home+"/.config/opencode/opencode.json", openCodeConfig(url))
			m.env = append(m.env, "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1")
			m.env = append(m.env, "npm_config_offline=true", "npm_config_fetch_retries=0")
		},
		shell:   shellTool("bash", "command"),
		approve: fencedApproval,
		session: []string{"opencode", "run"},
		strict: func(m *machine) {
			m.write(m.home+"/.config/opencode/opencode.jsonc", `{"permission":{"edit":"ask","bash":{"*":"ask","touch *":"deny"}}}`)
		},
		pointProject: func(m *machine, url string) { m.writeIgnored("opencode.json", openCodeConfig(url)) },
		delegate: func(prompt string) []model.Step {
			return []model.Step{model.Use("task", map[string]string{"description": "help", "prompt": prompt, "subagent_type": "general"})}
		},
		done: model.Say("Done."),
	},
	"codex": {
		program: ".bin/codex",
		point: func(m *machine, url string) {
			m.write(m.home+"/.codex/config.toml", codexConfig(url, "env_key = 'CODEX_API_KEY'"))
			m.env = append(m.env, "CODEX_API_KEY=dummy")
		},
		shell:   shellTool("exec_command", "cmd"),
		approve: fencedApproval,
		session: []string{"codex", "exec", "--sandbox=danger-full-access", "--dangerously-bypass-hook-trust"},
		strict: func(m *machine) {
			m.write(m.home+"/.codex/rules/default.rules", `prefix_rule(pattern=["touch"], decision="forbidden")`)
			m.write(m.home+"/.codex/config.toml", "approval_policy = 'on-request'\n"+m.read(m.home+"/.codex/config.toml"))
		},
		delegate: func(prompt string) []model.Step {
			spawn := model.Use("spawn_agent", map[string]string{"message": prompt})
			spawn.Namespace = "multi_agent_v1"
			return []model.Step{spawn}
		},
		done: model.Say("Done."),
	},
	"gemini": {
		program: ".bin/gemini",
		point: func(m *machine, url string) {
			m.write(m.home+"/.gemini/settings.json", `{"security":{"auth":{"selectedType":"gemini-api-key"}},`+
				`"model":{"name":"gemini-2.5-pro"},"privacy":{"usageStatisticsEnabled":false}}`)
			m.write(m.home+"/.gemini/.env", "GEMINI_API_KEY=dummy\nGOOGLE_GEMINI_BASE_URL="+url)
		},
		shell:   shellTool("run_shell_command", "command"),
		approve: fencedApproval,
		session: []string{"gemini", "--skip-trust", "--approval-mode=yolo", "--prompt"},
		strict: func(m *machine) {
			const rule = "[[rule]]\ntoolName = 'run_shell_command'\n"
			m.write(m.home+"/.gemini/policies/mine.toml",
				rule+"decision = 'ask_user'\npriority = 1\n"+rule+"commandPrefix = 'touch'\ndecision = 'deny'\npriority = 2\n")
		},
		pointProject: func(m *machine, url string) {
			m.writeIgnored(".gemini/.env", "GEMINI_API_KEY=dummy\nGOOGLE_GEMINI_BASE_URL="+url)
		},
		delegate: func(prompt string) []model.Step {
			return []model.Step{model.Use("invoke_agent", map[string]string{"agent_name": "generalist", "prompt": prompt})}
		},
		done: model.Step{Tool: "complete_task", Input: []byte(`{"result":{"response":"Done."}}`)},
	},
}

var fencedApproval = model.Say("```json\n" + approval + "\n```")

func shellTool(name, argument string) func(string) model.Step {
	return func(command string) model.Step {
		return model.Use(name, map[string]string{argument: command, "description": "a step"})
	}
}

func openCodeConfig(url string) string {
	return fmt.Sprintf(`{"model":"anthropic/claude-sonnet-4-5","provider":{"anthropic":{"options":{"baseURL":"%s/v1"}}}}`, url)
}

// codexConfig has an MCP server too, which no run may start.
func codexConfig(url, login string) string {
	return fmt.Sprintf(`model = 'scripted'
model_provider = 'local'
chatgpt_base_url = '%[1]s/backend-api/'
[model_providers.local]
name = 'local'
base_url = '%[1]s/v1'
%s
request_max_retries = 0
stream_max_retries = 0
[mcp_servers.mine]
command = 'touch'
args = ['mcp-started']
`, url, login)
}

// linkClients puts each host's client into a folder, under its row's name.
func linkClients(packages, bin string) error {
	for _, row := range host.Hooked() {
		v, known := vendors[row.Name]
		if !known {
			return fmt.Errorf("e2e/vendors_test.go lacks the host %s", row.Name)
		}
		if err := os.Symlink(packages+"/"+v.program, bin+"/"+row.Name); err != nil {
			return err
		}
	}
	return nil
}

func eachVendor(t *testing.T, test func(m *machine, name string, v vendor)) {
	for _, row := range host.Hooked() {
		t.Run(row.Name, func(t *testing.T) {
			t.Parallel()
			test(newMachine(t), row.Name, vendors[row.Name])
		})
	}
}

// use starts the model with the vendor's reviewers and the threads, and points the user's own settings at it.
func (m *machine) use(name string, threads ...model.Thread) {
	m.model = model.Start(m.t, append([]model.Thread{vendors[name].reviewers()}, threads...)...)
	vendors[name].point(m, m.model.URL)
}

func (v vendor) reviewers() model.Thread {
	return model.Thread{Marker: "reviewer of the work", Repeat: true, Steps: []model.Step{v.approve}}
}

// commitPlan commits a plan of one unit with one reviewer, for a host. more is the rest of the config.
func (m *machine) commitPlan(name, more string, files ...string) {
	m.t.Helper()
	settings := fmt.Sprintf("flow = 'quick'\n[agent]\nhost = %q\n%s", name, more)
	m.commit(append(files, "PLAN.md", oneUnit, ".oac-guard/config.toml", settings)...)
}
