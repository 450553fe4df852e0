package state

import (
	"fmt"
	"slices"
)

// Severity is how much a finding weighs in a verdict.
type Severity string

// Red fails an attempt, yellow earns it one more round, and green only informs.
const (
	Red    Severity = "red"
	Yellow Severity = "yellow"
	Green  Severity = "green"
)

// Rank orders severities, the gravest first. An unknown one has none, and gives -1.
func (s Severity) Rank() int { return slices.Index([]Severity{Red, Yellow, Green}, s) }

// Finding is one thing that a rule, a check or a reviewer noticed.
type Finding struct {
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	Message  string   `json:"message"`
	File     string   `json:"file,omitempty"`
	Line     int      `json:"line,omitempty"`
	// Output is the part of a command's output that shows the failure.
	Output string `json:"output,omitempty"`
}

// Redf makes a finding that fails the attempt.
func Redf(rule, format string, args ...any) Finding {
	return Finding{Rule: rule, Severity: Red, Message: fmt.Sprintf(format, args...)}
}

// Notef makes a finding that informs the owner and changes no verdict.
func Notef(rule, format string, args ...any) Finding {
	return Finding{Rule: rule, Severity: Green, Message: fmt.Sprintf(format, args...)}
}

// In names the file that the finding is about.
func (f Finding) In(file string) Finding {
	f.File = file
	return f
}

// At names the file and the line that the finding is about.
func (f Finding) At(file string, line int) Finding {
	f.File = file
	f.Line = line
	return f
}

// Showing attaches the output that shows the failure.
func (f Finding) Showing(output string) Finding {
	f.Output = output
	return f
}

// Place is the file and the line, as far as they are known.
func (f Finding) Place() string {
	if f.Line > 0 && f.File != "" {
		return fmt.Sprintf("%s:%d", f.File, f.Line)
	}
	return f.File
}

// Only picks the findings of one severity.
func Only(findings []Finding, severity Severity) []Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f Finding) bool { return f.Severity != severity })
}

// Any reports whether one of the findings has the severity.
func Any(findings []Finding, severity Severity) bool {
	return slices.ContainsFunc(findings, func(f Finding) bool { return f.Severity == severity })
}
