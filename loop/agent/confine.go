package agent

import (
	"os"
	"path/filepath"
	"slices"

	"oac-guard/loop/proc"
	"oac-guard/loop/sandbox"
	hosttable "oac-guard/state/host"
	"oac-guard/state/secret"
)

// box is the call's sandbox. A call outside any slot has one of its own.
func (call Call) box() *sandbox.Box {
	if call.Sandbox != nil {
		return call.Sandbox
	}
	return sandbox.New(call.Config.Sandbox, sandbox.Place{Dir: call.Files, Env: orOwn(call.Env)})
}

// confine puts a spec in the sandbox, with what it says that the client writes, and with the client's login.
func (call Call) confine(spec proc.Spec) (proc.Spec, error) {
	child := sandbox.Child{Side: sandbox.Builder, Login: loginOf(hosttable.Named(call.agent().Host), orOwn(call.Env))}
	if call.ReadOnly {
		child.Side = sandbox.Reader
	}
	if spec.Sandbox != nil {
		child.Write = spec.Sandbox.Write
	}
	return call.box().Confine(spec, child)
}

// clouds are the logins that a client needs only if its model is served from there.
var clouds = []struct {
	switches []string
	secret.Grant
}{
	{[]string{"CLAUDE_CODE_USE_BEDROCK"}, secret.Grant{Files: []string{".aws"}, Variables: []string{"AWS_*"}}},
	{[]string{"CLAUDE_CODE_USE_FOUNDRY"}, secret.Grant{Files: []string{".azure"}, Variables: []string{"AZURE_*"}}},
	{[]string{"CLAUDE_CODE_USE_VERTEX", "GOOGLE_GENAI_USE_VERTEXAI"}, secret.Grant{Files: []string{".config/gcloud"}}},
}

// loginOf gives the user's own command the logins of all clients, since it may start any of them.
func loginOf(h *hosttable.Host, env []string) (login secret.Grant) {
	getenv := func(name string) string { return proc.Getenv(env, name) }
	hosts := []*hosttable.Host{h}
	if len(h.Login.Stores) == 0 {
		hosts = hosttable.All()
	}
	for _, each := range hosts {
		login.Files = slices.Concat(login.Files, each.Login.Stores, []string{"Library/Keychains"})
		login.Variables = append(login.Variables, each.Login.Variables...)
		if each.Files.Own != nil {
			login.Files = append(login.Files, each.Files.Own(getenv))
		}
	}
	login.Variables = slices.DeleteFunc(login.Variables, func(name string) bool { return name == "AWS_*" || name == "AZURE_*" })
	for _, cloud := range clouds {
		if slices.ContainsFunc(cloud.switches, func(name string) bool { return getenv(name) != "" }) {
			login.Files = append(login.Files, cloud.Files...)
			login.Variables = append(login.Variables, cloud.Variables...)
		}
	}
	return login
}

// existing leaves out a login that the user does not have, which the sandbox would create as a folder.
func existing(path ...string) []string {
	if _, err := os.Stat(filepath.Join(path...)); err != nil {
		return nil
	}
	return []string{filepath.Join(path...)}
}
