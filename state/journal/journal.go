// Package journal owns a run's files: the chain of sealed records that is the truth, the snapshot that makes it
// quick to read, the anchor that shows when it was cut or rolled back, and the blobs that it names.
package journal

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"oac-guard/state"
	"oac-guard/state/home"
	"oac-guard/state/secret"
)

// Version is the format of everything that this package stores. Format 2 only adds events and fields to format 1,
// so a journal may hold records of both.
const Version = 2

// ErrNoRun means that no run was ever started in the checkout.
var ErrNoRun = errors.New("no run in this checkout")

// Tampered means that a run's files are not as oac-guard left them.
type Tampered struct{ What string }

func (t *Tampered) Error() string { return t.What }

func tamperedf(format string, args ...any) error { return &Tampered{fmt.Sprintf(format, args...)} }

// Journal is one run's store. It is not safe for concurrent use; any number of them may share a run.
type Journal struct {
	// Run is the state as of the last Refresh or Update. After an error it is as much as could be trusted.
	Run *state.Run
	// Dir is the run's state folder.
	Dir string
	Key home.Key

	id         string
	anchorPath string
	at         position
	// saved is the sequence number of the snapshot on disk, as far as is known.
	saved int
}

// position is the end of one record in the chain.
type position struct {
	Seq    int    `json:"seq"`
	Nonce  string `json:"nonce"`
	Offset int64  `json:"offset"`
}

// RunsDir holds one state folder for each run.
func RunsDir() string { return filepath.Join(home.State(), "runs") }

func at(checkout home.Checkout, id string) *Journal {
	key, _ := home.ReadKey(home.State()) // Without it no seal matches, which Refresh reports.
	return &Journal{Run: &state.Run{}, Dir: filepath.Join(RunsDir(), id), Key: key, id: id, anchorPath: anchorPath(checkout)}
}

// Twin is another handle on the same run, for another goroutine. It has read nothing yet.
func (j *Journal) Twin() *Journal {
	return &Journal{Run: &state.Run{}, Dir: j.Dir, Key: j.Key, id: j.id, anchorPath: j.anchorPath}
}

// ID names the run, also when its state cannot be read.
func (j *Journal) ID() string { return j.id }

// Seq is the number of records read.
func (j *Journal) Seq() int { return j.at.Seq }

func (j *Journal) path(name string) string { return filepath.Join(j.Dir, name) }

// Prepare makes the folder of a new run, which exists for others only after Start.
func Prepare(checkout home.Checkout, id string) (*Journal, error) {
	if _, err := home.EnsureKey(home.State()); err != nil {
		return nil, err
	}
	j := at(checkout, id)
	return j, os.MkdirAll(j.Dir, 0o700)
}

// Start writes the first record and makes the run the checkout's own.
func (j *Journal) Start(checkout home.Checkout, started state.Started) error {
	line, err := j.apply([]state.Event{{Started: &started}}, nil)
	if err != nil {
		return err
	}
	if err := j.replace(line); err != nil {
		return err
	}
	return claim(checkout, j.id)
}

// Open reads the checkout's latest run. With a *Tampered error the journal is still given, for status and repair.
func Open(checkout home.Checkout) (*Journal, error) {
	id, err := runOf(checkout)
	if err != nil {
		return nil, err
	}
	j := at(checkout, id)
	err = j.Refresh()
	if root := j.Run.Root; root != "" && root != checkout.Root {
		// A checkout that was moved takes its run along. A copy does not.
		if original, findErr := home.FindCheckout(root); findErr == nil && original.Root == root && anchoredRun(original) == id {
			return nil, ErrNoRun
		}
	}
	return j, err
}

// OpenEarlier reads a run that another has followed in its checkout, and taken the anchor from. So its whole chain is checked.
func OpenEarlier(id string) (*Journal, error) {
	j := at(home.Checkout{}, id)
	j.anchorPath = ""
	return j, j.Refresh()
}

// IsEarlier reports whether the journal is from OpenEarlier.
func (j *Journal) IsEarlier() bool { return j.anchorPath == "" }

// Refresh catches up with what others have written. It waits for no tick.
func (j *Journal) Refresh() error {
	if _, err := j.load(); err == nil {
		return nil
	}
	// What looked wrong may have been a write in progress.
	err := j.locked(func() error { _, err := j.load(); return err })
	if errors.Is(err, fs.ErrNotExist) {
		return tamperedf("the run's state folder is gone")
	}
	return err
}

// Watcher sees an event just before it is applied, while the journal is locked.
type Watcher func(before *state.Run, e state.Event)

// Update decides on the latest state and records the outcome, all or nothing. watch may be nil.
func (j *Journal) Update(decide func(*state.Run) ([]state.Event, error), watch Watcher) error {
	err := j.locked(func() error {
		size, err := j.load()
		if err != nil {
			return err
		}
		events, err := decide(j.Run)
		if err != nil || len(events) == 0 {
			return err
		}
		// All that is later briefed, shown or sent comes from here.
		secret.MaskFields(events)
		end := j.at.Offset
		line, err := j.apply(events, watch)
		if err == nil {
			err = j.append(line, end, size)
		}
		if err != nil {
			j.forget()
			_, _ = j.load() // The caller has the first error; this only brings Run back to what is on disk.
		}
		return err
	})
	if _, gone := os.Stat(j.Dir); err != nil && errors.Is(gone, fs.ErrNotExist) {
		return tamperedf("the run's state folder is gone")
	}
	return err
}

func (j *Journal) locked(do func() error) error {
	lock := flock.New(j.path("append.lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer func() { _ = lock.Close() }()
	return do()
}

func (j *Journal) forget() {
	j.Run = &state.Run{}
	j.at = position{}
}

// append writes a record at end, over whatever torn record a crash or a full disk left there.
func (j *Journal) append(line []byte, end, size int64) error {
	file, err := os.OpenFile(j.path("journal"), os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // Sync has reported any failure.
	if size > end {
		if err := file.Truncate(end); err != nil {
			return err
		}
	}
	if _, err := file.WriteAt(line, end); err != nil {
		return err
	}
	if err := file.Sync(); err != nil {
		return err
	}
	return j.moveAnchor()
}
