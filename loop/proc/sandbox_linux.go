package proc

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/unix"
)

// Linux has two means. Landlock needs no privilege, but can only allow: what it allows in a folder holds for all below.
// Mounts can make exceptions, but many machines keep them from ordinary users. So Landlock does the work, and mounts
// serve only to fence off something in a temp folder, or where Landlock is too old.

// mountsRefused is set once a keeper was not allowed its mounts.
var mountsRefused atomic.Bool

// CanFence reports whether something in a temp folder can be kept safe while the rest is open, as far as is known.
func CanFence() bool { return !mountsRefused.Load() }

var mountsAloneWork = sync.OnceValue(func() bool { return Probe() == nil })

// SandboxWorks reports whether this machine can confine a child.
func SandboxWorks() bool { return landlockABI() >= abiRefer || mountsAloneWork() }

// Mechanism names what confines children here.
func Mechanism() string {
	if abi := landlockABI(); abi >= abiRefer {
		return fmt.Sprintf("Landlock %d", abi)
	}
	return "a mount namespace"
}

// confinement is how a keeper is to enforce the rules.
type confinement struct {
	Rules rules
	// Landlock is the version to use, and zero for mounts alone.
	Landlock int
}

func newConfinement(r rules) *confinement {
	c := &confinement{Rules: r}
	if abi := landlockABI(); abi >= abiRefer {
		c.Landlock = abi
	}
	return c
}

func (c *confinement) needsMounts() bool { return c.Landlock == 0 || len(c.Rules.Fenced) > 0 }

// prepareKeeper starts the keeper with mounts of its own.
func (*confinement) prepareKeeper(attr *syscall.SysProcAttr) {
	attr.Cloneflags = unix.CLONE_NEWNS
	if os.Geteuid() != 0 {
		attr.Cloneflags |= unix.CLONE_NEWUSER
		attr.UidMappings = []syscall.SysProcIDMap{{ContainerID: os.Geteuid(), HostID: os.Geteuid(), Size: 1}}
		attr.GidMappings = []syscall.SysProcIDMap{{ContainerID: os.Getegid(), HostID: os.Getegid(), Size: 1}}
		attr.AmbientCaps = []uintptr{unix.CAP_SYS_ADMIN}
	}
}

// giveUpMounts reports whether a child that failed to start may be tried again, with the temp folders closed instead.
func (c *confinement) giveUpMounts(err error) bool {
	if c.Landlock == 0 || !c.needsMounts() || !errors.Is(err, errConfine) {
		return false
	}
	mountsRefused.Store(true)
	return true
}

// start starts the program on a thread that is confined and then thrown away. The keeper itself stays outside, where
// the child can neither signal nor trace it. go-landlock cannot do this: it confines every thread.
func (c *confinement) start(p program) (pid int, err error) {
	done := make(chan struct{})
	onSpareThread(func() {
		defer close(done)
		if err = c.enter(); err != nil {
			err = fmt.Errorf("%w: %w", errConfine, err)
			return
		}
		pid, err = p.start()
	})
	<-done
	return pid, err
}

func (c *confinement) enter() error {
	r := c.Rules
	if c.Landlock == 0 {
		if err := mountAll(r); err != nil {
			return err
		}
		return dropPowers(unix.CAP_SYS_ADMIN, unix.CAP_SYS_PTRACE, unix.CAP_PERFMON, unix.CAP_DAC_READ_SEARCH, unix.CAP_MKNOD)
	}
	if c.needsMounts() {
		if err := mountFences(r); err != nil {
			return err
		}
	}
	// With either of these, root could read the environment of a process outside.
	if err := dropPowers(unix.CAP_SYS_ADMIN, unix.CAP_PERFMON); err != nil {
		return err
	}
	return enterLandlock(c.Landlock, slices.Concat(r.Shared, r.Write), outside(r.Shared, r.Hidden), r.Read)
}

// dropPowers takes capabilities from this thread, and from all that it starts.
func dropPowers(powers ...uintptr) error {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var sets [2]unix.CapUserData
	if err := unix.Capget(&header, &sets[0]); err != nil {
		return err
	}
	for _, power := range powers {
		set, bit := &sets[power/32], uint32(1)<<(power%32)
		set.Effective &^= bit
		set.Permitted &^= bit
		set.Inheritable &^= bit
	}
	// With no new privileges, not even root gets them back by starting a program.
	return unix.Capset(&header, &sets[0])
}

// onSpareThread starts work on a thread that ends with it. The first thread never ends, so it is only held aside.
func onSpareThread(work func()) {
	go func() {
		runtime.LockOSThread()
		if unix.Gettid() == unix.Getpid() {
			onSpareThread(work)
			return
		}
		work()
	}()
}

// harmlessDevices are what ordinary programs expect to write.
var harmlessDevices = []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty", "/dev/ptmx", "/dev/pts"}

func harmlessFolders() []string {
	if os.Geteuid() == 0 {
		// For root, /proc holds the kernel's settings.
		return []string{"/dev/shm"}
	}
	// A browser's own sandbox writes /proc/self/uid_map.
	return []string{"/dev/shm", "/proc"}
}
