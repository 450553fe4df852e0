// Package proc owns child processes: each runs under a keeper that bounds its time and output, confines it to a sandbox,
// and ends everything that it started.
package proc

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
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
	result, err := runOrder(ctx, spec, order)
	if order.Confinement != nil && order.Confinement.giveUpMounts(err) {
		return Run(ctx, spec)
	}
	return result, err
}

func runOrder(ctx context.Context, spec Spec, order order) (Result, error) {
	keeper, err := keeperCommand(spec)
	if err != nil {
		return Result{}, err
	}
	if order.Confinement != nil {
		order.Confinement.prepareKeeper(keeper.SysProcAttr)
	}
	for _, path := range []string{spec.Stdout, spec.Stderr} {
		file, err := createOutput(path)
		if err != nil {
			return Result{}, err
		}
		defer file.Close() //nolint:errcheck // Only the keeper writes it.
		keeper.ExtraFiles = append(keeper.ExtraFiles, file)
	}
	keeper.ExtraFiles = append(keeper.ExtraFiles, spec.Owner.Lock)
	if ctx.Err() != nil {
		return Result{Exit: -1, Ending: Cancelled}, nil
	}
	return instruct(ctx, keeper, order)
}

func keeperCommand(spec Spec) (*exec.Cmd, error) {
	self, err := ownProgram()
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(cmp.Or(spec.Dir, ".")); err != nil {
		return nil, fmt.Errorf("cannot run %s: %w", spec.Argv[0], err)
	}
	return &exec.Cmd{
		Path: self,
		Args: []string{programName, keeperFlag, spec.Owner.Run},
		Dir:  spec.Dir,
		// A test binary that is built with -race would otherwise sleep for a second at each exit.
		Env:         []string{"GOMAXPROCS=1", "GORACE=atexit_sleep_ms=0"},
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}, nil
}

func createOutput(path string) (*os.File, error) {
	if path == "" {
		return os.OpenFile(os.DevNull, os.O_RDWR, 0)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	return os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_TRUNC, 0o600)
}

// instruct starts the keeper and waits for its outcome. The keeper's stdin stays open for as long as the child may run.
func instruct(ctx context.Context, keeper *exec.Cmd, order order) (Result, error) {
	var stdout, stderr bytes.Buffer
	keeper.Stdout, keeper.Stderr = &stdout, &stderr
	leash, err := keeper.StdinPipe()
	if err != nil {
		return Result{}, err
	}
	started := time.Now()
	err = keeper.Start()
	if err != nil && order.Confinement != nil {
		// The machine may have refused the keeper its namespaces.
		return Result{}, fmt.Errorf("%w: %w", errConfine, err)
	}
	if err != nil {
		return Result{}, fmt.Errorf("cannot start a keeper: %w", err)
	}
	// A keeper that died before it read this shows in Wait.
	_ = json.NewEncoder(leash).Encode(order)
	defer context.AfterFunc(ctx, func() { _ = leash.Close() })()
	ended := keeper.Wait()

	var told outcome
	if json.Unmarshal(stdout.Bytes(), &told) == nil {
		return told.Result, told.err(order.Command[0])
	}
	if status, ok := keeper.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return Result{Exit: exitCode(status), Ending: Exited, Leftovers: sweep(order.Mark), Took: time.Since(started)}, nil
	}
	sweep(order.Mark)
	reason, _, _ := strings.Cut(stderr.String(), "\n")
	return Result{}, fmt.Errorf("the keeper failed (%w): %s", ended, reason)
}
