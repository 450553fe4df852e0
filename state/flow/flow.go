// Package flow owns the graphs that a unit moves through: their format, their rules and the built-in ones.
package flow

import "slices"

// Type is what a node does.
type Type string

// Only a build node can write. The gate's mechanical rules follow each one, whatever the flow says.
const (
	Discussion Type = "discussion"
	Build      Type = "build"
	Review     Type = "review"
	Execute    Type = "execute"
	Gate       Type = "gate"
)

// Verdict is the mechanical outcome of a node. Its zero value is undecided.
type Verdict string

// Any red finding is FAIL, else any yellow is ITERATE, else PASS.
const (
	Pass    Verdict = "PASS"
	Iterate Verdict = "ITERATE"
	Fail    Verdict = "FAIL"
)

// Done is where the last gate's pass edge leads.
const Done = "done"

// Auto stands for a role, or in the config for a flow, that oac-guard picks.
const Auto = "auto"

// The built-in flows that oac-guard itself picks.
const (
	Quick       = "quick"
	Standard    = "standard"
	ReviewOnly  = "review"
	BuildVerify = "build-verify"
	FullStack   = "full-stack"
)

// MaxRoles answer at one node.
const MaxRoles = 5

// Limits on one unit's way through a flow.
const (
	MaxEdgePasses  = 3
	MaxNodeEntries = 5
)

// Flow is a directed graph whose first node is the start. An attempt follows pass edges;
// any other edge ends it, and names the node at which the next attempt starts.
type Flow struct {
	Name  string `toml:"-" json:"name"`
	About string `toml:"about" json:"about,omitempty"`
	// MaxSteps caps the nodes that one unit enters, over all its attempts.
	MaxSteps int `toml:"max_steps" json:"max_steps,omitempty"`
	// AttemptsOnly leaves the bound to limits.attempts, so that raising that limit is enough.
	AttemptsOnly bool   `toml:"attempts_only" json:"attempts_only,omitempty"`
	Nodes        []Node `toml:"node" json:"nodes"`
}

// Node is one step of a flow.
type Node struct {
	Name string `toml:"name" json:"name"`
	Type Type   `toml:"type" json:"type"`
	// Roles answer side by side; a build node has at most one. Each Auto stands for the role that fits the unit best.
	Roles []string `toml:"roles" json:"roles,omitempty"`
	// WideRoles take their place for a change to more than one file, or to what users see.
	WideRoles []string `toml:"wide_roles" json:"wide_roles,omitempty"`
	// UpTo adds roles that fit, until there are so many.
	UpTo int `toml:"up_to" json:"up_to,omitempty"`
	// Run holds the commands of an execute node. Without any, it runs the verify and the checks in a fresh checkout.
	Run     []string `toml:"run" json:"run,omitempty"`
	Pass    string   `toml:"pass" json:"pass"`
	Iterate string   `toml:"iterate" json:"iterate,omitempty"`
	Fail    string   `toml:"fail" json:"fail,omitempty"`
}

// Start is the name of the first node.
func (f *Flow) Start() string { return f.Nodes[0].Name }

// Node finds a node by name, or gives nil.
func (f *Flow) Node(name string) *Node {
	if i := slices.IndexFunc(f.Nodes, func(n Node) bool { return n.Name == name }); i >= 0 {
		return &f.Nodes[i]
	}
	return nil
}

// NodeNames lists the nodes in order.
func (f *Flow) NodeNames() (names []string) {
	for _, node := range f.Nodes {
		names = append(names, node.Name)
	}
	return names
}

// Way lists the nodes that a unit enters when each one passes.
func (f *Flow) Way() []*Node { return f.passesFrom(f.Start()) }

// OnlyJudges reports whether a unit can pass the flow without a builder.
func (f *Flow) OnlyJudges() bool { return !f.buildsFrom(f.Start()) }
