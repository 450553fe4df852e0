package evidence

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
)

// line is one line of a change. A removed line has the number of the new line that now stands in its place.
type line struct {
	number int
	text   string
}

// lines are those that the change adds and removes. A binary file has none.
func (c Change) lines() (added, removed []line) {
	if bytes.IndexByte(c.New, 0) >= 0 || bytes.IndexByte(c.Old, 0) >= 0 {
		return nil, nil
	}
	number := 0
	for text := range strings.Lines(string(diff.Diff("old", c.Old, "new", c.New))) {
		next := line{number, strings.TrimRight(text[1:], "\r\n")}
		switch {
		case text[0] == '@':
			_, hunk, _ := strings.Cut(text, " +")
			_, _ = fmt.Sscanf(hunk, "%d", &number) // A hunk starts "@@ -1,2 +3,4 @@".
			number = max(number, 1)
		case number == 0, text[0] == '\\':
		case text[0] == '-':
			removed = append(removed, next)
		case text[0] == '+':
			added = append(added, next)
			number++
		default:
			number++
		}
	}
	return added, removed
}

func (c Change) addedLines() []line {
	added, _ := c.lines()
	return added
}

// lineAt is the number of the line that holds the offset.
func lineAt(text []byte, offset int) int { return 1 + bytes.Count(text[:offset], []byte("\n")) }
