package plan

import (
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"oac-guard/state/plan/layout"
)

// Draft is a plan that is yet to be written down.
type Draft struct {
	Title string      `json:"title"`
	Units []DraftUnit `json:"units"`
	// Goal is what the owner asked for, in their own words.
	Goal string `json:"-"`
}

// DraftUnit is one of its units. Without After, it follows the one before.
type DraftUnit struct {
	ID     string   `json:"id"`
	Type   string   `json:"type"`
	Title  string   `json:"title"`
	Text   string   `json:"text"`
	Verify Texts    `json:"verify"`
	Eval   Texts    `json:"eval"`
	Manual Texts    `json:"manual"`
	Touch  []string `json:"touch"`
	After  []string `json:"after"`
}

// Texts is one text or a list of them, in JSON.
type Texts []string

// UnmarshalJSON reads either.
func (t *Texts) UnmarshalJSON(data []byte) error {
	for _, text := range gjson.ParseBytes(data).Array() {
		if strings.TrimSpace(text.String()) != "" {
			*t = append(*t, text.String())
		}
	}
	return nil
}

// Markdown is the draft in the native format. Free text is fenced, so that none of it reads as a unit or a sub-line.
func (d Draft) Markdown() string {
	var text strings.Builder
	if d.Title != "" {
		fmt.Fprintf(&text, "# %s\n\n", oneLine(d.Title))
	}
	if d.Goal != "" {
		fmt.Fprintf(&text, "## Goal\n\n%s\n\n## Units\n\n", fenced(d.Goal, ""))
	}
	for _, unit := range d.Units {
		unit.write(&text)
	}
	return text.String()
}

func (u DraftUnit) write(text *strings.Builder) {
	kind := strings.ToLower(u.Type)
	if !layout.IsType(kind) {
		// Nobody has said that it must change code, as "implement" would. It may ask for a document, in any language.
		kind = "build"
	}
	fmt.Fprintf(text, "- %s: %s — %s\n", oneLine(u.ID), kind, oneLine(u.Title))
	subLine := func(key, value string) { fmt.Fprintf(text, "  - %s: %s\n", key, value) }
	for _, command := range u.Verify {
		subLine("verify", codeSpan(strings.ReplaceAll(strings.TrimSpace(command), "\n", "; ")))
	}
	for _, criterion := range u.Eval {
		subLine("eval", oneLine(criterion))
	}
	for _, step := range u.Manual {
		subLine("manual", oneLine(step))
	}
	for _, glob := range u.Touch {
		subLine("touch", codeSpan(oneLine(glob)))
	}
	if len(u.After) > 0 {
		subLine("after", oneLine(strings.Join(u.After, ", ")))
	} else if u.After != nil {
		subLine("after", "none")
	}
	if strings.TrimSpace(u.Text) != "" {
		fmt.Fprintf(text, "\n%s\n\n", fenced(u.Text, "  "))
	}
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func fenced(text, indent string) string {
	fence := fenceFor(text, "```")
	block := fence + "text\n" + strings.TrimSpace(strings.ReplaceAll(text, "\r", "")) + "\n" + fence
	return indent + strings.ReplaceAll(block, "\n", "\n"+indent)
}

func codeSpan(code string) string {
	ticks := fenceFor(code, "`")
	if len(ticks) > 1 {
		code = " " + code + " "
	}
	return ticks + code + ticks
}

func fenceFor(text, fence string) string {
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence
}

// SourceOf is a Markdown plan that has no file.
func SourceOf(name, text string) Source {
	return Source{Name: name, Files: []File{{Path: name + ".md", Data: []byte(text)}}}
}
