package report

import (
	"fmt"
	"io"
	"strings"
)

// maxRows keeps the Markdown within what a pull request takes. The JSON has everything.
const maxRows = 150

// zeroWidthSpace keeps a forge from taking "@name" for a mention.
const zeroWidthSpace = "&#8203;"

const (
	unitsHead = "| Unit | Title | Status | Proof | Diff | Attempts | Time | Cost | Test by |\n|---|---|---|---|---|--:|--:|--:|---|\n"
	costsHead = "| Node and role | Calls | Cost |\n|---|--:|--:|\n"
)

// escaped is anyone's text as Markdown that shows as it is, on one line, and mentions nobody.
func escaped(text string) string {
	var out strings.Builder
	for _, r := range Line(text) {
		if strings.ContainsRune("\\`*_[]<>|&~#", r) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
		if r == '@' {
			out.WriteString(zeroWidthSpace)
		}
	}
	return out.String()
}

// Markdown writes the report, for a terminal or a pull request.
func (r Report) Markdown(w io.Writer) {
	v := r.view
	fmt.Fprintf(w, "# %s: %s\n\n", escaped(v.planName()), v.headline())
	fmt.Fprintf(w, "%s · %s\n", escaped(v.Branch), strings.ReplaceAll(v.figures(), "\n", " · "))
	if warning := r.Blindness(); warning != "" {
		fmt.Fprintf(w, "\n%s\n", warning)
	}
	if len(r.Needs)+len(r.NotProven) == 0 {
		fmt.Fprint(w, "\nNothing needs you.\n")
	}
	section(w, "Done, but not proven", "", r.NotProven, notProvenRow)
	section(w, "Needs you", "", r.Needs, needRow)
	section(w, "Units", unitsHead, r.Units, unitRow)
	section(w, "What the guards stopped", "", r.Stopped, stopRow)
	if v.CostUSD > 0 {
		section(w, "Cost", costsHead, r.costsBy(nodeAndRole), costRow)
	}
}

func needRow(n Need) string {
	line := fmt.Sprintf("- **%s** %s", n.Kind, escaped(withLabel(n.Unit, n.Message)))
	if n.Text != "" {
		line += "\n\n" + strings.TrimRight(indented(n.Text, "      "), "\n")
	}
	if n.Command != "" {
		line += "\n\n      " + Line(n.Command) + "\n"
	}
	return line
}

func notProvenRow(n Need) string {
	return fmt.Sprintf("- %s (`%s`)", escaped(withLabel(n.Unit, n.Message)), Line(n.Command))
}

func unitRow(u UnitReport) string {
	return fmt.Sprintf("| %s | %s | %s | %s | %s | %d | %s | %s | %s |",
		escaped(u.ID), escaped(u.Title), u.Status, u.ProofWords(), u.Diff(), u.Attempts, u.Took(), dollars(u.CostUSD), u.TestsBy)
}

func stopRow(s Stop) string {
	return fmt.Sprintf("- The %s, in %s: %s", s.By, escaped(s.Unit), escaped(s.Rule+": "+s.Subject))
}

func costRow(c Cost) string {
	return fmt.Sprintf("| %s | %d | %s |", escaped(c.Role), c.Calls, dollars(c.CostUSD))
}

func nodeAndRole(c Cost) string {
	_, role, _ := strings.Cut(c.Role, ":")
	return withDetail(c.Node, role)
}

func section[T any](w io.Writer, title, head string, items []T, row func(T) string) {
	if len(items) == 0 {
		return
	}
	fmt.Fprintf(w, "\n## %s\n\n%s", title, head)
	for _, item := range atMost(maxRows, items) {
		fmt.Fprintln(w, row(item))
	}
	if more := len(items) - maxRows; more > 0 {
		fmt.Fprintf(w, "\n%d more are in `oac-guard report --json`.\n", more)
	}
}
