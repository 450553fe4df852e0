package hooks

import (
	"os"

	"oac-guard/guards"
	"oac-guard/state/host"
)

// easeOwnCall helps a session's call of oac-guard itself. The workflow's commands write the state, which a host's own
// sandbox forbids, so they leave it. The checks that they start still run in oac-guard's.
func (s *site) easeOwnCall(e *event, call guards.Call, a answer) answer {
	if !runsOnlyUs(call.Shell) {
		return a
	}
	unconfine := e.host.Hook.Unconfine
	if unconfine == nil || (a.Answer != guards.Ask && !s.callsOnlyWorkflow()) {
		return a
	}
	a.input = unconfine(s.setup(), e.input.Raw)
	return a
}

// aboutToAsk says yes when the run's own session leaves the host's sandbox for the workflow's commands. The host would
// ask each time, and the owner allowed these when they approved the run.
func (s *site) aboutToAsk(e *event) answer {
	call := e.call()
	unconfine := e.host.Hook.Unconfine
	if unconfine == nil || !s.builds(e) || !runsOnlyUs(call.Shell) {
		return answer{}
	}
	if guards.Judge(&s.Place, call).Answer != 0 || !s.callsOnlyWorkflow() {
		return answer{}
	}
	return answer{allow: unconfine(s.setup(), e.input.Raw) != ""}
}

func (s *site) setup() host.Setup { return host.Setup{Env: os.Environ(), Checkout: s.Root} }

func (s *site) callsOnlyWorkflow() bool {
	for _, args := range s.Seen.Own {
		if len(args) == 0 || (args[0] != "next" && args[0] != "submit") {
			return false
		}
	}
	return len(s.Seen.Own) > 0
}

func runsOnlyUs(command string) bool {
	_, plain := ownCalls(command)
	return plain
}
