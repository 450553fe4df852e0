package journal

import (
	"fmt"
	"os"
	"time"

	"oac-guard/state"
)

// Salvage is what can still be trusted of a tampered run.
type Salvage struct {
	// Run is nil when nothing can.
	Run *state.Run
	// Lost is the number of records that were written after Run, as far as the anchor tells.
	Lost int

	prefix position
}

// Salvage finds the latest state that carries a sound seal: the journal up to the damage, or the snapshot.
// Ticks and money that the lost records used stay used.
func (j *Journal) Salvage() Salvage {
	anchor, _ := j.readAnchor()
	chain := &Journal{Run: &state.Run{}, Dir: j.Dir, Key: j.Key, id: j.id}
	snapshot := *chain
	if file, err := os.Open(j.path("journal")); err == nil {
		_ = chain.replay(file, anchor.position) // It stops at the damage, which is what is wanted.
		_ = file.Close()
	}
	best := chain
	snapshot.readSnapshot()
	if snapshot.at.Seq > chain.at.Seq {
		best = &snapshot
	}
	if best.at.Seq == 0 {
		return Salvage{}
	}
	run := best.Run
	run.Ticks = max(run.Ticks, anchor.Ticks)
	run.CostUSD = max(run.CostUSD, anchor.CostUSD)
	// Lost attempts and calls have refs and files, whose numbers must not be given out again.
	lost := max(anchor.Seq-best.at.Seq, 0)
	run.Serial += lost * maxSerialsPerRecord
	return Salvage{Run: run, Lost: lost, prefix: chain.at}
}

const maxSerialsPerRecord = 8

// Repair goes on from a salvaged state. The damaged journal is kept beside the new one.
func (j *Journal) Repair(s Salvage, damage string) error {
	return j.locked(func() error {
		damaged, _ := os.ReadFile(j.path("journal")) // It may be gone; then the prefix is empty.
		if int64(len(damaged)) < s.prefix.Offset {
			return tamperedf("the journal changed again")
		}
		if err := os.WriteFile(j.path(fmt.Sprintf("journal.damaged-%d", time.Now().Unix())), damaged, 0o600); err != nil {
			return err
		}
		j.at = s.prefix
		line, err := j.apply([]state.Event{{Repaired: &state.Repaired{Damage: damage, Run: s.Run}}}, nil)
		if err != nil {
			return err
		}
		return j.replace(append(damaged[:s.prefix.Offset], line...))
	})
}
