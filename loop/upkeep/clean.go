package upkeep

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"oac-guard/hooks"
	"oac-guard/loop/git"
	"oac-guard/loop/oneshot"
	"oac-guard/loop/slot"
	"oac-guard/schedule"
	"oac-guard/state/home"
	"oac-guard/state/journal"
)

// Ages says how old each kind of thing must be to go.
type Ages struct{ Sessions, Runs, Docs time.Duration }

// Litter is one thing that clean would remove.
type Litter struct {
	Kind string `json:"kind"`
	Path string `json:"path"`
	// Kept says why it stayed after all.
	Kept string `json:"kept,omitempty"`

	run *journal.Journal
}

// Survey lists what is old enough. A live run, or one whose state cannot be trusted, never is.
func Survey(ages Ages, now time.Time) (all []Litter) {
	for _, file := range hooks.Stale(now.Add(-ages.Sessions)) {
		all = append(all, Litter{Kind: "session", Path: file})
	}
	key, _ := home.ReadKey(home.State())     // Without it no run can be trusted.
	runs, _ := os.ReadDir(journal.RunsDir()) // There are none before the first.
	for _, folder := range runs {
		if j, err := journal.Peek(folder.Name(), key); err == nil && j.Run.Phase.Ended() && len(j.Run.Calls) == 0 && j.Run.Updated.Before(now.Add(-ages.Runs)) {
			all = append(all, Litter{Kind: "run", Path: j.Dir, run: j})
		}
	}
	older := func(kind, dir, prefix string, age time.Duration) {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if info, err := entry.Info(); err == nil && strings.HasPrefix(entry.Name(), prefix) && info.ModTime().Before(now.Add(-age)) {
				all = append(all, Litter{Kind: kind, Path: filepath.Join(dir, entry.Name())})
			}
		}
	}
	older("docs", filepath.Join(home.Cache(), "docs"), "", ages.Docs)
	// One that was killed leaves its checkout behind, which holds no work.
	older("review", slot.RunDir(""), oneshot.FolderPrefix, max(ages.Sessions, 24*time.Hour))
	return all
}

// Remove deletes the litter. A run's refs stay, and first get whatever only its workspaces hold.
func (l *Litter) Remove() error {
	if l.run == nil {
		return git.RemoveTree(l.Path)
	}
	id := l.run.ID()
	checkout, lost := home.FindCheckout(l.run.Run.Root)
	repo := &git.Repo{Checkout: checkout}
	slots, _ := os.ReadDir(slot.RunDir(id)) // The owner may have removed them.
	for _, each := range slots {
		work := repo.Folder(filepath.Join(slot.RunDir(id), each.Name(), "work"))
		if _, err := os.Lstat(work.Dir); err != nil {
			continue
		}
		err := lost
		if err == nil {
			repo.Author = repo.Identity()
			err = work.Rescue(git.RunRef(id, "left-"+each.Name()), l.run.Run.Tip)
		}
		if err != nil {
			l.Kept = fmt.Sprintf("%s may hold work that no ref does (%v); remove that folder yourself", work.Dir, err)
			return nil
		}
	}
	if latest, err := journal.Open(checkout); lost == nil && err == nil && latest.ID() == id {
		if err := journal.Release(checkout); err != nil {
			return err
		}
	}
	return errors.Join(git.RemoveTree(slot.RunDir(id)), schedule.Withdraw(l.Path), git.RemoveTree(l.Path))
}
