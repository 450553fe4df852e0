package main

import (
	"fmt"
	"os"
	"strconv"

	"oac-guard/loop/live"
	"oac-guard/state"
	"oac-guard/state/home"
	"oac-guard/state/journal"
	"oac-guard/tools/rig"
)

func timeLargeInputs() {
	for name, measure := range map[string]func(string){
		"100,000 files": timeManyFiles, "100,000 records": timeManyRecords,
		"a 50 MB diff":         timeTick(`for n in $(seq 50); do seq -f "$OAC_UNIT $n line %.0f of a file" 36000 >"$OAC_UNIT-$n.txt"; done`),
		"1 GB of agent output": timeTick(`yes 'the agent goes on and on, in lines of a usual length' | head -c 1000000000`),
	} {
		if wanted(name) {
			measure(name)
		}
	}
}

func timeTick(builder string) func(string) {
	return func(name string) {
		trial{name: "tick, " + name, rig: newRig(builder+"; "+writesAFile).Start(5, "", ""), args: "tick", runs: 3}.measure()
	}
}

func timeManyFiles(name string) {
	r := newRig(writesAFile)
	for n := range 100_000 {
		r.Write(fmt.Sprintf("src/p%d/f%d.txt", n/100, n), strconv.Itoa(n%100))
	}
	r.Write(".gitignore", "out\n")
	r.Start(10, "", "").Write("out/built", "")
	trial{"hook, " + name + ": a search", r, "hook", "", event(r.Repo, "PreToolUse", bash("grep -rn x src")), 0, hookRuns, hookGoal}.measure()
	trial{"hook, " + name + ": rm -rf, which asks git", r, "hook", "", event(r.Repo, "PreToolUse", bash("rm -rf src/p1")), 0, 20, 0}.measure()
	trial{name: "status, " + name, rig: r, args: "status", runs: 100, goal: 3}.measure()
	trial{name: "tick, " + name, rig: r, args: "tick", runs: 5}.measure()
}

func timeManyRecords(name string) {
	r := newRig(writesAFile).Start(10, "", "")
	rig.Must(0, os.Setenv("XDG_STATE_HOME", r.Home+"/.local/state"))
	j := rig.Must(journal.Open(rig.Must(home.FindCheckout(r.Repo))))
	for n := range 100_000 {
		note := state.Notef("bench.note", "this is note number %d", n)
		rig.Must(0, j.Update(live.Events(state.Event{Noted: &note}), nil))
	}
	rig.Must(0, j.Save())
	for args, runs := range map[string]int{"status": 100, "tick": 5, "log": 3, "report": 3, "report --verify": 3} {
		trial{name: args + ", " + name, rig: r, args: args, runs: runs}.measure()
	}
}
