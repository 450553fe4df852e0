// Package merge owns the bringing of a run's work into the owner's branch. It does all of that, or changes nothing:
//
//	choose the commits → build the result → prove it → sign it → swap the files → move the branch
//
// Until the swap it writes only new objects. It overwrites no byte that git does not hold, and runs no hook.
package merge

import (
	"errors"
	"fmt"

	"oac-guard/loop/git"
	"oac-guard/state"
	"oac-guard/state/hint"
)

// Request is one merge into the branch that the checkout is on.
type Request struct {
	Repo *git.Repo
	Run  *state.Run
	// Published is the last tip that the run's branch could follow.
	Published string
	Plan      Plan
	// Shown is the run's work that a session has left in the checkout's files, uncommitted. It is empty if there is none.
	Shown string
	// Unasked is set for auto_merge, which only adds to a branch that has not moved on by itself.
	Unasked bool
	// Prove runs the checks on a result, and fails if that must not land.
	Prove func(Candidate) error
}

// Candidate is a result whose files the gate has not seen.
type Candidate struct {
	// Commit is the result, and Head the owner's branch without it.
	Commit, Head string
	// OwnersVersion is the run's branch if the owner has changed it, and else empty.
	OwnersVersion string
	// Units are those whose work is in the result.
	Units []string
}

// Result is what a merge did.
type Result struct {
	state.Merged
	// Moved is false if the branch had all the work already.
	Moved  bool
	Signed bool
	// Notes tell the owner what was left out, and what is left to do.
	Notes []string
}

// target is the owner's branch before the merge.
type target struct {
	branch string
	// head is empty before the first commit. start is what the result is built on, which is then the run's own root.
	head, start string
}

// Do merges. After an error, the owner's branch, index and files are as they were.
func Do(r Request) (Result, error) {
	into, err := r.target()
	if err != nil {
		return Result{}, err
	}
	chosen, err := r.choose(into)
	if err != nil {
		return Result{}, err
	}
	commit, err := r.build(into, chosen)
	if err != nil {
		return Result{}, err
	}
	result := Result{Merged: state.Merged{Into: into.branch, Commit: commit, Tip: r.Run.Tip, Branch: chosen.branch, Units: chosen.units}}
	result.Notes = chosen.notes
	if commit == into.head {
		return result, nil
	}
	// What stands in the way is found before the checks take their time, and once more after them.
	if _, err := r.prepare(into, commit, chosen.units); err != nil {
		return Result{}, err
	}
	if err := r.prove(into, commit, chosen); err != nil {
		return Result{}, err
	}
	if result.Signed, err = r.Repo.Signs(); err != nil {
		return Result{}, err
	}
	if result.Signed {
		if result.Commit, err = r.remake(into, commit, true, nil); err != nil {
			return Result{}, err
		}
	}
	advice, err := r.submoduleAdvice(into, result.Commit, " Get its files with `git submodule update --init`.")
	if err != nil {
		return Result{}, err
	}
	if err := r.land(into, result.Commit, chosen.units); err != nil {
		return Result{}, err
	}
	result.Moved = true
	result.Notes = append(result.Notes, advice...)
	return result, nil
}

func (r Request) target() (target, error) {
	head, branch, err := r.Repo.Head()
	if err != nil {
		return target{}, err
	}
	unfinished, err := r.Repo.Unfinished()
	switch {
	case err != nil:
		return target{}, err
	case unfinished != "":
		return target{}, hint.Errorf("the checkout is in the middle of %s", unfinished).Then("finish or abort it, then merge again")
	case branch == "":
		return target{}, hint.Errorf("the checkout is on no branch").Then("switch to the branch that is to get the work")
	case branch == r.Run.Branch:
		return target{}, hint.Errorf("the checkout is on %s itself", branch).Then("switch to the branch that is to get the work")
	case head == "" && branch != r.Run.From:
		return target{}, hint.Errorf("%s has no commit", branch).Then("switch to the branch that is to get the work")
	}
	into := target{branch: branch, head: head, start: head}
	if head == "" {
		into.start = r.Run.Base
	}
	if r.Unasked {
		return into, r.mayMergeUnasked(into)
	}
	return into, nil
}

// prove spares the checks only for the very files that the gate has passed.
func (r Request) prove(into target, commit string, chosen choice) error {
	tipIsProven := !r.Run.Unmeasured && r.Run.Reason != state.ChecksRed
	if tipIsProven && r.Repo.Tree(commit) == r.Repo.Tree(r.Run.Tip) {
		return nil
	}
	candidate := Candidate{Commit: commit, Head: into.start, Units: chosen.units}
	if chosen.editedByOwner {
		candidate.OwnersVersion = chosen.branch
	}
	return r.Prove(candidate)
}

// land makes sure that the checkout is still where it was, and brings it to the commit.
func (r Request) land(into target, commit string, units []string) error {
	now, err := r.target()
	if err != nil {
		return err
	}
	if now != into {
		return hint.Errorf("the checkout moved while the checks ran").Then("merge again")
	}
	update, err := r.prepare(into, commit, units)
	if err != nil {
		return err
	}
	return update.apply(func() error { return r.Repo.MoveBranch(into.branch, into.head, commit, "oac-guard merge") })
}

// submoduleAdvice says what is left to the owner for each submodule that moves.
func (r Request) submoduleAdvice(into target, commit, nextStep string) ([]string, error) {
	moves, err := r.Repo.SubmoduleMoves(into.start, commit)
	var notes []string
	for _, move := range moves {
		note := fmt.Sprintf("The submodule %s moves to %.12s.%s", move.Path, move.Work.Commit, nextStep)
		if !move.Store.IsFetched(move.Work.Commit) {
			note += fmt.Sprintf(" No remote is known to have that commit, which is in %s; if it is new, push it first.", move.Store.Root)
		}
		notes = append(notes, note)
	}
	return notes, err
}

// ErrOutOfStep is in the error of a merge that fails because the owner's branch has moved on. `sync` mends that.
var ErrOutOfStep = errors.New("nothing was changed")

type outOfStep struct{ cause string }

func (e outOfStep) Error() string { return e.cause }

func (outOfStep) Is(target error) bool { return target == ErrOutOfStep }

// OutOfStep is that error, with its cause.
func OutOfStep(cause string) error {
	return hint.Errorf("%w", outOfStep{cause}).
		Then("%v; take your branch into the run with `oac-guard sync`, which has a builder mend this", ErrOutOfStep)
}
