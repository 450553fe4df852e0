package host

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Getenv gives the value of a variable, as os.Getenv does.
type Getenv func(name string) string

// folder is the variable's value, or else a path below the home folder.
func (getenv Getenv) folder(variable, usual string) string {
	if moved := getenv(variable); filepath.IsAbs(moved) {
		return moved
	}
	return filepath.Join("/", getenv("HOME"), usual)
}

// Env is an environment, as os.Environ gives it. Of two entries with one name, the later counts.
type Env []string

// Get gives the value of a variable.
func (env Env) Get(name string) string {
	value, _ := env.lookUp(name)
	return value
}

func (env Env) lookUp(name string) (value string, found bool) {
	for _, entry := range slices.Backward(env) {
		if value, found := strings.CutPrefix(entry, name+"="); found {
			return value, true
		}
	}
	return "", false
}

func (env Env) has(name string) bool {
	_, found := env.lookUp(name)
	return found
}

// isOn reads a switch.
func (env Env) isOn(name string) bool {
	return slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(env.Get(name)))
}

func (env Env) names() (names []string) {
	for _, entry := range env {
		name, _, _ := strings.Cut(entry, "=")
		names = append(names, name)
	}
	return names
}

// with is a copy that has more entries.
func (env Env) with(entries ...string) Env { return slices.Concat(env, entries) }

// only is a copy that has just the variables which match one of the patterns.
func (env Env) only(patterns ...string) Env { return env.filter(patterns, true) }

// without is a copy that lacks those.
func (env Env) without(patterns ...string) Env { return env.filter(patterns, false) }

func (env Env) filter(patterns []string, wanted bool) (kept Env) {
	for i, name := range env.names() {
		if Among(name, patterns) == wanted {
			kept = append(kept, env[i])
		}
	}
	return kept
}

// Among reports whether one of the patterns matches a variable's name.
func Among(name string, patterns []string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, name) // The table's patterns are valid.
		return matched
	})
}

// networkVariables decide how any client reaches its provider.
var networkVariables = []string{"*_PROXY", "*_proxy", "NODE_EXTRA_CA_CERTS", "NODE_TLS_*", "SSL_CERT_*"}

// parseDotEnv reads lines of NAME=value, which may start with "export", quote the value, or end with a comment.
func parseDotEnv(text string) (env Env) {
	for line := range strings.Lines(text) {
		line = strings.TrimPrefix(strings.TrimSpace(line), "export ")
		split := strings.IndexAny(line, "=:")
		if split < 1 || line[0] == '#' {
			continue
		}
		env = append(env, strings.TrimSpace(line[:split])+"="+dotEnvValue(strings.TrimSpace(line[split+1:])))
	}
	return env
}

func dotEnvValue(text string) string {
	for _, quote := range []string{`"`, `'`, "`"} {
		if rest, quoted := strings.CutPrefix(text, quote); quoted {
			value, _, _ := strings.Cut(rest, quote)
			return value
		}
	}
	value, _, _ := strings.Cut(text, "#")
	return strings.TrimSpace(value)
}
