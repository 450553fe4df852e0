package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"oac-guard/state"
	"oac-guard/state/journal"
)

// Runs lists runs, one on each line.
func Runs(w io.Writer, views []View) error {
	rows := [][]string{{"RUN", "STATE", "DONE", "COST", "BRANCH", "PLAN", "CHECKOUT"}}
	for _, v := range views {
		done := fmt.Sprintf("%d/%d", v.Count(state.Done), len(v.Units))
		rows = append(rows, []string{v.ID, v.headline(), done, dollars(v.CostUSD), v.Branch, cmp.Or(strings.Join(v.Plans(), ", "), "-"), v.Root})
	}
	return Table(w, rows)
}

// Salvage shows what a repair would go on from.
func Salvage(w io.Writer, damage string, s journal.Salvage) {
	fmt.Fprintf(w, "The run's state was tampered with: %s.\n", Line(damage))
	if s.Run == nil {
		fmt.Fprintln(w, "Nothing of it can be trusted. A repair frees the checkout for a new run; the branch and the refs of this one stay.")
		return
	}
	run := s.Run
	fmt.Fprintf(w, "What still holds, as of %s: %d of %s done, at commit %.12s.\n",
		clock(run.Updated), run.Count(state.Done), counted(len(run.Units), "unit"), run.Tip)
	if s.Lost > 0 {
		lost := counted(s.Lost, "later record")
		fmt.Fprintf(w, "Lost: %s. Units that they proved will be done again; their commits stay under refs/oac-guard/.\n", lost)
	}
	fmt.Fprintf(w, "Still counted as used: %s and %s.\n", counted(run.Ticks, "tick"), dollars(run.CostUSD))
}
