package main

import (
	"crypto/sha256"
	"fmt"
	"strings"
)

const formulaShape = `class OacGuard < Formula
  desc %q
  version %q
  license "MIT"
%s
  def install
    bin.install "oac-guard"
    doc.install Dir["docs/*"]
    generate_completions_from_executable(bin/"oac-guard", "completion")
  end

  test do
    assert_match "git.discard", shell_output("#{bin}/oac-guard explain 'git reset --hard'")
  end
end
`

const downloadShape = `
  on_%s do
    on_%s do
      url "%s/%s"
      sha256 "%x"
    end
  end
`

// besideFormula is Ruby for the folder that the formula lies in.
const besideFormula = "file://#{__dir__}"

// formula installs the archives from the address at which they will be published, or else from beside itself.
func (r *release) formula(builds []build, address string) []byte {
	if address == "" {
		address = besideFormula
	}
	homebrewsWord := map[string]string{"darwin": "macos", "linux": "linux", "amd64": "intel", "arm64": "arm"}
	var downloads strings.Builder
	for _, b := range builds {
		fmt.Fprintf(&downloads, downloadShape, homebrewsWord[b.system], homebrewsWord[b.arch],
			strings.TrimSuffix(address, "/"), b.archiveName, sha256.Sum256(b.archive))
	}
	return fmt.Appendf(nil, formulaShape, summary, r.version, &downloads)
}
