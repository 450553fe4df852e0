package probe

import _ "embed" // for the scripts

var (
	//go:embed scripts/outline.py
	pythonOutline string
	//go:embed scripts/helper.py
	pythonHelper string
	//go:embed scripts/outline.js
	nodeOutline string
	//go:embed scripts/helper.js
	nodeHelper string
	//go:embed scripts/helper.go.txt
	goHelper string
)

// Python probes with the ast module of the project's own interpreter.
func Python() *Prober {
	return &Prober{Program: []string{"python3", "-I", "-S", "-c", pythonOutline}, helper: pythonHelper}
}

// Node probes JavaScript and TypeScript with Node's own parser, or with the project's Babel or TypeScript.
func Node() *Prober {
	return &Prober{Program: []string{"node", "--expose-internals", "-e", nodeOutline, "--"}, helper: nodeHelper}
}
