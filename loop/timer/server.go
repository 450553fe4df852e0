package timer

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"oac-guard/loop/approval"
	"oac-guard/loop/live"
	"oac-guard/schedule"
	"oac-guard/schedule/server"
	"oac-guard/state"
	"oac-guard/state/hint"
)

// ServerJob describes the live run for a server, which makes a run of its own from the commit that is checked out.
func ServerJob(run *live.Run) (server.Job, error) {
	if err := run.OwnerMayChange(); err != nil {
		return server.Job{}, err
	}
	approved, err := approval.Load(run.Journal)
	if err != nil {
		return server.Job{}, err
	}
	commit, branch, err := run.Repo().Head()
	if err != nil {
		return server.Job{}, err
	}
	if branch == "" {
		return server.Job{}, hint.Errorf("no branch is checked out").Then("check out the one that the work is meant for")
	}
	if err := checkCommitHasRun(run, approved, commit); err != nil {
		return server.Job{}, err
	}
	_, secrets := schedule.Capture(os.Environ())
	return server.Job{
		Name:       run.State().ID,
		Repository: httpsAddress(run.Repo().Address()),
		Commit:     commit,
		Base:       branch,
		Start:      startArguments(run.State(), approved),
		Zone:       schedule.Zone(),
		Secrets:    secrets,
	}, nil
}

// checkCommitHasRun makes sure that a server which starts from a commit finds the plan, and builds no unit again.
func checkCommitHasRun(run *live.Run, approved *approval.Approved, commit string) error {
	current := run.State()
	if current.Plan == "" || filepath.IsAbs(current.Plan) {
		return hint.Errorf("a server needs a plan that is in the repository").Then("commit one, and start a run of that")
	}
	if run.Repo().Differs(append(slices.Clone(approved.PlanFiles), ".oac-guard")...) {
		return hint.Errorf("the plan or .oac-guard is not as it is committed, and a server gets only commits").
			Then("commit and push them, then run this again")
	}
	if !run.Repo().Contains(commit, current.Tip) {
		return hint.Errorf("this run has done work that a server would do again").
			Then("`oac-guard merge` and push it, then run this again")
	}
	return nil
}

func startArguments(run *state.Run, approved *approval.Approved) []string {
	limits := run.Limits
	arguments := []string{
		fmt.Sprint("--attempts=", limits.Attempts),
		fmt.Sprint("--ticks=", limits.Ticks),
		fmt.Sprint("--budget=", limits.BudgetUSD),
		fmt.Sprint("--deadline=", approved.Config.Limits.Deadline.Duration),
		fmt.Sprint("--jobs=", limits.Jobs),
		"--flow=" + approved.Config.Flow,
	}
	if limits.KeepGoing {
		arguments = append(arguments, "--keep-going")
	}
	if approved.Choices.Only != "" {
		arguments = append(arguments, "--only="+approved.Choices.Only)
	}
	return slices.Concat(arguments, []string{"--"}, run.Plans())
}

// httpsAddress is a remote's address for a machine that has a token and no SSH key. It drops any login, and is empty for a path.
func httpsAddress(remote string) string {
	userAndHost, path, isShort := strings.Cut(remote, ":") // as in git@host:team/app.git
	if isShort && !strings.HasPrefix(path, "//") && !strings.Contains(userAndHost, "/") {
		remote = "ssh://" + userAndHost + "/" + strings.TrimPrefix(path, "/")
	}
	address, err := url.Parse(remote)
	if err != nil || address.Host == "" {
		return ""
	}
	if strings.HasPrefix(address.Scheme, "http") {
		return address.Scheme + "://" + address.Host + address.EscapedPath()
	}
	return "https://" + address.Hostname() + address.EscapedPath()
}
