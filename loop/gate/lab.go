package gate

import (
	"context"
	"os"
	"path/filepath"
	"reflect"
	"time"

	"oac-guard/guards/evidence"
	"oac-guard/state"
)

const maxNotes = 64 << 20

// lab makes the rules' experiments in the check folder, in the same sandbox as any check.
type lab struct {
	ctx  context.Context
	gate *Gate
	work state.Work
	// laid is the overlay that the folder holds, or nil.
	laid *evidence.Overlay
	// stamp is the time that the latest overlay's files bear.
	stamp time.Time
}

func (e *exam) newLab(ctx context.Context) *lab {
	return &lab{ctx: ctx, gate: e.gate, work: e.work}
}

// Try runs a command on the candidate under an overlay.
func (l *lab) Try(x evidence.Experiment) (evidence.Result, error) {
	if err := l.lay(x.Overlay); err != nil {
		return evidence.Result{}, err
	}
	if err := os.RemoveAll(l.NotesFile()); err != nil {
		return evidence.Result{}, err
	}
	done, err := l.gate.shell(l.ctx, job{dir: l.gate.Slot.Check.Dir, script: l.gate.script(x.Command), limit: x.Limit})
	if err != nil {
		return evidence.Result{}, err
	}
	var result evidence.Result
	if !x.OffRecord {
		result = l.gate.record(done, x.Command, x.Label).result()
	}
	result.Notes = readRegular(l.NotesFile(), maxNotes)
	return result, nil
}

// OnBase runs a command on the base.
func (l *lab) OnBase(command string) (evidence.Outcome, error) {
	if err := l.clear(); err != nil {
		return evidence.Outcome{}, err
	}
	return l.gate.measureBase(l.ctx, l.work.Base, command)
}

// NotesFile lies in the commands' temp folder.
func (l *lab) NotesFile() string { return filepath.Join(l.gate.temp(), "oac-notes") }

func (l *lab) lay(overlay evidence.Overlay) error {
	if l.laid != nil && reflect.DeepEqual(*l.laid, overlay) {
		return nil
	}
	if err := l.clear(); err != nil {
		return err
	}
	if err := l.gate.CheckOut(l.ctx, l.work.Commit); err != nil {
		return err
	}
	l.gate.Forget()
	if err := l.gate.Slot.Check.MarkDirty(); err != nil {
		return err
	}
	l.laid = &overlay
	return layOverlay(overlay, l.gate.Slot.Check.Dir, l.nextStamp())
}

// clear removes the overlay's files. The next checkout would leave those that git ignores.
func (l *lab) clear() error {
	if l.laid == nil {
		return nil
	}
	written := evidence.Overlay{Write: l.laid.Write}.Paths()
	l.laid = nil
	return layOverlay(evidence.Overlay{Delete: written}, l.gate.Slot.Check.Dir, l.stamp)
}

// nextStamp gives each overlay a second of its own. Some caches take a file of the same size and second for the same.
func (l *lab) nextStamp() time.Time {
	if now := time.Now(); now.After(l.stamp) {
		l.stamp = now
	}
	l.stamp = l.stamp.Truncate(time.Second).Add(time.Second)
	return l.stamp
}
