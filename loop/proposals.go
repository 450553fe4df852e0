package loop

import (
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"oac-guard/loop/approval"
	"oac-guard/loop/live"
	"oac-guard/state"
	"oac-guard/state/plan"
)

// OpenProposals are the builders' proposals that fit the plan as it is now.
func OpenProposals(r *live.Run) ([]state.Proposal, error) {
	source, err := r.ReadPlan()
	if err != nil {
		return nil, err
	}
	_, open := approval.WithProposals(source, r.State().Proposals)
	return open, nil
}

// WriteProposals makes the open proposals' changes in the owner's plan, which they then have to approve.
func WriteProposals(r *live.Run) error {
	if err := r.OwnerMayRework(); err != nil {
		return err
	}
	source, err := r.ReadPlan()
	if err != nil {
		return err
	}
	changed, _ := approval.WithProposals(source, r.State().Proposals)
	for i, file := range changed.Files {
		if string(file.Data) == string(source.Files[i].Data) {
			continue
		}
		if err := replaceKeepingMode(pathOf(r, source, i), file.Data); err != nil {
			return err
		}
	}
	return nil
}

func pathOf(r *live.Run, source plan.Source, file int) string {
	path := source.PathsFrom(r.State().Plans()...)[file]
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(r.Checkout.Root, path)
}

func replaceKeepingMode(path string, data []byte) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	return renameio.WriteFile(path, data, info.Mode().Perm())
}
