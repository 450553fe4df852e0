package shell

import (
	"slices"
	"strings"
)

// Unknown stands in a word for text that only running the script would tell.
const Unknown = "\x00"

// Word is one argument after expansion, or the text that flows through a pipe.
type Word struct {
	Text      string
	Glob      bool         // Text is a pattern
	Found     *Search      // the word stands for what find prints, and Text is where it searches
	Processes *ProcessList // the word stands for the ids of processes
	Unseen    bool         // the text was downloaded or decoded, so nobody has read it
}

var (
	unknown = Word{Text: Unknown}
	unseen  = Word{Text: Unknown, Unseen: true}
)

// Known reports whether all of the word's text is known.
func (w Word) Known() bool { return !strings.Contains(w.Text, Unknown) }

func (w Word) isEmpty() bool { return w == Word{} }

// Words makes plain words of a text that has spaces between them.
func Words(text string) []Word {
	var words []Word
	for field := range strings.FieldsSeq(text) {
		words = append(words, Word{Text: field})
	}
	return words
}

// Texts lists the words' texts.
func Texts(words []Word) []string {
	texts := make([]string, len(words))
	for i, word := range words {
		texts[i] = word.Text
	}
	return texts
}

// Join puts words together as one text, with a separator between. What holds of a part holds of the whole.
func Join(words []Word, separator string) Word {
	if len(words) == 1 {
		return words[0]
	}
	whole := Word{Text: strings.Join(Texts(words), separator)}
	for _, part := range words {
		whole.Glob = whole.Glob || part.Glob
		whole.Unseen = whole.Unseen || part.Unseen
		if part.Found != nil {
			whole.Found = part.Found
		}
		if part.Processes != nil {
			whole.Processes = part.Processes
		}
	}
	return whole
}

// Path is where a word leads from the folder dir. It is not cleaned, since ".." may follow a link.
func Path(dir, word string) string {
	if strings.HasPrefix(word, "/") || strings.HasPrefix(word, Unknown) {
		return word
	}
	return dir + "/" + word
}

// cutAt splits words around the first that is one of the marks.
func cutAt(words []Word, marks string) (before, after []Word, found bool) {
	at := slices.IndexFunc(words, func(word Word) bool { return among(word.Text, marks) })
	if at < 0 {
		return words, nil, false
	}
	return words[:at], words[at+1:], true
}

// firstIs reports whether the words start with one of those in a list.
func firstIs(words []Word, list string) bool {
	return len(words) > 0 && among(words[0].Text, list)
}

// dropLeading leaves out the words at the start that are in a list.
func dropLeading(words []Word, list string) []Word {
	for firstIs(words, list) {
		words = words[1:]
	}
	return words
}

func isPattern(text string) bool {
	hasClass := strings.Contains(text, "[") && strings.Contains(text, "]")
	return hasClass || strings.ContainsAny(text, "*?")
}
