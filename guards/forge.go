package guards

import (
	"path"
	"strings"

	"oac-guard/guards/shell"
)

const (
	// forgeNouns are the commands of gh and glab that act on the server.
	forgeNouns = "pr mr issue release repo workflow run ci secret variable gist snippet label cache project ruleset " +
		"ssh-key gpg-key codespace discussion agent-task"
	// forgeWrites are their subcommands that change something there.
	forgeWrites = "create new edit update delete remove add set close reopen merge revert comment note review approve revoke " +
		"ready lock unlock pin unpin transfer develop update-branch rebase upload delete-asset run rerun retry cancel enable " +
		"disable fork sync rename archive unarchive copy link unlink mark-template item-add item-archive item-create " +
		"item-delete item-edit field-create field-delete rebuild stop ssh cp"

	// apiFields give a request a body, which makes it a POST unless a method is named.
	apiFields = "-f -F --field --raw-field --input"
	apiValued = apiFields + " -X --method -H --header -q --jq -t --template -p --preview --hostname --cache -R --repo"
)

// judgeForge judges gh and glab.
func (j *judge) judgeForge(c *shell.Command) {
	if o := shell.ReadOptions(c.Args, apiValued); o.Operand(0) == "api" {
		j.judgeForgeAPI(o)
		return
	}
	o := shell.ReadOptions(c.Args, "-R --repo")
	verb := o.Operand(1)
	if among(verb, "deploy-key autolink") { // These have subcommands of their own.
		verb = o.Operand(2)
	}
	copiesLabels := o.Operand(0) == "label" && verb == "clone"
	writes := copiesLabels || (among(o.Operand(0), forgeNouns) && among(verb, forgeWrites))
	if j.Unattended && writes && !o.Has(harmlessFlags+" --list") {
		j.object(rulePublish)
	}
}

func (j *judge) judgeForgeAPI(o shell.Options) {
	method := apiMethod(o)
	endpoint := strings.Trim(o.Operand(1), "/")
	// "repos/OWNER/NAME" is a whole repository. What is deeper is a part of one.
	if method == "DELETE" && strings.Count(endpoint, "/") <= 2 {
		j.object(ruleCloud)
	}
	writes := !among(method, "GET HEAD OPTIONS") && endpoint != "markdown"
	if path.Base(endpoint) == "graphql" {
		writes = mayMutate(o)
	}
	if j.Unattended && writes && !o.Has("--help") {
		j.object(rulePublish)
	}
}

func apiMethod(o shell.Options) string {
	if named := o.Values("-X --method"); len(named) > 0 {
		return strings.ToUpper(named[len(named)-1].Text)
	}
	if o.Has(apiFields) {
		return "POST"
	}
	return "GET"
}

// mayMutate reports whether a GraphQL request holds a mutation, or cannot be read here.
func mayMutate(o shell.Options) bool {
	if o.Has("--input") {
		return true
	}
	for _, field := range o.Values(apiFields) {
		query, isQuery := strings.CutPrefix(field.Text, "query=")
		isUnread := strings.HasPrefix(query, "@") || strings.HasPrefix(strings.TrimSpace(query), shell.Unknown)
		if isQuery && (isUnread || hasMutation(query)) {
			return true
		}
	}
	return false
}

// hasMutation looks for the keyword outside all braces and brackets, where a document names its operations.
func hasMutation(query string) bool {
	var top strings.Builder
	depth := 0
	for _, r := range query {
		switch {
		case r == '{' || r == '(':
			depth++
			top.WriteByte(' ')
		case r == '}' || r == ')':
			depth--
		case depth <= 0:
			top.WriteRune(r)
		}
	}
	return anyAmong(strings.Fields(top.String()), "mutation")
}
