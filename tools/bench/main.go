// Command bench times whole oac-guard processes, as ratios to an empty Go program that runs between them.
//
//	bench [-large] [-only TEXT] PROGRAM
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"oac-guard/loop/git"
	"oac-guard/tools/rig"
)

const writesAFile = `echo "$OAC_UNIT" >"$OAC_UNIT.txt"`

var (
	large = flag.Bool("large", false, "time the very large inputs too")
	only  = flag.String("only", "", "time only what has this in its name")

	// scratch holds every rig. program and empty are the two that are timed.
	scratch string
	program string
	empty   string
)

func main() {
	if len(os.Args) > 2 && os.Args[1] == peakArgument {
		printPeak(os.Args[2:])
		return
	}
	log.SetFlags(0)
	flag.Parse()
	// In a temp folder, the guard would take everything for scratch.
	scratch = rig.Must(filepath.Abs(".cache/bench"))
	program = filepath.Join(scratch, "bin", "oac-guard")
	empty = filepath.Join(scratch, "bin", "empty")
	rig.Check(git.RemoveTree(scratch))
	defer func() { _ = git.RemoveTree(scratch) }()
	r := newRig(writesAFile)
	installPrograms(r, flag.Arg(0))

	rig.Check(os.RemoveAll(r.Home + "/.config"))
	timeHook(r, "no run", r.Repo)
	timeRarerEvents(r)
	timeRun(10, goals{tick: 45, status: 2.2})
	timeRun(10_000, goals{tick: 50, status: 4})
	timePlans(r)
	timeJobs()
	if *large {
		timeLargeInputs()
	}
}

// installPrograms copies ours and the empty one, as an installed program is a copy. A file fresh from the linker is slower
// to map.
func installPrograms(r *rig.Rig, ours string) {
	r.Write("empty.go", "package main\n\nfunc main() {}\n")
	linked := filepath.Join(scratch, "empty")
	rig.Must(exec.Command("go", "build", "-ldflags=-s -w", "-o", linked, r.Repo+"/empty.go").Output())
	r.Sh(fmt.Sprintf("mkdir %q; install %q %q %[1]q", scratch+"/bin", linked, rig.Must(filepath.Abs(ours))))
}

func newRig(builder string) *rig.Rig {
	rig.Check(os.MkdirAll(scratch, 0o700))
	return rig.New(program, rig.Must(os.MkdirTemp(scratch, "")), builder)
}

// goals are the most that a run's ratios may be.
type goals struct{ tick, status float64 }

func timeRun(units int, goal goals) {
	size := fmt.Sprintf("%d units", units)
	r := newRig(`while [ -e "$HOME/hold" ]; do touch held; sleep 1; done; ` + writesAFile)
	r.Write(".oac-guard/config.toml", "checks = ['test -f README']\n")
	r.Start(units, "", "")
	trial{name: "tick, " + size, rig: r, args: "tick", runs: min(units-3, 30), goal: goal.tick}.measure()
	trial{name: "status, " + size, rig: r, args: "status", runs: 100, goal: goal.status}.measure()
	trial{name: "status --json, " + size, rig: r, args: "status --json", runs: 100, goal: goal.status}.measure()
	trial{name: "report, " + size, rig: r, args: "report", runs: 30}.measure()
	timeHook(r, "beside a run of "+size, r.Repo)

	// A builder that waits keeps an attempt open, so that the hook can be timed inside it.
	r.Write("../hold", "")
	tick := r.Command(r.Program, "tick")
	rig.Check(tick.Start())
	workspace := r.Sh(`cd "$HOME"/.local/share/oac-guard/runs/*/0/work; until [ -e held ]; do sleep 0.1; done; pwd`)
	timeHook(r, "in a run of "+size, workspace)
	rig.Check(os.Remove(r.Home + "/hold"))
	rig.Check(tick.Wait())
}

func timePlans(r *rig.Rig) {
	for _, units := range []int{10_000, 100_000} {
		r.Write("PLAN.md", rig.Plan(units, ""))
		trial{name: fmt.Sprintf("plan check, %d units", units), rig: r, args: "plan check PLAN.md", runs: 5}.measure()
	}
}

func timeJobs() {
	const name = "16 units with a two-second agent: --jobs 8 against 1"
	if !wanted(name) {
		return
	}
	run := func(jobs string) (time.Duration, string) {
		r := newRig("sleep 2; "+writesAFile).Start(16, "  - after: none\n", "--jobs "+jobs)
		return timed(r.Command(r.Program, "run"), 0), r.Sh("git rev-parse oac/plan^{tree}")
	}
	one, tree := run("1")
	eight, same := run("8")
	fmt.Printf("%-58s %8.2fx as fast, goal 6x; the same tree: %t\n", name, float64(one)/float64(eight), tree == same)
}
