package hooks

import (
	"cmp"
	"slices"

	"github.com/tidwall/sjson"

	"oac-guard/guards"
	"oac-guard/state/config"
	"oac-guard/state/host"
)

// Subagents bounds those that an unattended agent starts.
type Subagents struct {
	Depth int
	// Models are those that they may use, the best last. With none, they may use any.
	Models []string `json:",omitempty"`
}

// SubagentsOf is what the limits allow an agent.
func SubagentsOf(limits config.Subagents, agent config.Agent) Subagents {
	s := Subagents{Depth: limits.Depth}
	if limits.Tier == config.Premium || len(agent.Row().Models.ForSubagents) == 0 {
		return s
	}
	for _, tier := range config.Tiers()[:slices.Index(config.Tiers(), limits.Tier)+1] {
		s.Models = append(s.Models, agent.ModelOf(tier))
	}
	return s
}

// hold answers a call that starts a subagent, and says nothing to any other.
func (s Subagents) hold(e *event) answer {
	if e.tool.Action != host.Delegate && e.tool.Action != host.Orchestrate {
		return answer{}
	}
	if s.Depth == 0 || e.agent != "" {
		return answer{Decision: guards.Decision{Rule: guards.RuleSubagentDepth}}
	}
	models := e.host.Models
	asked := e.argument("model")
	isCheapAnyway := asked == "" && e.argument("subagent_type") == models.CheapSubagent
	if len(s.Models) == 0 || slices.Contains(s.Models, asked) || isCheapAnyway {
		return answer{}
	}
	best := s.Models[len(s.Models)-1]
	if e.tool.Action == host.Delegate && slices.Contains(models.ForSubagents, best) {
		input, _ := sjson.Set(e.input.Raw, "model", best) // An input that is no object fails in the host.
		return answer{input: input}
	}
	if asked == models.Economy {
		return answer{}
	}
	return answer{Decision: guards.Decision{Rule: guards.RuleSubagentTier, Subject: cmp.Or(asked, "your own model")}}
}
