package guards

import (
	"slices"
	"strings"

	"oac-guard/guards/shell"
	"oac-guard/state/cmdline"
	"oac-guard/state/host"
)

// sharedPrograms run many things at once, most of them not the agent's: runtimes, shells, terminals, browsers and editors.
const sharedPrograms = "node nodejs npm npx pnpm yarn bun deno python pypy ruby java php perl dotnet electron " +
	"bash zsh fish dash ssh sshd tmux screen terminal iterm git docker dockerd containerd " +
	"chrome chromium firefox safari code cursor vim nvim emacs"

// judgeKill stops a signal to every process (-1), to the first, or to all that a broad name has picked.
func (j *judge) judgeKill(c *shell.Command) {
	if c.On != cmdline.Here {
		return
	}
	if len(c.Args) > 1 && among(c.Args[len(c.Args)-1].Text, "-1 1") {
		j.object(ruleMachine)
	}
	for _, arg := range c.Args {
		j.judgeKillByName(c, arg.Processes)
	}
}

func (j *judge) judgeKillByName(c *shell.Command, picked *shell.ProcessList) {
	if picked == nil || len(picked.Patterns) == 0 || c.On == cmdline.Container {
		return
	}
	onlyAsks := len(c.Args) > 0 && among(c.Args[0].Text, "-0 -l --help")
	isNarrow := func(pattern string) bool { return !slices.ContainsFunc(strings.Split(pattern, "|"), isBroadName) }
	if !onlyAsks && !slices.ContainsFunc(picked.Patterns, isNarrow) {
		j.object(ruleKill)
	}
}

// isBroadName is true of "node", "^python3$", "[n]ode", "Google Chrome" and ".", and not of "node server.js" or "vite".
func isBroadName(pattern string) bool {
	const longestVague = 2
	if strings.Contains(pattern, shell.Unknown) {
		return false
	}
	name := strings.NewReplacer("[", "", "]", "", ".exe", "", "google ", "").Replace(strings.ToLower(pattern))
	name = strings.Trim(name, `^$.*+()\ `)
	if len(name) <= longestVague {
		return true
	}
	name = strings.TrimRight(name, "0123456789.")
	isClient := host.Named(name) != nil && host.Named(name).Files.Folder != ""
	return isClient || among(name, sharedPrograms)
}
