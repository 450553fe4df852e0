// Package home owns where oac-guard keeps things, and the key that seals them.
package home

import (
	"os"
	"path/filepath"
)

// State is the owner-only folder of the key, the journals and the evidence.
func State() string { return xdg("XDG_STATE_HOME", ".local/state") }

// Data is the folder of the workspaces.
func Data() string { return xdg("XDG_DATA_HOME", ".local/share") }

// Config is the folder of the user's own config.
func Config() string { return xdg("XDG_CONFIG_HOME", ".config") }

// EnvFile holds the owner's variables for a timer's firings. It is the one place for a secret.
func EnvFile() string { return filepath.Join(Config(), "env") }

// KeyFile holds the key.
func KeyFile() string { return filepath.Join(State(), "key") }

// xdg ignores a relative value, as the XDG specification requires.
func xdg(variable, fallback string) string {
	base := os.Getenv(variable)
	if !filepath.IsAbs(base) {
		base = filepath.Join("/", os.Getenv("HOME"), fallback)
	}
	return filepath.Join(base, "oac-guard")
}

// Cache is the folder of what can be fetched again.
func Cache() string { return xdg("XDG_CACHE_HOME", ".cache") }

// Projects holds a folder for each checkout, with what outlasts its runs.
func Projects() string { return filepath.Join(State(), "projects") }

// Project is that of the checkout at root.
func Project(root string) string { return filepath.Join(Projects(), Sum([]byte(root))[:16]) }
