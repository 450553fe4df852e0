package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"
)

// maxRows keeps the Markdown within what a pull request takes. The JSON has everything.
const maxRows = 150

// escaped is anyone's text as Markdown that shows as it is, on one line, and mentions nobody.
func escaped(text string) string {
	var out strings.Builder
	for _, r := range Line(text) {
		if strings.ContainsRune("\\`*_[]<>|&~#", r) {
			out.WriteByte('\\')
		}
		if out.WriteRune(r); r == '@' {
			out.WriteString("&#8203;")
		}
	}
	return out.String()
}

// Markdown writes the report, for a terminal or a pull request.
func (m Report) Markdown(w io.Writer) {
	v := m.view
	fmt.Fprintf(w, "# %s: %s\n\n%s · %s\n", escaped(cmp.Or(v.Plan, "goal")), v.headline(), escaped(v.Branch), strings.ReplaceAll(v.figures(), "\n", " · "))
	if len(m.Needs) == 0 {
		fmt.Fprint(w, "\nNothing needs you.\n")
	}
	section(w, "Needs you", "", m.Needs, func(n Need) string {
		line := fmt.Sprintf("- **%s** %s", n.Kind, escaped(strings.TrimPrefix(n.Unit+": "+n.Message, ": ")))
		if n.Command != "" {
			line += "\n\n      " + Line(n.Command) + "\n"
		}
		return line
	})
	section(w, "Units", "| Unit | Title | Status | Proof | Diff | Attempts | Time | Cost |\n|---|---|---|---|---|--:|--:|--:|\n", m.Units, func(u UnitReport) string {
		return fmt.Sprintf("| %s | %s | %s | %s | %s | %d | %s | %s |", escaped(u.ID), escaped(u.Title), u.Status, u.Proven(), u.Diff(), u.Attempts, u.Took(), dollars(u.CostUSD))
	})
	section(w, "What the guards stopped", "", m.Stopped, func(s Stop) string {
		return fmt.Sprintf("- The %s, in %s: %s", s.By, escaped(s.Unit), escaped(s.Rule+": "+s.Subject))
	})
	if v.CostUSD > 0 {
		section(w, "Cost", "| Node and role | Calls | Cost |\n|---|--:|--:|\n", m.costsBy(nodeAndRole), func(c Cost) string {
			return fmt.Sprintf("| %s | %d | %s |", escaped(c.Role), c.Calls, dollars(c.CostUSD))
		})
	}
}

func nodeAndRole(c Cost) string {
	_, role, _ := strings.Cut(c.Role, ":")
	return strings.TrimSuffix(c.Node+": "+role, ": ")
}

func section[T any](w io.Writer, title, head string, items []T, row func(T) string) {
	if len(items) == 0 {
		return
	}
	fmt.Fprintf(w, "\n## %s\n\n%s", title, head)
	for _, item := range items[:min(len(items), maxRows)] {
		fmt.Fprintln(w, row(item))
	}
	if more := len(items) - maxRows; more > 0 {
		fmt.Fprintf(w, "\n%d more are in `oac-guard report --json`.\n", more)
	}
}
