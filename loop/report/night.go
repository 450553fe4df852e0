package report

import (
	"fmt"
	"io"
	"slices"
	"strings"
)

// Night is the report on several runs, and its JSON.
type Night struct {
	// Needs is what waits for the owner in any of them, the most pressing first.
	Needs []RunNeed `json:"needs_owner"`
	Runs  []Report  `json:"runs"`
}

// RunNeed is a need together with where it is.
type RunNeed struct {
	Need
	Run      string `json:"run"`
	Checkout string `json:"checkout"`
}

// NightOf puts the reports together.
func NightOf(reports []Report) Night {
	night := Night{Needs: []RunNeed{}, Runs: append([]Report{}, reports...)}
	for _, r := range reports {
		for _, need := range slices.Concat(r.Needs, r.NotProven) {
			if rest, ours := strings.CutPrefix(need.Command, "oac-guard "); ours {
				need.Command = "oac-guard -C " + ShellWord(r.Run.Checkout) + " " + rest
			}
			night.Needs = append(night.Needs, RunNeed{Need: need, Run: r.Run.ID, Checkout: r.Run.Checkout})
		}
	}
	slices.SortStableFunc(night.Needs, func(a, b RunNeed) int { return urgencyOf(a.Need) - urgencyOf(b.Need) })
	return night
}

// urgencyOf is lowest for the most pressing.
func urgencyOf(need Need) int {
	if place := slices.Index(byUrgency, need.Kind); place >= 0 {
		return place
	}
	return len(byUrgency)
}

// Markdown writes what needs the owner, and then a line for each run.
func (n Night) Markdown(w io.Writer) {
	fmt.Fprintf(w, "# %s in all checkouts\n", counted(len(n.Runs), "run"))
	if len(n.Needs) == 0 {
		fmt.Fprint(w, "\nNothing needs you.\n")
	}
	section(w, "Needs you", "", n.Needs, func(need RunNeed) string {
		need.Unit = strings.TrimSuffix(need.Checkout+", "+need.Unit, ", ")
		return needRow(need.Need)
	})
	const head = "| Checkout | Plan | State | Done | Cost | Run |\n|---|---|---|--:|--:|---|\n"
	section(w, "Runs", head, n.Runs, func(r Report) string {
		return fmt.Sprintf("| %s | %s | %s | %d of %d | %s | %s |", escaped(r.Run.Checkout), escaped(r.view.planName()),
			escaped(r.view.headline()), r.Run.Done, r.Run.Total, dollars(r.Run.CostUSD), r.Run.ID)
	})
}
