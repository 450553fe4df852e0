package flow

import (
	"cmp"
	"embed"
	"io/fs"

	"oac-guard/state/config"
	"oac-guard/state/hint"
)

// stepsPerNode gives the step cap of a flow that states none.
const stepsPerNode = 3

//go:embed builtin
var builtin embed.FS

// BuiltIn holds the files of the built-in flows.
func BuiltIn() fs.FS {
	files, _ := fs.Sub(builtin, "builtin") // The name is a valid one.
	return files
}

// Parse reads a flow's file, and refuses a graph in which a unit could be stranded, or be done without a gate.
func Parse(name, path string, data []byte) (*Flow, error) {
	f := &Flow{Name: name}
	if err := config.Decode(path, data, f, "docs/flows.md"); err != nil {
		return nil, err
	}
	f.MaxSteps = cmp.Or(f.MaxSteps, stepsPerNode*len(f.Nodes))
	for i, node := range f.Nodes {
		if node.Type == Build {
			f.Nodes[i].Fail = cmp.Or(node.Fail, node.Name)
		}
	}
	if err := f.Validate(); err != nil {
		return nil, hint.Errorf("%s: %w", path, err).
			Then("docs/flows.md has the rules, and `oac-guard flow show standard --toml` an example")
	}
	return f, nil
}
