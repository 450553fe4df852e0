// Package rig owns the scratch repositories in which the measuring tools run oac-guard.
package rig

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Rig is a repository with a home of its own. Its methods end the process on an error.
type Rig struct {
	Program string
	Home    string
	Repo    string
	// Env is laid over the bare environment of its commands.
	Env []string
}

// Check ends the process on an error.
func Check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// Must is Check for a call that also gives a value.
func Must[T any](value T, err error) T {
	Check(err)
	return value
}

// agentScript takes the builder's script. Every other role is a reviewer that finds nothing.
const agentScript = `if [ "$OAC_ROLE" = build ]; then
%s
else
	echo '{"findings": []}'
fi
`

const gitConfig = `[user]
name = Owner
email = owner@example.com
[gc]
auto = 0
`

// New makes an empty repository in dir. Its builder runs a shell script, and its reviewers approve anything.
func New(program, dir, builder string) *Rig {
	r := newHome(program, dir, builder)
	r.Write("README", "A scratch repository.\n")
	r.Git("init", "-q", "-b", "main")
	return r
}

// Clone is New for a copy of the repository in folder, with nothing checked out. The copy shares no file with it.
func Clone(program, dir, builder, folder string) *Rig {
	r := newHome(program, dir, builder)
	r.Git("clone", "-q", "--no-checkout", "--no-hardlinks", Must(filepath.Abs(folder)), ".")
	return r
}

func newHome(program, dir, builder string) *Rig {
	r := &Rig{Program: Must(filepath.Abs(program)), Home: dir, Repo: filepath.Join(dir, "repo")}
	Check(os.MkdirAll(r.Repo, 0o700))
	r.Write("../agent.sh", fmt.Sprintf(agentScript, builder))
	r.Write("../.config/oac-guard/config.toml", fmt.Sprintf("[agent]\nhost = 'command'\ncommand = ['sh', %q]\n", dir+"/agent.sh"))
	r.Write("../.gitconfig", gitConfig)
	return r
}

// Write makes a file, by its path from the repository.
func (r *Rig) Write(name, content string) {
	path := filepath.Join(r.Repo, name)
	Check(os.MkdirAll(filepath.Dir(path), 0o700))
	Check(os.WriteFile(path, []byte(content), 0o600))
}

// Command readies a program to run in the repository.
func (r *Rig) Command(argv ...string) *exec.Cmd {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir = r.Repo
	cmd.Env = []string{"HOME=" + r.Home, "PATH=" + filepath.Dir(r.Program) + ":" + os.Getenv("PATH"), "OAC_DESKTOP=0"}
	cmd.Env = append(cmd.Env, r.Env...)
	return cmd
}

// Sh runs a script that must succeed, and gives all its output.
func (r *Rig) Sh(script string) string {
	const maxShown = 4000
	output, err := r.Command("sh", "-ec", script).CombinedOutput()
	if err != nil {
		log.Fatalf("%s: %v\n%s", script, err, output[max(0, len(output)-maxShown):])
	}
	return strings.TrimSpace(string(output))
}

// Git runs a git command that must succeed, and gives its standard output.
func (r *Rig) Git(args ...string) string {
	var complaint strings.Builder
	cmd := r.Command(append([]string{"git"}, args...)...)
	cmd.Stderr = &complaint
	output, err := cmd.Output()
	if err != nil {
		log.Fatalf("git %s: %v\n%s", strings.Join(args, " "), err, &complaint)
	}
	return strings.TrimSpace(string(output))
}

// Start commits a plan of so many units, each with the sub-lines, and approves it.
func (r *Rig) Start(units int, subLines, flags string) *Rig {
	r.Write("PLAN.md", Plan(units, subLines))
	r.Sh("git add -A; git commit -qm first; oac-guard start PLAN.md --yes " + flags)
	return r
}

// Plan is the text of a plan of so many units. Unit FN is proven by the file FN.txt.
func Plan(units int, subLines string) string {
	var text strings.Builder
	for i := 1; i <= units; i++ {
		fmt.Fprintf(&text, "- F%d: implement — Write the file for step %[1]d of the plan\n", i)
		fmt.Fprintf(&text, "  - verify: `test -f F%d.txt`\n%s", i, subLines)
	}
	return text.String()
}
