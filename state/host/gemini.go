package host

import "path/filepath"

var gemini = Host{
	Name:  "gemini",
	Title: "Gemini CLI",
	Files: Files{
		Folder:   ".gemini",
		Own:      geminiFolder,
		Settings: []string{".gemini/settings.json", ".gemini/hooks", ".gemini/policies"},
	},
	Login: Login{
		Stores:    []string{".gemini/oauth_creds.json", ".gemini/gemini-credentials.json"},
		Variables: []string{"GEMINI_API_KEY*", "GEMINI_CLI_HOME", "GEMINI_MODEL", "GEMINI_FORCE_*", "GOOGLE_*", "CLOUDSDK_*"},
	},
}

func geminiFolder(getenv Getenv) string {
	return filepath.Join(getenv.folder("GEMINI_CLI_HOME", ""), ".gemini")
}
