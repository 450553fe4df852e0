package guards

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"oac-guard/state/secret"

	"oac-guard/guards/shell"
	"oac-guard/state/cmdline"
	"oac-guard/state/config"
)

// judge collects the gravest objection to one call.
type judge struct {
	*Place
	worst Decision
	// script is the call's shell text, and command the simple command in it that is being judged, if any.
	script  string
	command *shell.Command
	// onward is that command and those after it.
	onward []shell.Command
	// These count towards maxPaths, maxGitCalls and maxWalks.
	pathsLookedUp, gitCalls, walks int
}

// Judge decides on a call. Where nobody can be asked, every objection is a denial.
func Judge(place *Place, call Call) Decision {
	j := judge{Place: place, script: strings.TrimSpace(call.Shell)}
	for _, access := range call.Files {
		j.judgeFileTool(access)
	}
	if call.Fetch != "" && place.Unattended && !place.mayFetch(call.Fetch) {
		j.objectTo(ruleWeb, call.Fetch)
	}
	if call.Shell != "" {
		j.judgeScript(call.Shell)
	}
	if j.worst.Answer == Ask && place.Unattended {
		j.worst.Answer = Deny
	}
	return j.worst
}

func (j *judge) judgeFileTool(access Access) {
	file := j.literal(strings.ReplaceAll(access.Path, `\`, "/"))
	if access.Glob != "" {
		file.Text = cmp.Or(file.Text, ".")
		file.Found = shell.SearchByGlobs(strings.Fields(access.Glob))
	}
	j.judgeAccess(access.Op, file, j.Dir)
}

func (j *judge) judgeScript(script string) {
	commands, err := shell.Commands(script, shell.Start{Dir: j.Dir, Root: j.Root, Getenv: j.Getenv})
	if errors.Is(err, shell.ErrTooBig) {
		j.object(RuleTooBig)
		return
	}
	for i := range commands {
		j.command = &commands[i]
		j.onward = commands[i:]
		j.judgeCommand(j.command)
	}
	j.command = nil
	if err != nil {
		j.objectTo(ruleUnparsed, err.Error())
	}
}

func (j *judge) judgeCommand(c *shell.Command) {
	switch {
	case c.RunsUnseen:
		j.object(ruleDownload)
	case c.Name == shell.ForkBomb:
		j.object(ruleMachine)
	case c.AsRoot && j.Unattended:
		j.object(ruleSudo)
	case c.Name == "git":
		j.judgeGit(c)
	case c.Name == "oac-guard":
		j.Seen.Own = append(j.Seen.Own, strings.Fields(c.Text())[1:])
	}
	if c.On != cmdline.Container {
		j.judgeFiles(c)
	}
	if c.Name == "" {
		return
	}
	j.judgeProgram(c)
	j.judgeStatements(c)
	j.judgeMigration(c)
	j.applyConfigRules(c)
}

func (j *judge) applyConfigRules(c *shell.Command) {
	for _, rule := range j.Config.Rules {
		if text := c.Text(); matches(rule.Command, text) || matches(rule.Command+" *", text) {
			j.object(ruleFromConfig(rule))
		}
	}
}

// object raises a rule against the command that is being judged.
func (j *judge) object(rule Rule) { j.objectTo(rule, "") }

// objectTo raises a rule about a path or an address, unless the config has lifted the rule.
func (j *judge) objectTo(rule Rule, subject string) {
	if rule.Answer <= j.worst.Answer || j.isLifted(rule.ID) {
		return
	}
	if subject == "" && j.command != nil {
		subject = j.command.Text()
	}
	j.worst = Decision{Rule: rule, Subject: readable(subject)}
}

// readable makes a subject safe to show, and short enough to read.
func readable(subject string) string {
	const longest = 200
	// Masking sees more than is shown, so that a secret which the cut would split is still known by its shape.
	subject = subject[:min(len(subject), 10*longest)]
	subject = secret.MaskShapes(strings.ReplaceAll(subject, shell.Unknown, "$?"))
	if len(subject) <= longest {
		return subject
	}
	return strings.ToValidUTF8(subject[:longest], "") + "…"
}

func (j *judge) isLifted(id string) bool {
	if strings.HasPrefix(id, selfPrefix) {
		return false
	}
	return slices.Contains(j.Config.Lift, id) ||
		slices.ContainsFunc(j.Config.Allow, func(e config.Exception) bool { return j.isExcepted(e, id) })
}

// isExcepted reports whether an entry of the config's allow list covers the whole script, or the present command.
func (j *judge) isExcepted(e config.Exception, id string) bool {
	if e.Rule != "" && e.Rule != id {
		return false
	}
	if e.Command == j.script {
		return true
	}
	return j.command != nil && matches(e.Command, j.command.Text())
}

// among reports whether word is in a list that has spaces between its words.
func among(word, list string) bool { return cmdline.Among(word, list) }

// anyAmong reports whether one of the words is in such a list.
func anyAmong(words []string, list string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return among(word, list) })
}
