// Package slot owns the place where one attempt at a time runs: its locks, its two folders of code and its scratch space.
package slot

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/gofrs/flock"
	"golang.org/x/sys/unix"

	"oac-guard/loop/git"
	"oac-guard/loop/proc"
	"oac-guard/state/home"
)

const tempPrefix = "oac-"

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
// The locks lie in locks, a folder of the run's state, so that deleting a workspace frees nothing.
func Take(repo git.Repo, locks, run string, number int) (*Slot, error) {
	s := &Slot{Owner: proc.Owner{Run: run, Slot: number}, Dir: Dir(run, number), Repo: &repo, stateDir: locks}
	name := filepath.Join(locks, "slot-"+strconv.Itoa(number))
	s.turn = flock.New(name + ".lock")
	if got, err := s.turn.TryLock(); !got {
		return nil, err
	}
	if err := s.waitForChildren(name + ".children.lock"); err != nil {
		return nil, errors.Join(err, s.Release())
	}
	repo.Lock = s.Lock
	s.Work, s.Check = repo.Folder(filepath.Join(s.Dir, "work")), repo.Folder(filepath.Join(s.Dir, "check"))
	// The link is there only if the last tick did not end in good order.
	if stale, err := os.Readlink(s.tempLink()); err == nil {
		proc.Sweep(s.Owner)
		s.removeTemp(stale)
	}
	return s, nil
}

// waitForChildren takes the lock that keepers inherit, which gofrs/flock cannot hand down.
func (s *Slot) waitForChildren(path string) (err error) {
	if s.Lock, err = os.OpenFile(path, os.O_RDONLY|os.O_CREATE, 0o600); err != nil {
		return err
	}
	for err = unix.EINTR; errors.Is(err, unix.EINTR); {
		err = unix.Flock(int(s.Lock.Fd()), unix.LOCK_EX)
	}
	return err
}

// Release frees the slot.
func (s *Slot) Release() error {
	s.removeTemp(s.temp)
	if s.Lock != nil {
		_ = s.Lock.Close() // It was never written.
	}
	return s.turn.Close()
}

func (s *Slot) tempLink() string { return filepath.Join(s.Dir, "tmp") }

// MakeTemp makes the private temp folder. It lies outside the slot, because a socket's path must be short.
func (s *Slot) MakeTemp() (err error) {
	if s.temp != "" {
		return nil
	}
	if err := os.MkdirAll(s.Dir, 0o700); err != nil {
		return err
	}
	if s.temp, err = os.MkdirTemp("", tempPrefix); err != nil {
		return err
	}
	return errors.Join(os.RemoveAll(s.tempLink()), os.Symlink(s.temp, s.tempLink()))
}

// Temp is one user's part of the folder that MakeTemp made.
func (s *Slot) Temp(user string) string { return filepath.Join(s.temp, user) }

// EmptyTemp removes a part of the temp folder. That lies in the system's, where any child may have changed it.
func (s *Slot) EmptyTemp(part string) {
	if info, err := os.Lstat(s.temp); err == nil && info.IsDir() {
		_ = git.RemoveTree(part) // What stays is only in the next child's way.
	} else if s.temp != "" {
		_ = os.Remove(s.temp)
		_ = os.Mkdir(s.temp, 0o700)
	}
}

func (s *Slot) removeTemp(dir string) {
	// Without a sandbox, an agent could have pointed the link anywhere.
	if number, ours := strings.CutPrefix(filepath.Base(dir), tempPrefix); ours && strings.Trim(number, "0123456789") == "" {
		_ = git.RemoveTree(dir) // A temp folder that stays does no harm.
		_ = os.Remove(s.tempLink())
	}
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
