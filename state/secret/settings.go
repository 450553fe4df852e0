package secret

import (
	"strings"
	"sync"
)

// Assignments reads a file such as .env as far as it can, and gives each variable as NAME=value.
func Assignments(text string) (variables []string) {
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		name, value, assigns := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "export "), "=")
		if !assigns || strings.HasPrefix(name, "#") {
			continue
		}
		value = strings.TrimSpace(value)
		if strings.IndexAny(value, `'"`) == 0 {
			value, _, _ = strings.Cut(value[1:], value[:1])
		} else {
			value, _, _ = strings.Cut(value, " #")
		}
		// One that is worked out from others is not the secret itself.
		if !strings.HasPrefix(value, "$") {
			variables = append(variables, strings.TrimSpace(name)+"="+strings.TrimSpace(value))
		}
	}
	return variables
}

// loginWords end the name of a setting that holds a login.
var loginWords = []string{"token", "password", "passwd", "passphrase", "secret", "_auth", "authident", "authorization", "apikey"}

// loginShapes are the ways in which settings hold a login. The first group of each is kept.
type loginShapes struct{ inXML, inLines []shape }

var logins = sync.OnceValue(func() loginShapes {
	// https://me:pw@host
	inAddress := newShape(`(https?://)[^\s/@]+@`, "http")
	return loginShapes{
		inXML: []shape{
			inAddress,
			// <password>pw</password>, and a header's <value>pw</value>
			newShape(`(?i)()<(?:password|passphrase|value)>[^<]*</\w+>`, "<pass", "<value"),
			// <add key="ClearTextPassword" value="pw" />
			newShape(`(?i)()<add key="\w*password"[^>]*>`, "password"),
		},
		inLines: []shape{
			inAddress,
			// //host/:_authToken=pw, npmAuthToken: pw
			newShape(`(?im)()^.*(?:`+strings.Join(loginWords, "|")+`)[\w.-]*["']?[=: ].*\n?`, loginWords...),
			// BUNDLE_GEMS__EXAMPLE__COM: "me:pw"
			newShape(`(?m)()^BUNDLE_\w*__(?:COM|ORG|NET|IO|DEV)\b.*\n?`, "bundle_"),
			// gpgsign = true is no login, but without the key it would fail every commit that a test makes.
			newShape(`(?im)()^[ \t]*gpgsign\b.*\n?`, "gpgsign"),
		},
	}
})

// WithoutLogins gives the settings of git or a package manager less the logins in them.
func WithoutLogins(settings string) string {
	shapes := logins().inLines
	if strings.HasPrefix(strings.TrimLeft(settings, "\ufeff \t\r\n"), "<") {
		shapes = logins().inXML
	}
	return replaceShapes(shapes, settings, "${1}")
}

// WithoutVariables gives a shell's start-up file less the lines that set a variable which is to be dropped.
func WithoutVariables(script string, drop func(name, value string) bool) string {
	var kept strings.Builder
	for line := range strings.Lines(script) {
		for _, variable := range Assignments(line) {
			name, value, _ := strings.Cut(variable, "=")
			isWhole := strings.Count(line, `"`)%2 == 0 && strings.Count(line, "'")%2 == 0
			if isWhole && !strings.ContainsAny(name, " \t[(") && drop(name, value) {
				line = ":\n" // A block must not end up empty.
			}
		}
		kept.WriteString(line)
	}
	return kept.String()
}
