package probe

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

// An archive in testdata holds a program that prints a line for each kind of function, and the command that runs it.
// With every probe in, it must print the same. With every result broken, each line must differ.
func TestProbesChangeNothingUntilOneIsBroken(t *testing.T) {
	probers := map[string]*Prober{"go": Go(), "python": Python(), "node": Node(), "typescript": Node()}
	for name, prober := range probers {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := load(t, name, prober)
			plain := p.run(t, []File{p.source})
			if control := p.run(t, p.probed(nil)); !slices.Equal(control, plain) {
				t.Fatalf("with probes it prints %q, and without %q", control, plain)
			}
			trace, _ := os.ReadFile(p.trace())
			for number, site := range p.outline.Sites {
				line := strings.Split(string(p.source.Data), "\n")[site.First-1]
				if site.Kind == Statement && Ran(trace)[number] == strings.Contains(line, "never") {
					t.Errorf("the trace is wrong about %q", line)
				}
			}
			broken := p.run(t, p.probed(p.breakable(Ran(trace))))
			if len(broken) != len(plain) {
				t.Fatalf("broken, it prints %q", broken)
			}
			for i, line := range plain {
				if broken[i] == line {
					t.Errorf("%q is not broken", line)
				}
			}
		})
	}
}

type program struct {
	prober       *Prober
	dir, command string
	source       File
	outline      Outline
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func load(t *testing.T, name string, prober *Prober) program {
	archive, err := txtar.ParseFile("testdata/" + name + ".txtar")
	must(t, err)
	p := program{prober: prober, dir: t.TempDir(), command: string(archive.Comment), source: File{archive.Files[0].Name, archive.Files[0].Data}}
	if _, err := exec.LookPath(strings.Fields(p.command)[0]); err != nil {
		t.Skip(err)
	}
	for _, file := range archive.Files {
		must(t, os.WriteFile(filepath.Join(p.dir, file.Name), file.Data, 0o600))
	}
	if prober.Parse != nil {
		p.outline, err = prober.Parse(p.source.Data)
		must(t, err)
		return p
	}
	parser := exec.Command(prober.Program[0], slices.Concat(prober.Program[1:], []string{"outlines", p.source.Path})...)
	parser.Dir = p.dir
	must(t, parser.Run())
	data, err := os.ReadFile(filepath.Join(p.dir, "outlines"))
	must(t, err)
	var outlines map[string]Outline
	must(t, json.Unmarshal(data, &outlines))
	p.outline = outlines[p.source.Path]
	return p
}

func (p program) trace() string { return filepath.Join(p.dir, "trace") }

// breakable are the results of the functions that have a name, and the entry of the one that has no result.
func (p program) breakable(ran map[int]bool) []int {
	var numbers []int
	for number, site := range p.outline.Sites {
		isResult := site.Kind == Result && site.Name != ""
		if ran[number] && (isResult || site.Name == "store") {
			numbers = append(numbers, number)
		}
	}
	return numbers
}

func (p program) probed(broken []int) []File {
	sites := map[int]Site{}
	for number, site := range p.outline.Sites {
		sites[number] = site
	}
	return p.prober.Probe(p.source, p.outline, sites, Setting{Trace: p.trace(), Sites: len(sites), Broken: broken})
}

func (p program) run(t *testing.T, files []File) []string {
	t.Helper()
	for _, file := range files {
		must(t, os.WriteFile(filepath.Join(p.dir, file.Path), file.Data, 0o600))
	}
	command := exec.Command("sh", "-c", p.command)
	command.Dir = p.dir
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return strings.Split(strings.TrimSpace(string(output)), "\n")
}

func TestEditsFromAnotherProgramCannotReachOutsideTheSource(t *testing.T) {
	edits := []Edit{{At: -1, Text: "a"}, {At: 1, Remove: -1, Text: "b"}, {At: 2, Remove: 9, Text: "c"}, {At: 3, Text: "!"}}
	if got := string(apply([]byte("xyz"), edits)); got != "xyz!" {
		t.Errorf("got %q", got)
	}
}
