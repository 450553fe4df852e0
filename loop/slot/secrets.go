package slot

import (
	"os"
	"slices"

	"oac-guard/schedule"
	"oac-guard/state/secret"
)

// Secrets are the owner's that oac-guard knows by their text.
func (s *Slot) Secrets() secret.Values {
	saved, _ := schedule.ReadEnvFile() // A firing reports a file that it cannot read.
	return secret.ValuesIn(slices.Concat(os.Environ(), saved))
}
