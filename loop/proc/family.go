package proc

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"os"
	"syscall"
	"time"

	"oac-guard/state/home"
)

// mark is inherited by everything below a keeper, and outlives the keeper. Its upper half stands for the
// run and its lower half for the slot.
type mark uint64

func (o Owner) mark() mark {
	slot := digest(fmt.Sprintf("%s\x00%s\x00%d", home.State(), o.Run, o.Slot))
	if o.Run == "" {
		// Children that belong to no run are this process's alone.
		slot = digest(fmt.Sprint(os.Getpid()))
	}
	return mark(runHalf(o.Run))<<32 | mark(slot)
}

// runHalf keeps a mark far above any real limit, and below the values that mean "unlimited".
func runHalf(run string) uint32 { return digest(run)>>2 | 1<<30 }

func digest(text string) uint32 {
	sum := sha256.Sum256([]byte(text))
	return binary.BigEndian.Uint32(sum[:])
}

// process is told from a later one with the same pid by when it started.
type process struct {
	pid, parent     int
	started         uint64
	dead, suspended bool
}

// signal reports whether it reached a living process. The handle is taken before the process is checked, so where
// the kernel has pidfds, a pid that is reused at any moment is not hit.
func (p process) signal(sig syscall.Signal) bool {
	handle, err := os.FindProcess(p.pid)
	if err != nil {
		return false
	}
	defer handle.Release() //nolint:errcheck // It cannot fail on Unix.
	now, found := describe(p.pid)
	if !found || now.started != p.started {
		return false
	}
	// The dead are signalled too: a process shows as dead once its first thread is.
	return handle.Signal(sig) == nil && !now.dead
}

// families lists the processes that are a root or descend from one, except this one.
func families(isRoot func(process) bool) []process { return familiesIn(processes(), isRoot) }

func familiesIn(all []process, isRoot func(process) bool) (members []process) {
	children := map[int][]process{}
	for _, p := range all {
		switch {
		case p.pid == os.Getpid():
		case isRoot(p):
			members = append(members, p)
		default:
			children[p.parent] = append(children[p.parent], p)
		}
	}
	for i := 0; i < len(members); i++ {
		members = append(members, children[members[i].pid]...)
	}
	return members
}

// Sweep ends what is left of a slot's children after their keeper was killed. The caller holds the slot's lock.
func Sweep(owner Owner) { sweep(owner.mark()) }

func sweep(m mark) (found int) {
	started := time.Now()
	for time.Since(started) < killGrace {
		alive := 0
		for _, p := range families(func(p process) bool { return markOf(p.pid) == m }) {
			if p.signal(syscall.SIGKILL) {
				alive++
			}
		}
		if alive == 0 {
			break
		}
		found = max(found, alive)
		time.Sleep(killRound)
	}
	return found
}

// Suspended reports whether a process was stopped, as by Ctrl-Z.
func Suspended(pid int) bool {
	p, _ := describe(pid) // One that is gone is not.
	return p.suspended
}

// Interrupt has a suspended tick's keepers in one slot end their children, as they would if the tick told them to.
// It counts the keepers that are still at it.
func Interrupt(tick int, owner Owner) (keepers int) {
	for _, p := range processes() {
		if p.parent == tick && isKeeperFor(p.pid, owner.mark()) && p.signal(syscall.SIGTERM) {
			keepers++
		}
	}
	return keepers
}

// Below reports whether this process descends from a child of one of the run's ticks.
func Below(run string) bool {
	// The ancestors count too, since a process can shed its own mark but cannot leave its keeper.
	for pid := os.Getpid(); pid > 0; {
		if uint32(markOf(pid)>>32) == runHalf(run) {
			return true
		}
		p, _ := describe(pid)
		pid = p.parent
	}
	return false
}
