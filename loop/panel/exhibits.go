package panel

import (
	"io"
	"os"
	"path/filepath"

	"oac-guard/loop/brief"
	"oac-guard/state"
)

// exhibits is the folder of what readers are shown besides the code. It is not in the temp folder, where a builder could reach it.
func (r *Runner) exhibits() string { return filepath.Join(r.Slot.Dir, "review") }

// ClearExhibits removes what earlier readers were shown, or left.
func (r *Runner) ClearExhibits() error {
	if err := os.RemoveAll(r.exhibits()); err != nil {
		return err
	}
	return os.MkdirAll(r.exhibits(), 0o700)
}

// ExhibitDiff writes the work's diff to a file that readers can open, and gives its start for their briefs.
func (r *Runner) ExhibitDiff(work state.Work, name string) (diff brief.Diff, err error) {
	if !work.Changed() {
		return diff, nil
	}
	diff.File = filepath.Join(r.exhibits(), name)
	if err := os.MkdirAll(r.exhibits(), 0o700); err != nil {
		return diff, err
	}
	if err := r.Slot.Repo.WritePatch(work, diff.File); err != nil {
		return diff, err
	}
	file, err := os.Open(diff.File)
	if err != nil {
		return diff, err
	}
	defer func() { _ = file.Close() }()
	start, err := io.ReadAll(io.LimitReader(file, brief.MaxInlineDiff))
	if err != nil {
		return diff, err
	}
	diff.Start = string(start)
	diff.Size, err = file.Seek(0, io.SeekEnd)
	return diff, err
}

// ExhibitFile copies a file to where readers can open it, and gives the copy's path.
func (r *Runner) ExhibitFile(path string) (string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	shown := filepath.Join(r.exhibits(), filepath.Base(path))
	return shown, os.WriteFile(shown, data, 0o600)
}
