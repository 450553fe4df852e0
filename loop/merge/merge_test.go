package merge

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"oac-guard/loop/git"
	"oac-guard/state"
	"oac-guard/state/home"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "60")
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

// prelude defines the edits of which the stories are made. Each takes a path and a text, and clears its own way.
const prelude = `
room() { [ -d "${1%/*}" ] && [ ! -L "${1%/*}" ] || rm -rf "${1%/*}"; mkdir -p "$(dirname "$1")"; rm -rf "$1"; }
write() { room "$1"; echo "$2" >"$1"; }
script() { write "$@"; chmod +x "$1"; }
link() { room "$1"; ln -s "$2" "$1"; }
remove() { room "$1"; }
save() { git add -Af; git commit -q --allow-empty -m "$1"; }
`

// signer stands in for gpg.
const signer = `#!/bin/sh
cat >/dev/null; printf '\n[GNUPG:] SIG_CREATED D\n' >&2; printf -- '-----BEGIN PGP SIGNATURE-----\nx\n-----END PGP SIGNATURE-----\n'
`

// The paths are few, so that edits meet. Some are a file in one story and a folder in another, and *.cfg is ignored.
var paths = []string{"a", "a/in", "b", "d", "d/x", "d/y.cfg", "local.cfg", "new", "other"}

type edit struct{ Verb, Path string }

func (e edit) command(text string) string { return fmt.Sprintf("%s %s %s\n", e.Verb, e.Path, text) }

func (e edit) meets(other edit) bool {
	top := func(path string) string { return strings.Split(path, "/")[0] }
	return top(e.Path) == top(other.Path)
}

var edits = rapid.Custom(func(t *rapid.T) edit {
	verbs := []string{"write", "write", "write", "script", "link", "remove"}
	return edit{Verb: rapid.SampledFrom(verbs).Draw(t, "verb"), Path: rapid.SampledFrom(paths).Draw(t, "path")}
})

// story is a run, and what its owner did until the merge.
type story struct {
	// Units has each unit's edit. A unit also adds a file that is named after it.
	Units   []edit
	Skipped int // the number of a unit, or 0
	// Rewrote drops the commit that the run began from. Reverted reverts the last unit on the run's branch.
	Rewrote, Reverted bool
	Committed         []edit
	Staged            []edit
	Uncommitted       []edit
	Signs             bool
	// Trouble is what happens at the last moment.
	Trouble string
}

const (
	checksFail   = "the checks fail"
	indexLocked  = "the index is locked"
	branchLocked = "the branch is locked"
	ownerTypes   = "the owner saves a file while the checks run"
)

var stories = rapid.Custom(func(t *rapid.T) story {
	rarely := rapid.SampledFrom([]bool{false, false, true})
	s := story{
		Units:       rapid.SliceOfN(edits, 1, 3).Draw(t, "units"),
		Rewrote:     rarely.Draw(t, "rewrote"),
		Reverted:    rarely.Draw(t, "reverted"),
		Committed:   rapid.SliceOfN(edits, 0, 1).Draw(t, "committed"),
		Staged:      rapid.SliceOfN(edits, 0, 1).Draw(t, "staged"),
		Uncommitted: rapid.SliceOfN(edits, 0, 2).Draw(t, "uncommitted"),
		Signs:       rarely.Draw(t, "signs"),
		Trouble:     rapid.SampledFrom([]string{"", "", "", "", checksFail, indexLocked, branchLocked, ownerTypes}).Draw(t, "trouble"),
	}
	if rarely.Draw(t, "skips") {
		s.Skipped = rapid.IntRange(1, len(s.Units)).Draw(t, "skipped")
	}
	return s
})

func (s story) script() string {
	var script strings.Builder
	script.WriteString(`git init -q -b main --template=; echo '*.cfg' >.gitignore
		write a first; write b first; write d/x first; save first
		write risky risky; save risky; git switch -qc oac/plan
	`)
	for i, e := range s.Units {
		fmt.Fprintf(&script, "%s write U%[2]d done; save 'Unit %[2]d\n\nOac-Unit: U%[2]d\nOac-Run: run'\n", e.command(fmt.Sprint("unit-", i)), i+1)
	}
	script.WriteString("git rev-list --reverse HEAD\n")
	if s.Reverted {
		script.WriteString("git revert --no-edit HEAD >/dev/null\n")
	}
	script.WriteString("git switch -q main\n")
	if s.Rewrote {
		script.WriteString("git reset -q --hard HEAD^\n")
	}
	for _, e := range s.Committed {
		script.WriteString(e.command("committed") + "save mine\n")
	}
	for _, e := range s.Staged {
		script.WriteString(e.command("staged") + "git add -Af\n")
	}
	for i, e := range s.Uncommitted {
		script.WriteString(e.command(fmt.Sprint("only-copy-", i)))
	}
	fmt.Fprintf(&script, "git config commit.gpgSign %t\n", s.Signs)
	return script.String()
}

// isEasy is true if no two parties touch one place, and nothing goes wrong. Such a merge must succeed.
func (s story) isEasy() bool {
	others := slices.Concat(s.Committed, s.Staged, s.Uncommitted)
	for i, unit := range s.Units {
		if slices.ContainsFunc(others, unit.meets) {
			return false
		}
		if s.Skipped > 0 && slices.ContainsFunc(s.Units[:i], unit.meets) {
			return false
		}
	}
	return s.Trouble == ""
}

// checkout is a scratch repository in which a story is played.
type checkout struct {
	t   *rapid.T
	dir string
}

func (c checkout) shell(script string) string {
	cmd := exec.Command("sh", "-ec", prelude+script)
	cmd.Dir = c.dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		c.t.Fatalf("%s\n%v: %s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

// files gives each file's kind and bytes.
func (c checkout) files() map[string]string {
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(c.dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == ".git" {
			return fs.SkipDir
		}
		info, err := entry.Info()
		if err != nil || entry.IsDir() {
			return err
		}
		text, notLink := os.Readlink(filepath.Join(c.dir, path))
		if notLink != nil {
			data, _ := os.ReadFile(filepath.Join(c.dir, path))
			text = string(data)
		}
		files[path] = fmt.Sprint(info.Mode(), " ", text)
		return nil
	})
	if err != nil {
		c.t.Fatal(err)
	}
	return files
}

func (c checkout) play(s story) *state.Run {
	commits := strings.Fields(c.shell(s.script()))[1:]
	run := &state.Run{Origin: state.Origin{ID: "run", From: "main", Base: commits[0]}, Branch: "oac/plan", Tip: commits[len(commits)-1]}
	for i, commit := range commits[1:] {
		unit := state.Unit{Spec: state.Spec{ID: fmt.Sprint("U", i+1)}, Status: state.Done, Proof: state.ByChecks, Commit: commit}
		if i+1 == s.Skipped {
			unit.Status = state.Skipped
		}
		run.Units = append(run.Units, unit)
	}
	return run
}

func TestAMergeDoesAllOrNothingAndLosesNoByte(t *testing.T) {
	scratch := t.TempDir()
	config := fmt.Sprintf("[user]\nname = Owner\nemail = owner@example.com\n[gpg]\nprogram = %s/signer\n", scratch)
	for name, content := range map[string]string{"config": config, "signer": signer} {
		if err := os.WriteFile(filepath.Join(scratch, name), []byte(content), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(scratch, "config"))
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	rapid.Check(t, func(rt *rapid.T) { checkStory(checkout{t: rt, dir: t.TempDir()}, stories.Draw(rt, "story")) })
}

func checkStory(c checkout, s story) {
	const gitState = "git rev-parse HEAD oac/plan; git ls-files --stage"
	run := c.play(s)
	head := c.shell("git rev-parse HEAD")
	stateBefore := c.shell(gitState)
	filesBefore := c.files()
	switch s.Trouble {
	case indexLocked:
		c.shell("touch .git/index.lock")
	case branchLocked:
		c.shell("touch .git/refs/heads/main.lock")
	}
	proven := run.Tip
	repo := &git.Repo{Checkout: home.Checkout{Root: c.dir, GitDir: filepath.Join(c.dir, ".git")}}
	result, err := Do(Request{Repo: repo, Run: run, Published: run.Tip, Prove: func(candidate Candidate) error {
		if s.Trouble == checksFail {
			return errors.New(checksFail)
		}
		if s.Trouble == ownerTypes {
			c.shell("write U1 only-copy-late")
			filesBefore = c.files()
		}
		proven = candidate.Commit
		return nil
	}})
	c.shell("rm -f .git/index.lock .git/refs/heads/main.lock; test -z \"$(ls .git | grep oac-merge)\"")
	c.t.Logf("moved: %t, error: %v", result.Moved, err)
	if err != nil && s.isEasy() {
		c.t.Fatalf("nothing was in the way: %v", err)
	}
	if result.Moved {
		c.checkBranch(s, head, proven)
		c.checkFiles(head, filesBefore, stateBefore)
		return
	}
	if diff := cmp.Diff(filesBefore, c.files()) + cmp.Diff(stateBefore, c.shell(gitState)); diff != "" {
		c.t.Fatalf("the merge gave up (%v), and left changes:\n%s", err, diff)
	}
}

// checkBranch holds the branch to the proven files, and to the right commits.
func (c checkout) checkBranch(s story, head, proven string) {
	c.shell(fmt.Sprintf("git diff --exit-code %s HEAD; git merge-base --is-ancestor %s HEAD", proven, head))
	tracked := strings.Fields(c.shell("git ls-tree --name-only HEAD"))
	history := c.shell("git log --format=%s")
	if slices.Contains(tracked, "risky") == s.Rewrote || strings.Contains(history, "risky") == s.Rewrote {
		c.t.Fatalf("the commit that the run began from is wrongly there or missing:\n%s", history)
	}
	for i := range s.Units {
		reverted := s.Reverted && i == len(s.Units)-1
		wanted := i+1 != s.Skipped && !reverted
		if slices.Contains(tracked, fmt.Sprint("U", i+1)) != wanted {
			c.t.Fatalf("unit %d is wrongly there or missing:\n%s", i+1, history)
		}
	}
	if s.Signs {
		c.shell("for c in $(git rev-list --grep=Oac-Run HEAD); do git cat-file commit $c | grep -q ^gpgsig; done")
	}
}

// checkFiles finds each uncommitted or staged byte where it was, and the merge's own files as they were committed.
func (c checkout) checkFiles(head string, before map[string]string, stateBefore string) {
	after := c.files()
	for _, path := range slices.Sorted(maps.Keys(before)) {
		isOwners := strings.Contains(before[path], "only-copy") || strings.Contains(before[path], "staged")
		if isOwners && after[path] != before[path] {
			c.t.Fatalf("%s was %q, and is %q", path, before[path], after[path])
		}
	}
	index := c.shell("git ls-files --stage")
	for _, id := range strings.Fields(c.shell("echo staged | git hash-object --stdin; printf staged | git hash-object --stdin")) {
		if strings.Contains(stateBefore, id) && !strings.Contains(index, id) {
			c.t.Fatalf("what was staged is gone:\n%s", index)
		}
	}
	differing := strings.Fields(c.shell("git diff --name-only --no-renames HEAD; git diff --name-only --no-renames --cached"))
	for _, path := range strings.Fields(c.shell("git diff --name-only --no-renames " + head + " HEAD")) {
		if slices.Contains(differing, path) {
			c.t.Fatalf("%s is not as it was committed", path)
		}
	}
}
