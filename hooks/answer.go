package hooks

import (
	"github.com/tidwall/gjson"

	"oac-guard/guards"
	"oac-guard/state/host"
	"oac-guard/state/short"
)

// Exit statuses. Every host takes 2 as a denial, so nothing else may end with it.
const (
	exitFailed = 1
	exitDenied = 2
)

// answer is what the hook has to say. The zero value says nothing.
type answer struct {
	guards.Decision
	// context is for the model, and notice for the user.
	context, notice string
	// block turns back a stop or a change of settings, with its reason.
	block string
	// question, if set, is put to the user in place of the rule's own words.
	question string
	// input, in JSON, takes the place of the call's own.
	input string
	// allow says yes to a question that the host is about to put to the user.
	allow bool
	// end asks the host to end its run.
	end bool
}

func (a answer) objects() bool { return a.Answer != 0 }

// reply is an answer as a host reads it.
type reply struct {
	stdout, stderr string
	exit           int
}

func (a answer) replyTo(client *host.Hook, eventName string) reply {
	if a.Answer == guards.Ask && !client.CanAsk {
		a.Answer = guards.Deny
		a.Instead += " If it is needed, the user can run it."
	}
	var top, specific object
	switch {
	case a.objects() && client.DeniesAtTop:
		top = top.text("decision", "deny").text("reason", a.Message())
	case a.objects():
		specific = specific.text("permissionDecision", a.Answer.String()).text("permissionDecisionReason", a.reason())
	case a.allow:
		specific = specific.raw("decision", `{"behavior":"allow"}`)
	case a.block != "":
		top = top.text("decision", "block").text("reason", a.block)
	}
	if a.end {
		top = top.raw("continue", "false").text("stopReason", a.Message())
	}
	specific = specific.raw("updatedInput", a.input).text("additionalContext", short.Text(a.context, maxContext))
	if len(specific) > 0 {
		top = top.raw("hookSpecificOutput", specific.text("hookEventName", eventName).String())
	}
	r := reply{stdout: top.text("systemMessage", a.notice).String()}
	if a.Answer == guards.Deny {
		r.stderr = a.Message() + "\n"
		r.exit = exitDenied
	}
	return r
}

func (a answer) reason() string {
	if a.Answer == guards.Ask && a.question != "" {
		return a.question
	}
	return a.Message()
}

// Denies reports whether what a hook printed is a denial, in the form of any host.
func Denies(stdout []byte) bool {
	return gjson.ValidBytes(stdout) && gjson.GetBytes(stdout, "[hookSpecificOutput.permissionDecision,decision].0").Str == "deny"
}

// object builds JSON without reflection, which would cost a tenth of the hook's time. It leaves out what is empty.
type object []byte

func (o object) raw(key, value string) object {
	if value == "" {
		return o
	}
	if len(o) > 0 {
		o = append(o, ',')
	}
	o = append(gjson.AppendJSONString(o, key), ':')
	return append(o, value...)
}

func (o object) text(key, value string) object {
	if value == "" {
		return o
	}
	return o.raw(key, string(gjson.AppendJSONString(nil, value)))
}

func (o object) String() string {
	if len(o) == 0 {
		return ""
	}
	return "{" + string(o) + "}"
}
