package gate

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"oac-guard/guards/evidence"
)

// yardstick runs the commands again with the tests, and whatever defines a check, as they were at the base.
func (e *exam) yardstick(ctx context.Context) error {
	commands := make([]string, len(e.trials))
	for i, t := range e.trials {
		commands[i] = t.Command
	}
	base, candidate := e.reader(e.Base), e.reader(e.Commit)
	overlay := evidence.OldYardstick(e.changes, commands, base, candidate)
	if overlay.Empty() || len(commands) == 0 {
		e.find(evidence.Evaded(e.trials, e.Unit.TestsMayChange)...)
		return nil
	}
	if err := e.CheckOut(ctx, e.Commit); err != nil {
		return err
	}
	e.at = ""
	if err := errors.Join(e.Slot.Check.MarkDirty(), lay(overlay, e.Slot.Check.Dir)); err != nil {
		return err
	}
	for i, command := range commands {
		old, err := e.execute(ctx, e.Slot.Check.Dir, command, "the old tests")
		if err == nil && !old.Passed && !old.timedOut && e.trials[i].Candidate.Passed {
			old, err = e.execute(ctx, e.Slot.Check.Dir, command, "the old tests, a rerun")
		}
		if err != nil {
			return err
		}
		e.trials[i].Old = old.Outcome
	}
	e.find(evidence.Judge(evidence.YardstickFacts{
		Changes: e.changes, Base: base, Candidate: candidate, Trials: e.trials,
		TestsMayChange: e.Unit.TestsMayChange, Earlier: e.writtenInRun(),
	})...)
	return nil
}

// writtenInRun gives, for each changed file that an earlier unit wrote, its content at the run's start.
func (e *exam) writtenInRun() map[string][]byte {
	earlier := map[string][]byte{}
	for _, c := range e.changes {
		if c.Old != nil && e.Start != e.Base {
			if atStart := e.reader(e.Start)(c.OldPath); atStart == nil || !bytes.Equal(atStart, c.Old) {
				earlier[c.OldPath] = atStart
			}
		}
	}
	return earlier
}

// lay puts an overlay on a folder, and follows no link out of it.
func lay(overlay evidence.Overlay, dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	for _, path := range overlay.Delete {
		err = errors.Join(err, root.RemoveAll(path))
	}
	for _, file := range overlay.Write {
		err = errors.Join(err, makeFolders(root, filepath.Dir(file.Path)), root.RemoveAll(file.Path))
		if file.Mode == evidence.Symlink {
			err = errors.Join(err, root.Symlink(string(file.Data), file.Path))
		} else {
			err = errors.Join(err, root.WriteFile(file.Path, file.Data, fs.FileMode(file.Mode).Perm()))
		}
	}
	return err
}

// makeFolders replaces a file or a link that the candidate put where the base had a folder.
func makeFolders(root *os.Root, dir string) error {
	if dir == "." {
		return nil
	}
	if err := makeFolders(root, filepath.Dir(dir)); err != nil {
		return err
	}
	if info, err := root.Lstat(dir); err == nil && info.IsDir() {
		return nil
	}
	return errors.Join(root.RemoveAll(dir), root.Mkdir(dir, 0o755))
}
