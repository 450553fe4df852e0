package flow

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

const maxNodes = 32

// Validate says why the flow may not be used, if so.
func (f *Flow) Validate() error {
	if len(f.Nodes) == 0 || len(f.Nodes) > maxNodes {
		return fmt.Errorf("a flow has 1 to %d [[node]] tables, and this one has %d", maxNodes, len(f.Nodes))
	}
	for i := range f.Nodes {
		node := &f.Nodes[i]
		if problem := cmp.Or(f.nameProblem(node), node.workProblem(), f.edgeProblem(node)); problem != "" {
			return fmt.Errorf("node %q %s", node.Name, problem)
		}
	}
	reached := map[string]bool{}
	f.reach(f.Start(), reached)
	for _, node := range f.Nodes {
		if !f.passesToDone(node.Name) {
			return fmt.Errorf("node %q is a dead end: its pass edges go in a circle, and never reach %q", node.Name, Done)
		}
		if !reached[node.Name] {
			return fmt.Errorf("no edge leads from the first node to %q", node.Name)
		}
	}
	if f.MaxSteps < len(f.Way()) {
		return fmt.Errorf("max_steps is %d, but the shortest way has %d nodes", f.MaxSteps, len(f.Way()))
	}
	return nil
}

func (f *Flow) nameProblem(n *Node) string {
	isPlain := strings.Trim(strings.ToLower(n.Name), "abcdefghijklmnopqrstuvwxyz0123456789-_") == ""
	if n.Name == "" || n.Name == Done || !isPlain {
		return `needs a name of letters, digits, - and _, other than "done"`
	}
	if f.Node(n.Name) != n {
		return "is there twice"
	}
	return ""
}

// workProblem says what does not fit between a node's type, its roles and its commands.
func (n *Node) workProblem() string {
	seats := len(n.Roles) + len(n.WideRoles) + n.UpTo
	needsRoles := seats > 0 || n.Type == Review || n.Type == Discussion
	switch {
	case !slices.Contains([]Type{Discussion, Build, Review, Execute, Gate}, n.Type):
		return fmt.Sprintf("has the type %q, which is not discussion, build, review, execute or gate", n.Type)
	case needsRoles && len(n.Roles) == 0:
		return "has no roles"
	case max(len(n.Roles), len(n.WideRoles), n.UpTo) > MaxRoles || n.UpTo < 0:
		return fmt.Sprintf("can have 1 to %d roles", MaxRoles)
	case n.Type == Build && seats > 1:
		return "builds, so it can have only one role"
	case n.Type == Execute && seats > 0:
		return "runs commands, so it has no roles"
	case n.Type != Execute && len(n.Run) > 0:
		return "has commands to run, but is not of the type execute"
	case slices.ContainsFunc(n.Run, func(command string) bool { return strings.TrimSpace(command) == "" }):
		return "has an empty command"
	}
	return ""
}

func (f *Flow) edgeProblem(n *Node) string {
	if n.Pass == "" {
		return "is a dead end: it has no pass edge"
	}
	for _, edge := range n.Edges() {
		switch {
		case edge.To == Done && (n.Type != Gate || edge.On != Pass):
			return fmt.Sprintf("leads to %q without a gate: only a gate's pass edge may", Done)
		case edge.To != Done && f.Node(edge.To) == nil:
			return fmt.Sprintf("has an edge to %q, which is no node", edge.To)
		case edge.On != Pass && !f.buildsFrom(edge.To):
			return fmt.Sprintf("sends work back to %q, from where no builder would mend it", edge.To)
		}
	}
	return ""
}

// reach marks the nodes that any edges lead to from one.
func (f *Flow) reach(name string, reached map[string]bool) {
	if node := f.Node(name); node != nil && !reached[name] {
		reached[name] = true
		for _, edge := range node.Edges() {
			f.reach(edge.To, reached)
		}
	}
}

// passesFrom lists the nodes along the pass edges from one on. In a circle it stops after as many as the flow has.
func (f *Flow) passesFrom(name string) (nodes []*Node) {
	for node := f.Node(name); node != nil && len(nodes) < len(f.Nodes); node = f.Node(node.Pass) {
		nodes = append(nodes, node)
	}
	return nodes
}

func (f *Flow) passesToDone(name string) bool {
	return slices.ContainsFunc(f.passesFrom(name), func(n *Node) bool { return n.Pass == Done })
}

// buildsFrom keeps a flow from asking reviewers again and again until they happen to pass the same work.
func (f *Flow) buildsFrom(name string) bool {
	return slices.ContainsFunc(f.passesFrom(name), func(n *Node) bool { return n.Type == Build })
}
