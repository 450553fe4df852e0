package gate

import (
	"context"
	"reflect"
	"time"

	"oac-guard/guards/evidence"
)

// lab makes the rules' experiments in the check folder, in the same sandbox as any check.
type lab struct {
	ctx    context.Context
	gate   *Gate
	commit string
	// laid is the overlay that the folder holds, or nil.
	laid *evidence.Overlay
	// stamp is the time that the latest overlay's files bear.
	stamp time.Time
}

func (e *exam) newLab(ctx context.Context) *lab {
	return &lab{ctx: ctx, gate: e.gate, commit: e.work.Commit}
}

// Try runs a command on the candidate under an overlay.
func (l *lab) Try(x evidence.Experiment) (evidence.Result, error) {
	if err := l.lay(x.Overlay); err != nil {
		return evidence.Result{}, err
	}
	done, err := l.gate.shell(l.ctx, job{dir: l.gate.Slot.Check.Dir, script: evidence.Script(x.Command), limit: x.Limit})
	if err != nil {
		return evidence.Result{}, err
	}
	return l.gate.record(done, x.Command, x.Label).result(), nil
}

func (l *lab) lay(overlay evidence.Overlay) error {
	if l.laid != nil && reflect.DeepEqual(*l.laid, overlay) {
		return nil
	}
	if err := l.gate.CheckOut(l.ctx, l.commit); err != nil {
		return err
	}
	l.gate.Forget()
	if err := l.gate.Slot.Check.MarkDirty(); err != nil {
		return err
	}
	l.laid = &overlay
	return layOverlay(overlay, l.gate.Slot.Check.Dir, l.nextStamp())
}

// nextStamp gives each overlay a second of its own. Some caches take a file of the same size and second for the same.
func (l *lab) nextStamp() time.Time {
	if now := time.Now(); now.After(l.stamp) {
		l.stamp = now
	}
	l.stamp = l.stamp.Truncate(time.Second).Add(time.Second)
	return l.stamp
}
