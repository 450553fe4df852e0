package agent

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"oac-guard/loop/proc"
	"oac-guard/state/config"
	"oac-guard/state/hint"
	"oac-guard/state/host"
)

const (
	probeBudgetUSD = 0.05
	probeTimeout   = 90 * time.Second
)

// setupOf takes a nil environment for this process's.
func setupOf(checkout string, env []string) host.Setup {
	if env == nil {
		env = os.Environ()
	}
	return host.Setup{Env: env, Checkout: checkout}
}

// Installed says whether the host's program is there.
func Installed(settings config.Agent, env []string) error {
	if _, err := proc.LookPath(settings.Program(), setupOf("", env).Env); err != nil {
		return cannotStart(settings, err)
	}
	return nil
}

func cannotStart(settings config.Agent, cause error) error {
	failure := hint.Errorf("cannot start the agent: %w", cause)
	if client := settings.Row().Client; client != nil {
		return failure.Then("install it with `npm install -g %s`, or put its folder on PATH", client.Package)
	}
	return failure.Then("correct agent.command in .oac-guard/config.toml, or make the program executable")
}

// Ready says whether the host's program is there, and whether its settings in the checkout let it work unattended.
func Ready(settings config.Agent, checkout string, env []string) error {
	if err := Installed(settings, env); err != nil {
		return err
	}
	for _, problem := range settings.Row().Problems(setupOf(checkout, env)) {
		if problem.Harm == host.BreaksRuns {
			return hint.Errorf("%s", problem.What).Then("%s", problem.Fix)
		}
	}
	return nil
}

// Login proves that the host answers in env, as a tick in the checkout would start it. Only a real request can show that,
// so it makes one short call. A rate limit counts as proof, since the server knew the user.
func Login(ctx context.Context, settings config.Agent, checkout string, env []string) error {
	if err := Ready(settings, checkout, env); err != nil {
		return err
	}
	if settings.Row().Client == nil {
		return nil // The login is the program's own business.
	}
	scratch, err := os.MkdirTemp("", "oac-login")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch) //nolint:errcheck // A temp folder that stays does no harm.
	call := Call{
		Agent: settings, Role: "login", Tier: config.Economy, Brief: "Answer with the one word: ready", ReadOnly: true,
		BudgetUSD: probeBudgetUSD, Config: config.Defaults(), Env: env, Checkout: checkout,
		Dir: scratch, Files: filepath.Join(scratch, "files"), Temp: filepath.Join(scratch, "tmp"),
	}
	call.Config.Limits.AgentTimeout.Duration = probeTimeout
	result, err := Run(ctx, call)
	if err != nil {
		return err
	}
	return result.loginError(settings)
}

func (r Result) loginError(settings config.Agent) error {
	var kind host.FaultKind
	if r.Fault != nil {
		kind = r.Fault.Kind
	}
	switch {
	case r.Ending == Finished, r.Ending == OutOfBudget, kind == host.FaultRateLimit:
		return nil
	case kind == host.FaultLogin:
		return hint.Errorf("the agent cannot log in: %s", r.Error).Then("run `%s` and log in, or check its key and credit", settings.Program())
	}
	return hint.Errorf("cannot tell whether the agent can log in: %s", r.Error).Then("check the network, and try again")
}

// RouteOf says where the host's requests go from the checkout, and who pays for them.
func RouteOf(settings config.Agent, checkout string) host.Route {
	setup := setupOf(checkout, nil)
	setup.Model = settings.ModelOf(config.Premium)
	return settings.Row().Route(setup)
}

// Surprises are what the user's settings would do to a run without breaking it.
func Surprises(settings config.Agent, checkout string) (texts []string) {
	for _, problem := range settings.Row().Problems(setupOf(checkout, nil)) {
		if problem.Harm == host.Surprises {
			texts = append(texts, problem.What)
		}
	}
	return texts
}
