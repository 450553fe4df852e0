// Package secret owns the one answer to "is this a secret?", for files, variables and text. The hook, the sandbox, the
// gate and the timer all ask here.
package secret

import (
	"slices"
	"strings"
)

// wordsOf splits a name at everything but letters and digits.
func wordsOf(name string) []string {
	return strings.FieldsFunc(name, func(r rune) bool { return r < 128 && !isAlphanumeric(byte(r)) })
}

func hasAny(list []string, wanted ...string) bool {
	return slices.ContainsFunc(list, func(item string) bool { return slices.Contains(wanted, item) })
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isLetter(c byte) bool {
	lower := c | 0x20
	return 'a' <= lower && lower <= 'z'
}

func isAlphanumeric(c byte) bool { return isDigit(c) || isLetter(c) }
