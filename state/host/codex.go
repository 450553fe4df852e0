package host

var codex = Host{
	Name:  "codex",
	Title: "Codex",
	Files: Files{
		Folder:   ".codex",
		Own:      codexFolder,
		Settings: []string{".codex/config.toml", ".codex/hooks*", ".codex/rules"},
	},
	Login: Login{
		Stores:    []string{".codex/auth.json"},
		Variables: []string{"CODEX_HOME", "CODEX_API_KEY", "CODEX_CA_CERTIFICATE", "CODEX_*_URL_OVERRIDE", "OPENAI_*"},
	},
}

func codexFolder(getenv Getenv) string { return getenv.folder("CODEX_HOME", ".codex") }
