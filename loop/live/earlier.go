package live

import (
	"os"
	"strings"

	"oac-guard/state/hint"
	"oac-guard/state/home"
	"oac-guard/state/journal"
)

// OpenNamed opens any run: by its id, by the start or the end of that, or by its branch in the checkout that holds dir.
func OpenNamed(dir, name string) (*Run, error) {
	here, _ := FindCheckout(dir) // An id is enough outside any checkout.
	found, err := findRun(name, here.Root)
	if err != nil {
		return nil, err
	}
	checkout, err := home.FindCheckout(found.Run.Root)
	if err != nil {
		checkout = here // It may have moved.
	}
	if latest, err := OpenIn(checkout); err == nil && latest.Journal.ID() == found.ID() {
		return latest, nil
	}
	j, err := journal.OpenEarlier(found.ID())
	r := &Run{Checkout: checkout, Journal: j}
	return r, r.KeepDamage(err)
}

func findRun(name, root string) (*journal.Journal, error) {
	folders, _ := os.ReadDir(journal.RunsDir()) // There is none before the first run.
	key, _ := home.ReadKey(home.State())        // Without it the run shows as tampered.
	var matches []*journal.Journal
	for _, folder := range folders {
		id := folder.Name()
		j, _ := journal.Peek(id, key) // Of a damaged run it gives what can be trusted.
		byBranch := j.Run.Root == root && j.Run.Branch == name
		if strings.HasPrefix(id, name) || strings.HasSuffix(id, name) || byBranch {
			matches = append(matches, j)
		}
	}
	if len(matches) != 1 {
		return nil, hint.Errorf("%d runs match %q", len(matches), name).Then("give one of the ids that `oac-guard ls` lists")
	}
	return matches[0], nil
}
