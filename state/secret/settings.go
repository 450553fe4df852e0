package secret

import (
	"regexp"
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

const loginWord = `(?:token|passw(?:or)?d|passphrase|secret|_auth|authident|apikey)`

// loginPatterns are the ways in which package managers' settings hold a login. The first group of each is kept.
type loginPatterns struct{ inXML, inLines []*regexp.Regexp }

var logins = sync.OnceValue(func() loginPatterns {
	// https://me:pw@host
	inAddress := regexp.MustCompile(`(https?://)[^\s/@]+@`)
	return loginPatterns{
		inXML: []*regexp.Regexp{
			inAddress,
			// <password>pw</password>, and a header's <value>pw</value>
			regexp.MustCompile(`(?i)()<(?:password|passphrase|value)>[^<]*</\w+>`),
			// <add key="ClearTextPassword" value="pw" />
			regexp.MustCompile(`(?i)()<add key="\w*password"[^>]*>`),
		},
		inLines: []*regexp.Regexp{
			inAddress,
			// //host/:_authToken=pw, npmAuthToken: pw
			regexp.MustCompile(`(?im)()^.*` + loginWord + `[\w.-]*["']?[=: ].*\n?`),
			// BUNDLE_GEMS__EXAMPLE__COM: "me:pw"
			regexp.MustCompile(`(?m)()^BUNDLE_\w*__(?:COM|ORG|NET|IO|DEV)\b.*\n?`),
		},
	}
})

// WithoutLogins gives a package manager's settings less the logins in them.
func WithoutLogins(settings string) string {
	patterns := logins().inLines
	if strings.HasPrefix(strings.TrimLeft(settings, "\ufeff \t\r\n"), "<") {
		patterns = logins().inXML
	}
	for _, login := range patterns {
		settings = login.ReplaceAllString(settings, "${1}")
	}
	return settings
}
