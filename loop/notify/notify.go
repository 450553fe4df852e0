// Package notify owns telling the owner that a run ended or needs them: on the desktop, and through their own command.
package notify

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"oac-guard/state/secret"

	"oac-guard/loop/proc"
	"oac-guard/loop/report"
	"oac-guard/schedule"
	"oac-guard/state/hint"
)

// Kind is what happened to a run.
type Kind string

// The kinds are part of the JSON that the owner's command reads.
const (
	Complete Kind = "complete"
	Blocked  Kind = "blocked"
	Halted   Kind = "halted"
	Login    Kind = "login"
	Paused   Kind = "paused"
)

// Event is one piece of news.
type Event struct {
	Event    Kind    `json:"event"`
	Run      string  `json:"run"`
	Checkout string  `json:"checkout"`
	Branch   string  `json:"branch"`
	Reason   string  `json:"reason"`
	Unit     string  `json:"unit"`
	Message  string  `json:"message"`
	CostUSD  float64 `json:"cost_usd"`
}

const (
	commandTimeout = 30 * time.Second
	// maxMessage keeps the whole text within a chat message.
	maxMessage = 1000
)

// Send shows the event on the desktop, if there is one, and gives it to the shell command, if that is not empty.
// The error is the command's: many machines have no desktop, and that is nobody's fault.
func Send(event Event, command string) error {
	event.Message = safe(event.Message)
	showOnDesktop(event)
	if strings.TrimSpace(command) == "" {
		return nil
	}
	if err := runCommand(event, command, commandTimeout); err != nil {
		return hint.Errorf("the notify command failed: %w", err).Then("docs/scheduling.md shows how to try it by hand")
	}
	return nil
}

// safe masks before it cuts, since half a secret is no longer recognised.
func safe(text string) string {
	line := []rune(report.Line(secret.MaskShapes(text)))
	if len(line) > maxMessage {
		return string(line[:maxMessage-1]) + "…"
	}
	return string(line)
}

func (e Event) title() string {
	news := string(e.Event)
	if e.Event == Login {
		news = "login needed"
	}
	return report.Line(fmt.Sprintf("oac-guard in %s: %s", filepath.Base(e.Checkout), strings.TrimSpace(e.Unit+" "+news)))
}

// text is the event as one line, for a reader.
func (e Event) text() string { return strings.TrimSpace(e.title() + ". " + e.Message) }

func runCommand(event Event, command string, timeout time.Duration) error {
	input, err := json.Marshal(struct {
		Event
		Text string `json:"text"`
	}{event, event.text()})
	if err != nil {
		return err
	}
	// A webhook's address is a secret, and is needed whether or not a timer started this tick.
	secrets, envFileErr := schedule.ReadEnvFile()
	spec := proc.Spec{
		Argv:    []string{"/bin/sh", "-c", command},
		Dir:     event.Checkout,
		Stdin:   append(input, '\n'),
		Timeout: timeout,
		Env:     slices.Concat(secrets, os.Environ(), []string{"OAC_EVENT=" + string(event.Event), "OAC_TEXT=" + event.text()}),
	}
	// The news may be that the checkout is gone or the disk is full, so the command runs without either.
	if _, err := os.Stat(spec.Dir); err != nil {
		spec.Dir = "/"
	}
	if output, err := os.CreateTemp("", "oac-notify"); err == nil {
		spec.Stdout = output.Name()
		_ = output.Close()           // Nothing was written.
		defer os.Remove(spec.Stdout) //nolint:errcheck // A temp file that stays does no harm.
	}
	result, err := proc.Run(context.Background(), spec)
	switch {
	case err != nil || result.OK():
		return err
	case envFileErr != nil: // The likelier cause.
		return envFileErr
	case result.Ending == proc.TimedOut:
		return fmt.Errorf("it did not finish within %s", timeout)
	}
	return fmt.Errorf("exit status %d%s", result.Exit, lastWords(spec.Stdout))
}

func lastWords(path string) string {
	output, _ := os.ReadFile(path)
	text := strings.TrimSpace(string(output))
	if text == "" {
		return ""
	}
	return ": " + safe(text[strings.LastIndexByte(text, '\n')+1:])
}
