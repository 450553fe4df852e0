package guards

import (
	"oac-guard/state/secret"
)

// IsSecretFile is secret.IsFile.
func IsSecretFile(file string) bool { return secret.IsFile(file) }

// Mask is secret.MaskShapes.
func Mask(text string) string { return secret.MaskShapes(text) }
