package guards

import (
	"path"
	"slices"
	"strings"

	"oac-guard/guards/facts"
	"oac-guard/guards/shell"
)

const (
	// gitGlobalValued and gitValued are the flags that take a value, before the subcommand and after it.
	gitGlobalValued = "-C -c --git-dir --work-tree --namespace --exec-path"
	gitValued       = "-m -F -b -B -e -o -s --message --source --exclude --push-option"
	// gitQueries change nothing in the repository.
	gitQueries = "status log show diff grep blame describe rev-parse rev-list ls-files ls-tree ls-remote cat-file show-ref " +
		"for-each-ref merge-base shortlog name-rev diff-tree check-ignore count-objects archive clone version help " +
		"cherry range-diff show-branch whatchanged merge-tree diff-index diff-files check-attr verify-commit verify-tag fsck var"
	// gitListings change nothing in some of their forms.
	gitListings  = "branch tag remote stash config worktree reflog submodule symbolic-ref notes lfs"
	listingFlags = "-l --list --get --contains --merged --no-merged --points-at"
)

// gitCall is one run of git.
type gitCall struct {
	// Options are those after the subcommand.
	shell.Options
	subcommand string
	settings   []string // given with -c
	env        []string
	dir        string // where it works
}

func readGitCall(c *shell.Command) gitCall {
	global := shell.ReadLeadingOptions(c.Args, gitGlobalValued)
	g := gitCall{
		Options:    readGitOptions(global.Operand(0), global.After(1)),
		subcommand: global.Operand(0),
		settings:   shell.Texts(global.Values("-c")),
		env:        c.Env,
		dir:        c.Dir,
	}
	for _, setting := range g.settings {
		meaning, isAlias := strings.CutPrefix(setting, "alias."+g.subcommand+"=")
		if words := shell.Words(meaning); isAlias && len(words) > 0 && !among(g.subcommand, gitQueries) {
			g.subcommand = words[0].Text
			g.Options = readGitOptions(g.subcommand, slices.Concat(words[1:], global.After(1)))
		}
	}
	for _, setting := range c.Env {
		if variable, folder, _ := strings.Cut(setting, "="); among(variable, "GIT_DIR GIT_WORK_TREE") {
			g.dir = shell.Path(c.Dir, folder)
		}
	}
	for _, folder := range global.Values("-C --git-dir --work-tree") {
		g.dir = shell.Path(g.dir, folder.Text)
	}
	if g.is("init") && len(g.Operands) > 0 {
		g.dir = shell.Path(g.dir, g.Operand(0))
	}
	return g
}

// readGitOptions keeps a flag's value from being read as more flags, as in "switch -cfeature" and "commit -uno".
func readGitOptions(subcommand string, args []shell.Word) shell.Options {
	switch subcommand {
	case "switch":
		return shell.ReadOptions(args, "-c -C --create --force-create --orphan")
	case "branch":
		return shell.ReadOptions(args, "-u --set-upstream-to --sort --format")
	case "commit":
		// -u and -S take a value only when it is joined to them, and -e, -o and -s take none.
		args = slices.DeleteFunc(slices.Clone(args), func(arg shell.Word) bool { return matchesAny([]string{"-u*", "-S*"}, arg.Text) })
		return shell.ReadOptions(args, "-m -F -c -C -t --message --file --author --date --trailer")
	}
	return shell.ReadOptions(args, gitValued)
}

// is reports whether the subcommand is one of those in a list.
func (g gitCall) is(subcommands string) bool { return among(g.subcommand, subcommands) }

func (g gitCall) onlyReads() bool {
	switch {
	case g.is(gitQueries), g.subcommand == "", g.Has("--help"):
		return true
	case g.is("fetch"): // Only with a colon does it write a local branch.
		return !strings.Contains(shell.Join(g.After(1), " ").Text, ":")
	case !g.is(gitListings):
		return false
	case g.Has(listingFlags), among(g.Operand(0), "list show get get-url status ls-files"):
		return true
	case g.is("reflog"): // Any other operand is a ref to show.
		return !among(g.Operand(0), "expire delete drop")
	case g.is("config symbolic-ref") && len(g.Operands) == 1:
		return !g.Has("--unset --unset-all --remove-section -d --delete")
	}
	return len(g.Operands) == 0 && !g.is("stash")
}

func (j *judge) judgeGit(c *shell.Command) {
	g := readGitCall(c)
	if g.onlyReads() {
		return
	}
	zone := zoneProject
	if path.IsAbs(g.dir) {
		zone = j.zoneOf(facts.Resolve(g.dir))
	}
	inOtherRepository := zone != zoneProject && zone != zoneScratch
	configuresAll := g.is("config") && g.Has("--global --system")
	switch {
	case g.is("push"):
		j.judgePush(g, zone)
	case j.Unattended && (inOtherRepository || configuresAll):
		j.object(ruleOtherRepo)
	case g.is("update-ref") && strings.HasPrefix(g.Operand(0), "refs/oac-guard/"):
		j.object(ruleState)
	case g.is("mv"), g.is("rm") && !g.Has("--cached -n"):
		for _, file := range g.Operands {
			j.judgeAccess(Change, file, g.dir)
		}
	}
	if zone == zoneScratch {
		return
	}
	if g.skipsHooks() {
		j.object(ruleSkipHooks)
	}
	// What is lost in a tick's workspace is only the agent's own.
	if !j.Unattended {
		j.judgeGitLoss(g)
	}
}

func (j *judge) judgePush(g gitCall, zone zone) {
	if g.Has("-n --dry-run") {
		return
	}
	toAddress := strings.Contains(g.Operand(0), ":")
	if j.Unattended && (zone != zoneScratch || toAddress) {
		j.object(rulePublish)
	}
	if g.Has("-f --force -d --delete --mirror --prune") || slices.ContainsFunc(g.After(1), g.overwrites) {
		j.object(ruleForcePush)
	}
}

// overwrites is true of "+branch", ":branch", and a shared branch with --force-with-lease.
func (g gitCall) overwrites(refspec shell.Word) bool {
	if strings.HasPrefix(refspec.Text, "+") || strings.HasPrefix(refspec.Text, ":") {
		return true
	}
	branch := refspec.Text[strings.LastIndex(refspec.Text, ":")+1:]
	return g.Has("--force-with-lease") && among(branch, "main master trunk")
}

func (g gitCall) skipsHooks() bool {
	if g.is("config") {
		operands := shell.Texts(g.Operands)
		return slices.ContainsFunc(operands, namesHooksPath) && operands[len(operands)-1] == "/dev/null"
	}
	if !g.is("commit push merge am rebase") {
		return false
	}
	byFlag := g.Has("--no-verify") || (g.is("commit") && g.Has("-n"))
	return byFlag || slices.ContainsFunc(g.settings, namesHooksPath) || slices.ContainsFunc(g.env, switchesHooksOff)
}

func namesHooksPath(setting string) bool {
	return strings.HasPrefix(strings.ToLower(setting), "core.hookspath")
}

// switchesHooksOff knows the variables of husky, lefthook and pre-commit.
func switchesHooksOff(setting string) bool {
	return among(setting, "HUSKY=0 HUSKY_SKIP_HOOKS=1 LEFTHOOK=0 LEFTHOOK=false") || strings.HasPrefix(setting, "SKIP=")
}
