package report

import "strings"

// These bound one unit's diff in a page. `show` prints it whole.
const (
	maxPatchRead = 4 << 20
	maxPatch     = 150 << 10
	// maxFilePatch keeps one generated file from crowding out the rest.
	maxFilePatch = 30 << 10
)

// Patch is a diff, ready to be read.
type Patch struct {
	Files []PatchFile
	// Cut is set when the end is left out.
	Cut bool
}

// PatchFile is one file's part of a diff.
type PatchFile struct {
	Name           string
	Added, Removed int
	Lines          []PatchLine
	// LeftOut is the number of lines after those.
	LeftOut int
}

// PatchLine is one line of a diff, with its mark.
type PatchLine struct {
	Kind lineKind
	Text string
}

// lineKind is also the line's class in a page.
type lineKind string

const (
	lineAdded   lineKind = "add"
	lineRemoved lineKind = "del"
	linePlace   lineKind = "hunk"
	lineKept    lineKind = "same"
)

// readPatch divides git's diff by file, and drops the lines that only git needs.
func readPatch(text string) (patch Patch) {
	inHunk := false
	for line := range strings.SplitSeq(strings.TrimSuffix(text, "\n"), "\n") {
		if names, starts := strings.CutPrefix(line, "diff --git "); starts {
			patch.Files = append(patch.Files, PatchFile{Name: newName(names)})
			inHunk = false
			continue
		}
		if len(patch.Files) == 0 {
			continue // The table of files comes first.
		}
		file := &patch.Files[len(patch.Files)-1]
		inHunk = inHunk || strings.HasPrefix(line, "@@")
		if inHunk {
			file.add(line)
		} else if !onlyForGit(line) {
			file.Lines = append(file.Lines, PatchLine{linePlace, line})
		}
	}
	return patch
}

// shorten keeps every file's name and counts, and as many of its first lines as fit. It gives the bytes that it kept.
func (p *Patch) shorten(room int) (used int) {
	for i := range p.Files {
		used += p.Files[i].shorten(min(maxFilePatch, room-used))
	}
	return used
}

func (f *PatchFile) shorten(room int) (used int) {
	for i, line := range f.Lines {
		if used+len(line.Text) > room {
			f.LeftOut = len(f.Lines) - i
			f.Lines = f.Lines[:i]
			break
		}
		used += len(line.Text)
	}
	return used
}

// newName reads `a/old b/new`, where git may have quoted either.
func newName(names string) string {
	at := max(strings.LastIndex(names, " b/"), strings.LastIndex(names, ` "b/`))
	name := strings.Trim(names[at+1:], `"`)
	return strings.TrimPrefix(name, "b/")
}

func onlyForGit(header string) bool {
	return strings.HasPrefix(header, "index ") || strings.HasPrefix(header, "--- ") || strings.HasPrefix(header, "+++ ")
}

func (f *PatchFile) add(line string) {
	kind := lineKept
	switch {
	case strings.HasPrefix(line, "+"):
		kind = lineAdded
		f.Added++
	case strings.HasPrefix(line, "-"):
		kind = lineRemoved
		f.Removed++
	case strings.HasPrefix(line, "@@"):
		kind = linePlace
	}
	f.Lines = append(f.Lines, PatchLine{kind, line})
}
