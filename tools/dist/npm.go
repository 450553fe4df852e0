package main

import (
	_ "embed"
	"fmt"
)

//go:embed launcher.sh
var launcher []byte

// packageJSON has no install script and no dependency, so the package also installs offline and with --ignore-scripts.
const packageJSON = `{
  "name": "oac-guard",
  "version": %q,
  "description": %q,
  "license": "MIT",
  "bin": {"oac-guard": "bin/oac-guard"},
  "os": ["darwin", "linux"],
  "cpu": ["x64", "arm64"]
}
`

// npmPackage holds the program for every machine. No path in it has the version, so a registered hook outlasts an upgrade.
func (r *release) npmPackage(builds []build, docs []file) []byte {
	files := []file{
		{"package/package.json", 0o644, fmt.Appendf(nil, packageJSON, r.version, summary)},
		{"package/bin/oac-guard", 0o755, launcher},
	}
	for _, b := range builds {
		files = append(files, file{"package/bin/" + b.system + "-" + b.arch + "/oac-guard", 0o755, b.program})
	}
	for _, doc := range docs {
		files = append(files, file{"package/" + doc.name, doc.mode, doc.data})
	}
	return r.archive(files)
}
