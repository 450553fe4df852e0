package proc

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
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
	// Merged sends stderr where stdout goes.
	Merged                bool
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
		Command: append([]string{path}, spec.Argv...), Env: env, Stdin: spec.Stdin, Merged: spec.Stderr == "",
		Secrets: spec.Secrets.With(secret.ValuesIn(slices.Concat(os.Environ(), env))),
		Timeout: spec.Timeout, Idle: spec.Idle, Linger: spec.Linger, Deadline: spec.Owner.Deadline,
		AnswerKeys: spec.AnswerKeys, Mark: spec.Owner.mark(),
	}
	if spec.Sandbox != nil {
		o.Confinement = newConfinement(spec.Sandbox.rules(spec.Temp, CanFence()))
	}
	return o, nil
}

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
