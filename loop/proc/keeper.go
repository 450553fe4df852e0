package proc

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"
)

const (
	programName = "oac-guard"
	keeperFlag  = "--keep-for-run"
)

// The descriptors that a keeper inherits after its own three. Only one with mounts of its own gets the last two.
const (
	lockFD = 3 + iota
	stdoutFD
	stderrFD
)

// How long each way of ending may take. The wait stops as soon as the processes are gone.
const (
	// An agent's client reports its cost only after SIGINT.
	interruptGrace = 3 * time.Second
	terminateGrace = 500 * time.Millisecond
	// A process that is stuck in the kernel dies when it comes back, which may be never.
	killGrace = 5 * time.Second
	killRound = 5 * time.Millisecond
)

// clockRound is how often the wall clock is held against the deadline. A timer would not count the machine's sleep.
const clockRound = 250 * time.Millisecond

// KeepIfAsked turns this process into a keeper, and never returns, if Run started it as one.
// A program or TestMain that uses Run calls it first.
func KeepIfAsked() {
	if len(os.Args) != 3 || os.Args[1] != keeperFlag {
		return
	}
	serve()
	os.Exit(0)
}

// serve keeps one child after the other. Its stdin stays open for as long as a child may run.
func serve() {
	syscall.CloseOnExec(lockFD)
	deaths := make(chan os.Signal, 1)
	signal.Notify(deaths, syscall.SIGCHLD)
	// Handling these also resets them for the child, had the tick been started with them ignored.
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	orders := make(chan order)
	go func() {
		readOrders(orders)
		stop <- syscall.SIGHUP
	}()
	for {
		told := outcome{Result: Result{Exit: -1, Ending: Cancelled}}
		select {
		case next := <-orders:
			k := keeper{order: next, exit: -1, deaths: deaths}
			told = newOutcome(k.keep(stop))
		case <-stop:
		}
		_ = json.NewEncoder(os.Stdout).Encode(told) // This fails only when the tick is gone.
		if !told.isTidy() {
			return
		}
	}
}

func readOrders(orders chan<- order) {
	decoder := json.NewDecoder(os.Stdin)
	for {
		var next order
		if decoder.Decode(&next) != nil {
			return
		}
		orders <- next
	}
}

// execError is a failure of the program, and not of the machine.
type execError struct{ syscall.Errno }

// keeper watches one child. Only its main goroutine reaps, so a pid that it has not reaped is still ours.
type keeper struct {
	order
	child  int
	exited bool
	exit   int
	deaths chan os.Signal
}

func (k *keeper) keep(stop <-chan os.Signal) (Result, error) {
	started := time.Now()
	streams, err := k.start()
	if err != nil {
		return Result{}, err
	}
	result := Result{Ending: k.watch(stop, streams)}
	result.Leftovers = k.endAll()
	result.Exit = k.exit
	result.Took = time.Since(started)
	if err := streams.finish(); err != nil {
		result.Unsaved = err.Error()
	}
	return result, nil
}

func (k *keeper) start() (*streams, error) {
	env, err := adopt(k.Mark, k.Env)
	if err != nil {
		return nil, fmt.Errorf("cannot keep track of child processes: %w", err)
	}
	if err := os.Chdir(string(k.Dir)); err != nil {
		return nil, fmt.Errorf("cannot run %s: %w", k.Command[0], err)
	}
	streams, err := openStreams(k.order)
	if err != nil {
		return nil, err
	}
	defer streams.closeChildEnds()
	child := program{path: k.Command[0], argv: k.Command[1:], env: env, files: streams.childFDs()}
	if k.Confinement != nil {
		k.child, err = k.Confinement.start(child)
	} else {
		k.child, err = child.start()
	}
	return streams, err
}

// program is a child that is ready to start.
type program struct {
	path      string
	argv, env []string
	files     []uintptr
}

func (p program) start() (pid int, err error) {
	// In a session of its own the child has no terminal, and its `kill 0` misses the keeper.
	attr := syscall.ProcAttr{Env: p.env, Files: p.files, Sys: &syscall.SysProcAttr{Setsid: true}}
	pid, err = syscall.ForkExec(p.path, p.argv, &attr)
	errno, failed := errors.AsType[syscall.Errno](err)
	if failed && errno != syscall.EAGAIN && errno != syscall.ENOMEM {
		return 0, execError{errno}
	}
	return pid, err
}

// watch returns when the child has exited or must be ended. But for the deadline, its timers run on the
// monotonic clock, which neither jumps nor runs while the machine sleeps.
func (k *keeper) watch(stop <-chan os.Signal, streams *streams) Ending {
	timeout := after(k.Timeout)
	quiet := after(k.Idle)
	clock := time.Tick(clockRound)
	for {
		select {
		case <-k.deaths:
			if k.childExited() {
				return Exited
			}
		case <-streams.spoke:
			quiet = after(k.silenceAllowed(streams))
		case now := <-clock:
			watchOver(k.child)
			if !k.Deadline.IsZero() && now.After(k.Deadline) && Suspended(os.Getppid()) {
				return Cancelled
			}
		case <-quiet:
			return streams.unlessAnswered(Silent)
		case <-timeout:
			return streams.unlessAnswered(TimedOut)
		case <-stop:
			return Cancelled
		}
	}
}

func (k *keeper) silenceAllowed(streams *streams) time.Duration {
	lingerIsShorter := k.Idle == 0 || k.Linger < k.Idle
	if streams.answered.Load() && lingerIsShorter {
		return k.Linger
	}
	return k.Idle
}

func (k *keeper) childExited() bool {
	k.reap()
	return k.exited
}

func after(limit time.Duration) <-chan time.Time {
	if limit == 0 {
		return nil
	}
	return time.After(limit)
}

// reap collects the dead and reports whether nothing is left below the keeper.
func (k *keeper) reap() (empty bool) {
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, syscall.WNOHANG, nil)
		switch {
		case errors.Is(err, syscall.EINTR):
		case err != nil:
			return noStrays(k.child)
		case pid == 0:
			return false
		case pid == k.child && !k.exited:
			k.exited = true
			k.exit = exitCode(status)
		}
	}
}

func exitCode(status syscall.WaitStatus) int {
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}

// endAll ends the child and all that it started, and counts those that outlasted it.
func (k *keeper) endAll() (leftovers int) {
	if !k.exited {
		_ = syscall.Kill(-k.child, syscall.SIGINT)
		_ = syscall.Kill(-k.child, syscall.SIGCONT)
		k.await(interruptGrace, k.childExited)
	}
	if k.reap() {
		return 0
	}
	for _, p := range kept(k.child) {
		if p.signal(syscall.SIGTERM) && p.pid != k.child {
			leftovers++
		}
	}
	empty := k.await(terminateGrace, k.reap)
	// Rounds, because a process can fork between the listing and the signal.
	started := time.Now()
	for !empty && time.Since(started) < killGrace {
		for _, p := range kept(k.child) {
			p.signal(syscall.SIGKILL)
		}
		empty = k.await(killRound, k.reap)
	}
	return leftovers
}

func (k *keeper) await(limit time.Duration, done func() bool) bool {
	expired := time.After(limit)
	for !done() {
		select {
		case <-k.deaths:
		case <-expired:
			return done()
		}
	}
	return true
}
