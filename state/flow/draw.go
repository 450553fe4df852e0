package flow

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
)

// Edge is where a verdict leads.
type Edge struct {
	On Verdict
	To string
}

// Edges lists those that the node has.
func (n *Node) Edges() []Edge {
	return slices.DeleteFunc([]Edge{{Pass, n.Pass}, {Iterate, n.Iterate}, {Fail, n.Fail}}, func(e Edge) bool { return e.To == "" })
}

// work says who or what acts at the node.
func (n *Node) work() string {
	text := strings.Join(slices.Concat(n.Roles, n.Run), ", ")
	if len(n.WideRoles) > 0 {
		text += " (a wide change: " + strings.Join(n.WideRoles, ", ") + ")"
	}
	if n.UpTo > 0 {
		text += fmt.Sprintf(" (up to %d)", n.UpTo)
	}
	return text
}

// Text draws the flow as a table, a node on each line.
func (f *Flow) Text() string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, node := range f.Nodes {
		var edges []string
		for _, edge := range node.Edges() {
			edges = append(edges, fmt.Sprintf("%s → %s", edge.On, edge.To))
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", node.Name, node.Type, node.work(), strings.Join(edges, ", "))
	}
	_ = table.Flush() // A strings.Builder takes everything.
	return text.String()
}

// Mermaid draws the flow as a Mermaid flowchart. Nodes get numbers, since a name such as "end" is a keyword there.
func (f *Flow) Mermaid() string {
	var text strings.Builder
	escape := strings.NewReplacer("#", "#35;", `"`, "#quot;", "<", "#lt;", ">", "#gt;", "`", "#96;", "\n", " ")
	names := append(f.NodeNames(), Done)
	text.WriteString("flowchart TD\n")
	for i, node := range f.Nodes {
		label := fmt.Sprintf("%s (%s)", node.Name, node.Type)
		if work := node.work(); work != "" {
			label += ": " + work
		}
		fmt.Fprintf(&text, "  n%d[\"%s\"]\n", i, escape.Replace(label))
		for _, edge := range node.Edges() {
			fmt.Fprintf(&text, "  n%d -->|%s| n%d\n", i, edge.On, slices.Index(names, edge.To))
		}
	}
	fmt.Fprintf(&text, "  n%d([%s])\n", len(f.Nodes), Done)
	return text.String()
}
