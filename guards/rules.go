package guards

import (
	"cmp"

	"oac-guard/state/config"
)

// Rule is one kind of call that is stopped. Its answer is the one given where the user can be asked.
type Rule struct {
	ID     string
	Answer Answer
	// Reason says why the call is stopped, and Instead what the agent can do.
	Reason, Instead string
}

// selfPrefix marks the rules that protect the guard itself, which no config lifts.
const selfPrefix = "guard."

const (
	askTheUser = "Ask the user to do it, or do without."
	leaveIt    = "Leave it to the owner: finish the rest, or end with a line `BLOCKED: the reason`."
)

// The guard itself.
var (
	ruleState = Rule{
		ID: "guard.state", Answer: Deny,
		Reason:  "this is oac-guard's own state, key or program",
		Instead: "Read the run with `oac-guard status` or `oac-guard log`.",
	}
	ruleUninstall = Rule{
		ID: "guard.removal", Answer: Deny,
		Reason:  "this removes the settings of oac-guard or of its hook",
		Instead: "The user can run `oac-guard uninstall`.",
	}
	ruleSettings = Rule{
		ID: "guard.settings", Answer: Ask,
		Reason:  "this changes the settings of oac-guard or of its hook",
		Instead: askTheUser,
	}
	ruleOwner = Rule{
		ID: "guard.owner", Answer: Ask,
		Reason:  "this command is the owner's",
		Instead: "It needs their own yes.",
	}
	rulePlan = Rule{
		ID: "guard.plan", Answer: Ask,
		Reason:  "this is the plan of a live run, which oac-guard keeps",
		Instead: "Leave it as it is; oac-guard ticks the boxes.",
	}
	// RuleHalted is for every call in a run that may not go on.
	RuleHalted = Rule{
		ID: "guard.halted", Answer: Deny,
		Reason:  "no call is allowed now",
		Instead: "Stop here.",
	}
)

// Files and addresses.
var (
	ruleSecret = Rule{
		ID: "path.secret", Answer: Ask,
		Reason:  "this file holds secrets",
		Instead: "Use an example file, or let the program read the secret itself.",
	}
	ruleProtected = Rule{
		ID: "path.protected", Answer: Ask,
		Reason:  "the project's config or this unit protects the file",
		Instead: "Do the work without changing it.",
	}
	ruleTouch = Rule{
		ID: "path.touch", Answer: Ask,
		Reason:  "this is outside what the unit may touch",
		Instead: "Keep to the unit's paths; scratch files go in $TMPDIR.",
	}
	ruleOutside = Rule{
		ID: "path.outside", Answer: Ask,
		Reason:  "this changes a file outside the project",
		Instead: "Write inside the project, or in $TMPDIR.",
	}
	ruleGitFiles = Rule{
		ID: "path.git-internals", Answer: Ask,
		Reason:  "this changes git's own files",
		Instead: "Use a git command.",
	}
	ruleReadOnly = Rule{
		ID: "path.read-only", Answer: Ask,
		Reason:  "a reviewer changes nothing",
		Instead: "Report it as a finding.",
	}
	ruleWeb = Rule{
		ID: "web.host", Answer: Ask,
		Reason:  "this host is not in agent.web",
		Instead: "Work from the code and its installed documentation.",
	}
)

// Shell.
var (
	ruleRmEverything = Rule{
		ID: "shell.rm-everything", Answer: Deny,
		Reason:  "this removes the project, its history, a home folder or the system",
		Instead: "Name the files or the build folder that you mean.",
	}
	ruleRmOutside = Rule{
		ID: "shell.rm-outside", Answer: Ask,
		Reason:  "this removes something outside the project",
		Instead: "Remove only what is in the project or in $TMPDIR.",
	}
	ruleRmUnknown = Rule{
		ID: "shell.rm-unknown", Answer: Ask,
		Reason:  "what this removes depends on a value that is not known",
		Instead: "Spell the path out, or set the variable in the same command.",
	}
	ruleRmUncommitted = Rule{
		ID: "shell.rm-uncommitted", Answer: Ask,
		Reason:  "this removes work that git does not hold",
		Instead: "Commit or stash it first, or move it to $TMPDIR.",
	}
	ruleDownload = Rule{
		ID: "shell.download-run", Answer: Ask,
		Reason:  "this runs downloaded or decoded text that nobody has read",
		Instead: "Save it to a file and read it first, or use a package manager.",
	}
	ruleUnparsed = Rule{
		ID: "shell.unparsed", Answer: Ask,
		Reason:  "this is not valid shell, so it cannot be judged",
		Instead: "Correct the quoting, or split it up.",
	}
	// RuleTooBig is also for an event that is too long to read.
	RuleTooBig = Rule{
		ID: "shell.too-big", Answer: Ask,
		Reason:  "this is past the limits of size and nesting",
		Instead: "Split it up, and write long text with a file tool.",
	}
)

// Git.
var (
	ruleDiscard = Rule{
		ID: "git.discard", Answer: Ask,
		Reason:  "this discards uncommitted work",
		Instead: "Keep it with `git stash -u`, or use `git reset --keep`.",
	}
	ruleDropRef = Rule{
		ID: "git.drop", Answer: Ask,
		Reason:  "this drops a branch or a stash that may hold the only copy of some work",
		Instead: "Use `git branch -d` or `git stash pop`.",
	}
	ruleHistory = Rule{
		ID: "git.history", Answer: Ask,
		Reason:  "this destroys history, or what git needs to recover it",
		Instead: "Leave it; git prunes by itself in time.",
	}
	ruleForcePush = Rule{
		ID: "git.force-push", Answer: Ask,
		Reason:  "this overwrites or deletes a branch on the remote",
		Instead: "Push a new branch, or use --force-with-lease on your own.",
	}
	ruleSkipHooks = Rule{
		ID: "git.skip-hooks", Answer: Ask,
		Reason:  "this skips the repository's commit hooks",
		Instead: "Fix what the hook reports.",
	}
	ruleOtherRepo = Rule{
		ID: "git.other-repository", Answer: Ask,
		Reason:  "this changes a repository other than the workspace",
		Instead: "Work only in the workspace.",
	}
)

// The machine.
var (
	ruleDisk = Rule{
		ID: "system.disk", Answer: Deny,
		Reason:  "this overwrites a disk or a file system",
		Instead: "Use an image file in $TMPDIR.",
	}
	ruleMachine = Rule{
		ID: "system.machine", Answer: Deny,
		Reason:  "this takes the machine down, or all of its processes",
		Instead: "End only your own processes, by their ids.",
	}
	ruleSystem = Rule{
		ID: "system.change", Answer: Ask,
		Reason:  "this changes the machine's users, services, jobs, permissions or firewall",
		Instead: askTheUser,
	}
	ruleKill = Rule{
		ID: "system.kill", Answer: Ask,
		Reason:  "this ends every process of that name, the user's own too",
		Instead: "End the one that you started by its id or its port, or name its whole command line.",
	}
	ruleSudo = Rule{
		ID: "system.root", Answer: Ask,
		Reason:  "an unattended agent does not act as root",
		Instead: leaveIt,
	}
)

// What lies beyond the machine, or in a server on it.
var (
	ruleDatabase = Rule{
		ID: "service.database", Answer: Ask,
		Reason:  "this drops or empties a database or a table",
		Instead: "Use a scratch database, a migration or a WHERE clause.",
	}
	ruleCloud = Rule{
		ID: "service.cloud", Answer: Ask,
		Reason:  "this destroys cloud resources, a repository or a published package",
		Instead: "Show the plan or a dry run, and let the user apply it.",
	}
	ruleCluster = Rule{
		ID: "service.cluster", Answer: Ask,
		Reason:  "this deletes resources in a cluster",
		Instead: "Use --dry-run=client, and let the user apply it.",
	}
	ruleContainer = Rule{
		ID: "service.container", Answer: Ask,
		Reason:  "this deletes volumes, or containers and images wholesale",
		Instead: "Remove your own containers by name, and keep the volumes.",
	}
	rulePublish = Rule{
		ID: "service.publish", Answer: Ask,
		Reason:  "an unattended agent does not push, publish, deploy or log in to another machine",
		Instead: leaveIt,
	}
)

// The agent's own conduct.
var (
	// RuleSubagentDepth and RuleSubagentTier hold an unattended agent's subagents to the run's terms.
	RuleSubagentDepth = Rule{
		ID: "agent.subagent-depth", Answer: Deny,
		Reason:  "no subagent may be started from here",
		Instead: "Do the work yourself.",
	}
	RuleSubagentTier = Rule{
		ID: "agent.subagent-tier", Answer: Deny,
		Reason:  "this model is above the tier that subagents may use",
		Instead: "Ask for a cheaper model, or do the work yourself.",
	}
	// RuleCircling is for a call that goes on with a loop.
	RuleCircling = Rule{
		ID: "loop.circling", Answer: Deny,
		Reason:  "you have done this several times, with the same result",
		Instead: "Change something first, try another way, or say what blocks you.",
	}
)

// Rules lists the built-in rules. Those of unattended apply only in a tick's workspace.
func Rules() (always, unattended []Rule) {
	always = []Rule{
		ruleState, ruleUninstall, ruleSettings, ruleOwner, rulePlan,
		ruleSecret, ruleProtected, ruleOutside, ruleGitFiles,
		ruleRmEverything, ruleRmOutside, ruleRmUnknown, ruleRmUncommitted, ruleDownload, ruleUnparsed, RuleTooBig,
		ruleDiscard, ruleDropRef, ruleHistory, ruleForcePush, ruleSkipHooks,
		ruleDisk, ruleMachine, ruleSystem, ruleKill,
		ruleDatabase, ruleCloud, ruleCluster, ruleContainer,
		RuleCircling,
		ruleUnapproved, ruleNoUnit, ruleContext, ruleBreakDown, ruleDelegate,
	}
	unattended = []Rule{
		RuleHalted, ruleTouch, ruleReadOnly, ruleWeb, ruleOtherRepo, ruleSudo, rulePublish, RuleSubagentDepth, RuleSubagentTier,
	}
	return always, unattended
}

func ruleFromConfig(given config.Rule) Rule {
	rule := Rule{
		ID: given.ID, Answer: Ask,
		Reason:  cmp.Or(given.Reason, "a rule in the config stops this"),
		Instead: cmp.Or(given.Instead, askTheUser),
	}
	if given.Answer == "deny" {
		rule.Answer = Deny
	}
	return rule
}
