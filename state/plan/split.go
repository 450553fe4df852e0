package plan

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"oac-guard/state/hint"
	"oac-guard/state/home"
	"oac-guard/state/plan/layout"
	"oac-guard/state/plan/outline"
)

const splitDialect = "split"

// Split divides a document into units by its lines. An agent proposes it, and the file itself is never changed.
type Split struct {
	// Sum is that of the Source that was divided.
	Sum   string      `json:"sum"`
	Units []SplitUnit `json:"units"`
}

// SplitUnit is the lines from Start to End, counted from 1. Without After, it follows the one before.
type SplitUnit struct {
	ID     string         `json:"id"`
	Title  string         `json:"title"`
	Start  int            `json:"start"`
	End    int            `json:"end"`
	Kind   string         `json:"kind"` // "implement", "check", "review" or "manual"
	After  []string       `json:"after"`
	Verify []SplitCommand `json:"verify"`
}

// SplitCommand stands in the file, or else is marked as proposed.
type SplitCommand struct {
	Command  string `json:"command"`
	Proposed bool   `json:"proposed"`
}

var splitKinds = []string{"implement", "check", "review", "manual"}

// Lines gives the file of a one-file plan as a split counts its lines.
func (s Source) Lines() []string {
	text := strings.ReplaceAll(outline.WithLineFeeds(decode(s.Files[0].Data)), "\r", "")
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}

// CheckSplittable refuses a plan that has a schema, since its units are not a matter of reading.
func (s Source) CheckSplittable() error {
	r := &reading{source: s}
	if s.Folder || isJSON(r) || isBeads(r) {
		return hint.Errorf("%s lists its own units, and only a document can be divided", s.Name).Then("see them with `oac-guard plan check`")
	}
	if strings.TrimSpace(decode(s.Files[0].Data)) == "" {
		return hint.Errorf("%s is empty", s.Name).Then("draft a plan with `oac-guard plan new`")
	}
	return nil
}

// IsWorthSplitting reports whether the plan at path is a long document that reads as one unit.
func IsWorthSplitting(path, root string) bool {
	const long = 3000
	source, err := Read(path)
	if err != nil || len(source.Files[0].Data) < long {
		return false
	}
	r, err := read(source, root)
	return err == nil && r.Dialect == layout.Whole
}

func isSplit(r *reading) bool { return r.source.Split != nil }

func readSplit(r *reading) error {
	doc, err := r.outline(0)
	if err != nil {
		return err
	}
	split := r.source.Split
	found := &layout.Layout{Page: layout.NewPage(doc), Dialect: splitDialect}
	if found.Units, err = r.rangesOf(split, doc); err != nil {
		return err
	}
	if err := r.readLayout(found); err != nil {
		return err
	}
	// The layout has the units in the file's order, and they run in the split's.
	byID := map[string]*entry{}
	for _, e := range r.entries {
		byID[e.ID] = e
	}
	text := strings.Join(strings.Fields(r.texts[0]), " ")
	for i, unit := range split.Units {
		r.entries[i] = byID[unit.ID]
		if err := r.applySplit(r.entries[i], unit, text); err != nil {
			return err
		}
	}
	return nil
}

// rangesOf checks that a split's ranges exist and do not overlap.
func (r *reading) rangesOf(split *Split, doc *outline.Document) (units []layout.Unit, err error) {
	if len(split.Units) == 0 {
		return nil, r.errorf(0, 1, "the split has no units")
	}
	lineCount := len(r.source.Lines())
	indexOf := func(number int) int {
		i, _ := slices.BinarySearchFunc(doc.Lines, number, func(line outline.Line, number int) int { return line.Number - number })
		return i
	}
	inFileOrder := slices.SortedStableFunc(slices.Values(split.Units), func(a, b SplitUnit) int { return a.Start - b.Start })
	taken := map[string]bool{}
	for i, unit := range inFileOrder {
		start := indexOf(unit.Start)
		end := indexOf(unit.End + 1)
		switch {
		case !isPlainID(unit.ID) || taken[unit.ID]:
			return nil, r.errorf(0, unit.Start, "%q cannot be an id: each must be one word, and used once", unit.ID)
		case strings.TrimSpace(unit.Title) == "" || !slices.Contains(splitKinds, unit.Kind):
			return nil, r.errorf(0, unit.Start, "%s needs a title, and one of the kinds %s", unit.ID, strings.Join(splitKinds, ", "))
		case unit.Start < 1 || unit.End < unit.Start || unit.End > lineCount:
			return nil, r.errorf(0, 1, "%s has the lines %d to %d, and the file has 1 to %d", unit.ID, unit.Start, unit.End, lineCount)
		case i > 0 && unit.Start <= inFileOrder[i-1].End:
			return nil, r.errorf(0, unit.Start, "the lines of %s and %s overlap", inFileOrder[i-1].ID, unit.ID)
		case start == end:
			return nil, r.errorf(0, unit.Start, "the lines of %s hold no text", unit.ID)
		case isInsideCode(doc, start) || isInsideCode(doc, end):
			return nil, r.errorf(0, unit.Start, "the lines of %s start or end inside a code block", unit.ID)
		}
		taken[unit.ID] = true
		head := layout.Head{ID: unit.ID, Title: strings.Join(strings.Fields(unit.Title), " ")}
		units = append(units, layout.Unit{Head: head, Start: start, End: end})
	}
	return units, nil
}

func isPlainID(id string) bool {
	return id != "" && !saysNone(id) && !strings.ContainsFunc(id, func(r rune) bool { return !isIDPart(r) })
}

func isInsideCode(doc *outline.Document, i int) bool {
	return i < len(doc.Lines) && doc.Lines[i].Kind == outline.Code && !doc.Lines[i].Opens
}

// applySplit gives a unit its kind, order and commands. text is the file, with single spaces.
func (r *reading) applySplit(e *entry, unit SplitUnit, text string) error {
	e.Text = e.Title + "\n\n" + e.Text
	e.Type = unit.Kind
	if unit.Kind == "manual" {
		e.Type = "check"
		e.Manual = []string{e.Title}
	}
	e.words.Type = e.Type
	e.waitsFor = nil
	if unit.After != nil {
		e.waitsFor = after(unit.After, stated)
	}
	for _, verify := range unit.Verify {
		c := r.commands.Read(r.atHome(e, strings.TrimSpace(verify.Command)))
		standsInFile := strings.Contains(text, strings.Join(strings.Fields(verify.Command), " "))
		if !standsInFile && !verify.Proposed {
			return r.errorAt(e, "`%s` of %s does not stand in the file, and is not marked as proposed", verify.Command, e.ID)
		}
		if c.Text != "" && r.take(e, c, false) && !standsInFile {
			e.Proposed = append(e.Proposed, c.Text)
		}
	}
	return nil
}

func splitsFolder() string { return filepath.Join(home.State(), "splits") }

// splitFile is where the division of the plan at an absolute path is kept. No agent can write there.
func splitFile(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return filepath.Join(splitsFolder(), home.Sum([]byte(path))[:32]+".json")
}

// SaveSplit keeps a division for the plan at path, so that Read finds it for as long as the file stays the same.
func SaveSplit(path string, split *Split) error {
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	data, err := json.Marshal(split)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(splitsFolder(), 0o700); err != nil {
		return fmt.Errorf("keep the split: %w", err)
	}
	return home.Replace(splitFile(path), data)
}

// ForgetSplit has the plan at path read by its own structure again.
func ForgetSplit(path string) error {
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	if err := os.Remove(splitFile(path)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (s *Source) loadSplit(path string) {
	// Every tick reads the plan, and most owners have never split one.
	if _, err := os.Stat(splitsFolder()); err != nil {
		return
	}
	data, err := os.ReadFile(splitFile(path))
	if err != nil {
		return
	}
	var split Split
	if json.Unmarshal(data, &split) != nil || split.Sum != s.Sum() {
		s.staleSplit = true
		return
	}
	s.Split = &split
}
