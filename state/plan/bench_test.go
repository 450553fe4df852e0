package plan

import (
	"fmt"
	"strings"
	"testing"
)

func BenchmarkTenThousandUnits(b *testing.B) {
	for name, unit := range map[string]string{
		"native": "- F%d: implement — Add the thing\n  - verify: go test ./p%[1]d\n",
		"boxes":  "- [ ] Add thing %d to the parser\n",
		"steps":  "## Step %d: Add the thing\n\nChange the parser so that it reads it.\n\n",
		"tasks":  "### Task %d: Add the thing\n\n- [ ] write the code\n- [ ] run `go test ./p%[1]d`\n\n",
	} {
		var text strings.Builder
		for i := range 10_000 {
			fmt.Fprintf(&text, unit, i+1)
		}
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if p, err := Parse(SourceOf("P", text.String()), ""); err != nil || len(p.Units) != 10_000 {
					b.Fatal(err)
				}
			}
		})
	}
}
