package guards

import (
	"path"
	"slices"
	"strings"

	"oac-guard/guards/facts"
	"oac-guard/state/secret"
)

const (
	maxEnvFile  = 64 << 10
	digits      = "0123456789"
	nameLetters = "abcdefghijklmnopqrstuvwxyz_" + digits
	plainValues = "true false yes no on off development test production debug info localhost"
)

// showsOnlyPlainSettings tries a search such as "grep PORT .env". It is true only if the search finds something, and
// every line that it may find is plainly no secret: a port, a switch or an address on this machine.
func showsOnlyPlainSettings(file string, patterns []string) bool {
	if !path.IsAbs(file) || !secret.IsEnvFile(path.Base(file)) {
		return false
	}
	names := namesIn(strings.ToLower(strings.Join(patterns, "|")))
	text, err := facts.ReadFile(file, maxEnvFile)
	if err != nil {
		return false
	}
	found := false
	for line := range strings.Lines(strings.ToLower(string(text))) {
		if !slices.ContainsFunc(names, func(name string) bool { return strings.Contains(line, name) }) {
			continue
		}
		if !isPlainSetting(line) {
			return false
		}
		found = true
	}
	return found
}

// namesIn gives "port" and "host" for "^(port|host)=". For a pattern that is more than names it gives none.
func namesIn(pattern string) (names []string) {
	for choice := range strings.SplitSeq(strings.ReplaceAll(pattern, `\|`, "|"), "|") {
		name := strings.TrimRight(strings.TrimLeft(choice, "^("), ")=")
		if name == "" || strings.Trim(name, nameLetters) != "" {
			return nil
		}
		names = append(names, name)
	}
	return names
}

func isPlainSetting(line string) bool {
	name, value, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "export "), "=")
	value = strings.Trim(value, `"'`)
	if strings.Trim(name, nameLetters) != "" || secret.IsVariable(strings.ToUpper(name), value) {
		return false
	}
	isPort := strings.HasSuffix(name, "port") && strings.Trim(value, digits) == ""
	return isPort || among(value, plainValues+" 0 1") || isLocalAddress(value)
}

// isLocalAddress is true of "http://localhost:3000/api", with no login, query or long path that could hold a token.
func isLocalAddress(value string) bool {
	const longestPath = 8
	_, rest, _ := strings.Cut(value, "://")
	hostAndPort, urlPath, _ := strings.Cut(rest, "/")
	host, port, _ := strings.Cut(hostAndPort, ":")
	return among(host, "localhost 127.0.0.1") && strings.Trim(port, digits) == "" && len(urlPath) <= longestPath
}
