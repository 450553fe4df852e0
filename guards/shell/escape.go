package shell

import (
	"strconv"
	"strings"
)

// unescape drops the backslashes of unquoted text.
func unescape(text string) string {
	return dropBackslashes(text, func(byte) bool { return true })
}

// unescapeQuoted drops the backslashes that count between double quotes.
func unescapeQuoted(text string) string {
	return dropBackslashes(text, func(next byte) bool { return strings.IndexByte("$`\"\\", next) >= 0 })
}

func dropBackslashes(text string, escapes func(next byte) bool) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	plain := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && escapes(text[i+1]) {
			i++
		}
		plain = append(plain, text[i])
	}
	return string(plain)
}

// decodeEscapes reads \n, \x41 and the like, as $'…', printf and most languages do.
func decodeEscapes(text string) string {
	var plain strings.Builder
	for text != "" {
		char, _, rest, err := strconv.UnquoteChar(text, 0)
		switch {
		case err == nil:
			plain.WriteRune(char)
			text = rest
		case strings.HasPrefix(text, `\'`), strings.HasPrefix(text, `\"`):
			plain.WriteByte(text[1])
			text = text[2:]
		default:
			plain.WriteByte(text[0])
			text = text[1:]
		}
	}
	return plain.String()
}
