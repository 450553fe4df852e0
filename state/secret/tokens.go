package secret

import (
	"iter"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// tokenShape is one issuer's form of token: a fixed start, and then a body of random characters.
type tokenShape struct {
	kind, start string
	// shortest is the least length of the body, and extra what it may hold besides letters and digits.
	shortest int
	extra    string
	// common is set for a shape that honest code and tests are full of. It is masked, but proves no leak.
	common bool
}

var tokenShapes = []tokenShape{
	{kind: "an Anthropic key", start: "sk-ant-", shortest: 24, extra: "-_"},
	{kind: "an OpenAI key", start: "sk-proj-", shortest: 24, extra: "-_"},
	{kind: "an OpenAI key", start: "sk-", shortest: 40},
	{kind: "a GitHub token", start: "ghp_", shortest: 30},
	{kind: "a GitHub token", start: "gho_", shortest: 30},
	{kind: "a GitHub token", start: "ghu_", shortest: 30},
	{kind: "a GitHub token", start: "ghs_", shortest: 30},
	{kind: "a GitHub token", start: "ghr_", shortest: 30},
	{kind: "a GitHub token", start: "github_pat_", shortest: 30, extra: "_"},
	{kind: "a GitLab token", start: "glpat-", shortest: 20, extra: "-_"},
	{kind: "an AWS key", start: "AKIA", shortest: 16},
	{kind: "an AWS key", start: "ASIA", shortest: 16},
	{kind: "a Google key", start: "AIza", shortest: 30, extra: "-_"},
	{kind: "a Slack token", start: "xoxb-", shortest: 20, extra: "-"},
	{kind: "a Slack token", start: "xoxp-", shortest: 20, extra: "-"},
	{kind: "a Slack webhook", start: "hooks.slack.com/services/", shortest: 40, extra: "/"},
	{kind: "a Stripe key", start: "sk_live_", shortest: 16},
	{kind: "a Stripe key", start: "rk_live_", shortest: 16},
	{kind: "an npm token", start: "npm_", shortest: 30},
	{kind: "a PyPI token", start: "pypi-AgE", shortest: 40, extra: "-_"},
	{kind: "a Hugging Face token", start: "hf_", shortest: 34},
	{kind: "a Docker Hub token", start: "dckr_pat_", shortest: 24, extra: "-_"},
	{kind: "a DigitalOcean token", start: "dop_v1_", shortest: 40},
	{kind: "an age key", start: "AGE-SECRET-KEY-1", shortest: 40},
	{kind: "a Stripe test key", start: "sk_test_", shortest: 16, common: true},
	{kind: "a web token", start: "eyJhbGci", shortest: 30, extra: "-_.", common: true},
}

// Token is a token of a well-known shape, at text[Start:End].
type Token struct {
	// Kind is such as "a GitHub token".
	Kind       string
	Start, End int
}

// Tokens finds those in a text that an issuer would accept, to judge by their shape. Placeholders are left out.
func Tokens(text string) (tokens []Token) {
	for _, m := range matchesIn(text) {
		if !m.shape.common && !isPlaceholder(text[m.start+len(m.shape.start):m.end]) {
			tokens = append(tokens, Token{m.shape.kind, m.start, m.end})
		}
	}
	return tokens
}

// match is a piece of text that has a token's shape.
type match struct {
	shape      *tokenShape
	start, end int
}

// matchesIn lists them by their start. They may overlap.
func matchesIn(text string) (matches []match) {
	for start, end := range longWords(text) {
		for i := range tokenShapes {
			matches = append(matches, tokenShapes[i].find(text[:end], start)...)
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return a.start - b.start })
	return matches
}

// shortestToken is the length of an AWS key. No shape is shorter.
const shortestToken = 20

// longWords gives the start and end of each stretch that could hold a token. All that agents print goes through here,
// so it jumps ahead by a token's length and looks back, which leaves most of a text unread.
func longWords(text string) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		for from := 0; from+shortestToken <= len(text); {
			end := from + shortestToken
			start := end
			for start > from && fitsInToken(text[start-1]) {
				start--
			}
			if start > from {
				from = start
				continue
			}
			for end < len(text) && fitsInToken(text[end]) {
				end++
			}
			if !yield(start, end) {
				return
			}
			from = end
		}
	}
}

func fitsInToken(c byte) bool {
	return isAlphanumeric(c) || c == '-' || c == '_' || c == '.' || c == '/'
}

// isPlaceholder holds for the likes of AKIAIOSFODNN7EXAMPLE and ghp_xxxx….
func isPlaceholder(body string) bool {
	body = strings.ToLower(body)
	return strings.Contains(body, "example") || strings.Contains(body, "xxxxxx") || strings.Trim(body, body[:1]) == ""
}

func (s *tokenShape) find(text string, from int) (matches []match) {
	for {
		offset := strings.Index(text[from:], s.start)
		if offset < 0 {
			return matches
		}
		start := from + offset
		body := start + len(s.start)
		from = body
		if !startsWord(text, start) {
			continue
		}
		for from < len(text) && s.allows(text[from]) {
			from++
		}
		if from-body >= s.shortest && s.fits(text[body:from]) {
			matches = append(matches, match{s, start, from})
		}
	}
}

func (s *tokenShape) allows(c byte) bool {
	return isAlphanumeric(c) || strings.IndexByte(s.extra, c) >= 0
}

// fits tells a token from a long name with the same start, and from a piece of base64.
func (s *tokenShape) fits(body string) bool {
	if s.kind == "an AWS key" {
		return len(body) == s.shortest && body == strings.ToUpper(body)
	}
	return body != strings.ToLower(body) || slices.ContainsFunc([]byte(body), isDigit) || s.extra == ""
}

// startsWord also holds after an escape such as \n, as in a JSON string.
func startsWord(text string, at int) bool {
	if at == 0 || !isAlphanumeric(text[at-1]) {
		return true
	}
	return at >= 2 && text[at-2] == '\\'
}

func maskTokens(text string) string {
	matches := matchesIn(text)
	if len(matches) == 0 {
		return text
	}
	var masked strings.Builder
	kept := 0
	for _, m := range matches {
		if m.start >= kept {
			masked.WriteString(text[kept:m.start] + Masked)
		}
		kept = max(kept, m.end)
	}
	return masked.String() + text[kept:]
}

// privateKey fits a key in PEM form, with real or escaped line breaks. A header with no key after it does not fit.
var privateKey = sync.OnceValue(func() *regexp.Regexp {
	const (
		gap    = `(?:\s|\\+[rn])+`
		header = `-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----`
		line   = gap + `[A-Za-z0-9+/=]{16,}`
		rest   = `(?:` + gap + `[A-Za-z0-9+/=]*)*?-----END [A-Z ]*-----`
	)
	return regexp.MustCompile(header + `(?:` + line + `)+(?:` + rest + `)?`)
})

func maskKeys(text string) string {
	if !strings.Contains(text, "PRIVATE KEY") {
		return text
	}
	return privateKey().ReplaceAllLiteralString(text, Masked)
}

// IsUnfinishedKey reports whether whole lines are the header of a private key, and nothing but more of that key.
func IsUnfinishedKey(lines string) bool {
	header, body, _ := strings.Cut(lines, "\n")
	if !strings.HasSuffix(strings.TrimSpace(header), "-----") || !strings.Contains(header, "PRIVATE KEY") {
		return false
	}
	for line := range strings.Lines(body) {
		if strings.ContainsAny(strings.TrimSpace(line), " -") {
			return false
		}
	}
	return true
}
