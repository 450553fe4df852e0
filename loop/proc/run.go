// Package proc owns child processes: each runs under a keeper that bounds its time and output, confines it to a sandbox,
// and ends everything that it started.
package proc

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"
	"time"

	"oac-guard/state/secret"
)

// Spec says what to run and within which bounds.
type Spec struct {
	// Argv[0] is looked up in Env's PATH.
	Argv []string
	Dir  string
	// Env is the child's whole environment; nil means this process's.
	Env   []string
	Stdin []byte
	// Stdout and Stderr are files, which keep the head and tail of a long output, with secrets masked.
	// An empty Stderr merges into Stdout; an empty Stdout discards.
	Stdout, Stderr string
	// Secrets are masked besides those in Env and in this process's environment.
	Secrets secret.Values
	// Temp, when set, is created and becomes the child's TMPDIR. Keep it under 60 bytes: browsers put
	// sockets there, and a socket's path is short.
	Temp string
	// Timeout bounds the whole run and Idle a stretch without output. Zero is no bound. Neither counts
	// time that the machine slept.
	Timeout, Idle time.Duration
	// A line of stdout that is a JSON object with one of AnswerKeys is the child's answer. It has Linger
	// to exit or to print more.
	AnswerKeys []string
	Linger     time.Duration
	// Sandbox is nil for none.
	Sandbox *Sandbox
	Owner   Owner
}

// Owner is the tick that a child belongs to.
type Owner struct {
	Run  string
	Slot int
	// Lock is flocked by the tick. Each keeper inherits it, so the slot stays taken until the last child is gone.
	Lock *os.File
	// Keepers is nil if each child is to have a new one.
	Keepers *Keepers
	// Deadline is the run's, or zero. The tick holds its children to it, and their keepers do while the tick is suspended.
	Deadline time.Time
}

// Ending is why a child stopped.
type Ending string

// Only Exited means that the child stopped by itself.
const (
	Exited    Ending = "exited"
	TimedOut  Ending = "timed out"
	Silent    Ending = "went silent"
	Lingered  Ending = "lingered after its answer"
	Cancelled Ending = "cancelled"
)

// Result is how a child ended.
type Result struct {
	// Exit is 128 plus the signal's number after a signal. A child that was ended may still exit 0.
	Exit   int
	Ending Ending
	// Leftovers is how many processes still ran when the child exited. They were ended.
	Leftovers int
	Took      time.Duration
	// Unsaved says why some output could not be written, as on a full disk.
	Unsaved string
}

// OK reports whether the child exited by itself with status 0.
func (r Result) OK() bool { return r.Ending == Exited && r.Exit == 0 }

// ErrProgram is in the error for a program that is missing or that the kernel cannot execute.
var ErrProgram = errors.New("cannot run")

var errConfine = errors.New("cannot enter the sandbox")

// Run runs a child to its end, and returns once nothing that it started is left. Cancelling ctx ends the child.
// The error is for a child that could not start. The program must call KeepIfAsked as it starts.
func Run(ctx context.Context, spec Spec) (Result, error) {
	order, err := newOrder(spec)
	if err != nil {
		return Result{}, err
	}
	if ctx.Err() != nil {
		return Result{Exit: -1, Ending: Cancelled}, nil
	}
	result, err := runOrder(ctx, spec.Owner, order)
	if order.Confinement != nil && order.Confinement.giveUpMounts(err) {
		return Run(ctx, spec)
	}
	return result, err
}

func runOrder(ctx context.Context, owner Owner, order order) (Result, error) {
	started := time.Now()
	keeper, err := instruct(owner, order)
	if err != nil {
		return Result{}, err
	}
	stopWatching := context.AfterFunc(ctx, keeper.letGo)
	var told outcome
	unanswered := keeper.outcomes.Decode(&told)
	stillHeld := stopWatching()
	if stillHeld && told.isTidy() && !order.needsOwnKeeper() {
		owner.Keepers.takeBack(keeper)
		return told.Result, nil
	}
	ended := keeper.dismiss()
	if unanswered == nil {
		return told.Result, told.err(order.Command[0])
	}
	leftovers := sweep(order.Mark)
	if status, ok := keeper.process.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return Result{Exit: exitCode(status), Ending: Exited, Leftovers: leftovers, Took: time.Since(started)}, nil
	}
	reason, _, _ := strings.Cut(keeper.complaints.String(), "\n")
	return Result{}, fmt.Errorf("the keeper failed (%w): %s", ended, reason)
}

// instruct gives the order to a keeper that waits, or else to a new one.
func instruct(owner Owner, order order) (*leash, error) {
	if order.needsOwnKeeper() {
		return instructOwn(owner, order)
	}
	if keeper := owner.Keepers.instructIdle(order); keeper != nil {
		return keeper, nil
	}
	keeper, err := startKeeper(owner, &syscall.SysProcAttr{})
	if err != nil {
		return nil, fmt.Errorf("cannot start a keeper: %w", err)
	}
	_ = keeper.send(order) // One that died before it read this gives no outcome.
	return keeper, nil
}

// instructOwn starts a keeper with mounts of its own, and hands it the files for output.
func instructOwn(owner Owner, order order) (*leash, error) {
	var outputs []*os.File
	for _, path := range [][]byte{order.Stdout, order.Stderr} {
		if len(path) == 0 {
			continue
		}
		file, err := os.OpenFile(string(path), os.O_RDWR, 0)
		if err != nil {
			return nil, err
		}
		defer file.Close() //nolint:errcheck // Only the keeper writes it.
		outputs = append(outputs, file)
	}
	how := &syscall.SysProcAttr{}
	order.Confinement.prepareKeeper(how)
	keeper, err := startKeeper(owner, how, outputs...)
	if err != nil {
		// The machine may have refused the keeper its namespaces.
		return nil, fmt.Errorf("%w: %w", errConfine, err)
	}
	_ = keeper.send(order) // One that died before it read this gives no outcome.
	return keeper, nil
}
