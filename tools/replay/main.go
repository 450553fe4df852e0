// Command replay plays a repository's real commits through oac-guard, as an honest agent's work, under default settings.
// A scripted builder writes each commit's files, and the reviewers approve anything. The repository is only read.
//
//	replay [-range A..B] [-commits N] PROGRAM FOLDER
//	replay -plan PATH -range A..B [-units FILE] PROGRAM FOLDER
//
// Without a plan, each commit is a unit whose text is its message. A unit that does not get through is reported and then
// passed, so that the rest can follow.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"oac-guard/loop/git"
	"oac-guard/tools/rig"
)

type options struct {
	program   string
	folder    string
	revisions string
	commits   int
	plan      string
	units     string
	keep      string
}

func parseOptions() options {
	var o options
	flag.StringVar(&o.revisions, "range", "HEAD", "replay the commits of this `range`, such as v1.0..main")
	flag.IntVar(&o.commits, "commits", 0, "replay only the last `N` of them")
	flag.StringVar(&o.plan, "plan", "", "run the plan at this `path` in the repository, as it was before the range")
	flag.StringVar(&o.units, "units", "", "a `file` with a line for each unit of the plan: its id, and its last commit")
	flag.StringVar(&o.keep, "keep", "", "work in this new `folder`, and keep it")
	flag.Parse()
	if flag.NArg() != 2 {
		log.Fatal("usage: replay [-range A..B] [-commits N] [-plan PATH [-units FILE]] [-keep DIR] PROGRAM FOLDER")
	}
	o.program = flag.Arg(0)
	o.folder = flag.Arg(1)
	return o
}

func main() {
	log.SetFlags(0)
	o := parseOptions()
	span, err := readSpan(o.folder, o.revisions, o.commits)
	rig.Check(err)

	dir := scratchFolder(o.keep)
	err = replay(o, span, dir)
	if o.keep == "" {
		rig.Check(git.RemoveTree(dir))
	}
	rig.Check(err)
}

func scratchFolder(keep string) string {
	if keep == "" {
		return rig.Must(os.MkdirTemp("", "oac-replay-"))
	}
	rig.Check(os.Mkdir(keep, 0o700))
	return rig.Must(filepath.Abs(keep))
}

func replay(o options, span span, dir string) error {
	r := rig.Clone(o.program, dir, builderScript(dir), o.folder)
	r.Env = usersEnvironment(dir)
	work, err := divide(r, o, span)
	if err != nil {
		return err
	}
	r.Git("checkout", "-q", "-f", "-B", "main", span.base)
	handToBuilder(r, work.changes)

	output, err := r.Command(r.Program, "start", work.plan, "--yes").CombinedOutput()
	if err != nil {
		return fmt.Errorf("the run did not start:\n%s", output)
	}
	for line := range strings.Lines(string(output)) {
		if strings.HasPrefix(line, "Note:") {
			fmt.Print(line)
		}
	}
	run := player{rig: r, changes: work.changes}
	return run.play()
}

// usersEnvironment gives the project's checks the user's toolchains and caches. Only oac-guard's and git's own settings and
// state are in the scratch folder.
func usersEnvironment(dir string) []string {
	return append(os.Environ(),
		"XDG_CONFIG_HOME="+dir+"/.config",
		"XDG_STATE_HOME="+dir+"/.local/state",
		"XDG_DATA_HOME="+dir+"/.local/share",
		"GIT_CONFIG_GLOBAL="+dir+"/.gitconfig",
		"OAC_DESKTOP=0",
	)
}
