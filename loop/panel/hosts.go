package panel

import (
	"oac-guard/state"
	"oac-guard/state/config"
)

// AgentsFor lists those that may take a call, the preferred one first.
func (r *Runner) AgentsFor(purpose Purpose) []config.Agent {
	if purpose == ToBuild {
		return r.Approved.Config.Builders()
	}
	return r.Approved.Config.Readers()
}

// ChainFor names them, for the machine to choose from.
func (r *Runner) ChainFor(purpose Purpose) (chain state.Chain) {
	for _, each := range r.AgentsFor(purpose) {
		chain = append(chain, each.Name())
	}
	return chain
}

// AgentOf is the one that was chosen for a call. A call that names none is the preferred one's.
func (r *Runner) AgentOf(call state.Call) config.Agent {
	purpose, _ := purposeOf(call)
	agents := r.AgentsFor(purpose)
	for _, each := range agents {
		if each.Name() == call.Host {
			return each
		}
	}
	return agents[0]
}
