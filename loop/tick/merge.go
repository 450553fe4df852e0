package tick

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"oac-guard/loop/gate"
	"oac-guard/loop/live"
	"oac-guard/loop/merge"
	"oac-guard/state"
	"oac-guard/state/hint"
)

// Merge brings the run's work into the branch that the checkout is on.
func Merge(ctx context.Context, run *live.Run) (result merge.Result, err error) {
	err = run.InTipQueue(func() (err error) {
		result, err = mergeInQueue(ctx, run, false)
		return err
	})
	return result, err
}

// autoMerge leaves whatever stands in its way to the owner's own merge, and notes what that is.
// The caller is in the tip's queue.
func (t *Tick) autoMerge() error {
	if run := t.state(); run.IsMerged() || run.Tip == run.Base {
		return nil
	}
	obstacle := t.openDoubt()
	if obstacle == nil {
		_, obstacle = mergeInQueue(context.Background(), t.Run, true)
	}
	if obstacle == nil {
		return nil
	}
	cause, _, _ := strings.Cut(obstacle.Error(), "\n")
	note := state.Notef(state.RuleNotMerged, "auto_merge stood back, as %s; merge with `oac-guard merge`", cause)
	if slices.ContainsFunc(t.state().Notes, func(f state.Finding) bool { return f.Message == note.Message }) {
		return nil
	}
	return t.Run.Record(live.Events(state.Event{Noted: &note}))
}

// openDoubt tells of the first unit in doubt that the owner has not merged themselves.
func (t *Tick) openDoubt() error {
	run := t.state()
	for _, unit := range run.InDoubt() {
		wasMerged := run.Merged != nil && slices.Contains(run.Merged.Units, unit.ID)
		if !wasMerged && !t.Run.Repo().Contains("HEAD", unit.Commit) {
			return fmt.Errorf("unit %s has an open doubt (%s)", unit.ID, unit.OpenDoubts()[0].Rule)
		}
	}
	return nil
}

func mergeInQueue(ctx context.Context, run *live.Run, unasked bool) (result merge.Result, err error) {
	if run.State().Attempt(run.State().Here.Handed) != nil {
		return result, hint.Errorf("a session has a unit in hand").Then("let it `oac-guard submit` first")
	}
	err = inSpareSlot(run, func(t *Tick) (err error) {
		result, err = t.merge(ctx, unasked)
		return err
	})
	return result, err
}

func (t *Tick) merge(ctx context.Context, unasked bool) (result merge.Result, err error) {
	request, err := t.mergeRequest()
	if err != nil {
		return result, err
	}
	var remarks []string
	request.Unasked = unasked
	request.Prove = func(candidate merge.Candidate) (err error) {
		remarks, err = t.proveMerge(ctx, candidate)
		return err
	}
	if result, err = merge.Do(request); err != nil {
		return result, err
	}
	result.Notes = append(result.Notes, remarks...)
	return result, t.Run.Record(func(run *state.Run) ([]state.Event, error) { return run.AfterMerge(result.Merged), nil })
}

func (t *Tick) mergeRequest() (merge.Request, error) {
	run := t.state()
	request := merge.Request{Repo: t.Slot.Repo, Run: run, Published: t.Run.LastPublished(), Shown: run.InCheckout("")}
	if len(t.Approved.PlanFiles) == 0 {
		return request, nil
	}
	for i, path := range t.Approved.PlanFiles {
		file := merge.PlanFile{Path: path}
		if filed := t.Approved.Filed(i); filed != path {
			file.Filed = filed
		}
		request.Plan.Files = append(request.Plan.Files, file)
	}
	var err error
	request.Plan.Approved, err = t.Approved.LoadSource(t.Run.Journal)
	return request, err
}

// proveMerge fails if the merge breaks a command, and else gives what the owner should know of them.
func (t *Tick) proveMerge(ctx context.Context, candidate merge.Candidate) (remarks []string, err error) {
	isLeftOut := func(p gate.Proven) bool { return !slices.Contains(candidate.Units, p.Unit) }
	findings, err := t.Gate.ProveMerge(ctx, gate.Merge{
		Commit: candidate.Commit, Head: candidate.Head, OwnersVersion: candidate.OwnersVersion,
		Checks: t.state().Checks, Proven: slices.DeleteFunc(t.allProven(), isLeftOut),
	})
	if failed, ok := errors.AsType[*gate.SetupError](err); ok {
		findings = []state.Finding{failed.Finding}
	} else if err != nil {
		return nil, err
	}
	for _, finding := range findings {
		if finding.Severity == state.Red {
			cause := strings.TrimSpace(fmt.Sprintf("on the merged result, %s\n%s", finding.Message, finding.Output))
			if t.Run.IsOpen() && candidate.OwnersVersion == "" {
				return nil, merge.OutOfStep(cause)
			}
			return nil, hint.Errorf("%s", cause).
				Then("nothing was changed; mend it on your branch or on %s, or take it as it is with `git merge %.12s`",
					t.state().Branch, candidate.Commit)
		}
		remarks = append(remarks, finding.Message)
	}
	return remarks, nil
}
