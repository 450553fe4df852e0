package hooks

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"oac-guard/state/home"
	"oac-guard/state/host"
	"oac-guard/state/short"
)

// The moments of a session at which the hook has `oac-guard gate --session ID --at MOMENT` run. The command exits
// with GateSendsBack to turn a stop back. What it prints is then for the model, and else for the user.
const (
	GateAtStart   = "start"
	GateAtStop    = "stop"
	GateSendsBack = 3
)

// gateTimeFactor makes an hour of the ten seconds that a hook gets, in whatever unit its host counts.
const gateTimeFactor = 360

// CanGate reports whether the host tells the hook when a session stops, and lets it take its time.
func CanGate(client *host.Hook) bool {
	stops := slices.ContainsFunc(client.Events, func(e host.Event) bool { return e.Moment == host.Stopping })
	return stops && client.Script == nil
}

// withTimeForGate raises the timeout of an event's entry.
func withTimeForGate(entry string) string {
	const timeout = "hooks.0.timeout"
	longer, _ := sjson.Set(entry, timeout, gateTimeFactor*gjson.Get(entry, timeout).Int()) // The entry is our own.
	return longer
}

// gates reports whether `init --gate` was run for the session. That is kept in the state, where no agent can undo it.
func (s *site) gates(e *event) bool {
	if s.Unattended || e.agent != "" || s.builds(e) {
		return false
	}
	for _, root := range []string{s.Root, ""} {
		var m manifest
		stored, err := os.ReadFile(manifestPath(e.host.HookFile(s.Getenv, root)))
		if err == nil && json.Unmarshal(stored, &m) == nil && m.Gate {
			_, inCheckout := home.Enclosing(s.Root)
			return inCheckout
		}
	}
	return false
}

// gate runs the gate as a program of its own, which keeps all that it needs out of the hook's other calls.
func (s *site) gate(e *event, moment string) answer {
	command := exec.Command(program(), "-C", s.Root, "gate", "--session", "id-"+e.session, "--at", moment)
	output, err := command.Output()
	said := strings.TrimSpace(string(output))
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil:
		return answer{notice: said}
	case !exited:
		return answer{notice: "oac-guard: the gate could not run: " + err.Error()}
	case exit.ExitCode() == GateSendsBack && said != "":
		return answer{block: short.Text(said, maxContext)}
	}
	return answer{notice: "The gate could not run. " + strings.TrimSpace(string(exit.Stderr))}
}
