package hooks

import (
	"path/filepath"
	"strings"
	"time"

	"oac-guard/guards"
	"oac-guard/state/home"
)

// before answers a call that is about to be made.
func (s *site) before(e *event) answer {
	if why := s.halted(); why != "" {
		return answer{Decision: guards.Decision{Rule: guards.RuleHalted, Subject: why}, end: true}
	}
	call := e.call()
	a := s.judge(e, call)
	if !a.objects() {
		s.remember(e, s.Unattended, func(m *memory) {
			a.context = m.takeSteering(s.policy.Steering)
			s.stopCircling(m, stepOf(e, call), &a)
		})
	}
	if a.end {
		_ = home.Replace(filepath.Join(s.records, endedFile), []byte(a.Reason)) // The host ends the run in any case.
	}
	if a.objects() {
		s.record(e, call, a.Decision)
	}
	return a
}

// halted says why no call may be made, if so.
func (s *site) halted() string {
	if s.Unattended && s.policy.Halted == "" && time.Now().After(s.policy.Deadline) {
		return "the run's deadline has passed"
	}
	return s.policy.Halted
}

// judge decides on a call by itself, without those that came before it.
func (s *site) judge(e *event, call guards.Call) answer {
	if folder := e.argument(e.tool.Folder); filepath.IsAbs(folder) {
		s.Dir = folder
	} else {
		s.Dir = filepath.Join(s.Dir, folder)
	}
	s.loadConfigIfItBears()
	if s.builds(e) {
		s.Protect = append(s.Protect, s.policy.Freeze...)
		s.Touch = s.policy.Touch
		s.Writable = s.policy.Writable
	}
	a := answer{Decision: guards.Judge(&s.Place, call)}
	switch {
	case a.Answer == guards.Deny:
		return a
	case !s.Unattended:
		return s.judgeInSession(e, call, a)
	case a.objects():
		return a
	}
	return s.policy.Subagents.hold(e)
}

// takeSteering gives what the owner has said since the agent last heard from them.
func (m *memory) takeSteering(all []string) string {
	if m.steered >= len(all) {
		return ""
	}
	fresh := all[m.steered:]
	m.steered = len(all)
	return "The run's owner says: " + strings.Join(fresh, "\n")
}

func (s *site) stopCircling(m *memory, next guards.Step, a *answer) {
	if len(m.steps) == 0 || s.lifts(guards.RuleCircling.ID) {
		return
	}
	deny, giveUp := guards.Circles(m.steps, next)
	if !deny {
		return
	}
	a.Rule = guards.RuleCircling
	a.end = giveUp && s.Unattended
	next.Kind = guards.Refused
	m.add(next)
}

// after notes what came of a call, and warns an agent that has begun to circle.
func (s *site) after(e *event) answer {
	call := e.call()
	if !s.Unattended {
		s.afterInSession(e, call)
	}
	step := stepOf(e, call)
	step.Result = resultSum(e, call)
	var nudge string
	s.remember(e, createIfMissing, func(m *memory) {
		// Parsing the shell again is worth it only for a call that was made before.
		if m.repeats(step) && polls(e, call) {
			step.Kind = guards.Poll
		}
		m.add(step)
		nudge = guards.Nudge(m.steps)
	})
	if nudge == "" {
		return answer{}
	}
	s.loadConfigIfItBears()
	if s.lifts(guards.RuleCircling.ID) {
		return answer{}
	}
	return answer{context: nudge}
}

func polls(e *event, call guards.Call) bool {
	return e.tool.Polls || (call.Shell != "" && guards.Polls(call.Shell))
}
