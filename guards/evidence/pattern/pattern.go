// Package pattern owns regular expressions that are constants, and so cost nothing until they are used.
package pattern

import (
	"regexp"
	"strings"
	"sync"
)

// Lazy is the source of a regular expression in which ^ and $ match at each line. The empty one matches nothing.
type Lazy string

// never is an expression that no text matches.
const never = `[^\x00-\x{10FFFF}]`

var compiled sync.Map

// Any matches what one of its parts matches. It lets a long expression be written as short ones, each with an example.
func Any(parts ...Lazy) Lazy {
	sources := make([]string, len(parts))
	for i, part := range parts {
		sources[i] = "(?:" + string(part) + ")"
	}
	return Lazy(strings.Join(sources, "|"))
}

// Re compiles the expression on first use.
func (l Lazy) Re() *regexp.Regexp {
	if l == "" {
		l = never
	}
	re, ok := compiled.Load(l)
	if !ok {
		re, _ = compiled.LoadOrStore(l, regexp.MustCompile("(?m)"+string(l)))
	}
	return re.(*regexp.Regexp)
}

// In reports whether the text holds a match.
func (l Lazy) In(text string) bool { return l.Re().MatchString(text) }

// All lists the matches in the text.
func (l Lazy) All(text string) []string { return l.Re().FindAllString(text, -1) }

// Count is the number of matches in the text.
func (l Lazy) Count(text string) int { return len(l.Re().FindAllStringIndex(text, -1)) }

// Captures lists the first group of each match.
func (l Lazy) Captures(text string) (found []string) {
	for _, match := range l.Re().FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}
