// Command soak kills racing ticks, and an owner's commands among them, at random moments. It then looks for a unit that
// was lost or doubled, a process that was left, and a false alarm.
//
//	soak [-kills N] [-jobs N] PROGRAM
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/tidwall/gjson"

	"oac-guard/loop/git"
	"oac-guard/tools/rig"
)

const (
	units    = 25
	subLines = "  - after: none\n"
	// ownersActions is how often the owner steps in during a run.
	ownersActions = 6
)

// builder notes a second agent in its slot, and leaves a process behind for the keeper to end.
const builder = `exec 9>"$HOME/slots/$OAC_SLOT"
flock -n 9 || touch "$HOME/slots/doubled"
setsid sleep 600 &
echo "$OAC_UNIT" >"$OAC_UNIT.txt"
echo '{"cost_usd": 0.01}'`

func main() {
	log.SetFlags(0)
	kills := flag.Int64("kills", 1000, "how many commands to kill")
	jobs := flag.Int("jobs", 1, "how many units run at once")
	flag.Parse()

	var killed atomic.Int64
	runs := 0
	for killed.Load() < *kills {
		soak(flag.Arg(0), *jobs, &killed)
		runs++
	}
	fmt.Printf("%d commands killed in %d runs of %d units, %d at once: none lost or doubled, no process left, no false alarm\n",
		killed.Load(), runs, units, *jobs)
}

// soak takes one run to its end, with more racers than it has slots.
func soak(program string, jobs int, killed *atomic.Int64) {
	dir := rig.Must(os.MkdirTemp("", "oac-soak-"))
	r := rig.New(program, dir, builder)
	r.Write("../slots/made", "")
	r.Write(".oac-guard/config.toml", fmt.Sprintf("checks = ['test -f README']\nsandbox.write = [%q]\n", dir+"/slots"))
	r.Start(units, subLines, fmt.Sprint("--ticks 1000 --jobs ", jobs))

	var ownerIsDone atomic.Bool
	var racers sync.WaitGroup
	for range jobs + 2 {
		racers.Go(func() { race(newKiller(r, killed, jobs), &ownerIsDone) })
	}
	o := &owner{rig: r, killer: newKiller(r, killed, jobs), units: units}
	o.stepIn(ownersActions)
	ownerIsDone.Store(true)
	racers.Wait()
	judge(r, o)
	rig.Check(git.RemoveTree(dir))
}

// race starts ticks until the run is over.
func race(k killer, ownerIsDone *atomic.Bool) {
	for !ownerIsDone.Load() || statusOf(k.rig, "run.state").Str == "running" {
		_, err := k.run("tick")
		rig.Check(err)
	}
}

func judge(r *rig.Rig, o *owner) {
	expect := func(what, got, want string) {
		if got != want {
			log.Fatalf("in %s, %s is %q, not %q", r.Repo, what, got, want)
		}
	}
	status := r.Sh("oac-guard tick >/dev/null; oac-guard report --verify >/dev/null; oac-guard status --json")
	expect("the state", gjson.Get(status, "run.state").Str, "complete")
	expect("the number of ticks", gjson.Get(status, "run.ticks").Raw, strconv.Itoa(o.units))

	var kept []string
	for i := 1; i <= o.units; i++ {
		if id := fmt.Sprint("F", i); !slices.Contains(o.rejected, id) {
			kept = append(kept, id)
		}
	}
	want := sorted(strings.Join(kept, " "))
	expect("the number of done units", gjson.Get(status, `units.#(status=="done")#|#`).Raw, strconv.Itoa(len(kept)))
	expect("the units' commits", sorted(r.Git("log", "--format=%(trailers:key=Oac-Unit,valueonly)", "main..oac/plan")), want)
	expect("the new files", sorted(strings.ReplaceAll(r.Git("diff", "--name-only", "main", "oac/plan"), ".txt", "")), want)
	expect("a second agent in a slot", r.Sh(`ls "$HOME/slots" | grep doubled || true`), "")
	held := r.Sh(`for slot in "$HOME"/slots/*; do flock -w 5 "$slot" true || echo "$slot"; done`)
	expect("a slot that a process still holds", held, "")
}

// sorted gives the words of a text in order.
func sorted(text string) string {
	return strings.Join(slices.Sorted(strings.FieldsSeq(text)), " ")
}
