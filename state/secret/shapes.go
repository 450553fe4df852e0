package secret

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A shape finds one kind of likely secret. Its first group is the text to keep before the mask, its second the text after.
type shape struct {
	// cues are in lower case. Without one of them in the text, the pattern is not even compiled.
	cues    []string
	pattern func() *regexp.Regexp
}

func newShape(expression string, cues ...string) shape {
	return shape{cues, sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })}
}

const (
	// anyValue is a word, or a text in quotes.
	anyValue = `(?:"[^"\n]+"|'[^'\n]+'|[^\s"'&;,]+)`
	// label ends the name of a secret.
	label = `(?:secret|token|passw(?:or)?d|passphrase|(?:api|access|private)[_-]?key|credentials?|_key|_pwd|_pass|_auth)`
	// sameCommand is more of a command's words.
	sameCommand = `\b[^\n|;&]*`
)

var shapes = sync.OnceValue(func() []shape {
	labels := []string{"secret", "token", "passw", "passphrase", "_pass", "key", "credential", "_pwd", "_auth"}
	return []shape{
		// A private key, also one that was cut short
		newShape(`(?s)()-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END [A-Z ]*-----|$)`, "private key"),
		// postgres://me:pw@host
		newShape(`(://[^\s/:@]*:)[^\s/]+(@)`, "://"),
		// Authorization: Basic abcdef
		newShape(`(?i)((?:authorization["']?: *["']?(?:\w+ +)?|bearer +))[\w.~+/=-]{6,}`, "authorization", "bearer"),
		// password=pw, "token": "pw"
		newShape(`(?i)(`+label+`(?:=|["'] *: *| += +))`+anyValue, labels...),
		// token: abc123456. Without a digit it is likely to be prose.
		newShape(`(?i)(`+label+`: +)[\w+/=.-]*[0-9][\w+/=.-]{3,}`, labels...),
		// --password pw
		newShape(`(?i)(--[\w-]*`+label+` +)`+anyValue, labels...),
		// curl -u me:pw
		newShape(`(\bcurl\b.* (?:-u|--user)[ =]?["']?[^\s:]+:)[^\s"']+`, "curl"),
		// mysql -ppw
		newShape(`(\b(?:mysql|mariadb)\w*`+sameCommand+` -p)`+anyValue, "mysql", "mariadb"),
		// docker login -p pw
		newShape(`(\b(?:sshpass|login)`+sameCommand+`? -p ?)`+anyValue, "sshpass", "login"),
		// redis-cli -a pw
		newShape(`(\bredis-cli`+sameCommand+` -a )`+anyValue, "redis-cli"),
		// What starts like a token, and is too short to be sure of
		newShape(`()\b(?:sk-|gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|AIza)[\w-]{16,}`,
			"sk-", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "xox", "aiza"),
		// A web token
		newShape(`()\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*`, "eyj"),
	}
})

// MaskShapes replaces what looks like a secret: keys, tokens, and passwords in addresses, flags and assignments.
// It also hits harmless text, so it suits what people read, and not what a program parses.
func MaskShapes(text string) string {
	return maskTokens(replaceShapes(shapes(), text, "${1}"+Masked+"${2}"))
}

func replaceShapes(shapes []shape, text, template string) string {
	lower := strings.ToLower(text)
	for _, shape := range shapes {
		if slices.ContainsFunc(shape.cues, func(cue string) bool { return strings.Contains(lower, cue) }) {
			text = shape.pattern().ReplaceAllString(text, template)
		}
	}
	return text
}
