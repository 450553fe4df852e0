package guards

import (
	"path"
	"slices"
	"strings"

	"oac-guard/guards/facts"
	"oac-guard/state/config"
)

// Place is where a call is made, and what holds there. Its paths are absolute.
type Place struct {
	// Root is the top of the project, with links resolved. Dir is the working folder.
	Root, Dir string
	// Twin is a linked worktree of the project that Dir lies in, if any.
	Twin string
	// Unattended is set in a tick's workspace, and ReadOnly for its reviewers.
	Unattended, ReadOnly bool
	// Checkout is the owner's, when Root is a workspace.
	Checkout string
	Getenv   func(string) string
	// State, Data and Settings are oac-guard's folders, and Program finds its binary.
	State, Data, Settings string
	Program               func() string
	// Writable are more folders that are the agent's own.
	Writable []string
	// Plan holds paths, and the next two hold globs, from the root.
	Plan, Protect, Touch []string
	Web                  []string
	Config               config.Guard
	// Seen gathers what the calls that were judged here would do.
	Seen Seen

	resolved map[string]string
}

// real resolves the links in one of the place's own folders, once. It is empty for a folder that is not set.
func (p *Place) real(dir string) string {
	if !path.IsAbs(dir) {
		return ""
	}
	if p.resolved == nil {
		p.resolved = map[string]string{}
	}
	if p.resolved[dir] == "" {
		p.resolved[dir] = facts.Resolve(dir)
	}
	return p.resolved[dir]
}

func (p *Place) home() string { return p.real(p.Getenv("HOME")) }

// hasProject is false for a session in the home folder or above.
func (p *Place) hasProject() bool { return !within(p.Root, p.home()) }

// inProject gives a path from the project's root.
func (p *Place) inProject(file string) (fromRoot string, ok bool) {
	if fromTwin, ok := below(p.Twin, file); ok {
		return fromTwin, true
	}
	fromRoot, ok = below(p.Root, file)
	return fromRoot, ok && p.hasProject()
}

func (p *Place) mayFetch(address string) bool {
	_, rest, _ := strings.Cut(address, "://")
	host := strings.ToLower(rest[:strings.IndexAny(rest+"/", `/?#\`)])
	if strings.Contains(host, "@") { // "allowed.example@other.example" leads to the other one.
		return false
	}
	return slices.ContainsFunc(p.Web, func(allowed string) bool { return matches(strings.ToLower(allowed), host) })
}
