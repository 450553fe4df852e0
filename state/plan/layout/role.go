package layout

import (
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"oac-guard/state/plan/infer"
)

// Role is what a heading says of the text below it. Where a heading has the words of two, the later role wins.
type Role uint8

// The roles. Words only weigh the readings: a plan in a language that has none here is read by its structure alone.
const (
	NoRole     Role = iota
	Work            // "Implementation steps"
	Order           // "Implementation order", which tells the work again in short
	Files           // "Files to modify"
	Background      // "Context", "Risks"
	Tests           // "Tests", which are to be written
	Checking        // "Verification"
	// Below this line, a box is never a unit.
	Criteria      // "Definition of done"
	LeftOut       // "Out of scope"
	EveryCheck    // ralphex's commands, which every unit must pass
	ClosingChecks // commands that must pass at the end
	// Sisyphus ends its tasks with a wave of reviews, whose boxes are units.
	ClosingWave
)

// HoldsNoUnits reports whether the boxes under such a heading describe the result, or what is left out.
func (r Role) HoldsNoUnits() bool { return r >= Criteria && r <= EveryCheck }

// isAside reports whether a list under such a heading is unlikely to be the work.
func (r Role) isAside() bool { return r >= Background && r < ClosingWave }

// phrase is an entry of roleWords.
type phrase struct {
	text  string
	role  Role
	opens bool
}

// vocabulary is roleWords, ready for looking up. Scripts without spaces are searched as text.
type vocabulary struct {
	spaced     map[string]phrase
	unspaced   []phrase
	qualifiers map[string]bool
	steps      map[string]stepWord
}

var words = sync.OnceValue(func() *vocabulary {
	v := &vocabulary{spaced: map[string]phrase{}, qualifiers: map[string]bool{}, steps: map[string]stepWord{}}
	for _, row := range roleWords {
		for _, text := range entriesOf(row.words) {
			entry := phrase{text, row.role, row.opens}
			if strings.ContainsFunc(text, isUnspaced) {
				v.unspaced = append(v.unspaced, entry)
			} else {
				v.spaced[text] = entry
			}
		}
	}
	for _, word := range entriesOf(qualifierWords) {
		v.qualifiers[word] = true
	}
	for kind, list := range stepWords {
		for _, word := range entriesOf(list) {
			v.steps[word] = stepWord(kind)
		}
	}
	return v
})

func entriesOf(list string) (entries []string) {
	for entry := range strings.SplitSeq(list, ",") {
		entries = append(entries, strings.TrimSpace(entry))
	}
	return slices.DeleteFunc(entries, func(entry string) bool { return entry == "" })
}

func isUnspaced(r rune) bool {
	return r >= 0x2e80 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul)
}

// roleOf gives a heading's role. exact is set if the heading says nothing else, as "Risks and decisions" does and
// "Risk scoring" does not.
func roleOf(heading string) (role Role, exact bool) {
	const longestPhrase, shortHeading = 4, 5
	v := words()
	parts := wordsOf(heading)
	opening := 0
	for opening < len(parts)-1 && v.qualifiers[parts[opening]] {
		opening++
	}
	// known counts the words, from the first on, that are all in the vocabulary.
	known := 0
	for from := range min(len(parts), shortHeading) {
		if from == known && v.qualifiers[parts[from]] {
			known++
		}
		for to := from + 1; to <= min(len(parts), from+longestPhrase); to++ {
			entry := v.lookUp(strings.Join(parts[from:to], " "))
			if entry.role != NoRole && from <= known {
				known = max(known, to)
			}
			if from <= opening || (!entry.opens && len(parts) <= shortHeading) {
				role = max(role, entry.role)
			}
		}
	}
	if role == NoRole && strings.ContainsFunc(heading, isUnspaced) {
		return unspacedRole(strings.Join(parts, ""))
	}
	return role, role != NoRole && known == len(parts)
}

func (v *vocabulary) lookUp(text string) phrase {
	if entry, found := v.spaced[text]; found {
		return entry
	}
	return v.spaced[strings.TrimSuffix(text, "s")]
}

func unspacedRole(heading string) (role Role, exact bool) {
	const shortHeading = 12
	if utf8.RuneCountInString(heading) > shortHeading {
		return NoRole, false
	}
	rest := heading
	for _, entry := range words().unspaced {
		at := strings.Index(heading, entry.text)
		if at == 0 || (at > 0 && !entry.opens) {
			role = max(role, entry.role)
			rest = strings.Replace(rest, entry.text, "", 1)
		}
	}
	return role, rest == ""
}

// wordsOf gives a heading's words in lower case, without numbers, code and a closing remark in brackets.
func wordsOf(heading string) []string {
	const longest = 100
	heading = heading[:min(len(heading), longest)]
	if at := strings.IndexAny(heading, "(（`"); at > 0 {
		heading = heading[:at]
	} else if at == 0 && heading[0] == '`' {
		return nil
	}
	return strings.FieldsFunc(strings.ToLower(heading), func(r rune) bool { return !unicode.IsLetter(r) })
}

// RoleOfLabel gives the role of a line that only names the list below it, as "**Acceptance criteria:**" and "<tasks>" do.
func RoleOfLabel(text string) Role {
	const longest = 80
	if len(text) > longest {
		return NoRole
	}
	bare := strings.TrimRight(text, "*_ ")
	announces := strings.HasSuffix(bare, ":") || strings.HasSuffix(bare, "：")
	isBold := strings.HasPrefix(text, "**") && strings.HasSuffix(text, "**")
	isTag := strings.HasPrefix(text, "<") && strings.HasSuffix(text, ">") && !strings.Contains(text, "/")
	if !announces && !isBold && !isTag {
		if strings.Count(text, " ") > 2 || !strings.Contains(strings.ToLower(text), "criteria") {
			return NoRole
		}
	}
	if role, exact := roleOf(text); exact {
		return role
	}
	return NoRole
}

// NamesChecks reports whether a title says no more than "Verification" does.
func NamesChecks(title string) bool {
	const longest = 40
	if len(title) > longest || infer.OrdersChange(title) {
		return false
	}
	role, exact := roleOf(title)
	return exact && (role == Checking || role == Criteria)
}
