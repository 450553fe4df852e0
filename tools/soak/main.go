// Command soak kills racing ticks at random moments, and then looks for a unit that was lost or doubled,
// a process that was left, and a false alarm.
//
//	soak [-kills N] [-jobs N] PROGRAM
package main

import (
	"bytes"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"

	"oac-guard/loop/git"
	"oac-guard/tools/rig"
)

const units = 25

// builder notes a second agent in its slot, and leaves a process behind for the keeper to end.
const builder = `exec 9>"$HOME/slots/$OAC_SLOT"
flock -n 9 || touch "$HOME/slots/doubled"
setsid sleep 600 &
echo "$OAC_UNIT" >"$OAC_UNIT.txt"
echo '{"cost_usd": 0.01}'`

func main() {
	log.SetFlags(0)
	kills := flag.Int64("kills", 1000, "how many ticks to kill")
	jobs := flag.Int("jobs", 1, "how many units run at once")
	flag.Parse()

	var killed atomic.Int64
	runs := 0
	for killed.Load() < *kills {
		soak(flag.Arg(0), *jobs, &killed)
		runs++
	}
	fmt.Printf("%d ticks killed in %d runs of %d units, %d at once: none lost or doubled, no process left, no false alarm\n",
		killed.Load(), runs, units, *jobs)
}

// soak takes one run to its end, with more racers than it has slots.
func soak(program string, jobs int, killed *atomic.Int64) {
	dir := rig.Must(os.MkdirTemp("", "oac-soak-"))
	r := rig.New(program, dir, builder)
	r.Write("../slots/made", "")
	r.Write(".oac-guard/config.toml", fmt.Sprintf("checks = ['test -f README']\nsandbox.write = [%q]\n", dir+"/slots"))
	r.Start(units, "  - after: none\n", fmt.Sprint("--jobs ", jobs))
	var racers sync.WaitGroup
	for range jobs + 2 {
		racers.Go(func() { race(r, killed, jobs) })
	}
	racers.Wait()
	judge(r)
	rig.Check(git.RemoveTree(dir))
}

// race starts ticks until the run is over, and kills each that lives longer than a random time. That time grows
// while no tick survives, so that a run also ends on a slow machine.
func race(r *rig.Rig, killed *atomic.Int64, jobs int) {
	usualLife := time.Duration(1+jobs) * 80 * time.Millisecond
	longestLife := usualLife
	for gjson.Get(r.Sh("oac-guard status --json"), "run.state").Str == "running" {
		var stderr bytes.Buffer
		tick := r.Command(r.Program, "tick")
		tick.Stderr = &stderr
		rig.Check(tick.Start())
		fuse := time.AfterFunc(rand.N(longestLife), func() { _ = tick.Process.Kill() })
		err := tick.Wait()
		fuse.Stop()
		if !tick.ProcessState.Exited() {
			killed.Add(1)
			longestLife += longestLife / 4
			continue
		}
		if err != nil {
			log.Fatalf("a tick in %s failed: %v\n%s", r.Repo, err, &stderr)
		}
		longestLife = max(usualLife, longestLife*3/4)
	}
}

func judge(r *rig.Rig) {
	expect := func(what, got, want string) {
		if got != want {
			log.Fatalf("in %s, %s is %q, not %q", r.Repo, what, got, want)
		}
	}
	status := r.Sh("oac-guard tick >/dev/null; oac-guard report --verify >/dev/null; oac-guard status --json")
	expect("the state", gjson.Get(status, "[run.state,run.done,run.ticks]").Raw, fmt.Sprintf(`["complete",%d,%[1]d]`, units))
	expect("the number of commits", r.Git("rev-list", "--count", "main..oac/plan"), strconv.Itoa(units))
	expect("the number of files", r.Sh("git diff --name-only main oac/plan | wc -l"), strconv.Itoa(units))
	expect("a second agent in a slot", r.Sh(`ls "$HOME/slots" | grep doubled || true`), "")
	held := r.Sh(`for slot in "$HOME"/slots/*; do flock -w 5 "$slot" true || echo "$slot"; done`)
	expect("a slot that a process still holds", held, "")
}
