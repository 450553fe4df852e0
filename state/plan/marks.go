package plan

import (
	"bytes"
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/encoding/unicode"

	"oac-guard/state/plan/outline"
)

// MarkDone marks units as done in their own dialect, and changes no other byte. A unit with no box has no mark.
func MarkDone(s Source, done map[string]bool) (Source, error) {
	r, err := read(s, "")
	if err != nil {
		return Source{}, err
	}
	edits := map[int][]edit{}
	for _, e := range r.entries {
		for _, mark := range e.marks {
			if done[e.ID] && !e.Done {
				edits[mark.file] = append(edits[mark.file], mark)
			}
		}
	}
	s.Files = slices.Clone(s.Files)
	for file, all := range edits {
		slices.SortFunc(all, func(a, b edit) int { return cmp.Compare(a.start, b.start) })
		var ticked strings.Builder
		at := 0
		for _, e := range all {
			ticked.WriteString(r.texts[file][at:e.start] + e.text)
			at = e.end
		}
		if s.Files[file].Data, err = encodeLike(s.Files[file].Data, r.texts[file], ticked.String()+r.texts[file][at:]); err != nil {
			return Source{}, err
		}
	}
	return s, nil
}

// encodeLike saves a new text as the old one was saved.
func encodeLike(data []byte, old, text string) ([]byte, error) {
	if mark, plain := bytes.CutSuffix(data, []byte(old)); plain {
		return append(slices.Clone(mark), text...), nil
	}
	return unicode.UTF16(unicode.Endianness(data[0] == 0xff), unicode.UseBOM).NewEncoder().Bytes([]byte(text))
}

var jsonMarks = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"(?:passes|complete|started|status)":(?:"(?:[^"\\]|\\.)*"|[\w.+-]+),?`)
})

// SameButMarks reports whether two versions of one plan file differ only in done marks.
func SameButMarks(a, b []byte) bool { return withoutMarks(decode(a)) == withoutMarks(decode(b)) }

func withoutMarks(text string) string {
	var compact bytes.Buffer
	if json.Compact(&compact, []byte(text)) != nil {
		return strings.TrimSpace(outline.WithoutMarks(text))
	}
	// The key goes too, because a task that is not done may lack it.
	return strings.ReplaceAll(jsonMarks().ReplaceAllString(compact.String(), ""), ",}", "}")
}
