package loop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"oac-guard/guards"
	"oac-guard/hooks"
	"oac-guard/loop/agent"
	"oac-guard/loop/approval"
	"oac-guard/loop/brief"
	"oac-guard/loop/gate"
	"oac-guard/loop/git"
	"oac-guard/loop/slot"
	"oac-guard/loop/team"
	"oac-guard/state"
	"oac-guard/state/config"
	"oac-guard/state/home"
)

// What an agent is called for. A call's role is one of these, with a colon and the name of a role if it has one.
const (
	toBuild   = "build"
	toReview  = "review"
	toDiscuss = "discuss"
	toPlan    = "plan"
)

func callRole(purpose, name string) string { return strings.TrimSuffix(purpose+":"+name, ":") }

// venue is where agents are called: a slot, the terms that hold there, and the hook's orders. It knows nothing of runs.
type venue struct {
	slot   *slot.Slot
	terms  *approval.Approved
	gate   *gate.Gate
	orders orders
	key    home.Key
	// records is the folder that keeps each call's brief and output.
	records string
}

func callDir(records string, serial int) string {
	return filepath.Join(records, "calls", strconv.Itoa(serial))
}

// agentCall readies a call, and keeps its brief beside its output. All but builders read the check folder.
func (v *venue) agentCall(call state.Call, number int, text string) (agent.Call, error) {
	purpose, name, _ := strings.Cut(call.Role, ":")
	role, settings := v.terms.Team.Role(name), v.terms.Config
	c := agent.Call{
		Role: call.Role, Unit: call.Unit, Node: call.Node, Attempt: number, Brief: text, BudgetUSD: call.CapUSD,
		Tier: cmp.Or(role.Tier, config.Standard), Tools: role.Tools, Servers: v.terms.Team.ServersOf(role, v.slot.Repo.Root),
		Dir: v.slot.Check.Dir, ReadOnly: true, Artifacts: v.exhibits(), Checkout: v.slot.Repo.Root, Files: callDir(v.records, call.Serial),
		Temp: v.slot.Temp(strconv.Itoa(call.Serial)), Write: []string{v.activityDir()}, Config: settings, Env: v.slot.Env(), Owner: v.slot.Owner,
	}
	host := settings.Reader().Host
	if purpose == toBuild {
		c.Role, c.Specialist, host = toBuild, name, settings.Agent.Host
		c.Dir, c.ReadOnly, c.Artifacts = v.slot.Work.Dir, false, v.slot.Artifacts(call.Attempt)
	}
	// A built-in role's tier is what it takes to judge, not to build.
	if purpose == toPlan || purpose == toBuild && (role.Tier == "" || role.From == team.BuiltIn) {
		c.Tier = config.Premium
	}
	c.Settings = hooks.RunSettings(host, home.Program())
	return c, errors.Join(os.MkdirAll(c.Files, 0o700), os.WriteFile(filepath.Join(c.Files, "brief.md"), []byte(text), 0o600))
}

// hearing is the call of one agent that only reads, and what came of it.
type hearing struct {
	call   state.Call
	role   team.Role
	result agent.Result
	err    error
}

// panel is agents that read the check folder side by side, each fresh, and knowing nothing of the others.
type panel struct {
	calls   []state.Call
	commit  string
	attempt int
	orders  hooks.Policy
	brief   func(team.Role) string
	// briefed is how much of the owner's steering the briefs hold.
	briefed int
	// schema is that of the answers, and empty for plain text.
	schema string
}

// hear has a panel answer. If any of its agents changed a file, the failure of each says so.
func (v *venue) hear(ctx context.Context, p panel) (hearings []hearing, activity hooks.Activity, err error) {
	hearings = make([]hearing, len(p.calls))
	calls := make([]agent.Call, len(p.calls))
	for i, call := range p.calls {
		_, name, _ := strings.Cut(call.Role, ":")
		hearings[i] = hearing{call: call, role: v.terms.Team.Role(name)}
		if calls[i], err = v.agentCall(call, p.attempt, p.brief(hearings[i].role)); err != nil {
			return nil, activity, err
		}
		calls[i].Schema = p.schema
	}
	p.orders.Reminder, p.orders.Writable = "You are here to read and to answer. Change nothing.", []string{v.exhibits()}
	if v.terms.Config.Reader().Host == config.HostGemini {
		// No setting keeps Gemini from obeying these files, which a builder may have written.
		if p.commit, err = v.checkOutWithout(p.commit, "GEMINI.md"); err != nil {
			return nil, activity, err
		}
	}
	if err := errors.Join(v.slot.Check.MarkDirty(), v.giveOrders(p.orders, p.briefed)); err != nil {
		return nil, activity, err
	}
	var agents sync.WaitGroup
	for i := range hearings {
		agents.Go(func() { hearings[i].result, hearings[i].err = agent.Run(ctx, calls[i]) })
	}
	agents.Wait()
	activity = v.stopOrders()
	changed, err := v.slot.Check.Changed(p.commit)
	for i := range hearings {
		if r := &hearings[i].result; len(changed) > 0 && r.Ending == agent.Finished {
			r.Ending, r.Error = agent.Failed, fmt.Sprintf("a reviewer changed %s, so the review is void", changed[0])
		}
	}
	return hearings, activity, err
}

// checkOutWithout puts a commit, less all files of a name, into the check folder, and gives the result.
func (v *venue) checkOutWithout(commit, name string) (string, error) {
	entries, err := v.slot.Repo.Entries(commit, ".")
	var removed []git.Entry
	for _, entry := range entries {
		if strings.EqualFold(filepath.Base(entry.Path), name) {
			removed = append(removed, git.Entry{Path: entry.Path})
		}
	}
	if err != nil || len(removed) == 0 {
		return commit, err
	}
	tree, err := v.slot.Repo.Edit(commit, removed)
	if err == nil {
		commit, err = v.slot.Repo.Commit(tree, commit, "For reviewers\n")
	}
	if err != nil {
		return "", err
	}
	v.gate.Forget()
	return commit, v.slot.Check.Sync(commit)
}

// answer reads what a reviewer or an adviser said, or says why that is no answer.
func (h hearing) answer(questions []state.Finding) (state.Answer, error) {
	answer := state.Answer{Node: h.call.Node, Role: h.role.Name}
	if h.result.Ending != agent.Finished {
		return answer, fmt.Errorf("the %s reviewer failed: %s", h.role.Name, guards.Mask(h.result.Error))
	}
	if strings.HasPrefix(h.call.Role, toDiscuss) {
		answer.Summary, answer.Advice = guards.Mask(cmp.Or(h.result.Text, gjson.GetBytes(h.result.Answer, "summary").Str)), true
		return answer, nil
	}
	review, err := agent.ReadReview(h.result.Answer)
	if err != nil {
		return answer, fmt.Errorf("the %s reviewer gave no valid answer: %w", h.role.Name, err)
	}
	answer.Summary, answer.Rethink = guards.Mask(review.Summary), review.Rethink
	for _, f := range review.Findings {
		f.Rule, f.Message = "review."+h.role.Name, guards.Mask(f.Message)
		answer.Findings = append(answer.Findings, f)
	}
	for i, text := range review.Answers[:min(len(review.Answers), len(questions))] {
		answer.Findings = append(answer.Findings, state.Notef(RuleAnswer, "%s: %s", h.role.Name, guards.Mask(text)).In(questions[i].File))
	}
	if review.Rethink {
		answer.Findings = append(answer.Findings, state.Redf(state.RuleRethink, "the %s reviewer asks for a new start: %s", h.role.Name, answer.Summary))
	}
	return answer, nil
}

// exhibits is the folder of what reviewers are shown besides the code.
func (v *venue) exhibits() string { return v.slot.Temp("review") }

func (v *venue) exhibit(work state.Work, name string) (diff brief.Diff, err error) {
	if !work.Changed() {
		return diff, nil
	}
	diff.File = filepath.Join(v.exhibits(), name)
	if err := errors.Join(os.MkdirAll(v.exhibits(), 0o700), v.slot.Repo.WritePatch(work, diff.File)); err != nil {
		return diff, err
	}
	file, err := os.Open(diff.File)
	if err != nil {
		return diff, err
	}
	start, readErr := io.ReadAll(io.LimitReader(file, brief.MaxInlineDiff))
	diff.Start = string(start)
	diff.Size, err = file.Seek(0, io.SeekEnd)
	return diff, errors.Join(readErr, err, file.Close())
}
