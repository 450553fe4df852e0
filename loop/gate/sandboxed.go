package gate

import (
	"oac-guard/loop/proc"
	"oac-guard/loop/sandbox"
)

func (g *Gate) box() *sandbox.Box { return g.Slot.Sandbox(g.Approved.Config.Sandbox) }

// confine lets a command write the folder that it runs in. The workspace's set-up shares the builder's caches.
func (g *Gate) confine(spec proc.Spec, isSetUp bool) (proc.Spec, error) {
	child := sandbox.Child{Side: sandbox.Gate, Setup: isSetUp, Write: []string{spec.Dir}}
	if proc.Holds(g.Slot.Work.Dir, spec.Dir) {
		child.Side = sandbox.Builder
	}
	return g.box().Confine(spec, child)
}
