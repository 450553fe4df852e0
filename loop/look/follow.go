package look

import (
	"context"
	"slices"
	"time"

	"oac-guard/loop/agent"
	"oac-guard/loop/live"
	"oac-guard/loop/panel"
	"oac-guard/loop/report"
	"oac-guard/state"
	"oac-guard/state/journal"
	"oac-guard/state/secret"
)

// follower remembers how much of a run it has told.
type follower struct {
	run   *live.Run
	unit  string
	visit func(report.Entry)
	// records counts those that were told, and output the bytes of each open call.
	records int
	output  map[state.Call]int64
}

// Follow is Log for as long as the run goes on, or with a unit until that has nothing more to come.
// Between the entries it gives what the agents say and do.
func Follow(ctx context.Context, run *live.Run, unit string, visit func(report.Entry)) error {
	unit, err := exactID(run, unit)
	if err != nil {
		return err
	}
	f := follower{run: run, unit: unit, visit: visit, output: map[state.Call]int64{}}
	for run.Damage == nil {
		f.tellAgents()
		if err := f.tellRecords(); err != nil {
			return err
		}
		if f.over() || !live.Sleep(ctx, live.PollEvery) {
			return nil
		}
		if err := run.Refresh(); err != nil {
			return err
		}
	}
	return run.Undamaged()
}

func (f *follower) tellAgents() {
	open := f.run.State().Calls
	for _, call := range open {
		_, known := f.output[call]
		if !known && (f.unit == "" || f.unit == call.Unit) {
			f.output[call] = 0
		}
	}
	for call, from := range f.output {
		lines, upTo := agent.Narrate(panel.CallDir(f.run.Journal.Dir, call.Serial), from)
		f.output[call] = upTo
		for _, line := range lines {
			message := call.Role + "> " + secret.MaskShapes(line)
			f.visit(report.Entry{Time: time.Now(), Event: "agent", Unit: call.Unit, Node: call.Node, Role: call.Role, Message: message})
		}
		if !slices.Contains(open, call) {
			delete(f.output, call)
		}
	}
}

func (f *follower) tellRecords() error {
	told := f.records
	f.records = f.run.Journal.Seq()
	if told == f.records {
		return nil
	}
	return f.run.Journal.Replay(func(before *state.Run, record journal.Record, e state.Event) {
		if record.Seq > told && record.Seq <= f.records {
			visitEvent(before, record, e, f.unit, f.visit)
		}
	})
}

func (f *follower) over() bool {
	run := f.run.State()
	if unit := run.Unit(f.unit); unit != nil && unit.Status != state.Pending && unit.Status != state.InProgress {
		return true
	}
	return !run.Phase.Active() && len(run.Calls) == 0
}
