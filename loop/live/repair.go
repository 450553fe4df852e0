package live

import (
	"os"

	"oac-guard/loop/git"
	"oac-guard/state"
	"oac-guard/state/journal"
)

// Salvage is what still holds of a damaged run.
func (r *Run) Salvage() (journal.Salvage, error) {
	if err := r.OwnerOnly(); err != nil {
		return journal.Salvage{}, err
	}
	return r.Journal.Salvage(), nil
}

// Repair goes on from what was salvaged. If that is nothing, it frees the checkout; the run's commits stay.
func (r *Run) Repair(s journal.Salvage) error {
	if s.Run == nil {
		if err := journal.Release(r.Checkout); err != nil {
			return err
		}
		return r.removeSessionPolicy()
	}
	if err := r.keepLostWork(s.Run); err != nil {
		return err
	}
	if err := r.Journal.Repair(s, r.Damage.What); err != nil {
		return err
	}
	r.Damage = nil
	for _, outdated := range []string{r.publishedFile(), r.toldFile(state.StateTampered)} {
		if err := os.RemoveAll(outdated); err != nil {
			return err
		}
	}
	if err := r.Publish(r.Repo()); err != nil {
		return err
	}
	return r.TellSessions()
}

// keepLostWork gives a ref to what lost records had put on the branch, so that it does not become unreachable.
func (r *Run) keepLostWork(salvaged *state.Run) error {
	ahead := r.Repo().Resolve(git.RunRef(salvaged.ID, "tip"))
	if ahead == "" || ahead == salvaged.Tip {
		return nil
	}
	return r.Repo().Keep(git.RunRef(salvaged.ID, "before-repair-"+ahead[:12]), ahead)
}
