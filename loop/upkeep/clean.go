package upkeep

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"oac-guard/hooks"
	"oac-guard/loop/git"
	"oac-guard/loop/oneshot"
	"oac-guard/loop/sandbox"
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
func Survey(ages Ages, now time.Time) []Litter {
	var all []Litter
	for _, file := range hooks.Stale(now.Add(-ages.Sessions)) {
		all = append(all, Litter{Kind: "session", Path: file})
	}
	all = append(all, runsEndedBefore(now.Add(-ages.Runs))...)
	all = append(all, entriesOlderThan(now.Add(-ages.Docs), "docs", filepath.Join(home.Cache(), "docs"), "")...)
	// A run that began in the last day may still be using its caches.
	all = append(all, entriesOlderThan(now.Add(-max(ages.Runs, 24*time.Hour)), "cache", sandbox.CachesDir(), "")...)
	// A review that was killed leaves its checkout behind, which holds no work.
	reviewAge := max(ages.Sessions, 24*time.Hour)
	return append(all, entriesOlderThan(now.Add(-reviewAge), "review", slot.RunDir(""), oneshot.FolderPrefix)...)
}

func runsEndedBefore(limit time.Time) []Litter {
	key, _ := home.ReadKey(home.State())        // Without it no run can be trusted.
	folders, _ := os.ReadDir(journal.RunsDir()) // There are none before the first.
	var runs []Litter
	for _, folder := range folders {
		j, err := journal.Peek(folder.Name(), key)
		if err != nil {
			continue
		}
		isOver := j.Run.Phase.Ended() && len(j.Run.Calls) == 0
		if isOver && j.Run.Updated.Before(limit) {
			runs = append(runs, Litter{Kind: "run", Path: j.Dir, run: j})
		}
	}
	return runs
}

func entriesOlderThan(limit time.Time, kind, dir, prefix string) []Litter {
	entries, _ := os.ReadDir(dir) // A folder that is missing has no litter.
	var old []Litter
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil && strings.HasPrefix(entry.Name(), prefix) && info.ModTime().Before(limit) {
			old = append(old, Litter{Kind: kind, Path: filepath.Join(dir, entry.Name())})
		}
	}
	return old
}

// Remove deletes the litter. A run's refs stay, and first get whatever only its workspaces hold.
func (l *Litter) Remove() error {
	if l.run == nil {
		return git.RemoveTree(l.Path)
	}
	workspaces := slot.RunDir(l.run.ID())
	slots, _ := os.ReadDir(workspaces) // The owner may have removed them.
	for _, each := range slots {
		dir := filepath.Join(workspaces, each.Name())
		if err := l.rescue(dir); err != nil {
			l.Kept = fmt.Sprintf("%s may hold work that is safe nowhere else (%v); remove that folder yourself", dir, err)
			return nil
		}
	}
	if err := l.freeCheckout(); err != nil {
		return err
	}
	if err := schedule.Withdraw(l.Path); err != nil {
		return err
	}
	if err := git.RemoveTree(workspaces); err != nil {
		return err
	}
	return git.RemoveTree(l.Path)
}

func (l *Litter) rescue(slotDir string) error {
	checkout, lost := home.FindCheckout(l.run.Run.Root)
	repo := &git.Repo{Checkout: checkout}
	work := repo.Folder(filepath.Join(slotDir, "work"))
	if !work.MayHoldWork() {
		return nil
	}
	if lost != nil {
		return lost
	}
	repo.Author = repo.Identity()
	return work.Rescue(git.RunRef(l.run.ID(), "left-"+filepath.Base(slotDir)), l.run.Run.Tip)
}

// freeCheckout has the checkout forget the run, if that is its latest.
func (l *Litter) freeCheckout() error {
	checkout, err := home.FindCheckout(l.run.Run.Root)
	if err != nil {
		return nil
	}
	if latest, err := journal.Open(checkout); err != nil || latest.ID() != l.run.ID() {
		return nil
	}
	return journal.Release(checkout)
}
