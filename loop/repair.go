package loop

import (
	"errors"
	"os"
	"path/filepath"

	"oac-guard/hooks"
	"oac-guard/loop/git"
	"oac-guard/state/journal"
)

// Salvage is what still holds of a damaged run.
func (l *Loop) Salvage() (journal.Salvage, error) {
	return l.Journal.Salvage(), l.ownersOnly()
}

// Repair goes on from what was salvaged. If that is nothing, it frees the checkout; the run's commits stay.
func (l *Loop) Repair(s journal.Salvage) error {
	if s.Run == nil {
		return errors.Join(journal.Release(l.Checkout), os.RemoveAll(filepath.Join(l.Checkout.Private(), hooks.PolicyFile)))
	}
	// Records that were lost may have moved the branch on. That work must not become unreachable.
	repo := l.repo()
	if ahead := repo.Resolve(git.RunRef(s.Run.ID, "tip")); ahead != "" && ahead != s.Run.Tip {
		if err := repo.Keep(git.RunRef(s.Run.ID, "before-repair-"+ahead[:12]), ahead); err != nil {
			return err
		}
	}
	if err := l.Journal.Repair(s, l.Damage.What); err != nil {
		return err
	}
	l.Damage = nil
	return errors.Join(os.RemoveAll(l.publishedFile()), os.RemoveAll(l.damageToldFile()), l.publish(repo), l.tellSessions())
}
