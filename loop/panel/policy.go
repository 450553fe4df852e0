package panel

import (
	"os"
	"sync"

	"oac-guard/hooks"
	"oac-guard/loop/git"
	"oac-guard/state"
	"oac-guard/state/config"
)

// Policy is what the caller has to say to the hook. The runner adds what follows from the slot and the config.
type Policy struct {
	Hook hooks.Policy
	// Briefed counts the owner's steering texts that the briefs already hold.
	Briefed int
}

// slotPolicy is the policy in force. Another goroutine may change it while agents run.
type slotPolicy struct {
	lock    sync.Mutex
	current Policy
}

// activityDir is where the hook, from inside the sandbox, notes what it saw.
func (r *Runner) activityDir() string { return r.Slot.Temp("hook") }

// changePolicy writes the policy for the hook, if change reports that there is something new.
func (r *Runner) changePolicy(change func(*Policy) (changed bool)) error {
	r.policy.lock.Lock()
	defer r.policy.lock.Unlock()
	if !change(&r.policy.current) {
		return nil
	}
	return hooks.WritePolicy(r.Slot.Dir, r.Key, r.policy.current.Hook)
}

// allowCalls lets the agents that are about to start use their tools.
func (r *Runner) allowCalls(given Policy, agent config.Agent) error {
	if err := os.MkdirAll(r.activityDir(), 0o700); err != nil {
		return err
	}
	settings := r.Approved.Config
	given.Hook.Run = r.Slot.Run
	given.Hook.Checkout = r.Slot.Repo.Root
	given.Hook.Activity = r.activityDir()
	given.Hook.Protect = settings.Protect
	given.Hook.Guard = settings.Guard
	given.Hook.Web = agent.Web
	given.Hook.Subagents = hooks.SubagentsOf(settings.Subagents, agent)
	return r.changePolicy(func(p *Policy) bool {
		*p = given
		return true
	})
}

// endCalls denies every later tool call from the slot, and gives what the hook saw.
func (r *Runner) endCalls() hooks.Activity {
	_ = r.DenyCalls("no attempt is running in this workspace") // If this fails, no agent is left to make a call.
	activity := hooks.ReadActivity(r.activityDir())
	_ = git.RemoveTree(r.activityDir()) // It goes with the temp folder at the latest.
	return activity
}

// DenyCalls has the hook deny every tool call from now on. It may be called while agents run.
func (r *Runner) DenyCalls(why string) error {
	return r.changePolicy(func(p *Policy) bool {
		p.Hook.Halted = why
		return p.Hook.Run != ""
	})
}

// PassOnSteering has the hook tell running agents what the owner has said since their briefs.
func (r *Runner) PassOnSteering(run *state.Run, unit string) error {
	all := run.SteeringFor(unit)
	return r.changePolicy(func(p *Policy) bool {
		agentsRun := p.Hook.Run != "" && p.Hook.Halted == ""
		if !agentsRun || len(all) <= p.Briefed+len(p.Hook.Steering) {
			return false
		}
		p.Hook.Steering = all[p.Briefed:]
		return true
	})
}

// Denials are the tool calls that the hook stopped, as the journal keeps them.
func Denials(activity hooks.Activity) (all []state.Denial) {
	for _, d := range activity.Denials {
		all = append(all, state.Denial{Rule: d.Rule, Subject: d.Subject})
	}
	return all
}
