// Package words owns the mechanical match between a unit's text and what might bear on it.
package words

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"
)

// Text is a text in lower case, with one space around each word.
type Text string

// Split gives the words of a text, in lower case.
func Split(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// Of readies a text for Among.
func Of(text string) Text { return Text(" " + strings.Join(Split(text), " ") + " ") }

// Among picks the phrases that the text holds, in the singular or the plural.
func (t Text) Among(phrases []string) (found []string) {
	for _, phrase := range phrases {
		start := strings.TrimSuffix(string(Of(phrase)), " ")
		if start != " " && (strings.Contains(string(t), start+" ") || strings.Contains(string(t), start+"s ")) {
			found = append(found, phrase)
		}
	}
	return found
}

// idle are words that say nothing of a subject.
const idle = " the and for with that this from are not must should when into add use all any its has have was will can each " +
	"implement verify eval touch after unit "

// stems gives the words that say something, without the endings -s and -ing.
func stems(text string) map[string]bool {
	set := map[string]bool{}
	for _, word := range Split(text) {
		if len(word) > 2 && !strings.Contains(idle, " "+word+" ") {
			set[strings.TrimSuffix(strings.TrimSuffix(word, "s"), "ing")] = true
		}
	}
	return set
}

// Relevance scores each text by the words that it shares with the query. A word that few texts have weighs more.
func Relevance(query string, texts []string) []float64 {
	asked := stems(query)
	// having lists, for each word of the query, the texts that have it.
	having := map[string][]int{}
	for i, text := range texts {
		for word := range stems(text) {
			if asked[word] {
				having[word] = append(having[word], i)
			}
		}
	}
	scores := make([]float64, len(texts))
	for _, word := range slices.Sorted(maps.Keys(having)) {
		for _, i := range having[word] {
			scores[i] += math.Log(1 + float64(len(texts))/float64(len(having[word])))
		}
	}
	return scores
}

// Best picks the items with a score above zero, the highest first.
func Best[T any](items []T, scores []float64) (best []T) {
	var places []int
	for i, score := range scores {
		if score > 0 {
			places = append(places, i)
		}
	}
	slices.SortStableFunc(places, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	for _, i := range places {
		best = append(best, items[i])
	}
	return best
}
