package config

import (
	"strings"
	"testing"
)

func TestChains(t *testing.T) {
	const codex = "[[agent.fallback]]\nhost = 'codex'\nmodel = 'large'\n"
	for name, c := range map[string]struct{ user, project, builders, readers string }{
		"another model":               {"", "[[agent.fallback]]\nmodel = 'sonnet'\n", "claude; claude (sonnet)", "claude; claude (sonnet)"},
		"the user's":                  {codex, "", "claude; codex (large)", "claude; codex (large)"},
		"the project's replaces it":   {codex + codex, "[[agent.fallback]]\nhost = 'gemini'\n", "claude; gemini", "claude; gemini"},
		"the project switches it off": {codex, "[agent]\nfallback = []\n", "claude", "claude"},
		"another vendor reviews":      {codex, "[reviewer]\nhost = 'gemini'\n", "claude; codex (large)", "gemini"},
		"the reviewers' own":          {codex, "[[reviewer.fallback]]\nhost = 'gemini'\n", "claude; codex (large)", "claude; gemini"},
		"one that is the first":       {codex, "[agent]\nhost = 'codex'\nmodel = 'large'\n", "codex (large)", "codex (large)"},
	} {
		settings, err := Files{User: []byte(c.user), Project: []byte(c.project)}.Parse()
		if err != nil || names(settings.Builders()) != c.builders || names(settings.Readers()) != c.readers {
			t.Errorf("%s: got %q and %q, %v", name, names(settings.Builders()), names(settings.Readers()), err)
		}
	}
}

func names(agents []Agent) string {
	var all []string
	for _, a := range agents {
		all = append(all, a.Name())
	}
	return strings.Join(all, "; ")
}

func TestAWrongFallbackIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		"[[agent.fallback]]\nhost = 'command'\n":                            "agent.fallback.command is empty",
		"[[reviewer.fallback]]\nhost = 'nobody'\n":                          "reviewer.fallback.host",
		"[[agent.fallback]]\ncommand = ['a']\n":                             "has a command, but no host",
		"[[agent.fallback]]\n[[agent.fallback.fallback]]\nhost = 'codex'\n": "a fallback of its own",
		"[[agent.fallback]]\nhots = 'codex'\n":                              "unknown key",
	} {
		if _, err := (Files{Project: []byte(text)}).Parse(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v", text, err)
		}
	}
}
