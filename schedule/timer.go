package schedule

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"oac-guard/state/home"
)

const (
	timerName    = "timer"
	timerPurpose = "timer 1"
)

// Timer is what a firing needs to know. It lies sealed in the run's state folder, so that an entry holds only its path.
type Timer struct {
	With         string   `json:"with"`
	Cron         string   `json:"cron"`
	OnePerFiring bool     `json:"one_per_firing,omitempty"`
	Checkout     string   `json:"checkout"`
	Env          []string `json:"env"`
	// Handed names the variables that the owner gave with --env, which the sandbox does not withhold.
	Handed []string `json:"handed"`
}

// keyOf reads the key of the state folder that holds runs/ID.
func keyOf(runDir string) (home.Key, error) { return home.ReadKey(filepath.Dir(filepath.Dir(runDir))) }

// Save stores the timer of the run whose state is in runDir.
func (t Timer) Save(runDir string) error {
	key, err := keyOf(runDir)
	if err != nil {
		return err
	}
	data, _ := json.Marshal(t) // It holds only strings.
	return home.Replace(filepath.Join(runDir, timerName), key.Seal(timerPurpose, data))
}

// Load reads what Save stored. It needs nothing from the environment.
func Load(runDir string) (t Timer, err error) {
	sealed, err := os.ReadFile(filepath.Join(runDir, timerName))
	if err != nil {
		return t, err
	}
	key, err := keyOf(runDir)
	if err != nil {
		return t, err
	}
	data, err := key.Unseal(timerPurpose, sealed)
	if err != nil {
		return t, fmt.Errorf("the timer's record was changed: %w", err)
	}
	err = json.Unmarshal(data, &t)
	return t, err
}

// HandedOver names the variables that the run's timer hands to agents and checks.
func HandedOver(runDir string) []string {
	t, err := Load(runDir)
	if err != nil || t.Handed != nil {
		return t.Handed
	}
	// The record does not say, so its firings go on getting all of the env file.
	saved, _ := ReadEnvFile() // A firing reports a file that it cannot read.
	for _, entry := range saved {
		name, _, _ := strings.Cut(entry, "=")
		t.Handed = append(t.Handed, name)
	}
	return t.Handed
}

// Entry is the timer's line for a scheduler.
func (t Timer) Entry(runDir string) Entry {
	return Entry{ID: filepath.Base(runDir), Cron: t.Cron, Command: []string{home.Program(), "schedule", "fire", runDir}}
}

// Enter gives this process the recorded environment, and then the owner's secrets.
func (t Timer) Enter() error {
	if err := setAll(t.Env); err != nil {
		return err
	}
	secrets, err := ReadEnvFile()
	if err != nil {
		return err
	}
	return setAll(secrets)
}

func setAll(settings []string) error {
	for _, setting := range settings {
		name, value, _ := strings.Cut(setting, "=")
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}
	return nil
}

// Installed gives the run's entries in every scheduler.
func Installed(runDir string) (files []File) {
	for _, s := range All() {
		found, _ := s.Show(filepath.Base(runDir)) // A scheduler that does not work here has none.
		files = append(files, found...)
	}
	return files
}

// Withdraw removes the run's entry, wherever it is, and its record.
func Withdraw(runDir string) (err error) {
	for _, s := range All() {
		if files, _ := s.Show(filepath.Base(runDir)); len(files) > 0 {
			err = errors.Join(err, s.Remove(filepath.Base(runDir)))
		}
	}
	if err != nil {
		return err
	}
	return removeFiles(filepath.Join(runDir, timerName))
}

// Has reports whether the run has a timer's record.
func Has(runDir string) bool { return !SetAt(runDir).IsZero() }

// SetAt is when the run's timer was last installed, or the zero time.
func SetAt(runDir string) time.Time {
	info, err := os.Stat(filepath.Join(runDir, timerName))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}
