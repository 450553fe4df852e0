package upkeep

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"oac-guard/hooks"
	"oac-guard/loop/agent"
	"oac-guard/state/config"
	"oac-guard/state/hint"
	"oac-guard/state/home"
	"oac-guard/state/host"
)

// agents examines each host that a run could call, once.
func (d *doctor) agents(ctx context.Context, settings config.Config, login bool) {
	for _, each := range settings.Agents() {
		if !slices.Contains(d.used, each.Row()) {
			d.used = append(d.used, each.Row())
			d.agent(ctx, each, login)
		}
	}
}

func (d *doctor) agent(ctx context.Context, settings config.Agent, login bool) {
	if !d.client(ctx, settings) {
		return
	}
	row := settings.Row()
	canRun := agent.Ready(settings, d.root, nil) == nil // If not, the host's problems say why.
	if login && canRun && row.Client != nil {
		d.judge("login", agent.Login(ctx, settings, d.root, nil), row.Name+" answered a request")
	}
	route := agent.RouteOf(settings, d.root)
	d.say("billing", Fine, "to "+route.Payer, "")
	if row.Client != nil {
		d.say("endpoint", Fine, row.Name+" calls "+route.Endpoint, "")
	}
}

// client reports whether the host's program is there, and new enough.
func (d *doctor) client(ctx context.Context, settings config.Agent) bool {
	row := settings.Row()
	if err := agent.Installed(settings, nil); err != nil || row.Client == nil {
		return d.judge("host", err, "the agent command is there")
	}
	version, err := firstLine(ctx, row.Name, "--version")
	if err != nil {
		return d.judge("host", hint.Errorf("`%s --version` failed: %w", row.Name, err).Then("install it again"), "")
	}
	if isOlder(version, row.Client.Oldest) {
		err = hint.Errorf("%s %s is too old to call the hook, so no call would be guarded", row.Name, version).
			Then("update it to %s or later: `npm install -g %s`", row.Client.Oldest, row.Client.Package)
	}
	return d.judge("host", err, fmt.Sprintf("%s %s; tested with %s", row.Name, version, row.Client.Tested))
}

// isOlder compares the first version in each text. It is false if either has none.
func isOlder(text, other string) bool {
	version := versionIn(text)
	return version != nil && slices.Compare(version, versionIn(other)) < 0
}

func versionIn(text string) []int {
	for word := range strings.FieldsSeq(text) {
		version := make([]int, 3)
		if _, err := fmt.Sscanf(strings.TrimPrefix(word, "v"), "%d.%d.%d", &version[0], &version[1], &version[2]); err == nil {
			return version
		}
	}
	return nil
}

// hooks tries the hook of a run's agents, and each one that a host's settings register.
func (d *doctor) hooks(ctx context.Context) {
	inRuns := host.Default().RunRegistration(home.Program())
	d.judge("hook", d.try(ctx, host.Default(), inRuns), "that of a run's agents denies a destructive call")
	setup := host.Setup{Env: os.Environ(), Checkout: d.root}
	guarded := false
	for _, row := range host.Hooked() {
		d.problems(row, setup)
		registrations := row.Registrations(setup)
		for _, each := range registrations {
			guarded = true
			d.judge("hook", d.try(ctx, row, each), each.Where+" denies a destructive call")
		}
		if len(registrations) > 0 && !slices.Contains(d.used, row) {
			d.sessionClient(ctx, row)
		}
	}
	if !guarded {
		d.say("hook", Warning, "no host calls oac-guard in your own sessions here", "run `oac-guard init`")
	}
}

// sessionClient checks the version of a client that only the user's own sessions use, if it is on this machine.
func (d *doctor) sessionClient(ctx context.Context, row *host.Host) {
	settings := config.Agent{Host: row.Name}
	if row.Client.Oldest != "" && agent.Installed(settings, nil) == nil {
		d.client(ctx, settings)
	}
}

// problems tells of a host that no run would call only what bears on the user's own sessions.
func (d *doctor) problems(row *host.Host, setup host.Setup) {
	used := slices.Contains(d.used, row)
	for _, problem := range row.Problems(setup) {
		switch {
		case problem.Harm == host.BreaksSessions, problem.Harm == host.BreaksRuns && used:
			d.say(problem.Topic, Failure, problem.What, problem.Fix)
		case used:
			d.say(problem.Topic, Warning, problem.What, problem.Fix)
		}
	}
}

// try starts a hook as its host would, with a call that it must deny.
func (d *doctor) try(ctx context.Context, row *host.Host, registration host.Registration) error {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	hook := exec.CommandContext(ctx, registration.Argv[0], registration.Argv[1:]...)
	hook.Dir = d.root
	hook.Stdin = strings.NewReader(hooks.Probe(d.root))
	hook.WaitDelay = time.Second
	if variable := row.Hook.ProjectVariable; variable != "" {
		hook.Env = append(os.Environ(), variable+"="+d.root)
	}
	answer, err := hook.Output()
	if hooks.Denies(answer) {
		return nil
	}
	if err == nil {
		err = errors.New("it raised no objection")
	}
	return hint.Errorf("`%s` did not deny a destructive call: %w", registration.Command, err).
		Then("run `oac-guard init` again, which writes this program's path")
}
