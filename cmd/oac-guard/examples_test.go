package main

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/rogpeppe/go-internal/txtar"
	"github.com/urfave/cli/v2"
)

const examplesDir = "../../testdata/examples"

// An exampleCase says what a command line in the docs prints and does. testdata/examples/README.md has the format.
type exampleCase struct {
	// start is how the lines that it is for begin.
	start  string
	script string
	files  []txtar.File
}

// Each command line in the docs and in --help is run as it stands, inside the case that is written for it.
func TestTheDocsCommandsDoWhatTheySay(t *testing.T) {
	t.Parallel()
	cases := readExampleCases(t)
	unused := maps.Clone(cases)
	scripts := t.TempDir()
	for i, line := range documentedLines(t) {
		c, found := caseFor(line, cases)
		if !found {
			t.Errorf("nothing checks `%s`: add a case, as testdata/examples/README.md says", line)
			continue
		}
		delete(unused, c.start)
		writeScript(t, scripts, fmt.Sprint(strings.Fields(line)[1], "-", i), c.scriptFor(line))
	}
	for start := range unused {
		t.Errorf("no command line in the docs starts with `%s`: remove its case from testdata/examples", start)
	}
	params := scenarioParams(t, scripts)
	params.Cmds["example"] = runExample
	testscript.Run(t, params)
}

// runExample runs the documented line. Its argument is the exit status, if that is not 0.
func runExample(ts *testscript.TestScript, _ bool, args []string) {
	status := "0"
	if len(args) > 0 {
		status = args[0]
	}
	exits(ts, false, []string{status, "sh", ts.Getenv("PLAY") + "/example"})
}

// documentedLines lists the calls to oac-guard in the docs' shell blocks and in the help, once each.
func documentedLines(t *testing.T) (lines []string) {
	texts := blocks(t, "sh")
	eachCommand(commands(), "", func(_ string, c *cli.Command) { texts = append(texts, c.Description) })
	for line := range strings.Lines(strings.Join(texts, "\n")) {
		line, _, _ = strings.Cut(line, "  #")
		if line := strings.TrimSpace(line); strings.HasPrefix(line, "oac-guard ") {
			lines = append(lines, line)
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

// readExampleCases gives the cases by the start of their lines.
func readExampleCases(t *testing.T) map[string]exampleCase {
	project := readArchive(t, examplesDir+"/project.txt")
	cases := map[string]exampleCase{}
	paths, _ := filepath.Glob(examplesDir + "/*.txtar")
	for _, path := range paths {
		archive := readArchive(t, path)
		for _, section := range strings.Split("\n"+string(archive.Comment), "\n### ")[1:] {
			start, script, _ := strings.Cut(section, "\n")
			if !checksExample(script) {
				t.Errorf("%s: `%s` needs an `example` line, and a check after it", path, start)
			}
			cases[start] = exampleCase{
				start:  start,
				script: string(project.Comment) + script + "\n",
				files:  slices.Concat(project.Files, archive.Files),
			}
		}
	}
	return cases
}

func readArchive(t *testing.T, path string) *txtar.Archive {
	t.Helper()
	return txtar.Parse([]byte(readPage(t, path)))
}

func checksExample(script string) bool {
	_, after, _ := strings.Cut("\n"+script, "\nexample")
	_, checks, _ := strings.Cut(after, "\n")
	return strings.TrimSpace(checks) != ""
}

// caseFor picks the case with the longest start that fits.
func caseFor(line string, cases map[string]exampleCase) (best exampleCase, found bool) {
	for start, c := range cases {
		if strings.HasPrefix(line+" ", start+" ") && len(start) > len(best.start) {
			best = c
		}
	}
	return best, best.start != ""
}

func (c exampleCase) scriptFor(line string) string {
	if asksForYes(line) {
		line += " --yes"
	}
	example := txtar.File{Name: "play/example", Data: []byte(line + "\n")}
	script := txtar.Archive{
		Comment: []byte("# " + line + "\n" + c.script),
		Files:   append(slices.Clone(c.files), example),
	}
	return string(txtar.Format(&script))
}

// asksForYes reports whether a line's command may want the owner's yes, which a test has no terminal to give.
func asksForYes(line string) (asks bool) {
	isYes := func(flag cli.Flag) bool { return flag.Names()[0] == "yes" }
	eachCommand(commands(), "oac-guard ", func(name string, c *cli.Command) {
		if strings.HasPrefix(line+" ", name+" ") {
			asks = slices.ContainsFunc(c.Flags, isYes)
		}
	})
	return asks
}
