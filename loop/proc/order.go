package proc

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"oac-guard/state/secret"
)

// order is what a keeper is told.
type order struct {
	// Command is the program's path, and then its arguments from the zeroth on.
	Command, Env rawTexts
	Stdin        []byte
	// Dir, Stdout and Stderr are absolute paths. With no Stderr, that goes where stdout goes.
	Dir, Stdout, Stderr   []byte
	Secrets               secret.Values
	Confinement           *confinement
	Timeout, Idle, Linger time.Duration
	Deadline              time.Time
	AnswerKeys            []string
	Mark                  mark
}

// outcome is what a keeper answers.
type outcome struct {
	Result Result
	// At most one of these says why the child did not start.
	ExecError    syscall.Errno
	SandboxError string
	StartError   string
}

// rawTexts travel as bytes, since JSON would mend a name that is not UTF-8.
type rawTexts []string

func (texts rawTexts) MarshalJSON() ([]byte, error) {
	var all [][]byte
	for _, text := range texts {
		all = append(all, []byte(text))
	}
	return json.Marshal(all)
}

func (texts *rawTexts) UnmarshalJSON(data []byte) error {
	var all [][]byte
	err := json.Unmarshal(data, &all)
	for _, text := range all {
		*texts = append(*texts, string(text))
	}
	return err
}

func newOrder(spec Spec) (order, error) {
	if len(spec.Argv) == 0 {
		return order{}, errors.New("there is no command to run")
	}
	env, err := childEnv(spec)
	if err != nil {
		return order{}, err
	}
	path := spec.Argv[0]
	if !strings.Contains(path, "/") {
		path, err = LookPath(path, env)
		if err != nil {
			return order{}, fmt.Errorf("%w %w", ErrProgram, err)
		}
	}
	o := order{
		Command: append([]string{path}, spec.Argv...), Env: env, Stdin: spec.Stdin,
		Secrets: spec.Secrets.With(secret.ValuesIn(slices.Concat(os.Environ(), env))),
		Timeout: spec.Timeout, Idle: spec.Idle, Linger: spec.Linger, Deadline: spec.Owner.Deadline,
		AnswerKeys: spec.AnswerKeys, Mark: spec.Owner.mark(),
	}
	if err := o.setPaths(spec); err != nil {
		return order{}, err
	}
	if spec.Sandbox != nil {
		o.Confinement = newConfinement(spec.Sandbox.rules(spec.Temp, CanFence()))
	}
	return o, nil
}

// setPaths also empties the files for output, so that they are there whatever becomes of the keeper.
func (o *order) setPaths(spec Spec) error {
	dir, err := filepath.Abs(spec.Dir)
	if err != nil {
		return fmt.Errorf("cannot run %s: %w", spec.Argv[0], err)
	}
	o.Dir = []byte(dir)
	o.Stdout, err = createOutput(cmp.Or(spec.Stdout, os.DevNull))
	if err != nil || spec.Stderr == "" {
		return err
	}
	o.Stderr, err = createOutput(spec.Stderr)
	return err
}

func createOutput(path string) (absolute []byte, err error) {
	if path, err = filepath.Abs(path); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return nil, err
	}
	return []byte(path), file.Close()
}

// needsOwnKeeper reports whether the keeper must be started in a special way, and is of no use afterwards.
func (o order) needsOwnKeeper() bool { return o.Confinement != nil && o.Confinement.needsMounts() }

// isTidy reports whether the child ended by itself and left nothing. Only then does its keeper take another.
func (o outcome) isTidy() bool { return o.Result.Ending == Exited && o.Result.Leftovers == 0 }

func newOutcome(result Result, err error) outcome {
	if failure, ok := errors.AsType[execError](err); ok {
		return outcome{ExecError: failure.Errno}
	}
	switch {
	case errors.Is(err, errConfine):
		return outcome{SandboxError: strings.TrimPrefix(err.Error(), errConfine.Error()+": ")}
	case err != nil:
		return outcome{StartError: err.Error()}
	}
	return outcome{Result: result}
}

// err says why the program did not start, if so.
func (o outcome) err(program string) error {
	switch {
	case o.ExecError != 0:
		return fmt.Errorf("%w %s: %w", ErrProgram, program, o.ExecError)
	case o.SandboxError != "":
		return fmt.Errorf("%w: %s", errConfine, o.SandboxError)
	case o.StartError != "":
		return errors.New(o.StartError)
	}
	return nil
}
