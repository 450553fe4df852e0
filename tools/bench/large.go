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

// The builders of two large ticks.
const (
	writes50MB = `for n in $(seq 50); do seq -f "$OAC_UNIT $n line %.0f of a file" 36000 >"$OAC_UNIT-$n.txt"; done`
	prints1GB  = `yes 'the agent goes on and on, in lines of a usual length' | head -c 1000000000`
)

func timeLargeInputs() {
	inputs := []struct {
		name    string
		measure func(name string)
	}{
		{"100,000 files", timeManyFiles},
		{"100,000 records", timeManyRecords},
		{"a 50 MB diff", timeTick(writes50MB)},
		{"1 GB of agent output", timeTick(prints1GB)},
	}
	for _, input := range inputs {
		if wanted(input.name) {
			input.measure(input.name)
		}
	}
}

func timeTick(builder string) func(string) {
	return func(name string) {
		r := newRig(builder+"; "+writesAFile).Start(5, "", "")
		trial{name: "tick, " + name, rig: r, args: "tick", runs: 3}.measure()
	}
}

func timeManyFiles(name string) {
	r := newRig(writesAFile)
	for n := range 100_000 {
		r.Write(fmt.Sprintf("src/p%d/f%d.txt", n/100, n), strconv.Itoa(n%100))
	}
	r.Write(".gitignore", "out\n")
	r.Start(10, "", "")
	r.Write("out/built", "")
	hookTrial(r, name+": a search", r.Repo, beforeBash("grep -rn x src")).measure()
	removal := hookTrial(r, name+": rm -rf, which asks git", r.Repo, beforeBash("rm -rf src/p1"))
	removal.runs = 20
	removal.goal = 0
	removal.measure()
	trial{name: "status, " + name, rig: r, args: "status", runs: 100, goal: 3}.measure()
	trial{name: "tick, " + name, rig: r, args: "tick", runs: 5}.measure()
}

func timeManyRecords(name string) {
	r := newRig(writesAFile).Start(10, "", "")
	rig.Check(os.Setenv("XDG_STATE_HOME", r.Home+"/.local/state"))
	j := rig.Must(journal.Open(rig.Must(home.FindCheckout(r.Repo))))
	for n := range 100_000 {
		note := state.Notef("bench.note", "this is note number %d", n)
		rig.Check(j.Update(live.Events(state.Event{Noted: &note}), nil))
	}
	rig.Check(j.Save())
	for args, runs := range map[string]int{"status": 100, "tick": 5, "log": 3, "report": 3, "report --verify": 3} {
		trial{name: args + ", " + name, rig: r, args: args, runs: runs}.measure()
	}
}
