package gate

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"oac-guard/guards/lang"
	"oac-guard/loop/git"
	"oac-guard/loop/sandbox"
	"oac-guard/state"
)

// setUpLabel marks a set-up command in the record.
const setUpLabel = "set-up"

// SetupError means that a set-up command failed.
type SetupError struct {
	state.Finding
	// CannotRun: its program is missing.
	CannotRun bool
	refusal   sandbox.Refusal
}

func (e *SetupError) Error() string { return strings.TrimSpace(e.Message + "\n" + e.Output) }

// CheckOut makes the check folder hold the commit, set up and with nothing of earlier commands but ignored files.
func (g *Gate) CheckOut(ctx context.Context, commit string) error {
	if g.readyFor == commit {
		// Most commands change nothing, and one git finds that out. If it fails, so does the Sync.
		_, _ = g.Slot.Check.Changed(commit)
	}
	g.Forget()
	g.Slot.EmptyTemp(g.temp())
	if err := g.SetUp(ctx, g.Slot.Check, commit); err != nil {
		return err
	}
	if err := removeCompiled(g.Slot.Check.Dir, g.swapped); err != nil {
		return err
	}
	if len(g.preludes) > 0 {
		if _, err := g.layOutShims(); err != nil {
			return err
		}
	}
	g.readyFor = commit
	return g.Slot.Check.Point(commit)
}

// Forget notes that the check folder was changed behind the gate's back.
func (g *Gate) Forget() { g.readyFor = "" }

// fingerprintFile holds what the folder's last set-up was for, and outputsFile lists what that made.
func fingerprintFile(folder *git.Folder) string { return folder.Dir + ".setup" }
func outputsFile(folder *git.Folder) string     { return folder.Dir + ".setup-outputs" }

// SetUp makes a folder hold the commit. It runs the set-up if the folder is new, if its manifests have changed, or if
// something that the last set-up made is gone.
func (g *Gate) SetUp(ctx context.Context, folder *git.Folder, commit string) error {
	if !folder.Exists() {
		_ = os.Remove(fingerprintFile(folder)) // There is none before the first time.
	}
	if err := g.Slot.MakeTemp(); err != nil {
		return err
	}
	if err := folder.Sync(commit); err != nil {
		return err
	}
	fingerprint := strings.Join(append([]string{g.Approved.Detected.Fingerprint(folder.Dir)}, g.Approved.Config.Setup...), "\n")
	last, _ := os.ReadFile(fingerprintFile(folder))
	if string(last) == fingerprint && outputsAreThere(folder) {
		return nil
	}
	if err := g.runSetUp(ctx, folder, commit); err != nil {
		return err
	}
	return os.WriteFile(fingerprintFile(folder), []byte(fingerprint), 0o600)
}

func (g *Gate) runSetUp(ctx context.Context, folder *git.Folder, commit string) error {
	commands := g.Approved.Setup(folder.Dir)
	if len(commands) == 0 {
		return os.RemoveAll(outputsFile(folder))
	}
	if err := os.RemoveAll(fingerprintFile(folder)); err != nil {
		return err
	}
	if err := folder.MarkDirty(); err != nil {
		return err
	}
	if err := folder.Point(commit); err != nil {
		return err
	}
	before, err := folder.Extras()
	if err != nil {
		return err
	}
	for _, command := range commands {
		o, err := g.execute(ctx, folder.Dir, command, setUpLabel)
		if err != nil {
			return err
		}
		if o.exit != 0 {
			return &SetupError{o.finding(RuleSetup, "the set-up command", command), o.CannotRun, o.refusal}
		}
	}
	if err := keepLeftovers(folder, commit); err != nil {
		return err
	}
	return noteOutputs(folder, before)
}

// keepLeftovers keeps what the set-up made, but out of every snapshot. A lock file goes, so that an agent can add one.
func keepLeftovers(folder *git.Folder, commit string) error {
	leftovers, err := folder.Untracked()
	if err != nil {
		return err
	}
	if err := folder.Ignore(slices.DeleteFunc(leftovers, lang.IsLockFile)); err != nil {
		return err
	}
	return folder.Sync(commit)
}

// noteOutputs lists what this set-up or an earlier one made, with some of what each such folder holds.
// before is what lay beside the commit's files when it began, such as the leavings of checks.
func noteOutputs(folder *git.Folder, before []string) error {
	const mostPerFolder = 20
	after, err := folder.Extras()
	if err != nil {
		return err
	}
	earlier := readOutputs(folder)
	var outputs []string
	for _, path := range after {
		if slices.Contains(before, path) && !slices.Contains(earlier, path) {
			continue
		}
		outputs = append(outputs, path)
		entries, _ := os.ReadDir(filepath.Join(folder.Dir, path)) // A file has none.
		for _, entry := range entries[max(0, len(entries)-mostPerFolder):] {
			outputs = append(outputs, filepath.Join(path, entry.Name()))
		}
	}
	return os.WriteFile(outputsFile(folder), []byte(strings.Join(outputs, "\x00")), 0o600)
}

func readOutputs(folder *git.Folder) []string {
	list, _ := os.ReadFile(outputsFile(folder)) // A folder with no set-up has none.
	return strings.FieldsFunc(string(list), func(r rune) bool { return r == 0 })
}

func outputsAreThere(folder *git.Folder) bool {
	for _, path := range readOutputs(folder) {
		if _, err := os.Lstat(filepath.Join(folder.Dir, path)); err != nil {
			return false
		}
	}
	return true
}

// mayHaveLostTools reports whether a program that is missing may be one that the set-up of an earlier tick installed,
// perhaps in a cache that has been cleared since.
func (g *Gate) mayHaveLostTools() bool {
	justSetUp := slices.ContainsFunc(g.ran, func(ran state.Ran) bool { return ran.On == setUpLabel })
	if g.setUpAgain || justSetUp {
		return false
	}
	_, err := os.Stat(outputsFile(g.Slot.Check))
	return err == nil
}

// runAfterSetUp repeats the set-up, once in a tick, and then the command.
func (g *Gate) runAfterSetUp(ctx context.Context, commit, command string) (outcome, error) {
	g.setUpAgain = true
	delete(g.known, commandOn{commit, command})
	g.Forget()
	if err := os.RemoveAll(fingerprintFile(g.Slot.Check)); err != nil {
		return outcome{}, err
	}
	return g.runOn(ctx, commit, command, "a rerun")
}
