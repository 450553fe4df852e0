package report

import (
	"crypto/rand"
	"fmt"
	"io"
	"strings"

	"oac-guard/state"
)

// WriteForGitHub prints what Write does, and then each finding as an annotation on the pull request.
func (g Gate) WriteForGitHub(w io.Writer) {
	// A check's output is the change's own, and a runner would obey a line in it such as "::add-mask::".
	resume := rand.Text()
	fmt.Fprintf(w, "::stop-commands::%s\n", resume)
	g.Write(w, Style{})
	fmt.Fprintf(w, "::%s::\n", resume)
	for _, f := range g.Findings {
		fmt.Fprintln(w, annotation(f))
	}
}

// annotation is, for example, "::error title=gate.stub,file=a.go,line=3::the message".
func annotation(f state.Finding) string {
	inMessage := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	inProperty := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
	level := "warning"
	if f.Severity == state.Red {
		level = "error"
	}
	properties := "title=" + inProperty.Replace(Line(f.Rule))
	if f.File != "" {
		properties += ",file=" + inProperty.Replace(Line(f.File))
	}
	if f.File != "" && f.Line > 0 {
		properties += fmt.Sprint(",line=", f.Line)
	}
	return "::" + level + " " + properties + "::" + inMessage.Replace(Plain(f.Message))
}
