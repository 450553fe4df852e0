package gate

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"oac-guard/loop/git"
	"oac-guard/loop/project"
	"oac-guard/state"
)

// SetupError means that a set-up command failed.
type SetupError struct{ state.Finding }

func (e *SetupError) Error() string { return strings.TrimSpace(e.Message + "\n" + e.Output) }

// CheckOut makes the check folder hold the commit, set up and with nothing of earlier commands but ignored files.
func (g *Gate) CheckOut(ctx context.Context, commit string) error {
	if g.at == commit {
		// Most commands change nothing, and one git finds that out. If it fails, so does the Sync.
		_, _ = g.Slot.Check.Changed(commit)
	}
	g.at = ""
	if err := g.SetUp(ctx, g.Slot.Check, commit); err != nil {
		return err
	}
	g.at = commit
	return g.Slot.Check.Point(commit)
}

// Forget notes that the check folder was changed behind the gate's back.
func (g *Gate) Forget() { g.at = "" }

// SetUp makes a folder hold the commit, and runs the set-up if the folder is new or its manifests have changed.
func (g *Gate) SetUp(ctx context.Context, folder *git.Folder, commit string) error {
	marker := folder.Dir + ".setup"
	if !folder.Exists() {
		_ = os.Remove(marker) // There is none before the first time.
	}
	if err := errors.Join(g.Slot.MakeTemp(), folder.Sync(commit)); err != nil {
		return err
	}
	fingerprint := strings.Join(append([]string{project.Fingerprint(folder.Dir)}, g.Approved.Config.Setup...), "\n")
	if last, _ := os.ReadFile(marker); string(last) == fingerprint {
		return nil
	}
	if commands := g.Approved.Setup(folder.Dir); len(commands) > 0 {
		if err := errors.Join(os.RemoveAll(marker), folder.MarkDirty(), folder.Point(commit)); err != nil {
			return err
		}
		if err := g.runSetup(ctx, folder.Dir, commands); err != nil {
			return err
		}
		if err := keepLeftovers(folder, commit); err != nil {
			return err
		}
	}
	return os.WriteFile(marker, []byte(fingerprint), 0o600)
}

func (g *Gate) runSetup(ctx context.Context, dir string, commands []string) error {
	for _, command := range commands {
		o, err := g.execute(ctx, dir, command, "set-up")
		if err != nil {
			return err
		}
		if o.exit != 0 {
			return &SetupError{o.finding(RuleSetup, "the set-up command", command)}
		}
	}
	return nil
}

// keepLeftovers keeps what the set-up made, but out of every snapshot. A lock file goes, so that an agent can add one.
func keepLeftovers(folder *git.Folder, commit string) error {
	leftovers, err := folder.Untracked()
	if err != nil {
		return err
	}
	return errors.Join(folder.Ignore(slices.DeleteFunc(leftovers, project.IsLockFile)), folder.Sync(commit))
}
