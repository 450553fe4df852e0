package evidence

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"oac-guard/guards/evidence/pattern"
	"oac-guard/guards/evidence/suite"
	"oac-guard/guards/lang"
	"oac-guard/guards/lang/probe"
)

// maxProbedFiles bounds the work on a sweeping change.
const maxProbedFiles = 40

// probes are the sites in the changed code. A site's number is its place in sites.
type probes struct {
	files []probedFile
	sites []probe.Site
	// functions are the changed ones, the most changed first.
	functions []function
	// trace is the file in which the sites note that they ran.
	trace string
}

type probedFile struct {
	change  Change
	outline probe.Outline
	// sites are the numbers of its own.
	sites []int
}

// function is one that the attempt changed.
type function struct {
	name, file   string
	line         int
	changedLines int
	isNew        bool
	// keepsItsReturns is set for an old one to which the change adds no return, as when it adds a side effect or an exception.
	keepsItsReturns bool
	// entry and result are the numbers of its sites, or -1.
	entry, result int
}

func (f function) String() string {
	return fmt.Sprintf("%s (%s:%d)", cmp.Or(f.name, "a function"), f.file, f.line)
}

func canProbe(file string) bool { return lang.Of(file).Scrutiny.Prober != nil }

// findProbes reads the changed product files.
func (p *prover) findProbes() error {
	takenOut := setOf(p.withoutChange.Paths())
	changes := pick(p.attempt.Changes, func(c Change) bool { return takenOut[c.Path] && c.Mode.IsFile() && canProbe(c.Path) })
	changes = changes[:min(len(changes), maxProbedFiles)]
	found := &probes{}
	for _, language := range lang.All() {
		own := pick(changes, func(c Change) bool { return lang.Of(c.Path) == language })
		if len(own) == 0 {
			continue
		}
		outlines, err := readOutlines(language.Scrutiny.Prober, own, p.lab)
		if err != nil {
			return err
		}
		for _, c := range own {
			outline, read := outlines[c.Path]
			p.unparsed = p.unparsed || !read
			found.add(c, outline)
		}
	}
	if len(found.functions) > 0 {
		slices.SortStableFunc(found.functions, func(a, b function) int { return b.changedLines - a.changedLines })
		found.trace = p.lab.NotesFile()
		p.probes = found
	}
	return nil
}

// readOutlines leaves out the files that the language's parser cannot read, and all if it is not installed.
func readOutlines(prober *probe.Prober, changes []Change, lab Lab) (map[string]probe.Outline, error) {
	outlines := map[string]probe.Outline{}
	if prober.Parse != nil {
		for _, c := range changes {
			if outline, err := prober.Parse(c.New); err == nil {
				outlines[c.Path] = outline
			}
		}
		return outlines, nil
	}
	words := append(slices.Clone(prober.Program), lab.NotesFile())
	for _, c := range changes {
		words = append(words, c.Path)
	}
	result, err := lab.Try(Experiment{Command: lang.Quote(words...), OffRecord: true})
	if json.Unmarshal(result.Notes, &outlines) != nil {
		clear(outlines)
	}
	return outlines, err
}

// add takes the sites of a file that bear on its change.
func (p *probes) add(c Change, outline probe.Outline) {
	addedCode, removedCode := c.withoutComments().lines()
	added, touched := changedCodeLines(addedCode, removedCode)
	counts := map[span]int{}
	for _, number := range touched {
		if owner, found := functionAt(outline.Sites, number); found {
			counts[owner]++
		}
	}
	file := probedFile{change: c, outline: outline}
	places := map[span]int{}
	oldWords := setOf(word.Re().FindAllString(string(c.Old), -1))
	for _, site := range outline.Sites {
		where := spanOf(site)
		wanted := counts[where] > 0
		if site.Kind == probe.Statement {
			wanted = added[site.First]
		}
		if !wanted {
			continue
		}
		number := len(p.sites)
		p.sites = append(p.sites, site)
		file.sites = append(file.sites, number)
		if site.Kind == probe.Statement {
			continue
		}
		if _, known := places[where]; !known {
			places[where] = len(p.functions)
			f := function{name: site.Name, file: c.Path, line: site.First, changedLines: counts[where], entry: -1, result: -1}
			f.isNew = added[site.First] && !oldWords[site.Name]
			f.keepsItsReturns = !f.isNew && !returnsWithin(addedCode, where)
			p.functions = append(p.functions, f)
		}
		if site.Kind == probe.Entry {
			p.functions[places[where]].entry = number
		} else {
			p.functions[places[where]].result = number
		}
	}
	if len(file.sites) > 0 {
		p.files = append(p.files, file)
	}
}

func returnsWithin(lines []line, where span) bool {
	const returns pattern.Lazy = `\b(?:return|yield)\b`
	return slices.ContainsFunc(lines, func(l line) bool {
		return where.first <= l.number && l.number <= where.last && returns.In(l.text)
	})
}

// span tells one function of a file from the others.
type span struct {
	name        string
	first, last int
}

func spanOf(site probe.Site) span { return span{site.Name, site.First, site.Last} }

// functionAt is the innermost function with a name that holds the line, or else the outermost without one.
// An outline lists a function before those in it.
func functionAt(sites []probe.Site, line int) (owner span, found bool) {
	for _, site := range sites {
		holdsLine := site.Kind != probe.Statement && site.First <= line && line <= site.Last
		if holdsLine && (!found || site.Name != "") {
			owner = spanOf(site)
			found = true
		}
	}
	return owner, found
}

// withoutComments is the change to the code alone. Lines keep their numbers.
func (c Change) withoutComments() Change {
	strip := func(file string, content []byte) []byte {
		var code strings.Builder
		for line := range strings.Lines(suite.Uncommented(file, string(content))) {
			code.WriteString(strings.TrimRight(line, " \t\r\n") + "\n")
		}
		return []byte(code.String())
	}
	c.Old = strip(c.OldPath, c.Old)
	c.New = strip(c.Path, c.New)
	return c
}

// changedCodeLines gives the lines of code that a change adds, and those together with the places where it removes some.
func changedCodeLines(addedLines, removedLines []line) (added map[int]bool, touched []int) {
	added = map[int]bool{}
	for _, line := range addedLines {
		if line.text != "" {
			added[line.number] = true
			touched = append(touched, line.number)
		}
	}
	for _, line := range removedLines {
		// What is removed between two functions is not a change to the second.
		if line.text != "" && !added[line.number] && strings.TrimLeft(line.text, " \t") != line.text {
			touched = append(touched, line.number-1)
		}
	}
	return added, touched
}

// addFunction reports whether one of the changed functions is new.
func (p *probes) addFunction() bool {
	return p != nil && slices.ContainsFunc(p.functions, func(f function) bool { return f.isNew })
}

// overlay puts the probes in, with these sites broken.
func (p *probes) overlay(broken ...int) Overlay {
	var overlay Overlay
	if p == nil {
		return overlay
	}
	setting := probe.Setting{Trace: p.trace, Sites: len(p.sites), Broken: broken}
	for _, file := range p.files {
		sites := map[int]probe.Site{}
		for _, number := range file.sites {
			sites[number] = p.sites[number]
		}
		source := probe.File{Path: file.change.Path, Data: file.change.New}
		for _, probed := range lang.Of(source.Path).Scrutiny.Prober.Probe(source, file.outline, sites, setting) {
			overlay.Write = append(overlay.Write, Content{probed.Path, file.change.Mode, probed.Data})
		}
	}
	return overlay
}

// notRun names the added statements that no test ran, as "a.go:3-5".
func (p *probes) notRun(ran map[int]bool) []string {
	var places []string
	for _, file := range p.files {
		statements := pick(file.sites, func(number int) bool { return p.sites[number].Kind == probe.Statement })
		slices.SortFunc(statements, func(a, b int) int { return p.sites[a].First - p.sites[b].First })
		for len(statements) > 0 {
			length := slices.IndexFunc(statements, func(number int) bool { return ran[number] })
			if length < 0 {
				length = len(statements)
			}
			if length > 0 {
				places = append(places, linesOf(file.change.Path, p.sites[statements[0]].First, p.sites[statements[length-1]].First))
			}
			statements = statements[max(length, 1):]
		}
	}
	return places
}

func linesOf(file string, first, last int) string {
	if first == last {
		return fmt.Sprintf("%s:%d", file, first)
	}
	return fmt.Sprintf("%s:%d-%d", file, first, last)
}
