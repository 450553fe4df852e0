package brief

import "strings"

// Bounds, in bytes, on what earlier builders pass on.
const (
	maxLastWords = 1200
	maxKnowledge = 3000
	// leastKnowledge is given however long the rest of the brief is.
	leastKnowledge = 1200
)

// lastWords keeps the end, where a builder says how far it got.
func (p *page) lastWords(words string) {
	if len(words) > maxLastWords {
		words = "[…] " + strings.ToValidUTF8(words[len(words)-maxLastWords:], "")
	}
	if words != "" {
		p.section("What the last builder of this unit said", fenced(words))
	}
}

// knowledge tells of the work around the unit, in the room that the brief has left.
func (p *page) knowledge(b Build) {
	room := min(max(wholeBrief-leastForStandards-p.Len(), leastKnowledge), maxKnowledge)
	tips := bulletsWithin(room/2, b.Tips)
	room -= len(tips)
	earlier := bulletsWithin(room*2/3, b.Earlier)
	room -= len(earlier)
	p.section("Notes from earlier builders, which nobody has checked", tips)
	p.section("Done lately, and in which files", earlier)
	p.section("Still to come, and not yours to do", bulletsWithin(room, b.ToCome))
}

// bulletsWithin lists the first items, for as long as they fit.
func bulletsWithin(room int, items []string) string {
	var list page
	for _, item := range items {
		if list.Len()+len(item) > room {
			break
		}
		list.say("- %s", item)
	}
	return list.String()
}
