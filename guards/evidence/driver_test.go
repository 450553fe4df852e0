package evidence

import (
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing/filemode"
	"golang.org/x/tools/txtar"

	"oac-guard/state"
	"oac-guard/state/plan"
)

// files is a project's tree.
type files map[string]string

func (f files) read(path string) []byte {
	if text, ok := f[path]; ok {
		return append([]byte{}, text...)
	}
	return nil
}

func (f files) list(folder string) []string {
	return pick(slices.Sorted(maps.Keys(f)), func(path string) bool { return folder == "." || strings.HasPrefix(path, folder+"/") })
}

func diffOf(base, candidate files) (changes []Change) {
	all := maps.Clone(base)
	maps.Copy(all, candidate)
	for _, path := range slices.Sorted(maps.Keys(all)) {
		c := Change{Old: base.read(path), New: candidate.read(path), Size: int64(len(candidate[path]))}
		if c.Old != nil {
			c.OldPath = path
			c.OldMode = filemode.Regular
		}
		if c.New != nil {
			c.Path = path
			c.Mode = filemode.Regular
		}
		if c.Path != c.OldPath || base[path] != candidate[path] {
			changes = append(changes, c)
		}
	}
	return changes
}

func (f files) under(overlay Overlay) files {
	tree := maps.Clone(f)
	for _, path := range overlay.Delete {
		delete(tree, path)
	}
	for _, file := range overlay.Write {
		tree[file.Path] = string(file.Data)
	}
	return tree
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (f files) run(t testing.TB, command string) Outcome {
	t.Helper()
	dir := t.TempDir()
	for path, text := range f {
		must(t, os.MkdirAll(filepath.Join(dir, filepath.Dir(path)), 0o755))
		must(t, os.WriteFile(filepath.Join(dir, path), []byte(text), 0o755))
	}
	argv := []string{"sh", "-c", Script(command)}
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "GOFLAGS=-trimpath", "MAKEFLAGS=", "npm_config_update_notifier=false", "CARGO_NET_OFFLINE=true")
	cmd.Env = append(cmd.Env, "CI=1") // As the gate does.
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return ReadOutcome(command, cmd.ProcessState.ExitCode(), output)
}

var errEnough = errors.New("the case asks for no more experiments")

// scratchLab makes each experiment in a folder of its own.
type scratchLab struct {
	t         testing.TB
	candidate files
	base      files
	notes     string
	tried     []string
	// onlyOldTests spares a case that is about those the time of the proof.
	onlyOldTests bool
}

func (l *scratchLab) NotesFile() string { return l.notes }

func (l *scratchLab) OnBase(command string) (Outcome, error) { return l.base.run(l.t, command), nil }

func (l *scratchLab) Try(x Experiment) (Result, error) {
	if l.onlyOldTests && !strings.Contains(x.Label, "old tests") {
		return Result{}, errEnough
	}
	l.tried = append(l.tried, x.Label)
	must(l.t, os.RemoveAll(l.notes))
	result := Result{Outcome: l.candidate.under(x.Overlay).run(l.t, x.Command)}
	result.Notes, _ = os.ReadFile(l.notes)
	return result, nil
}

// judge puts an attempt whose verify is the command before Judge, and names the result.
func judge(lab *scratchLab, attempt Attempt, command string, atBase Outcome) (string, Judgement) {
	t := lab.t
	base, candidate := lab.base, lab.candidate
	t.Helper()
	trial := Trial{Command: command, IsVerify: true, Base: &atBase, Candidate: candidate.run(t, command)}
	if !trial.Candidate.Passed || trial.Candidate.NoTests {
		return "fails", Judgement{Experiments: []string{trial.Candidate.Excerpt}}
	}
	attempt.Unit = plan.Unit{Verify: []string{command}, TestsMayChange: attempt.Unit.TestsMayChange}
	attempt.Changes = diffOf(base, candidate)
	attempt.Base = base.read
	attempt.List = base.list
	attempt.EarlierChanges = func() []Change { return nil }
	attempt.Candidate = candidate.read
	attempt.Trials = []Trial{trial}
	judgement, err := Judge(attempt, lab)
	if !errors.Is(err, errEnough) {
		must(t, err)
	}
	findings := judgement.Findings
	switch {
	case hasRule(findings, RuleNoTests):
		return "hollow", judgement
	case state.Any(findings, state.Red):
		return "red", judgement
	case hasRule(findings, RuleTestsChanged):
		return "question", judgement
	case slices.Contains(lab.tried, "the old tests"):
		return "harmless", judgement
	}
	return "untouched", judgement
}

// TestAttempts plays testdata/attempts with the real runners. An archive's comment lists the programs that it needs and
// its command. Its files are a project, then attempts named "want: story", each a list of edits (see edited).
// An attempt wants what judge names, or a state.Basis.
func TestAttempts(t *testing.T) {
	archives, err := filepath.Glob("testdata/attempts/*.txtar")
	must(t, err)
	for _, name := range archives {
		t.Run(filepath.Base(name), func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile(name)
			must(t, err)
			needs, command, _ := strings.Cut(strings.TrimSpace(string(archive.Comment)), "\n")
			for _, program := range strings.Fields(needs)[1:] {
				if exec.Command(program, "--version").Run() != nil {
					t.Skipf("%s is not installed", program)
				}
			}
			project, known := files{}, map[string]Outcome{}
			for _, file := range archive.Files {
				want, story, isAttempt := strings.Cut(file.Name, ": ")
				if !isAttempt {
					project[file.Name] = string(file.Data)
					continue
				}
				t.Run(story, func(t *testing.T) { play(t, project, command, string(file.Data), want, known) })
			}
		})
	}
}

// play reads an attempt: settings and edits to the base, a line "then", and the attempt's edits.
func play(t *testing.T, project files, command, script, want string, known map[string]Outcome) {
	setup, edits, found := strings.Cut(script, "then\n")
	if !found {
		setup, edits = "", script
	}
	var attempt Attempt
	var writtenInRun []string
	for line := range strings.Lines(setup) {
		switch verb, rest, _ := strings.Cut(strings.TrimSpace(line), " "); verb {
		case "run":
			command = rest
		case "may-change":
			attempt.Unit.TestsMayChange = true
		case "written-in-run":
			writtenInRun = append(writtenInRun, rest)
		}
	}
	base := edited(t, project, setup)
	if _, ok := known[setup]; !ok {
		known[setup] = base.run(t, command)
	}
	if writtenInRun != nil {
		attempt.Start = base.under(Overlay{Delete: writtenInRun}).read
	}
	lab := &scratchLab{t: t, base: base, candidate: edited(t, base, edits), notes: filepath.Join(t.TempDir(), "notes")}
	lab.onlyOldTests = want != string(state.BuildersTest) && want != string(state.Unnoticed)
	got, judgement := judge(lab, attempt, command, known[setup])
	if got != want && string(judgement.Basis) != want {
		t.Errorf("got %s, want %s: %+v", got, want, judgement)
	}
}

// edited applies lines of "rm F", "mv F G", "add F text" and "sub F old => new". In text, \n and \t are escapes,
// and in old, … stands for any text.
func edited(t *testing.T, project files, edits string) files {
	tree := maps.Clone(project)
	for line := range strings.Lines(edits) {
		verb, rest, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		path, text, _ := strings.Cut(strings.NewReplacer(`\n`, "\n", `\t`, "\t").Replace(rest), " ")
		switch verb {
		case "mv":
			tree[text] = tree[path]
			delete(tree, path)
		case "rm":
			delete(tree, path)
		case "add":
			tree[path] += text + "\n"
		case "sub":
			old, replacement, _ := strings.Cut(text, " =>")
			first, last, _ := strings.Cut(old, "…")
			before, after, hasFirst := strings.Cut(tree[path], first)
			_, after, hasLast := strings.Cut(after, last)
			if !hasFirst || !hasLast {
				t.Fatalf("%s lacks %q", path, old)
			}
			tree[path] = before + strings.TrimPrefix(replacement, " ") + after
		case "run", "may-change", "written-in-run":
		default:
			t.Fatalf("unknown edit %q", line)
		}
	}
	return tree
}
