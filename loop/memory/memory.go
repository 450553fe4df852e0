// Package memory owns what is kept about a project from one run to the next: pitfalls, conventions and decisions.
package memory

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"oac-guard/state/secret"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"

	"oac-guard/loop/words"
	"oac-guard/state/hint"
	"oac-guard/state/home"
)

// The kinds of entry.
const (
	Pitfall    = "pitfall"
	Convention = "convention"
	Decision   = "decision"
)

const (
	maxText = 1000
	// maxLearned entries are kept; the oldest go first. The owner's own never do.
	maxLearned  = 200
	maxRecalled = 6
)

// Entry is one thing to remember.
type Entry struct {
	ID   int    `json:"id"`
	Kind string `json:"kind"`
	Text string `json:"text"`
	// From names the unit whose finding it was learned from, and is empty for the owner's own.
	From string    `json:"from,omitempty"`
	At   time.Time `json:"at"`
}

// file is memory.json.
type file struct {
	Version int     `json:"v"`
	LastID  int     `json:"last_id"`
	Entries []Entry `json:"entries"`
}

func pathOf(root string) string { return filepath.Join(home.Project(root), "memory.json") }

func read(root string) (f file, err error) {
	data, err := os.ReadFile(pathOf(root))
	if errors.Is(err, fs.ErrNotExist) {
		return file{Version: 1, Entries: []Entry{}}, nil
	}
	if err == nil {
		err = json.Unmarshal(data, &f)
	}
	if err != nil {
		return f, hint.Errorf("cannot read the memory: %w", err).Then("correct or remove %s", pathOf(root))
	}
	return f, nil
}

// change edits the memory under a lock, since ticks side by side learn at the same time.
func change(root string, edit func(*file) error) error {
	if err := os.MkdirAll(home.Project(root), 0o700); err != nil {
		return err
	}
	turn := flock.New(pathOf(root) + ".lock")
	if err := turn.Lock(); err != nil {
		return err
	}
	defer func() { _ = turn.Close() }()
	f, err := read(root)
	if err != nil {
		return err
	}
	if err := edit(&f); err != nil {
		return err
	}
	data, err := json.MarshalIndent(f, "", "  ")
	if err != nil {
		return err
	}
	return renameio.WriteFile(pathOf(root), data, 0o600)
}

// List gives the entries for the checkout at root, the oldest first.
func List(root string) ([]Entry, error) {
	f, err := read(root)
	return f.Entries, err
}

// Add keeps an entry, unless one has the same text, and gives its id.
func Add(root string, e Entry) (id int, err error) {
	e.Text = secret.MaskShapes(strings.Join(strings.Fields(e.Text), " "))
	e.At = time.Now().UTC()
	if !slices.Contains([]string{Pitfall, Convention, Decision}, e.Kind) {
		return 0, hint.Errorf("there is no kind %q", e.Kind).Then("use %s, %s or %s", Pitfall, Convention, Decision)
	}
	if e.Text == "" || len(e.Text) > maxText {
		return 0, hint.Errorf("an entry has 1 to %d bytes", maxText).Then("put a longer text among the project's standards")
	}
	err = change(root, func(f *file) error {
		id = f.add(e)
		return nil
	})
	return id, err
}

func (f *file) add(e Entry) (id int) {
	for _, old := range f.Entries {
		if old.Text == e.Text {
			return old.ID
		}
	}
	f.LastID++
	e.ID = f.LastID
	f.Entries = append(f.Entries, e)
	f.dropOldestLearned()
	return e.ID
}

// dropOldestLearned makes room once there are too many.
func (f *file) dropOldestLearned() {
	var learned []int
	for i, e := range f.Entries {
		if e.From != "" {
			learned = append(learned, i)
		}
	}
	if len(learned) > maxLearned {
		f.Entries = slices.Delete(f.Entries, learned[0], learned[0]+1)
	}
}

// Forget removes an entry.
func Forget(root string, id int) error {
	return change(root, func(f *file) error {
		i := slices.IndexFunc(f.Entries, func(e Entry) bool { return e.ID == id })
		if i < 0 {
			return hint.Errorf("there is no entry %d", id).Then("see them with `oac-guard memory list`")
		}
		f.Entries = slices.Delete(f.Entries, i, i+1)
		return nil
	})
}

// Recall gives the entries that bear on a text, the best first. A convention bears on everything.
func Recall(root, text string) (recalled []string) {
	all, _ := List(root) // A run does without.
	texts := make([]string, len(all))
	for i, e := range all {
		texts[i] = e.Text
	}
	scores := words.Relevance(text, texts)
	for i, e := range all {
		if e.Kind == Convention {
			scores[i]++
		}
	}
	for _, e := range words.Best(all, scores) {
		if len(recalled) < maxRecalled {
			recalled = append(recalled, e.Kind+": "+e.Text)
		}
	}
	return recalled
}
