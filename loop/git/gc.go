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

// awaitGC returns when the `git gc` that is running has ended, and reports whether there was one.
func (r *Repo) awaitGC() bool {
	if !r.gcIsRunning() {
		return false
	}
	path := filepath.Join(r.commonDir(), "gc.pid")
	awaited, err := os.Stat(path)
	for err == nil && time.Since(awaited.ModTime()) < gcPatience && r.gcIsRunning() {
		time.Sleep(10 * time.Millisecond)
		if now, err := os.Stat(path); err != nil || !now.ModTime().Equal(awaited.ModTime()) {
			break
		}
	}
	return true
}

// checkWhole fails if a `git gc` has dropped a part of a new commit. It costs a git only after one has run.
func (r *Repo) checkWhole(commit string) error {
	wasRunning := r.awaitGC()
	packed, err := os.Stat(filepath.Join(r.commonDir(), "packed-refs"))
	hasRun := err == nil && packed.ModTime().After(startedAt)
	if !wasRunning && !hasRun {
		return nil
	}
	if _, err := r.git("rev-list", "--quiet", "--objects", commit+"^!"); err != nil {
		return fmt.Errorf("a `git gc` dropped objects that were just made: %w", err)
	}
	return nil
}
