package host

import "path/filepath"

var openCode = Host{
	Name:  "opencode",
	Title: "OpenCode",
	Files: Files{
		Folder:      ".opencode",
		Own:         openCodeFolder,
		Settings:    []string{"opencode.json", "opencode.jsonc", ".opencode/opencode.json*", ".opencode/plugin", ".opencode/plugins"},
		Standards:   ".opencode/context",
		SharesRoles: true,
	},
	Login: Login{
		Stores:    []string{".local/share/opencode/auth.json"},
		Variables: []string{"OPENCODE_CONFIG*", "OPENCODE_DISABLE_*", "OPENCODE_API_KEY", "ANTHROPIC_*", "OPENAI_*", "GEMINI_API_KEY", "OPENROUTER_*"},
	},
}

func openCodeFolder(getenv Getenv) string {
	return filepath.Join(getenv.folder("XDG_CONFIG_HOME", ".config"), "opencode")
}
