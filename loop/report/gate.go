package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"time"

	"oac-guard/state"
)

// GateVerdict is the worst that `oac-guard gate` found.
type GateVerdict string

// The verdicts are part of `gate --json`.
const (
	GatePass  GateVerdict = "PASS"
	GateDoubt GateVerdict = "DOUBT"
	GateFail  GateVerdict = "FAIL"
)

// Gate is the outcome of `oac-guard gate`, and its JSON.
type Gate struct {
	Verdict GateVerdict `json:"verdict"`
	Subject string      `json:"subject"`
	state.Work
	// Proven and NotProven are as in a unit of `status --json`.
	Proven    bool   `json:"proven"`
	NotProven string `json:"not_proven,omitempty"`
	// Findings are the red ones first, and then the doubts.
	Findings    []state.Finding `json:"findings"`
	Experiments []string        `json:"experiments"`
	Ran         []GateCommand   `json:"ran"`
}

// GateCommand is one that the gate ran. On names what it ran on, when that was not the change as it is.
type GateCommand struct {
	Command string  `json:"command"`
	On      string  `json:"on,omitempty"`
	Passed  bool    `json:"passed"`
	Seconds float64 `json:"seconds"`
}

// NewGate gives the evidence about a change its verdict.
func NewGate(subject string, work state.Work, found state.Evidence) Gate {
	g := Gate{
		Verdict:     GatePass,
		Subject:     subject,
		Work:        work,
		Proven:      found.Basis.Proves(),
		NotProven:   found.Basis.WhyNot(),
		Findings:    append([]state.Finding{}, slices.Concat(state.Only(found.Findings, state.Red), state.Doubts(found.Findings))...),
		Experiments: append([]string{}, found.Experiments...),
		Ran:         []GateCommand{},
	}
	for _, ran := range found.Ran {
		g.Ran = append(g.Ran, GateCommand{ran.Command, ran.On, ran.Passed, ran.Took.Seconds()})
	}
	switch {
	case state.Any(g.Findings, state.Red):
		g.Verdict = GateFail
		g.NotProven = "it is refused"
	case len(g.Findings) > 0:
		g.Verdict = GateDoubt
	}
	return g
}

func (g Gate) summary() string {
	switch {
	case g.Verdict == GateFail:
		return counted(len(state.Only(g.Findings, state.Red)), "red finding")
	case g.Proven:
		return g.withDoubts("proven: its tests fail without it")
	}
	return g.withDoubts("not proven: " + g.NotProven)
}

func (g Gate) withDoubts(text string) string {
	if len(g.Findings) == 0 {
		return text
	}
	return text + "; " + counted(len(g.Findings), "doubt")
}

func weightOf(f state.Finding) (word string, severity state.Severity) {
	if f.Severity == state.Red {
		return "red", state.Red
	}
	return "doubt", state.Yellow
}

func (c GateCommand) result() string {
	if c.Passed {
		return "passed"
	}
	return "failed"
}

func (c GateCommand) took() string { return span(time.Duration(c.Seconds * float64(time.Second))) }

// Write prints the checks, the experiments, the findings and the verdict.
func (g Gate) Write(w io.Writer, style Style) {
	for _, ran := range g.Ran {
		if ran.On == "" {
			fmt.Fprintf(w, "%s %s (%s)\n", ran.result(), Line(ran.Command), ran.took())
		}
	}
	Lines(w, "", g.Experiments)
	g.writeFindings(w, style)
	severities := map[GateVerdict]state.Severity{GatePass: state.Green, GateDoubt: state.Yellow, GateFail: state.Red}
	fmt.Fprintf(w, "\n%s: %s\n", style.paint(severityColor(severities[g.Verdict]), string(g.Verdict)), g.summary())
}

func (g Gate) writeFindings(w io.Writer, style Style) {
	for _, f := range g.Findings {
		word, severity := weightOf(f)
		fmt.Fprintf(w, "%s %s\n", style.paint(severityColor(severity), word), Line(f.Rule+" "+f.Place()))
		fmt.Fprintln(w, indented(f.Message+"\n"+f.Output, "    "))
	}
}

// WriteForSession tells a model that is sent back what to mend, and else its user how the changes stand.
// It writes nothing if there were none.
func (g Gate) WriteForSession(w io.Writer, sendBack bool) {
	switch {
	case sendBack:
		fmt.Fprintln(w, "oac-guard's gate found this in your changes. Mend it before you stop, or tell the user why it must stay.")
		g.writeFindings(w, Style{})
	case g.Verdict != "":
		fmt.Fprintf(w, "oac-guard's gate: %s, %s\n", g.Verdict, g.summary())
		for _, f := range g.Findings {
			fmt.Fprintln(w, Line(f.Rule+" "+withLabel(f.Place(), f.Message)))
		}
	}
}

// Markdown writes the same for a pull request, or a CI job's summary.
func (g Gate) Markdown(w io.Writer) {
	fmt.Fprintf(w, "# Gate: %s\n\nFor %s: %s.\n", g.Verdict, escaped(g.Subject), escaped(g.summary()))
	section(w, "Findings", "", g.Findings, func(f state.Finding) string {
		word, _ := weightOf(f)
		row := fmt.Sprintf("- **%s** %s", word, escaped(f.Rule+" "+withLabel(f.Place(), f.Message)))
		if f.Output != "" {
			row += "\n\n" + indented(f.Output, "      ") + "\n"
		}
		return row
	})
	section(w, "Experiments", "", g.Experiments, func(text string) string { return "- " + escaped(text) })
	section(w, "Commands", "| Command | On | Result | Time |\n|---|---|---|--:|\n", g.Ran, func(c GateCommand) string {
		return fmt.Sprintf("| %s | %s | %s | %s |", escaped(c.Command), escaped(cmp.Or(c.On, "the change")), c.result(), c.took())
	})
}
