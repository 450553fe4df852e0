// Package config owns the settings: their keys, their defaults, and the two files that they come from.
package config

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"oac-guard/state/hint"
	"oac-guard/state/host"
)

// MaxJobs is the most units that can run at once.
const MaxJobs = 64

// Config is every setting, after the layers were merged.
type Config struct {
	// Checks and Setup are nil when they are to be detected; an empty list turns detection off.
	Checks  []string `toml:"checks" json:"checks"`
	Setup   []string `toml:"setup" json:"setup"`
	Protect []string `toml:"protect" json:"protect,omitempty"`
	Jobs    int      `toml:"jobs" json:"jobs"`
	// KeepGoing lets units whose order is only implied go on past a blocked one.
	KeepGoing bool `toml:"keep_going" json:"keep_going,omitempty"`
	// AutoMerge brings each proven unit into the owner's branch, when that is a clean fast-forward.
	AutoMerge bool   `toml:"auto_merge" json:"auto_merge,omitempty"`
	Notify    string `toml:"notify" json:"notify,omitempty"`
	// Flow is that of each unit which names none.
	Flow string `toml:"flow" json:"flow"`
	// Extensions names the shipped ones that are to run.
	Extensions []string `toml:"extensions" json:"extensions,omitempty"`
	// Memory has runs learn from the findings that were fixed.
	Memory bool `toml:"memory" json:"memory,omitempty"`
	// Workflow is Always to put every session through the stages, and DelegateOnly keeps a session's main agent from editing.
	Workflow     string `toml:"workflow" json:"workflow"`
	DelegateOnly bool   `toml:"delegate_only" json:"delegate_only,omitempty"`
	Agent        Agent  `toml:"agent" json:"agent"`
	// Reviewer is the agent of those that only read. Without a host it is Agent, less what it states itself.
	Reviewer  Agent     `toml:"reviewer" json:"reviewer,omitzero"`
	Subagents Subagents `toml:"subagents" json:"subagents"`
	Roles     Roles     `toml:"roles" json:"roles,omitzero"`
	UI        UI        `toml:"ui" json:"ui,omitzero"`
	Limits    Limits    `toml:"limits" json:"limits"`
	Sandbox   Sandbox   `toml:"sandbox" json:"sandbox"`
	Guard     Guard     `toml:"guard" json:"guard"`
}

// The values of Workflow.
const (
	OnRequest = "on-request"
	Always    = "always"
)

// UI says how to open the page that shows a UI unit's result. Both are detected when empty.
type UI struct {
	// Start serves the project, on $PORT or at an address that it prints.
	Start string `toml:"start" json:"start,omitempty"`
	// Page is a path on that server. Without one it is a file of the project.
	Page string `toml:"page" json:"page,omitempty"`
}

// Roles says where roles and skills come from.
type Roles struct {
	// Off names the sources that are not read.
	Off []string `toml:"off" json:"off,omitempty"`
}

// Limits bound a run. Ticks and BudgetUSD are nil when they follow from the number of units.
type Limits struct {
	Attempts     int      `toml:"attempts" json:"attempts"`
	Ticks        *int     `toml:"ticks" json:"ticks,omitempty"`
	Deadline     Duration `toml:"deadline" json:"deadline"`
	BudgetUSD    *float64 `toml:"budget_usd" json:"budget_usd,omitempty"`
	AgentTimeout Duration `toml:"agent_timeout" json:"agent_timeout"`
	IdleTimeout  Duration `toml:"idle_timeout" json:"idle_timeout"`
	CheckTimeout Duration `toml:"check_timeout" json:"check_timeout"`
}

// Sandbox says what agents and checks may have besides their own folders.
type Sandbox struct {
	Enabled bool     `toml:"enabled" json:"enabled"`
	Write   []string `toml:"write" json:"write,omitempty"`
	// Read and Env hand over secrets: paths, and names of variables.
	Read []string `toml:"read" json:"read,omitempty"`
	Env  []string `toml:"env" json:"env,omitempty"`
	// Missing is no setting. It says why the sandbox failed its probe when the run was approved.
	Missing string `toml:"-" json:"missing,omitempty"`
}

// Defaults are the built-in settings.
func Defaults() Config {
	return Config{
		Jobs:      1,
		Flow:      "standard",
		Workflow:  OnRequest,
		Agent:     Agent{Host: host.Default().Name},
		Subagents: Subagents{Tier: Standard, Depth: 1},
		Limits: Limits{
			Attempts:     3,
			Deadline:     Duration{24 * time.Hour},
			AgentTimeout: Duration{45 * time.Minute},
			IdleTimeout:  Duration{15 * time.Minute},
			CheckTimeout: Duration{10 * time.Minute},
		},
		Sandbox: Sandbox{Enabled: true},
	}
}

func (c Config) validate() error {
	switch {
	case c.Workflow != OnRequest && c.Workflow != Always:
		return hint.Errorf("workflow is %q", c.Workflow).Then("use %q or %q", OnRequest, Always)
	case c.Jobs < 1 || c.Jobs > MaxJobs:
		return hint.Errorf("jobs is %d", c.Jobs).Then("give a number from 1 to %d", MaxJobs)
	case slices.ContainsFunc(slices.Concat(c.Checks, c.Setup), func(s string) bool { return strings.TrimSpace(s) == "" }):
		return hint.Errorf("checks or setup holds an empty command").Then("remove it; an empty list turns detection off")
	}
	for _, glob := range c.Protect {
		if !doublestar.ValidatePattern(glob) {
			return hint.Errorf("protect holds %q, which is not a valid glob", glob).Then("close its brackets and braces")
		}
	}
	return cmp.Or(c.Agent.validateChain("agent"), c.Reader().validateChain("reviewer"), c.Subagents.validate(), c.Guard.validate(), c.Limits.validate())
}

// validate refuses a limit that would not limit.
func (l Limits) validate() error {
	var key string
	switch {
	case l.Attempts <= 0:
		key = "attempts"
	case l.Ticks != nil && *l.Ticks <= 0:
		key = "ticks"
	case l.BudgetUSD != nil && (!(*l.BudgetUSD > 0) || math.IsInf(*l.BudgetUSD, 0)):
		key = "budget_usd"
	case l.Deadline.Duration <= 0:
		key = "deadline"
	case l.AgentTimeout.Duration <= 0:
		key = "agent_timeout"
	case l.IdleTimeout.Duration <= 0:
		key = "idle_timeout"
	case l.CheckTimeout.Duration <= 0:
		key = "check_timeout"
	default:
		return nil
	}
	return hint.Errorf("limits.%s must be a finite number above zero", key).Then("no limit can be unlimited; give it a large value instead")
}
