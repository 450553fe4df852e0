package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"oac-guard/tools/rig"
)

// needsOwner is the exit status of a tick that meets an edit to the plan before its approval.
const needsOwner = 3

// killer runs commands, and kills each that lives longer than a random time. That time grows while none survives,
// so that a run also ends on a slow machine.
type killer struct {
	rig         *rig.Rig
	killed      *atomic.Int64
	usualLife   time.Duration
	longestLife time.Duration
}

func newKiller(r *rig.Rig, killed *atomic.Int64, jobs int) killer {
	life := time.Duration(1+jobs) * 80 * time.Millisecond
	return killer{rig: r, killed: killed, usualLife: life, longestLife: life}
}

// run reports whether the command came to its own end.
func (k *killer) run(args ...string) (ended bool, err error) {
	var stderr bytes.Buffer
	cmd := k.rig.Command(append([]string{k.rig.Program}, args...)...)
	cmd.Stderr = &stderr
	rig.Check(cmd.Start())
	fuse := time.AfterFunc(rand.N(k.longestLife), func() { _ = cmd.Process.Kill() })
	err = cmd.Wait()
	fuse.Stop()
	if !cmd.ProcessState.Exited() {
		k.killed.Add(1)
		k.longestLife += k.longestLife / 4
		return false, nil
	}
	k.longestLife = max(k.usualLife, k.longestLife*3/4)
	if err != nil && cmd.ProcessState.ExitCode() != needsOwner {
		return true, fmt.Errorf("%s in %s failed: %w\n%s", args[0], k.rig.Repo, err, &stderr)
	}
	return true, nil
}
