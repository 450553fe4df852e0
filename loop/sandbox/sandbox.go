// Package sandbox owns what agents, set-up, checks and extensions get of the owner's machine: what they may write,
// which secrets they lack, and a home folder of their own. Package proc has the kernel enforce it.
package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"oac-guard/loop/proc"
	"oac-guard/state/config"
	"oac-guard/state/home"
	"oac-guard/state/secret"
)

// Side is a group of children that share a home folder and caches. Nothing that one side writes there reaches another.
type Side string

// The sides.
const (
	// Builder is for the builder, and for the set-up of its workspace.
	Builder Side = "build"
	// Gate is for checks and extensions, and for the set-up of their folder.
	Gate Side = "check"
	// Reader is for agents that only read.
	Reader Side = "read"
)

// Child says what one child needs.
type Child struct {
	Side Side
	// Setup marks a set-up command, which may log in to package registries.
	Setup bool
	// Write holds the folders or files that are its own.
	Write []string
	// Login is the secrets of its own.
	Login secret.Grant
}

// Box confines the children of one slot. It looks at the machine once, so it suits one tick. It is safe for concurrent use.
type Box struct {
	settings config.Sandbox
	place    Place

	mutex sync.Mutex
	// owner is nil until the first child.
	owner *owner
	homes map[Side]*ownHome
}

// Place is where a Box is used.
type Place struct {
	// Checkout is the owner's. Without one, no cache outlasts Dir.
	Checkout home.Checkout
	// Dir holds the home folders, and Run names the run that they last for.
	Dir, Run string
	// Env is the owner's environment.
	Env []string
	// Survey is that of the checkout, and Secrets are masked in all output.
	Survey  Survey
	Secrets secret.Values
}

// New gives a Box for the settings.
func New(settings config.Sandbox, place Place) *Box {
	return &Box{settings: settings, place: place, homes: map[Side]*ownHome{}}
}

// Works reports whether the settings and the machine make for a sandbox.
func Works(settings config.Sandbox) bool {
	return settings.Enabled && settings.Missing == "" && proc.SandboxWorks()
}

// Missing tries the sandbox with a real child, and says why this machine has none. It is empty if there is one.
func Missing() string {
	if err := proc.Probe(); err != nil {
		return err.Error()
	}
	return ""
}

// Works reports whether children are confined.
func (b *Box) Works() bool { return Works(b.settings) }

// Confine gives the spec with the child's sandbox and environment. Where the machine has no sandbox, only variables
// are withheld.
func (b *Box) Confine(spec proc.Spec, child Child) (proc.Spec, error) {
	spec.Secrets = b.place.Secrets
	if !b.settings.Enabled {
		return spec, nil
	}
	if spec.Env == nil {
		spec.Env = b.place.Env
	}
	b.mutex.Lock()
	defer b.mutex.Unlock()
	owner := b.ownerOnce()
	spec.Env = owner.withhold(spec.Env, child)
	if !b.Works() {
		return spec, nil
	}
	hidden, handed := owner.secretsFor(child)
	spec.Sandbox = &proc.Sandbox{
		Write:  slices.Concat(child.Write, owner.write),
		Shared: tempFolders(b.place.Env),
		Keep:   owner.precious,
		Hidden: targetsOf(hidden),
		Read:   slices.Concat(handed, owner.public()),
	}
	if owner.sharesHome() {
		return spec, nil
	}
	own := b.homeOf(child.Side)
	if err := own.prepare(hidden, handed); err != nil {
		return spec, err
	}
	spec.Env = own.environ(spec.Env)
	spec.Sandbox.Write = append(spec.Sandbox.Write, own.dir, own.caches)
	return spec, nil
}

// Writable lists the folders that a side may write besides those of each child, for the hook to agree with.
func (b *Box) Writable(side Side) []string {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	owner := b.ownerOnce()
	if !b.Works() || owner.sharesHome() {
		return slices.Clone(owner.write)
	}
	own := b.homeOf(side)
	return append([]string{own.dir, own.caches}, owner.write...)
}

// Forget removes a side's home folder, so that nothing but its caches is left of earlier children.
func (b *Box) Forget(side Side) error {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	delete(b.homes, side)
	return removeHome(homeDir(b.place.Dir, side))
}

func (b *Box) ownerOnce() *owner {
	if b.owner == nil {
		b.owner = newOwner(b.settings, b.place)
	}
	return b.owner
}

func (b *Box) homeOf(side Side) *ownHome {
	if b.homes[side] == nil {
		b.homes[side] = newOwnHome(b.owner, b.place, side)
	}
	return b.homes[side]
}

// tempFolders are those that programs write by name, whatever TMPDIR says to them.
func tempFolders(env []string) (folders []string) {
	folders = []string{"/tmp", "/var/tmp"}
	// On macOS each user has one of their own, with a cache beside it, which the system's programs find without TMPDIR.
	temp := filepath.Clean(proc.Getenv(env, "TMPDIR"))
	if strings.HasPrefix(strings.TrimPrefix(temp, "/private"), "/var/folders/") && filepath.Base(temp) == "T" {
		folders = append(folders, temp, filepath.Join(filepath.Dir(temp), "C"))
	}
	return slices.DeleteFunc(folders, func(folder string) bool { return !exists(folder) })
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
