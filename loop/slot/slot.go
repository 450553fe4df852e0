// Package slot owns the place where one attempt at a time runs: its locks, its two folders of code and its scratch space.
package slot

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"

	"github.com/gofrs/flock"

	"oac-guard/loop/git"
	"oac-guard/loop/proc"
	"oac-guard/state/home"
)

// Slot is held by one tick.
type Slot struct {
	proc.Owner
	Dir string
	// Repo is the owner's repository, with the slot's lock handed down to each git.
	Repo *git.Repo
	// Work is the builder's workspace. Check holds a candidate for checks and reviewers, and no builder writes it.
	Work, Check *git.Folder

	turn *flock.Flock
	temp string
	// stateDir is the run's.
	stateDir string
	sandbox  sandboxes
}

// RunDir holds a run's slots.
func RunDir(run string) string { return filepath.Join(home.Data(), "runs", run) }

// Dir is the folder of one slot.
func Dir(run string, number int) string { return filepath.Join(RunDir(run), strconv.Itoa(number)) }

// Take gives the slot, or nil if a living tick holds it. It waits until the children of a dead one are gone.
// The locks lie in the run's state folder, so that deleting a workspace frees nothing.
func Take(repo git.Repo, stateDir, run string, number int) (*Slot, error) {
	s := &Slot{Owner: proc.Owner{Run: run, Slot: number}, Dir: Dir(run, number), Repo: &repo, stateDir: stateDir}
	s.Keepers = &proc.Keepers{}
	s.turn = flock.New(tickLock(stateDir, number))
	if got, err := s.turn.TryLock(); !got {
		return nil, err
	}
	if err := s.waitForChildren(); err != nil {
		return nil, errors.Join(err, s.Release())
	}
	repo.Lock = s.Lock
	s.Work = repo.Folder(filepath.Join(s.Dir, "work"))
	s.Check = repo.Folder(filepath.Join(s.Dir, "check"))
	// The link is there only if the last tick did not end in good order.
	if stale, err := os.Readlink(s.tempLink()); err == nil {
		proc.Sweep(s.Owner)
		s.removeTemp(stale)
	}
	return s, nil
}

// Release frees the slot.
func (s *Slot) Release() error {
	s.Keepers.Dismiss()
	s.removeTemp(s.temp)
	if s.Lock != nil {
		_ = s.Lock.Close() // It holds nothing that must reach the disk.
	}
	return s.turn.Close()
}

// Artifacts is the folder for what an attempt hands in besides code. It lasts over a crash.
func Artifacts(run string, number, attempt int) string {
	return filepath.Join(Dir(run, number), "artifacts", strconv.Itoa(attempt))
}

// Artifacts is that of an attempt in this slot.
func (s *Slot) Artifacts(attempt int) string { return Artifacts(s.Run, s.Slot, attempt) }

// ClearArtifacts removes those of all attempts.
func (s *Slot) ClearArtifacts() error { return git.RemoveTree(filepath.Join(s.Dir, "artifacts")) }

// Env is the environment of the slot's children. OAC_SLOT lets them pick ports that no other slot uses.
func (s *Slot) Env() []string { return append(git.Environ(), "OAC_SLOT="+strconv.Itoa(s.Slot)) }
