package infer

import (
	"regexp"
	"strings"
	"sync"
)

// rule is a pattern, in any letter case, behind a cheap test, since most units match no rule.
// Rules are plain data until they are used, so that they cost the hook nothing.
type rule struct {
	// hints are pieces of text in lower case, with | between them. A match holds one of them.
	hints   string
	pattern string

	index       sync.Once
	hintsByByte [][]string
	compiled    *regexp.Regexp
	compile     sync.Once
}

func (r *rule) regexp() *regexp.Regexp {
	r.compile.Do(func() { r.compiled = regexp.MustCompile("(?i)" + r.pattern) })
	return r.compiled
}

// find gives the match, without the punctuation around it.
func (r *rule) find(text string) string {
	if r.hints != "" && !r.isHinted(text) {
		return ""
	}
	return strings.Trim(r.regexp().FindString(text), " \n.,;:+—–")
}

func (r *rule) isHinted(text string) bool {
	r.index.Do(r.indexHints)
	// One pass over the text, with no copy in lower case, keeps a huge plan quick.
	for i := range len(text) {
		for _, hint := range r.hintsByByte[lower(text[i])] {
			if len(text)-i >= len(hint) && strings.EqualFold(text[i:i+len(hint)], hint) {
				return true
			}
		}
	}
	return false
}

func (r *rule) indexHints() {
	r.hintsByByte = make([][]string, 256)
	for hint := range strings.SplitSeq(r.hints, "|") {
		r.hintsByByte[hint[0]] = append(r.hintsByByte[hint[0]], hint)
	}
}

func lower(b byte) byte {
	if b >= 'A' && b <= 'Z' {
		return b + 'a' - 'A'
	}
	return b
}

func (r *rule) matches(text string) bool { return r.find(text) != "" }

// "do not", "never", "only if"
var negation = rule{hints: "no|n't|n’t|never|without|avoid|if ", pattern: `\b(?:not|no|never|without|avoid|if)\b|n['’]t\b`}

// asked is find over several texts, less the matches that their sentence negates.
func (r *rule) asked(texts ...string) string {
	for _, text := range texts {
		found := r.find(text)
		if found == "" {
			continue
		}
		before, _, _ := strings.Cut(text, found)
		if !negation.matches(before[strings.LastIndexAny(before, ".;")+1:]) {
			return found
		}
	}
	return ""
}

// Pieces of the patterns.
const (
	// Where an imperative can stand.
	clause = `(?:^|[.;:,]\s+|\s(?:and|then|\+|—|–)\s+)`
	// Where a noun phrase ends.
	phraseEnd = `(?:\s*$|\s*[.,;:(—–+]|\s+(?:-|and|for|to|in|of|from|that|which|with|so|as|into|using|showing|at|on|under)\s)`
	// "Step 2:" before an order.
	stepNumber = `(?:step \d+\W+)?`
)
