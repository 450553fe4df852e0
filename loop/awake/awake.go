// Package awake owns keeping the machine from going to sleep while a run works.
package awake

import (
	"io"
	"os/exec"
	"sync"
	"syscall"
	"time"
)

// holders keep the machine awake for as long as their command runs. That is cat, which ends with its input, and so with
// this process, however that ends. The first whose program is on PATH is used.
var holders = [][]string{
	{"caffeinate", "-i", "-s", "cat"},
	{"systemd-inhibit", "--what=sleep", "--who=oac-guard", "--why=A run is at work", "cat"},
}

// delay spares work that is over at once the start of two processes.
const delay = 500 * time.Millisecond

// Keep holds sleep off until release is called. On a machine that cannot, the work goes on all the same.
func Keep() (release func()) {
	released := make(chan struct{})
	var holding sync.WaitGroup
	holding.Go(func() {
		select {
		case <-released:
			return
		case <-time.After(delay):
		}
		if input := startHolder(); input != nil {
			<-released
			_ = input.Close() // The holder may have ended by itself.
		}
	})
	return func() {
		close(released)
		holding.Wait()
	}
}

// startHolder gives the holder's input, or nil if none could be started.
func startHolder() io.Closer {
	for _, argv := range holders {
		holder := exec.Command(argv[0], argv[1:]...)
		// Without a terminal, it can neither ask for a password nor be ended by Ctrl-C before the work is.
		holder.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		input, err := holder.StdinPipe()
		if err != nil || holder.Start() != nil {
			continue
		}
		go holder.Wait() //nolint:errcheck // A holder that is refused changes nothing.
		return input
	}
	return nil
}
