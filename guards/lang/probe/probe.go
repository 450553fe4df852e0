// Package probe owns the rewriting of source code for experiments. A probed file notes which of its places run, and
// can make a chosen function's result slightly wrong. With none chosen it behaves as before, which gives each
// experiment its control: a test that fails only with a function broken has noticed that, and not the rewriting.
//
// Every language is read by a real parser: Go by go/parser, the others by their own toolchain.
package probe

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strconv"
	"strings"
)

// Kind is what a site does.
type Kind string

const (
	// Entry is a function's start. Broken, the function returns at once.
	Entry Kind = "entry"
	// Result is a function's returns. Broken, they give something slightly wrong.
	Result Kind = "result"
	// Statement only notes that it ran.
	Statement Kind = "statement"
)

// Site is a place that can be probed.
type Site struct {
	Kind Kind `json:"kind"`
	// Name is the function's, or "" if it has none.
	Name string `json:"name"`
	// First and Last are the lines of the function or the statement.
	First int `json:"first"`
	Last  int `json:"last"`
	// Edits put the probe in. In their text, @ID@ stands for the site's number.
	Edits []Edit `json:"edits"`
}

// Edit replaces Remove bytes at the offset At.
type Edit struct {
	At     int    `json:"at"`
	Remove int    `json:"remove"`
	Text   string `json:"text"`
}

// Outline is what a parser found in one file.
type Outline struct {
	Sites []Site `json:"sites"`
	// Edits go with any site. In their text, @HELPER@ stands for the code that the probes call.
	Edits []Edit `json:"edits"`
	// Package is the name that a helper in a file of its own must bear.
	Package string `json:"package"`
}

// Prober probes one language. It has either Parse or Program.
type Prober struct {
	// Parse reads a file within oac-guard.
	Parse func(source []byte) (Outline, error)
	// Program takes the path of a file to write, and then source files. It writes a JSON object with the Outline of
	// each that it can read.
	Program []string

	// helper is the code that the probes call. @TRACE@ stands for the quoted path of the file to which it adds the
	// number of each site that runs, @BROKEN@ for the numbers of the broken ones, and @SITES@ for how many there are.
	helper string
	// helperFile names the helper's own file in each folder, if it is not put into the probed ones.
	helperFile string
}

// Setting is what all files of one experiment share.
type Setting struct {
	// Trace is the absolute path of the file for the numbers of the sites that ran, one on a line.
	Trace string
	// Sites is more than any site's number.
	Sites  int
	Broken []int
}

// File is a file to write.
type File struct {
	Path string
	Data []byte
}

// Probe puts the sites, by their numbers, into a file. A function's Result needs its Entry, if it has one.
// It gives that file first, and then any other that it needs.
func (p *Prober) Probe(file File, outline Outline, sites map[int]Site, setting Setting) []File {
	helper := p.helperFor(outline, setting)
	var edits []Edit
	for number := range setting.Sites {
		for _, edit := range sites[number].Edits {
			edit.Text = strings.ReplaceAll(edit.Text, "@ID@", strconv.Itoa(number))
			edits = append(edits, edit)
		}
	}
	for _, edit := range outline.Edits {
		edit.Text = strings.ReplaceAll(edit.Text, "@HELPER@", helper)
		edits = append(edits, edit)
	}
	files := []File{{file.Path, apply(file.Data, edits)}}
	if p.helperFile != "" {
		files = append(files, File{path.Join(path.Dir(file.Path), p.helperFile), []byte(helper)})
	}
	return files
}

func (p *Prober) helperFor(outline Outline, setting Setting) string {
	trace, _ := json.Marshal(setting.Trace) // A string always can be, and is then a literal in all three languages.
	var broken []string
	for _, number := range setting.Broken {
		broken = append(broken, strconv.Itoa(number))
	}
	return strings.NewReplacer(
		"@TRACE@", string(trace),
		"@BROKEN@", strings.Join(broken, ", "),
		"@SITES@", strconv.Itoa(setting.Sites),
		"@PACKAGE@", outline.Package,
	).Replace(p.helper)
}

// apply makes the edits, those at one offset in their order. It leaves out one that lies outside the source, or in
// what another has removed.
func apply(source []byte, edits []Edit) []byte {
	slices.SortStableFunc(edits, func(a, b Edit) int { return cmp.Compare(a.At, b.At) })
	var edited []byte
	done := 0
	for _, edit := range edits {
		if edit.At < done || edit.Remove < 0 || edit.At+edit.Remove > len(source) {
			continue
		}
		edited = append(edited, source[done:edit.At]...)
		edited = append(edited, edit.Text...)
		done = edit.At + edit.Remove
	}
	return append(edited, source[done:]...)
}

// Ran reads a trace.
func Ran(trace []byte) map[int]bool {
	ran := map[int]bool{}
	for word := range strings.FieldsSeq(string(trace)) {
		if number, err := strconv.Atoi(word); err == nil {
			ran[number] = true
		}
	}
	return ran
}
