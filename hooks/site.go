package hooks

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"oac-guard/guards"
	"oac-guard/guards/facts"
	"oac-guard/state/config"
	"oac-guard/state/home"
)

// projectVariable names where the session began. The event's folder follows the agent's cd.
const projectVariable = "CLAUDE_PROJECT_DIR"

// site is where an event comes from: a tick's workspace, or a session of the user's own.
type site struct {
	guards.Place
	orders Policy
	// private is oac-guard's folder in the git directory, and records the one that the hook may write.
	private, records string
	// always and delegateOnly are the config's word on the workflow.
	always, delegateOnly bool
}

func siteOf(dir string, getenv func(string) string) *site {
	began := cmp.Or(getenv(projectVariable), getenv("OAC_WORKSPACE"), getenv("GEMINI_PROJECT_DIR"))
	if !filepath.IsAbs(dir) {
		if dir = began; dir == "" {
			dir, _ = os.Getwd() // In a deleted folder, nothing is inside the project.
		}
	}
	s := &site{Place: guards.Place{
		Dir: facts.Resolve(cmp.Or(dir, "/")), Getenv: getenv, State: home.State(), Data: home.Data(), Settings: home.Config(), Program: program,
	}}
	start := s.Dir
	if filepath.IsAbs(began) && began != dir {
		start = facts.Resolve(began)
	}
	for _, path := range []string{start, s.Dir} {
		if tree, inSlot := slotTree(path); inSlot {
			s.obey(tree, slotOrders(tree))
			return s
		}
	}
	checkout, found := home.Enclosing(start)
	if s.Root = start; found {
		s.Root, s.private = checkout.Root, checkout.Private()
		if here, _ := home.Enclosing(s.Dir); s.Dir != start && strings.HasPrefix(here.GitDir, checkout.GitDir+"/worktrees/") {
			s.Twin = here.Root
		}
		// Orders that cannot be trusted only say that a run is live, so the session goes on without them.
		s.orders, _ = readOrders(s.private)
		s.Plan = s.orders.Plan
	}
	return s
}

func (s *site) obey(tree string, o Policy) {
	s.orders, s.records = o, o.Activity
	s.Root, s.Checkout, s.State = tree, o.Checkout, cmp.Or(o.State, s.State)
	s.Unattended, s.ReadOnly = true, filepath.Base(tree) == "check"
	s.Plan, s.Protect, s.Touch, s.Web = o.Plan, slices.Concat(o.Protect, o.Freeze), o.Touch, o.Web
	s.Writable, s.Config = o.Writable, o.Guard
}

func program() string {
	path, _ := os.Executable() // Without it, no file is taken for the program.
	return facts.Resolve(path)
}

// loadRules reads the config of a session of the user's own. A project's may tighten the guards at once, but loosens
// them only once approved. It gives what the user should know of that. Unless always is set, it spares itself
// files that have nothing for the hook.
func (s *site) loadRules(always bool) (notice string) {
	if s.Unattended {
		return ""
	}
	var files config.Files
	files.User, _ = facts.ReadFile(config.UserFile(), maxOrders)
	files.Project, _ = facts.ReadFile(filepath.Join(s.Root, config.ProjectFile), maxOrders)
	if !always && !files.BearOnHook() {
		return ""
	}
	settings, err := files.Parse()
	s.Protect, s.Config = settings.Protect, settings.Guard
	s.always, s.delegateOnly = settings.Workflow == config.Always, settings.DelegateOnly
	if err == nil && !settings.Guard.Loosens() {
		return ""
	}
	if err == nil && ConfigApproved(s.Root, files) {
		return ""
	}
	users, _ := config.Files{User: files.User}.Parse()
	s.Config.Lift, s.Config.Allow = users.Guard.Lift, users.Guard.Allow
	switch {
	case err != nil:
		return "oac-guard cannot read its config, so only the built-in rules are sure to apply: " + err.Error()
	case len(settings.Guard.Lift)+len(settings.Guard.Allow) > len(users.Guard.Lift)+len(users.Guard.Allow):
		return config.ProjectFile + " lifts rules, which takes effect once you run `oac-guard approve`"
	}
	return ""
}

func (s *site) recordsDir() string {
	if s.records == "" && !s.Unattended {
		s.records = home.Project(s.Root)
	}
	return s.records
}
