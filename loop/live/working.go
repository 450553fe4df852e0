package live

import (
	"path/filepath"

	"github.com/gofrs/flock"

	"oac-guard/state/journal"
)

func workingLock(j *journal.Journal) *flock.Flock {
	return flock.New(filepath.Join(j.Dir, "working.lock"))
}

// MarkWorking shows that a process is at work on the run, until done is called or the process dies.
func (r *Run) MarkWorking() (done func()) {
	lock := workingLock(r.Journal)
	_ = lock.RLock() // Without it, status only says too little.
	return func() { _ = lock.Close() }
}

// IsWorking reports whether any process is at work on a run. It waits for none.
func IsWorking(j *journal.Journal) bool {
	lock := workingLock(j)
	defer func() { _ = lock.Close() }()
	free, err := lock.TryLock()
	return err == nil && !free
}
