package guards

import (
	"slices"
	"strings"

	"oac-guard/state/secret"
)

// IsSecretFile is secret.IsFile.
func IsSecretFile(file string) bool { return secret.IsFile(file) }

// Mask is secret.MaskShapes.
func Mask(text string) string { return secret.MaskShapes(text) }

func isEnvFile(name string) bool { return secret.IsEnvFile(name) }

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return matches(pattern, name) })
}

// matches reports whether text fits a pattern in which * stands for any text, slashes too.
func matches(pattern, text string) bool {
	head, pattern, starred := strings.Cut(pattern, "*")
	if !starred {
		return head == text
	}
	text, ok := strings.CutPrefix(text, head)
	for ok {
		if head, pattern, starred = strings.Cut(pattern, "*"); !starred {
			return strings.HasSuffix(text, head)
		}
		_, text, ok = strings.Cut(text, head)
	}
	return false
}
