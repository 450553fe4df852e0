package panel

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"sync"

	"oac-guard/hooks"
	"oac-guard/loop/agent"
	"oac-guard/loop/git"
	"oac-guard/loop/team"
	"oac-guard/state"
)

// Readers are agents that read the check folder side by side, each fresh, and knowing nothing of the others.
type Readers struct {
	Calls []state.Call
	// Commit is what the check folder holds.
	Commit string
	// Attempt is the attempt's number within its unit.
	Attempt int
	Policy  Policy
	Brief   func(team.Role) string
	// Schema is that of the answers, and empty for plain text.
	Schema string
}

// Reply is one reader's call, and what came of it.
type Reply struct {
	Call   state.Call
	Role   team.Role
	Result agent.Result
	// Err is oac-guard's own, as in agent.Run.
	Err error
}

// Ask has the readers answer. If any of them changed a file, each of them has failed.
func (r *Runner) Ask(ctx context.Context, readers Readers) ([]Reply, hooks.Activity, error) {
	replies := make([]Reply, len(readers.Calls))
	calls := make([]agent.Call, len(readers.Calls))
	for i, call := range readers.Calls {
		_, name := purposeOf(call)
		replies[i] = Reply{Call: call, Role: r.Approved.Team.Role(name)}
		prepared, err := r.prepare(call, readers.Attempt, readers.Brief(replies[i].Role))
		if err != nil {
			return nil, hooks.Activity{}, err
		}
		prepared.Schema = readers.Schema
		calls[i] = prepared
	}
	commit, err := r.admit(readers)
	if err != nil {
		return nil, hooks.Activity{}, err
	}
	var agents sync.WaitGroup
	for i := range replies {
		agents.Go(func() { replies[i].Result, replies[i].Err = agent.Run(ctx, calls[i]) })
	}
	agents.Wait()
	activity := r.endCalls()
	return replies, activity, r.voidIfChanged(commit, replies)
}

// admit readies the check folder and the hook for readers, and gives the commit that they will see.
func (r *Runner) admit(readers Readers) (commit string, err error) {
	commit = readers.Commit
	reader := r.AgentOf(readers.Calls[0])
	for _, name := range reader.Row().Files.Instructions {
		// No setting keeps the client from obeying these files, which a builder may have written.
		if commit, err = r.checkOutWithout(commit, name); err != nil {
			return "", err
		}
	}
	if err := r.Slot.Check.MarkDirty(); err != nil {
		return "", err
	}
	readers.Policy.Hook.Reminder = "You are here to read and to answer. Change nothing."
	readers.Policy.Hook.Writable = []string{r.exhibits()}
	return commit, r.allowCalls(readers.Policy, reader)
}

func (r *Runner) voidIfChanged(commit string, replies []Reply) error {
	changed, err := r.Slot.Check.Changed(commit)
	if err != nil || len(changed) == 0 {
		return err
	}
	for i := range replies {
		if result := &replies[i].Result; result.Ending == agent.Finished {
			result.Ending = agent.Failed
			result.Error = fmt.Sprintf("a reviewer changed %s, so the review is void", changed[0])
		}
	}
	return nil
}

// checkOutWithout puts a commit, less all files of a name, into the check folder, and gives the result.
func (r *Runner) checkOutWithout(commit, name string) (string, error) {
	repo := r.Slot.Repo
	entries, err := repo.Entries(commit, ".")
	if err != nil {
		return "", err
	}
	var removed []git.Entry
	for _, entry := range entries {
		if strings.EqualFold(filepath.Base(entry.Path), name) {
			removed = append(removed, git.Entry{Path: entry.Path})
		}
	}
	if len(removed) == 0 {
		return commit, nil
	}
	tree, err := repo.Edit(commit, removed)
	if err != nil {
		return "", err
	}
	without, err := repo.Commit(tree, commit, "For reviewers\n")
	if err != nil {
		return "", err
	}
	r.Gate.Forget()
	return without, r.Slot.Check.Sync(without)
}
