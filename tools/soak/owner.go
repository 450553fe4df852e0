package main

import (
	"fmt"
	"log"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"oac-guard/tools/rig"
)

// owner steps in while the ticks race: it adds units, rejects units and syncs. Its commands are killed as the ticks are.
type owner struct {
	rig    *rig.Rig
	killer killer
	// units is the size of the plan.
	units    int
	rejected []string
	syncs    int
}

func (o *owner) stepIn(times int) {
	for range times {
		time.Sleep(rand.N(time.Second))
		actions := []func(){o.addUnit, o.reject, o.sync}
		actions[rand.N(len(actions))]()
	}
}

func (o *owner) addUnit() {
	o.units++
	o.rig.Write("PLAN.new", rig.Plan(o.units, subLines))
	o.rig.Sh("mv PLAN.new PLAN.md")
	approved := func() bool { return statusOf(o.rig, "run.total").Int() == int64(o.units) }
	o.repeatUntil(approved, "approve", "--yes")
}

func (o *owner) reject() {
	done := statusOf(o.rig, `units.#(status=="done")#.id`).Array()
	if len(done) == 0 {
		return
	}
	id := done[rand.N(len(done))].Str
	o.rejected = append(o.rejected, id)
	gone := func() bool { return statusOf(o.rig, fmt.Sprintf(`units.#(id==%q).status`, id)).Str == "skipped" }
	o.repeatUntil(gone, "reject", id, "--reason", "the soak drew it")
}

func (o *owner) sync() {
	o.syncs++
	name := fmt.Sprintf("main-%d.txt", o.syncs)
	o.rig.Write(name, "the owner's\n")
	o.rig.Git("add", name)
	o.rig.Git("commit", "-qm", name)
	takenIn := func() bool { return o.rig.Git("rev-list", "--count", "oac/plan..main") == "0" }
	o.repeatUntil(takenIn, "sync")
}

// repeatUntil gives a command again for as long as it is killed before it has had its effect.
func (o *owner) repeatUntil(hadEffect func() bool, args ...string) {
	for {
		ended, err := o.killer.run(args...)
		switch {
		case err != nil:
			log.Fatal(err)
		case hadEffect():
			return
		case ended:
			log.Fatalf("in %s, `%s` ended with no effect", o.rig.Repo, strings.Join(args, " "))
		}
	}
}

func statusOf(r *rig.Rig, path string) gjson.Result {
	return gjson.Get(r.Sh("oac-guard status --json"), path)
}
