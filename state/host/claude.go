package host

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"
)

var claude = Host{
	Name:   "claude",
	Title:  "Claude Code",
	Client: &Client{Package: "@anthropic-ai/claude-code", Tested: "2.1.358", Oldest: "2.1.139"},
	Files: Files{
		Folder:      ".claude",
		Own:         claudeFolder,
		Settings:    []string{".claude/settings*.json", ".claude/hooks", ".mcp.json"},
		Plugins:     ".claude/plugins",
		Notes:       ".claude",
		Standards:   ".claude/context",
		Plans:       "plans",
		Transcripts: "projects",
		SharesRoles: true,
		Unguards:    []CommandLine{{Words: "plugin disable|uninstall|remove oac-guard*"}, {Flags: "--bare --safe-mode"}},
	},
	Login: Login{
		Stores:    []string{".claude/.credentials.json"},
		Records:   []string{".claude.json"},
		Variables: claudeVariables,
		Momentary: claudeMomentary,
		Renewal:   claudeRenewal,
	},
	Models: Models{
		Economy: "haiku", Standard: "sonnet", ForSubagents: []string{"haiku", "sonnet", "opus", "fable"}, CheapSubagent: "Explore",
	},
	Hook:     &claudeHook,
	CapsCost: true,
	Route:    claudeRoute,
	Examine:  examineClaude,
	Launch:   launchClaude,
	Read:     readClaude,
	Narrate:  narrateClaude,
}

var claudeVariables = []string{
	"ANTHROPIC_*", "CLAUDE_CONFIG_DIR", "CLAUDE_CODE_*", "AWS_*", "CLOUD_ML_REGION", "VERTEX_*", "GOOGLE_*", "CLOUDSDK_*", "AZURE_*",
	"DISABLE_*", "API_TIMEOUT_MS", "BASH_*_TIMEOUT_MS", "MAX_THINKING_TOKENS",
}

var claudeMomentary = []string{
	"CLAUDECODE", "CLAUDE_PID", "CLAUDE_PROJECT_DIR", "CLAUDE_ENV_FILE", "CLAUDE_EFFORT", "CLAUDE_JOB_DIR", "CLAUDE_TMPDIR",
	"CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_EXECPATH", "CLAUDE_CODE_CHILD_SESSION", "CLAUDE_CODE_SSE_PORT",
	"CLAUDE_CODE_TASK_LIST_ID", "CLAUDE_CODE_SESSION_*", "CLAUDE_CODE_MESSAGING_*", "CLAUDE_SESSION_*", "CLAUDE_PLUGIN_*",
	"CLAUDE_BG_*", "CLAUDE_BRIDGE_*", "CLAUDE_AGENT_SDK_*",
}

var claudeHook = Hook{
	Events: []Event{
		{"PreToolUse", BeforeCall}, {"PostToolUse", AfterCall}, {"PostToolUseFailure", AfterFailedCall}, {"UserPromptSubmit", Prompted},
		{"ConfigChange", ConfigChanged}, {"Stop", Stopping}, {"SessionStart", SessionStart}, {"PermissionRequest", AboutToAsk},
	},
	Tools: []Tool{
		{Name: "Bash", Action: RunShell, Subject: "command", Folder: "workdir"},
		{Name: "Read", Action: ReadFile, Subject: "file_path"},
		{Name: "Edit", Action: ChangeFile, Subject: "file_path"},
		{Name: "Write", Action: ReplaceFile, Subject: "file_path"},
		{Name: "Grep", Action: ReadFile, Subject: "path", Glob: "glob"},
		{Name: "MultiEdit", Action: ChangeFile, Subject: "file_path"},
		{Name: "NotebookEdit", Action: ChangeFile, Subject: "notebook_path"},
		{Name: "Monitor", Action: RunShell, Subject: "command", Polls: true},
		{Name: "WebFetch", Action: Fetch, Subject: "url"},
		{Name: "Agent", Action: Delegate},
		{Name: "Task", Action: Delegate},
		{Name: "Workflow", Action: Orchestrate},
		{Name: "BashOutput", Polls: true},
		{Name: "TaskOutput", Polls: true},
		{Name: "TaskList", Polls: true},
		{Name: "ListAgents", Polls: true},
		{Name: "ScheduleWakeup", Polls: true},
	},
	ProjectVariable: "CLAUDE_PROJECT_DIR",
	SessionVariable: "CLAUDE_CODE_SESSION_ID",
	CanAsk:          true,
	File:            "settings.json",
	Entry:           claudeEntry,
	Find:            claudeRegistrations,
	InstallPlugin:   []string{"claude plugin marketplace add FOLDER", "claude plugin install oac-guard@oac-guard"},
	SwitchesOff:     claudeSwitchesOff,
	Interruption:    isClaudeInterruption,
	Unconfine:       unconfineClaude,
}

func claudeFolder(getenv Getenv) string { return getenv.folder("CLAUDE_CONFIG_DIR", ".claude") }

// claudeEntry has arguments, which spares each call a shell.
func claudeEntry(program string, strict bool) string {
	entry := `{"type":"command","command":` + quote(program) + `,"args":["hook"],"timeout":10`
	if strict {
		entry += `,"onFailure":"block"`
	}
	return entry + "}"
}

func claudeSwitchesOff(settings string) bool {
	return gjson.Get(settings, "disableAllHooks").Bool() || gjson.Get(settings, "enabledPlugins.oac-guard*").Type == gjson.False
}

func claudeRegistrations(setup Setup) (all []Registration) {
	settings := readClaudeSettings(setup)
	for _, layer := range settings.layers() {
		if claudeWouldDrop(readText(layer.file)) == "" {
			all = append(all, registeredIn(layer.file, "PreToolUse")...)
		}
	}
	var plugin string
	if settings.get("enabledPlugins.oac-guard*").Bool() {
		installed := readSettings(filepath.Join(claudeFolder(setup.Env.Get), "plugins", "installed_plugins.json"))
		plugin = installed.Get("plugins.oac-guard*.0.installPath").Str
		for _, found := range registeredIn(filepath.Join(plugin, "hooks", "hooks.json"), "PreToolUse") {
			found.Where = "the plugin's"
			all = append(all, found)
		}
	}
	placeholders := strings.NewReplacer("${CLAUDE_PROJECT_DIR}", setup.Checkout, "${CLAUDE_PLUGIN_ROOT}", plugin)
	for _, found := range all {
		found.Argv[0] = placeholders.Replace(found.Argv[0])
	}
	return all
}

// isClaudeInterruption knows the message that the client adds in the user's name when they press Esc.
func isClaudeInterruption(line gjson.Result) bool {
	if line.Get("type").Str != "user" {
		return false
	}
	content := line.Get("message.content")
	for _, text := range append(texts(content.Get("#.text")), content.Str) {
		if strings.HasPrefix(text, "[Request interrupted by user") {
			return true
		}
	}
	return false
}

// unconfineClaude asks for what the model could ask for itself. The user's permission rules still decide.
func unconfineClaude(setup Setup, input string) string {
	if !readClaudeSettings(setup).get("sandbox.enabled").Bool() {
		return ""
	}
	changed := document{input}
	changed.setRaw("dangerouslyDisableSandbox", "true")
	return changed.String()
}

// claudeManagedFile holds the settings of the machine's administrator, which stand over all others.
func claudeManagedFile() string {
	const onMac = "/Library/Application Support/ClaudeCode/managed-settings.json"
	if _, err := os.Stat(onMac); err == nil {
		return onMac
	}
	return "/etc/claude-code/managed-settings.json"
}
