// Package short owns the one way in which a long text is cut.
package short

import "strings"

// Text is the first limit bytes of a text, up to the end of a character. An ellipsis follows if there was more.
func Text(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}
