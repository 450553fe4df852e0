package slot

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"oac-guard/loop/proc"
)

// tickLock is held by the slot's tick alone.
func tickLock(stateDir string, number int) string {
	return filepath.Join(stateDir, fmt.Sprintf("slot-%d.lock", number))
}

// childrenLock is held by the tick and by all its keepers. The file holds the id of the latest tick.
func childrenLock(stateDir string, number int) string {
	return filepath.Join(stateDir, fmt.Sprintf("slot-%d.children.lock", number))
}

// waitForChildren takes the lock that keepers inherit, which gofrs/flock cannot hand down.
func (s *Slot) waitForChildren() (err error) {
	s.Lock, err = os.OpenFile(childrenLock(s.stateDir, s.Slot), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	// The width is fixed, so that it covers the one before. On a full disk the tick can only not be woken.
	_, _ = s.Lock.WriteAt(fmt.Appendf(nil, "%10d\n", os.Getpid()), 0)
	for {
		if err := unix.Flock(int(s.Lock.Fd()), unix.LOCK_EX); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

// suspendedTick is the id of the slot's tick if that is suspended, and else zero.
func suspendedTick(stateDir string, number int) int {
	text, _ := os.ReadFile(childrenLock(stateDir, number)) // A slot that was never taken has none.
	pid, _ := strconv.Atoi(strings.TrimSpace(string(text)))
	if pid <= 0 || !proc.Suspended(pid) {
		return 0
	}
	return pid
}

// Wake lets the tick that holds a slot go on, if it was suspended.
func Wake(stateDir string, number int) {
	if tick := suspendedTick(stateDir, number); tick != 0 {
		_ = syscall.Kill(tick, syscall.SIGCONT) // It may have ended meanwhile.
	}
}

// EndSuspended ends the children of a slot whose tick is suspended, and reports whether it is and they are gone.
func EndSuspended(stateDir, run string, number int) bool {
	tick := suspendedTick(stateDir, number)
	return tick != 0 && proc.Interrupt(tick, proc.Owner{Run: run, Slot: number}) == 0
}
