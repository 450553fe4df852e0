package proc

import (
	"slices"
	"sync"
	"syscall"
)

const sandboxExec = "/usr/bin/sandbox-exec"

// CanFence reports whether something in a temp folder can be kept safe while the rest is open, as far as is known.
func CanFence() bool { return true }

var seatbeltWorks = sync.OnceValue(func() bool { return Probe() == nil })

// SandboxWorks reports whether this machine can confine a child. Seatbelt cannot be entered from inside another
// sandbox, and Apple promises nothing about it, so only a try tells.
func SandboxWorks() bool { return seatbeltWorks() }

// Mechanism names what confines children here.
func Mechanism() string { return "Seatbelt" }

// confinement is how a keeper is to enforce the rules.
type confinement struct{ Rules rules }

func newConfinement(r rules) *confinement { return &confinement{r} }

func (*confinement) needsMounts() bool { return false }

func (*confinement) prepareKeeper(*syscall.SysProcAttr) {}

func (*confinement) giveUpMounts(error) bool { return false }

// start has sandbox-exec enter the sandbox and then become the program.
func (c *confinement) start(p program) (pid int, err error) {
	p.argv = slices.Concat([]string{sandboxExec}, seatbeltArgs(c.Rules), []string{"--", p.path}, p.argv[1:])
	p.path = sandboxExec
	return p.start()
}
