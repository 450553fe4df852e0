package report

import (
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/term"
	"golang.org/x/text/width"
)

// Style is what a place that text goes to can show. Its zero value suits a pipe.
type Style struct {
	// Width is the terminal's, and zero elsewhere.
	Width int
	Color bool
}

// StyleOf looks at a file that is about to be written.
func StyleOf(file *os.File) Style {
	columns, _, err := term.GetSize(int(file.Fd()))
	if err != nil || os.Getenv("TERM") == "dumb" {
		return Style{}
	}
	if columns <= 0 {
		columns = 80
	}
	return Style{Width: columns, Color: os.Getenv("NO_COLOR") == ""}
}

type color string

const (
	uncolored color = ""
	red       color = "31"
	green     color = "32"
	yellow    color = "33"
	bold      color = "1"
	faint     color = "2"
)

func (s Style) paint(c color, text string) string {
	if !s.Color || c == uncolored {
		return text
	}
	return "\x1b[" + string(c) + "m" + text + "\x1b[0m"
}

// fit cuts plain text so that it does not wrap after so many columns of something else.
func (s Style) fit(text string, used int) string {
	if s.Width == 0 {
		return text
	}
	for at, r := range text {
		used++
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			used++
		}
		if used >= s.Width-1 {
			return text[:at] + "…"
		}
	}
	return text
}

// indented is anyone's text as lines below a heading.
func indented(text, margin string) string {
	return margin + strings.ReplaceAll(Plain(strings.TrimRight(text, "\n")), "\n", "\n"+margin) + "\n"
}

// Lines prints texts, each line after the margin.
func Lines(w io.Writer, margin string, texts []string) {
	for _, text := range texts {
		fmt.Fprint(w, indented(strings.TrimLeft(text, "\r\n"), margin))
	}
}

func dollars(usd float64) string { return fmt.Sprintf("$%.2f", usd) }

// span is a length of time with no more precision than a reader wants.
func span(d time.Duration) string {
	d = max(d, 0).Round(time.Second)
	switch {
	case d >= time.Hour:
		d = d.Round(time.Minute)
		return strings.TrimSuffix(fmt.Sprintf("%dh%02dm", int(d.Hours()), int(d.Minutes())%60), "00m")
	case d >= time.Minute:
		return strings.TrimSuffix(fmt.Sprintf("%dm%02ds", int(d.Minutes()), int(d.Seconds())%60), "00s")
	}
	return d.String()
}

func clock(t time.Time) string { return t.Local().Format("Mon 15:04") }

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// few names the first items, and counts the rest.
func few(items []string) string {
	const most = 4
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
	}
	return strings.Join(items, ", ")
}

// atMost is the first so many items.
func atMost[T any](n int, items []T) []T { return items[:min(len(items), n)] }

// withDetail is "text: detail", or only the text.
func withDetail(text, detail string) string {
	if detail == "" {
		return text
	}
	return text + ": " + detail
}

// withLabel is "label: text", or only the text.
func withLabel(label, text string) string {
	if label == "" {
		return text
	}
	return label + ": " + text
}
