package git

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// `git gc --prune=now` drops every object that no ref held when it looked. A ref that is made a moment later can
// thus name a commit whose files are about to go.

// startedAt is before any object that this process has made.
var startedAt = time.Now()

// triesDespiteGC is how often new objects are made before their loss is an error.
const triesDespiteGC = 4

// gcPatience bounds the wait for a `git gc`.
const gcPatience = 10 * time.Minute

// gcIsRunning reads the file in which git names the process and the machine.
func (r *Repo) gcIsRunning() bool {
	var pid int
	var host string
	if _, err := fmt.Sscan(readRegular(filepath.Join(r.commonDir(), "gc.pid")), &pid, &host); err != nil {
		return false
	}
	thisHost, _ := os.Hostname() // Without a name, no gc counts as this machine's.
	return host == thisHost && pid > 0 && syscall.Kill(pid, 0) == nil
}

// awaitGC returns when the `git gc` that is running has ended, and reports whether one has run in this process's time.
func (r *Repo) awaitGC() bool {
	pidFile := filepath.Join(r.commonDir(), "gc.pid")
	awaited, err := os.Stat(pidFile)
	if err != nil {
		packed, err := os.Stat(filepath.Join(r.commonDir(), "packed-refs"))
		return err == nil && packed.ModTime().After(startedAt)
	}
	for time.Since(awaited.ModTime()) < gcPatience && r.gcIsRunning() {
		time.Sleep(10 * time.Millisecond)
		if now, err := os.Stat(pidFile); err != nil || !now.ModTime().Equal(awaited.ModTime()) {
			break
		}
	}
	return true
}

// checkWhole fails if a `git gc` has dropped a part of a new commit. It costs a git only after one has run.
func (r *Repo) checkWhole(commit string) error {
	if !r.awaitGC() {
		return nil
	}
	if _, err := r.git("rev-list", "--quiet", "--objects", commit+"^!"); err != nil {
		return fmt.Errorf("a `git gc` dropped objects that were just made: %w", err)
	}
	return nil
}
