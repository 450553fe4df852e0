package hooks

import (
	"errors"
	"strings"

	"github.com/tidwall/gjson"

	"oac-guard/guards"
	"oac-guard/state/host"
)

// event is what any host tells the hook.
type event struct {
	host   *host.Host
	moment host.Moment
	// name is the host's own for the moment, which its answer must repeat.
	name string
	// agent is empty for a session's main agent. turn changes with each prompt of the user's, whose text is prompt.
	session, agent, turn, prompt string
	dir, transcript              string
	// file is the one whose settings have changed.
	file string

	callID        string
	tool          host.Tool
	input, result gjson.Result
	// interrupted is set for a call that the user cut short.
	interrupted bool
}

var errNotAnEvent = errors.New("the input is not a hook event; a host sends one as JSON on stdin")

// readEvent goes over the text once, since it may hold a whole file.
func readEvent(from *host.Host, text string) (*event, error) {
	text = strings.TrimSpace(strings.TrimPrefix(text, "\ufeff"))
	if !strings.HasPrefix(text, "{") || !strings.HasSuffix(text, "}") {
		return nil, errNotAnEvent
	}
	e := &event{host: from}
	for key, value := range gjson.Parse(text).ForEach {
		e.set(key.Str, value)
	}
	e.moment = host.MomentOf(e.name)
	return e, nil
}

func (e *event) set(key string, value gjson.Result) {
	switch key {
	case "hook_event_name":
		e.name = value.Str
	case "session_id":
		e.session = value.Str
	case "agent_id":
		e.agent = value.Str
	case "prompt_id", "turn_id":
		e.turn = value.Str
	case "prompt":
		e.prompt = value.Str
	case "cwd":
		e.dir = value.Str
	case "transcript_path":
		e.transcript = value.Str
	case "file_path":
		e.file = value.Str
	case "tool_use_id":
		e.callID = value.Str
	case "tool_name":
		e.tool = e.host.Tool(value.Str)
	case "tool_input":
		e.input = value
	case "tool_response", "error":
		e.result = value
	case "is_interrupt":
		e.interrupted = value.Bool()
	}
}

func (e *event) failed() bool { return e.moment == host.AfterFailedCall }

// argument is empty for one that the tool does not have.
func (e *event) argument(name string) string {
	if name == "" {
		return ""
	}
	return e.input.Get(name).Str
}

// subject is the command, the address or the patch of a call.
func (e *event) subject() string { return e.argument(e.tool.Subject) }

// path also knows the other usual names, as clients rename this argument from one version to the next.
func (e *event) path() string {
	for _, name := range []string{e.tool.Subject, "file_path", "filePath", "path"} {
		if path := e.argument(name); path != "" {
			return path
		}
	}
	return ""
}

// call puts a tool call of any host into the guards' terms. An unknown tool does nothing that they judge.
func (e *event) call() guards.Call {
	switch e.tool.Action {
	case host.RunShell:
		return guards.Call{Shell: e.subject()}
	case host.Fetch:
		return guards.Call{Fetch: e.subject()}
	case host.ApplyPatch:
		return guards.Call{Files: patched(e.subject() + e.otherPatch())}
	case host.ReadFile:
		return e.fileCall(guards.Read)
	case host.ChangeFile:
		return e.fileCall(guards.Change)
	case host.ReplaceFile:
		return e.fileCall(guards.Replace)
	}
	return guards.Call{}
}

// otherPatch finds the patch of a host whose tool shares its name with another's, but not its argument.
func (e *event) otherPatch() (patch string) {
	for name, value := range e.input.ForEach {
		if name.Str != e.tool.Subject {
			patch += "\n" + value.Str
		}
	}
	return patch
}

func (e *event) fileCall(op guards.Op) guards.Call {
	return guards.Call{Files: []guards.Access{{Op: op, Path: e.path(), Glob: e.argument(e.tool.Glob)}}}
}

// patched lists the files that a patch names, in lines such as "*** Update File: a.go".
func patched(patch string) (files []guards.Access) {
	for line := range strings.Lines(patch) {
		verb, path, _ := strings.Cut(strings.TrimSpace(line), ": ")
		switch verb {
		case "*** Add File", "*** Move to":
			files = append(files, guards.Access{Op: guards.Replace, Path: path})
		case "*** Update File":
			files = append(files, guards.Access{Op: guards.Change, Path: path})
		case "*** Delete File":
			files = append(files, guards.Access{Op: guards.Remove, Path: path})
		}
	}
	return files
}
