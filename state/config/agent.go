package config

import (
	"cmp"
	"slices"
	"strings"

	"oac-guard/state/hint"
	"oac-guard/state/host"
)

// Tier is a class of model, by price.
type Tier string

// From the cheapest on.
const (
	Economy  Tier = "economy"
	Standard Tier = "standard"
	Premium  Tier = "premium"
)

// Tiers lists them from the cheapest on.
func Tiers() []Tier { return []Tier{Economy, Standard, Premium} }

// Agent says which host is called, and with which models.
type Agent struct {
	Host    string   `toml:"host" json:"host"`
	Command []string `toml:"command" json:"command,omitempty"`
	// Model is that of the premium tier. Without one it is the user's own choice in the host.
	Model string `toml:"model" json:"model,omitempty"`
	Tiers struct {
		Economy  string `toml:"economy" json:"economy,omitempty"`
		Standard string `toml:"standard" json:"standard,omitempty"`
		Premium  string `toml:"premium" json:"premium,omitempty"`
	} `toml:"tiers" json:"tiers,omitzero"`
	Web []string `toml:"web" json:"web,omitempty"`
	// Fallback lists those that take over, in order, while this one is at its limit or out of order.
	Fallback []Agent `toml:"fallback" json:"fallback,omitempty"`
}

// Row is the host's in the table. It is nil only for a name that the config would refuse.
func (a Agent) Row() *host.Host { return host.Named(a.Host) }

// Program is the one that is started.
func (a Agent) Program() string {
	if a.Row().Client == nil && len(a.Command) > 0 {
		return a.Command[0]
	}
	return a.Host
}

// ModelOf is empty where the host is to choose.
func (a Agent) ModelOf(tier Tier) string {
	switch tier {
	case Economy:
		return cmp.Or(a.Tiers.Economy, a.Row().Models.Economy, a.ModelOf(Standard))
	case Standard:
		return cmp.Or(a.Tiers.Standard, a.Row().Models.Standard, a.ModelOf(Premium))
	}
	return cmp.Or(a.Tiers.Premium, a.Model)
}

// Reader is the agent of reviewers, and of all others that only read.
func (c Config) Reader() Agent {
	own := c.Reviewer
	own.Host = cmp.Or(own.Host, c.Agent.Host)
	if own.Host != c.Agent.Host {
		return own
	}
	if own.Command == nil {
		own.Command = c.Agent.Command
	}
	// Whoever chose another program to review would not want the builder's fallback in its place.
	if own.Fallback == nil && slices.Equal(own.Command, c.Agent.Command) {
		own.Fallback = c.Agent.Fallback
	}
	if own.Model == "" {
		own.Model = c.Agent.Model
		own.Tiers = cmp.Or(own.Tiers, c.Agent.Tiers)
	}
	return own
}

func (a Agent) validate(table string) error {
	switch {
	case a.Row() == nil:
		return hint.Errorf("%s.host is %q", table, a.Host).Then("use one of: %s", strings.Join(host.Names(host.All()), ", "))
	case a.Row().Client == nil && len(a.Command) == 0:
		return hint.Errorf("%s.host is \"command\", but %[1]s.command is empty", table).Then(`add command = ["/path/to/agent"]`)
	}
	return nil
}

// Subagents bounds those that an unattended agent starts.
type Subagents struct {
	// Tier is the highest that they may use.
	Tier Tier `toml:"tier" json:"tier"`
	// Depth is 0 for none, or 1 for subagents that start none of their own. A host's events show no more than that.
	Depth int `toml:"depth" json:"depth"`
}

func (s Subagents) validate() error {
	switch {
	case !slices.Contains(Tiers(), s.Tier):
		return hint.Errorf("subagents.tier is %q", s.Tier).Then("use economy, standard or premium")
	case s.Depth != 0 && s.Depth != 1:
		return hint.Errorf("subagents.depth is %d", s.Depth).Then("use 0 for no subagents, or 1")
	}
	return nil
}
