package host

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Hook says how a client calls oac-guard, and what it takes as an answer.
type Hook struct {
	// Events starts with the one before each tool call.
	Events []Event
	Tools  []Tool
	// ProjectVariable names the folder in which a session began, and SessionVariable the session. Both are optional.
	ProjectVariable, SessionVariable string
	// CanAsk is set if the client can put a question to its user. Elsewhere an ask would let the call run.
	CanAsk bool
	// DeniesAtTop is set if a denial is the answer's "decision", and not a "permissionDecision" within it.
	DeniesAtTop bool

	// File is where the hook is registered, within a folder of settings.
	File string
	// Entry gives one hook's entry for settings in JSON. With strict, a hook that cannot answer blocks the call.
	Entry func(program string, strict bool) string
	// Script gives the whole of File instead, for a client whose hooks are code.
	Script func(program string) string
	// Find, if set, lists the registrations in place of a look at File in JSON.
	Find func(Setup) []Registration
	// AfterInit is a step that the user must still take once the hook is registered.
	AfterInit string
	// InstallPlugin holds the commands that install oac-guard's plugin, with FOLDER for its place.
	InstallPlugin []string

	// SwitchesOff, if set, knows settings that keep the client from calling the hook.
	SwitchesOff func(settings string) bool
	// Interruption, if set, knows the line of a session's transcript which says that its user interrupted it.
	Interruption func(line gjson.Result) bool
	// Unconfine, if set, gives the input with which a shell call runs outside the client's own sandbox, or nothing
	// if the user has none.
	Unconfine func(setup Setup, input string) string
}

// Moment is when a client calls the hook. The zero value is one that oac-guard does not know.
type Moment uint8

// A client need not have them all.
const (
	BeforeCall Moment = iota + 1
	// AboutToAsk is just before the client asks its user whether a call may be made.
	AboutToAsk
	AfterCall
	AfterFailedCall
	Prompted
	ConfigChanged
	Stopping
	SessionStart
)

// Event is a client's name for a moment.
type Event struct {
	Name   string
	Moment Moment
}

// Action is what a tool does, as far as the guards care. The zero value is nothing that they judge.
type Action uint8

// ApplyPatch takes a patch that names its files, and Orchestrate starts subagents whose model cannot be set.
const (
	RunShell Action = iota + 1
	Fetch
	ReadFile
	ChangeFile
	ReplaceFile
	ApplyPatch
	Delegate
	Orchestrate
)

// Tool is one that a client offers its model.
type Tool struct {
	Name   string
	Action Action
	// Subject names the argument that holds the command, the address, the path or the patch.
	Subject string
	// Folder names the one that holds a shell's working folder, and Glob the one that narrows a search.
	Folder, Glob string
	// Polls is set for a tool that is called again and again while something else works.
	Polls bool
}

// Hooked lists the hosts that call the hook.
func Hooked() []*Host {
	return slices.DeleteFunc(slices.Clone(table), func(h *Host) bool { return h.Hook == nil })
}

// MomentOf knows the events of every host, since a hook that was registered by hand may not say whose it is.
func MomentOf(event string) Moment {
	for _, h := range Hooked() {
		for _, known := range h.Hook.Events {
			if known.Name == event {
				return known.Moment
			}
		}
	}
	return 0
}

// Tool finds one of the host's own tools, or else another host's of that name.
func (h *Host) Tool(name string) Tool {
	for _, owner := range append([]*Host{h}, Hooked()...) {
		for _, tool := range owner.Hook.Tools {
			if tool.Name == name {
				return tool
			}
		}
	}
	return Tool{Name: name}
}

// HookFile is where the client reads hooks from: in the project at root, or with an empty root in the user's own settings.
func (h *Host) HookFile(getenv Getenv, root string) string {
	if root == "" {
		return filepath.Join(h.Files.Own(getenv), h.Hook.File)
	}
	return filepath.Join(root, h.Files.Folder, h.Hook.File)
}

// Group is the item of an event's list that calls the program. Only a run's is strict.
func (hook *Hook) Group(event Event, program string, inRun bool) string {
	return `{"hooks":[` + hook.Entry(program, inRun && event.Moment == BeforeCall) + `]}`
}

// forRun is the settings that register the program for one call.
func (hook *Hook) forRun(program string) (settings document) {
	settings.setRaw("hooks", "{}")
	if program == "" {
		return settings
	}
	for _, event := range hook.Events {
		settings.setRaw("hooks."+event.Name, "["+hook.Group(event, program, true)+"]")
	}
	return settings
}

// shellEntry is the entry of a client that runs hooks through the shell. The timeout is in the client's own unit.
func shellEntry(program, host, timeout string) string {
	return `{"type":"command","command":` + quote(shellWord(program)+" hook --host "+host) + `,"timeout":` + timeout + `}`
}

// Registration is one place at which a client calls oac-guard before each tool call.
type Registration struct {
	// Where reads as "the one in FILE". Command is as the settings have it.
	Where, Command string
	Argv           []string
}

// Registrations lists those that apply to the user's own sessions.
func (h *Host) Registrations(setup Setup) (all []Registration) {
	if h.Hook.Find != nil {
		return h.Hook.Find(setup)
	}
	for _, file := range slices.Compact([]string{h.HookFile(setup.Env.Get, ""), h.HookFile(setup.Env.Get, setup.Checkout)}) {
		all = append(all, registeredIn(file, h.Hook.Events[0].Name)...)
	}
	return all
}

func registeredIn(file, event string) (all []Registration) {
	for _, entry := range ourEntries(readSettings(file).Raw, event) {
		found := registrationOf(entry)
		found.Where = "the one in " + file
		all = append(all, found)
	}
	return all
}

// RunRegistration is the one that the host gets in a run, if its hooks are settings.
func (h *Host) RunRegistration(program string) Registration {
	return registrationOf(gjson.Parse(h.Hook.Entry(program, true)))
}

// CallsUs reports whether settings in JSON have any client call oac-guard before each tool call.
func CallsUs(settings string) bool {
	return slices.ContainsFunc(Hooked(), func(h *Host) bool { return len(ourEntries(settings, h.Hook.Events[0].Name)) > 0 })
}

func ourEntries(settings, event string) []gjson.Result {
	settings = strings.TrimPrefix(settings, "\ufeff")
	if !gjson.Valid(settings) {
		return nil
	}
	entries := gjson.Get(settings, "hooks."+event+".#.hooks|@flatten").Array()
	return slices.DeleteFunc(entries, func(entry gjson.Result) bool { return !isOurs(entry) })
}

func isOurs(entry gjson.Result) bool {
	command := entry.Get("command").Str
	if entry.Get("args.0").Str == "hook" {
		return strings.Contains(filepath.Base(command), "oac-guard") || isThisProgram(command)
	}
	return strings.Contains(command, "oac-guard") && strings.Contains(command, " hook")
}

// registrationOf starts an entry as its client would: directly if it has arguments, and else through the shell.
func registrationOf(entry gjson.Result) Registration {
	command := entry.Get("command").Str
	if args := entry.Get("args"); args.Exists() {
		return Registration{Command: command, Argv: append([]string{command}, texts(args)...)}
	}
	return Registration{Command: command, Argv: []string{"/bin/sh", "-c", command}}
}
