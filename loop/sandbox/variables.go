package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"oac-guard/state/host"
	"oac-guard/state/secret"
)

// withhold drops the variables that look secret, and that the child was not handed.
func (o *owner) withhold(env []string, child Child) (kept []string) {
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		switch {
		// What oac-guard itself has set for the child, such as a client's settings, is meant for it.
		case !slices.Contains(o.env, entry), !o.withholds(name, value, child):
			kept = append(kept, entry)
		case strings.HasPrefix(name, "GIT_CONFIG_VALUE_"):
			// Git does not start if one of these is missing.
			kept = append(kept, name+"=")
		}
	}
	return kept
}

func (o *owner) withholds(name, value string, child Child) bool {
	if !secret.IsVariable(name, value) {
		return false
	}
	if host.Among(strings.ReplaceAll(name, "/", "_"), slices.Concat(secret.Proxies, o.variables, child.Login.Variables)) {
		return false
	}
	return !child.Setup || !o.isForRegistries(name)
}

// isForRegistries also holds for a variable that the owner's settings for a package manager refer to.
func (o *owner) isForRegistries(name string) bool {
	if host.Among(strings.ReplaceAll(name, "/", "_"), secret.ForRegistries.Variables) {
		return true
	}
	settings := o.registrySettings
	for _, file := range []string{".npmrc", ".yarnrc", ".yarnrc.yml", "bunfig.toml", "nuget.config", "Pipfile", "requirements.txt"} {
		text, _ := os.ReadFile(filepath.Join(o.checkout, file)) // Most projects have none.
		settings += string(text)
	}
	for _, start := range []string{"${", "${env.", "$", "%"} {
		if strings.Contains(settings, start+name) {
			return true
		}
	}
	return false
}
