package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"oac-guard/state/hint"
)

// Builders lists the agents that may build, the preferred one first.
func (c Config) Builders() []Agent { return c.Agent.chain() }

// Readers does that for the agents that only read.
func (c Config) Readers() []Agent { return c.Reader().chain() }

// Agents lists each that a run could call, once.
func (c Config) Agents() []Agent { return distinct(slices.Concat(c.Builders(), c.Readers())) }

// chain fills each fallback in. One that names no host is another model of the same host.
func (a Agent) chain() []Agent {
	all := []Agent{a}
	for _, next := range a.Fallback {
		next.Host = cmp.Or(next.Host, a.Host)
		if next.Host == a.Host && next.Command == nil {
			next.Command = a.Command
		}
		if next.Web == nil {
			next.Web = a.Web
		}
		all = append(all, next)
	}
	return distinct(all)
}

func distinct(agents []Agent) (kept []Agent) {
	for _, a := range agents {
		if !slices.ContainsFunc(kept, func(earlier Agent) bool { return earlier.Name() == a.Name() }) {
			kept = append(kept, a)
		}
	}
	return kept
}

// Name tells the agent from another in a chain, as in "claude" or "claude (sonnet)". Limits are kept under it,
// since a provider limits each of its models apart.
func (a Agent) Name() string {
	name := a.Host
	if row := a.Row(); row != nil && row.Client == nil {
		name = strings.Join(a.Command, " ")
	}
	models := slices.DeleteFunc([]string{a.Model, a.Tiers.Premium, a.Tiers.Standard, a.Tiers.Economy}, func(m string) bool { return m == "" })
	if len(models) == 0 {
		return name
	}
	return name + " (" + strings.Join(models, ", ") + ")"
}

// validateChain checks an agent and its fallbacks.
func (a Agent) validateChain(table string) error {
	if err := a.validate(table); err != nil {
		return err
	}
	for i, next := range a.Fallback {
		if len(next.Fallback) > 0 {
			return hint.Errorf("%s.fallback has a fallback of its own", table).Then("list each one as [[%s.fallback]], in order", table)
		}
		if next.Host == "" && next.Command != nil && a.Row().Client != nil {
			return hint.Errorf("%s.fallback %d has a command, but no host", table, i+1).Then(`add host = "command"`)
		}
	}
	for _, next := range a.chain()[1:] {
		if err := next.validate(fmt.Sprint(table, ".fallback")); err != nil {
			return err
		}
	}
	return nil
}
