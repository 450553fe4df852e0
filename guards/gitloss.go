package guards

import (
	"path"
	"slices"
	"strings"

	"oac-guard/guards/facts"
	"oac-guard/guards/shell"
)

// A gitLoss is a form of a git subcommand that loses something in the local repository.
// with and unless hold flags and first operands: one of with must be given, if there are any, and none of unless.
type gitLoss struct {
	rule                      *Rule
	subcommands, with, unless string
}

var gitLosses = []gitLoss{
	{rule: &ruleDiscard, subcommands: "reset", with: "--hard --merge"},
	{rule: &ruleDiscard, subcommands: "checkout switch", with: "-f --force --discard-changes"},
	{rule: &ruleDiscard, subcommands: "restore", unless: "-S --staged --ours --theirs -p --patch -h --help"},
	{rule: &ruleDiscard, subcommands: "restore", with: "-W --worktree"},
	{rule: &ruleDiscard, subcommands: "worktree submodule checkout-index", with: "-f --force", unless: "add update"},
	{rule: &ruleDiscard, subcommands: "read-tree", with: "-u", unless: "-m"},
	{rule: &ruleDropRef, subcommands: "stash", with: "drop clear"},
	{rule: &ruleDropRef, subcommands: "branch", with: "-D", unless: "-r"},
	{rule: &ruleDropRef, subcommands: "update-ref", with: "-d"},
	{rule: &ruleHistory, subcommands: "reflog", with: "expire delete drop", unless: "-n --dry-run"},
	{rule: &ruleHistory, subcommands: "prune filter-branch filter-repo", unless: "-n --dry-run --analyze"},
}

func (l gitLoss) fits(g gitCall) bool {
	given := func(list string) bool { return g.Has(list) || among(g.Operand(0), list) }
	if !g.is(l.subcommands) || given(l.unless) {
		return false
	}
	return l.with == "" || given(l.with)
}

func (j *judge) judgeGitLoss(g gitCall) {
	if j.removesScratchWorktree(g) {
		return
	}
	for _, loss := range gitLosses {
		if loss.fits(g) {
			j.object(*loss.rule)
		}
	}
	switch {
	case j.checksOutOverWork(g), g.cleansWork(), j.removesWorkByForce(g):
		j.object(ruleDiscard)
	case g.is("branch") && g.Has("-d --delete") && g.Has("-f --force"):
		j.object(ruleDropRef)
	case g.is("gc") && anyAmong(shell.Texts(g.Values("--prune")), "now all"):
		j.object(ruleHistory)
	}
}

// checksOutPaths tells `git checkout FILE` from `git checkout BRANCH`.
func (j *judge) checksOutOverWork(g gitCall) bool {
	if !g.is("checkout") || g.Has("--ours --theirs -p --patch -b -B --orphan") {
		return false
	}
	if g.Has("--pathspec-from-file") {
		return true
	}
	source, files := g.checkedOut()
	// To take a file from another commit is not meant to undo anything, so only git can tell whether it does.
	takesFromElsewhere := source != "" && source != "HEAD"
	return slices.ContainsFunc(files, func(file shell.Word) bool {
		if isToolOutput(file.Text) {
			return false
		}
		full := shell.Path(g.dir, file.Text)
		isSpelledOut := path.IsAbs(full) && file.Known() && !isPattern(file)
		if takesFromElsewhere && isSpelledOut && !facts.IsDir(full) {
			return facts.Exists(full) && j.holdsWork(full)
		}
		return true
	})
}

// isToolOutput is true of a tracked file that only a tool writes. Tracked files in folders such as bin and build are work.
func isToolOutput(file string) bool {
	return anyAmong(strings.Split(file, "/"), toolOutput) || path.Ext(file) == ".tsbuildinfo"
}

// checkedOut tells `git checkout [COMMIT] FILE` from `git checkout BRANCH`, which names no files.
func (g gitCall) checkedOut() (source string, files []shell.Word) {
	switch {
	case len(g.Operands) == 0:
		return "", nil
	case g.Dashes == 0:
		return "", g.Operands
	case g.Dashes < 0 && g.isPath(g.Operands[0]):
		return "", g.Operands
	}
	return g.Operand(0), g.After(1)
}

func (g gitCall) isPath(word shell.Word) bool {
	noBranchIsCalledSo := isPattern(word) || matchesAny([]string{".", "..", "./*", "../*", "/*", "*/"}, word.Text)
	if noBranchIsCalledSo {
		return true
	}
	// A branch may well have a folder's name, and then git takes the branch.
	return facts.Exists(shell.Path(g.dir, word.Text)) && !facts.IsRevision(g.dir, word.Text)
}

// isPattern is true of one that the shell expands, and of one that git does.
func isPattern(word shell.Word) bool {
	return word.Glob || strings.Contains(word.Text, "*") || strings.HasPrefix(word.Text, ":")
}

// cleansWork is true of -X too: ignored files are also keys, local settings and data, of which git has no copy.
func (g gitCall) cleansWork() bool {
	if !g.is("clean") || !g.Has("-f --force") || g.Has("-n --dry-run -i --interactive") {
		return false
	}
	mayBeWork := func(file shell.Word) bool { return !inRebuildable(path.Clean(file.Text)) }
	return len(g.Operands) == 0 || slices.ContainsFunc(g.Operands, mayBeWork)
}

func (j *judge) removesWorkByForce(g gitCall) bool {
	if !g.is("rm") || !g.Has("-f --force") || g.Has("--cached") {
		return false
	}
	if g.Operand(0) == "." {
		return true
	}
	return g.Has("-r") && j.holdsWork(shell.Path(g.dir, g.Operand(0)))
}

func (j *judge) removesScratchWorktree(g gitCall) bool {
	if !g.is("worktree") || g.Operand(0) != "remove" {
		return false
	}
	folder := shell.Path(g.dir, g.Operand(1))
	return path.IsAbs(folder) && j.zoneOf(facts.Resolve(folder)) == zoneScratch
}
