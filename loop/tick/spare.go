package tick

import (
	"errors"

	"oac-guard/loop/git"
	"oac-guard/loop/live"
	"oac-guard/loop/slot"
	"oac-guard/state/config"
	"oac-guard/state/hint"
)

// spareSlot is where the owner's commands prove their results. No unit ever gets it, so they wait for no agent.
const spareSlot = config.MaxJobs

// inSpareSlot does work that needs the gate. The caller is in the tip's queue.
func inSpareSlot(run *live.Run, work func(*Tick) error) (err error) {
	s, err := slot.Take(*run.Repo(), run.Journal.Dir, run.Journal.ID(), spareSlot)
	if err != nil {
		return err
	}
	if s == nil {
		return hint.Errorf("another merge, sync or reject is under way").Then("wait for it")
	}
	defer func() {
		_ = git.RemoveTree(s.Dir) // It holds no work, and `clean` takes what stays.
		err = errors.Join(err, s.Release())
	}()
	t := &Tick{Run: run, Slot: s}
	if err := t.loadApproved(); err != nil {
		return err
	}
	s.Repo.Holder = git.HolderRef(run.Journal.ID(), spareSlot)
	// The owner may have changed their name since they approved, and their key with it.
	s.Repo.Author = run.Repo().Identity()
	return work(t)
}

// inQueueAndSpareSlot is inSpareSlot for a caller that is not yet in the tip's queue.
func inQueueAndSpareSlot(run *live.Run, work func(*Tick) error) error {
	return run.InTipQueue(func() error {
		return inSpareSlot(run, func(t *Tick) error {
			// A command that was killed may have left the branch behind.
			if err := t.moveBranches(); err != nil {
				return err
			}
			return work(t)
		})
	})
}
