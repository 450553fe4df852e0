package host

var claude = Host{
	Name:  "claude",
	Title: "Claude Code",
	Files: Files{
		Folder:      ".claude",
		Own:         claudeFolder,
		Settings:    []string{".claude/settings*.json", ".claude/hooks", ".mcp.json"},
		Plugins:     ".claude/plugins",
		Notes:       ".claude",
		Standards:   ".claude/context",
		SharesRoles: true,
		Unguards:    []CommandLine{{Words: "plugin disable|uninstall|remove oac-guard*"}, {Flags: "--bare --safe-mode"}},
	},
	Login: Login{
		Stores: []string{".claude/.credentials.json"},
		Variables: []string{
			"ANTHROPIC_*", "CLAUDE_CONFIG_DIR", "CLAUDE_CODE_*", "AWS_*", "CLOUD_ML_REGION", "VERTEX_*", "GOOGLE_*", "CLOUDSDK_*", "AZURE_*",
			"DISABLE_*", "API_TIMEOUT_MS", "BASH_*_TIMEOUT_MS", "MAX_THINKING_TOKENS",
		},
		Momentary: []string{
			"CLAUDECODE", "CLAUDE_PID", "CLAUDE_PROJECT_DIR", "CLAUDE_ENV_FILE", "CLAUDE_EFFORT", "CLAUDE_JOB_DIR", "CLAUDE_TMPDIR",
			"CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_EXECPATH", "CLAUDE_CODE_CHILD_SESSION", "CLAUDE_CODE_SSE_PORT",
			"CLAUDE_CODE_TASK_LIST_ID", "CLAUDE_CODE_SESSION_*", "CLAUDE_CODE_MESSAGING_*", "CLAUDE_SESSION_*", "CLAUDE_PLUGIN_*",
			"CLAUDE_BG_*", "CLAUDE_BRIDGE_*", "CLAUDE_AGENT_SDK_*",
		},
	},
}

func claudeFolder(getenv Getenv) string { return getenv.folder("CLAUDE_CONFIG_DIR", ".claude") }
