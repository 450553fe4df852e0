package session

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"

	"oac-guard/loop/git"
	"oac-guard/loop/tick"
	"oac-guard/state/hint"
	"oac-guard/state/secret"
)

// Files within a submodule, or within another repository, are beyond the commit of a session's unit. So that no work
// is left out unsaid, they must be at the end as they were at the start, or be committed there.

func beyondFile(t *tick.Tick) string { return filepath.Join(t.Run.Journal.Dir, "beyond.json") }

func noteBeyond(t *tick.Tick) error {
	owners, err := t.Slot.Repo.BeyondWorking(secret.IsFile)
	if err != nil {
		return err
	}
	data, err := json.Marshal(owners)
	if err != nil {
		return err
	}
	return os.WriteFile(beyondFile(t), data, 0o600)
}

func checkBeyond(t *tick.Tick) error {
	var owners []git.Beyond
	if data, err := os.ReadFile(beyondFile(t)); err != nil || json.Unmarshal(data, &owners) != nil {
		return nil // Nothing is known of how they were.
	}
	now, err := t.Slot.Repo.BeyondWorking(secret.IsFile)
	for _, part := range now {
		if slices.Contains(owners, part) {
			continue
		}
		if part.Tree == "" {
			cause := hint.Errorf("%s is a git repository of its own, so the unit's commit would lack its files", part.Path)
			return entangled{cause.Then("create them without a .git folder, or add it as a submodule")}
		}
		cause := hint.Errorf("the submodule %s has uncommitted changes, which the unit's commit would lack", part.Path)
		return entangled{cause.Then("commit your own there, and submit again")}
	}
	return err
}
