package hooks

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"oac-guard/guards"
	"oac-guard/guards/facts"
	"oac-guard/state/config"
	"oac-guard/state/home"
)

// maxEvent is far more than a model can write in one call.
const maxEvent = 32 << 20

// Main answers one event on stdin, and gives the exit status.
func Main(host string) (exit int) {
	defer func() {
		if cause := recover(); cause != nil {
			exit = fail(fmt.Errorf("%v", cause))
		}
	}()
	text, err := facts.ReadInput(maxEvent)
	if errors.Is(err, facts.ErrTooLong) && strings.Contains(text[:4096], `"PreToolUse"`) {
		return say(answer{Decision: guards.Decision{Rule: guards.RuleTooBig}}.encode("", "PreToolUse"))
	} else if err != nil {
		return fail(err)
	}
	e, err := readEvent(text)
	if err != nil {
		return fail(err)
	}
	return say(respond(&e, os.Getenv).encode(host, e.name))
}

func say(stdout, stderr string, exit int) int {
	if stdout != "" {
		_, _ = os.Stdout.WriteString(stdout + "\n") // The exit status still says it.
	}
	if stderr != "" {
		_, _ = os.Stderr.WriteString(stderr)
	}
	return exit
}

func fail(err error) int { return say("", "oac-guard hook: "+err.Error()+"\n", exitFailed) }

func respond(e *event, getenv func(string) string) answer {
	if e.moment == 0 {
		return answer{}
	}
	s := siteOf(e.dir, getenv)
	switch e.moment {
	case beforeCall:
		return s.before(e)
	case afterCall:
		return s.after(e)
	case sessionStart:
		return s.greet(e)
	case configChange:
		return s.configChanged(e)
	case prompted:
		s.prompted(e)
	case stopping:
		return s.stopping(e)
	}
	return answer{}
}

// halted says why no call may be made, if so.
func (s *site) halted() string {
	if s.Unattended && s.orders.Halted == "" && time.Now().After(s.orders.Deadline) {
		return "the run's deadline has passed"
	}
	return s.orders.Halted
}

func (s *site) before(e *event) (a answer) {
	if why := s.halted(); why != "" {
		return answer{Decision: guards.Decision{Rule: guards.RuleHalted, Subject: why}, end: true}
	}
	call := e.call()
	if call.Shell != "" {
		s.Dir = shellPath(s.Dir, e.arg("workdir", "dir_path"))
	}
	s.loadRules(false)
	if s.builds(e) {
		s.Protect, s.Touch, s.Writable = append(s.Protect, s.orders.Freeze...), s.orders.Touch, s.orders.Writable
	}
	switch a.Decision = guards.Judge(&s.Place, call); {
	case !s.Unattended && a.Answer != guards.Deny:
		a.Decision = cmp.Or(s.judgeStage(e), a.Decision)
	case a.Answer == 0:
		a = s.orders.Subagents.hold(e)
	}
	s.remember(e, s.Unattended, func(m *memory) {
		if fresh := s.orders.Steering[min(m.steered, len(s.orders.Steering)):]; len(fresh) > 0 && a.Answer == 0 {
			a.context, m.steered = "The run's owner says: "+strings.Join(fresh, "\n"), len(s.orders.Steering)
		}
		if len(m.steps) == 0 || a.Answer != 0 || slices.Contains(s.Config.Lift, guards.RuleCircling.ID) {
			return
		}
		next := stepOf(e, call)
		if deny, giveUp := guards.Circles(m.steps, next); deny {
			next.Kind, a.Rule, a.end = guards.Refused, guards.RuleCircling, giveUp && s.Unattended
			m.add(next)
		}
	})
	if a.end {
		_ = home.Replace(filepath.Join(s.records, endedFile), []byte(a.Reason)) // The host ends the run in any case.
	}
	if a.Answer != 0 {
		s.record(e, call, a.Decision)
	}
	return a
}

func shellPath(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

func (s *site) after(e *event) (a answer) {
	call := e.call()
	if !s.Unattended && !e.failed && strings.Contains(call.Shell, "leave") {
		s.left(e, call)
	}
	step := stepOf(e, call)
	step.Result = resultSum(e, call)
	s.remember(e, true, func(m *memory) {
		// Parsing the shell again is worth it only for a call that was made before.
		if m.repeats(step) && (call.Shell != "" && guards.Polls(call.Shell) || isWaiting(e.tool)) {
			step.Kind = guards.Poll
		}
		m.add(step)
		a.context = guards.Nudge(m.steps)
	})
	if a.context != "" {
		if s.loadRules(false); slices.Contains(s.Config.Lift, guards.RuleCircling.ID) {
			return answer{}
		}
	}
	return a
}

func isWaiting(tool string) bool {
	return slices.Contains([]string{"Monitor", "BashOutput", "TaskOutput", "ScheduleWakeup", "ListAgents", "TaskList"}, tool)
}

// greet re-anchors the agent, at the start and after each compaction.
func (s *site) greet(e *event) answer {
	if s.Unattended {
		s.remember(e, true, func(*memory) {})
	}
	notice := s.loadRules(true)
	return answer{context: strings.TrimSpace(strings.Join(slices.Concat([]string{s.orders.Reminder}, s.orders.Steering, s.reminder(e)), "\n")), notice: notice}
}

// configChanged keeps a running session's hooks on. A change that leaves them on is the user's own business.
func (s *site) configChanged(e *event) answer {
	if s.Unattended {
		return answer{block: "oac-guard guard.settings: settings do not change during an attempt"}
	}
	settings, _ := facts.ReadFile(e.file, maxEvent) // One that is gone registers nothing.
	if DisablesHooks(settings) || facts.Exists(manifestPath(e.file)) && Registered(settings) == nil {
		return answer{block: "oac-guard guard.settings: this change would switch the guard off, so it takes effect only in a new session"}
	}
	return answer{}
}

// Explain decides on a call as the hook would in dir, and says what is wrong with the config there, if anything.
func Explain(dir string, call guards.Call, unattended bool) (d guards.Decision, notice string) {
	s := siteOf(dir, func(name string) string {
		if name == projectVariable {
			return ""
		}
		return os.Getenv(name)
	})
	notice = s.loadRules(true)
	s.Unattended = s.Unattended || unattended
	return guards.Judge(&s.Place, call), notice
}

// Hosts lists those whose events the hook can answer.
func Hosts() []string {
	return []string{config.HostClaude, config.HostOpenCode, config.HostCodex, config.HostGemini}
}
