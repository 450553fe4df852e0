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

// logins are the ways in which package managers' settings hold one. The first group of each is kept.
var logins = sync.OnceValue(func() (all []*regexp.Regexp) {
	for _, expression := range []string{
		// https://me:pw@host
		`(https?://)[^\s/@]+@`,
		// <password>pw</password>, and a header's <value>pw</value>
		`(?i)()<(?:password|passphrase|value)>[^<]*</\w+>`,
		// <add key="ClearTextPassword" value="pw" />
		`(?i)()<add key="\w*password"[^>]*>`,
		// //host/:_authToken=pw, npmAuthToken: pw
		`(?im)()^[^<\n]*` + loginWord + `[\w.-]*["']?[ \t]*[=: ][^<\n]*\n?`,
		// BUNDLE_GEMS__EXAMPLE__COM: "me:pw"
		`(?m)()^BUNDLE_[A-Z0-9]+(?:__[A-Z0-9_]*)?__(?:COM|ORG|NET|IO|DEV)\b.*\n?`,
	} {
		all = append(all, regexp.MustCompile(expression))
	}
	return all
})

// WithoutLogins gives a package manager's settings less the logins in them.
func WithoutLogins(settings string) string {
	for _, login := range logins() {
		settings = login.ReplaceAllString(settings, "${1}")
	}
	return settings
}
