package host

import (
	"encoding/json"
	"math"
	"slices"
	"strconv"
)

// Request is one call, as far as a host needs to know it.
type Request struct {
	Setup
	// Dir is the folder to work in. The agent cannot write Files, and nothing in Temp outlasts the call.
	Dir, Files, Temp, Artifacts string
	// ReadOnly is for an agent that only reads, and which the project's files must not instruct.
	ReadOnly bool
	// Schema is the JSON schema of the answer wanted, if any.
	Schema    string
	BudgetUSD float64
	// Command is the config's, for the host that runs one.
	Command []string
	// Tools, if the client knows any of them, narrows those that the agent gets.
	Tools []string
	// Servers are the entries of the MCP servers to load, and Web the domains that the agent may fetch from.
	Servers   map[string]json.RawMessage
	Web       []string
	Subagents bool
	// HookProgram is the path by which the client is to call oac-guard. Without one, no hook is registered.
	HookProgram string
	// Sandboxed is set inside oac-guard's sandbox, where a client's own cannot start.
	// Otherwise Writable holds the folders that the client's own must leave open.
	Sandboxed bool
	Writable  []string
}

// Launch says how to start a client.
type Launch struct {
	Argv []string
	Env  Env
	// Read and Write are the paths that the client needs besides the call's own folders. A relative one is below the home folder.
	Read, Write []string
	// Keep holds patterns of the variables that it needs, though they may look secret.
	Keep []string
	// AnswerKeys mark a line of JSON as the last that the client has to say.
	AnswerKeys []string
}

// Prepare is the row's Launch with the host's login added. A program that the config names may start any client, so it
// gets the login of each, but of no cloud.
func (h *Host) Prepare(r Request) (Launch, error) {
	launch, err := h.Launch(r)
	launch.Read = append(launch.Read, h.Login.Stores...)
	if h.Client != nil {
		return launch, err
	}
	ofClouds := slices.Concat(amazon.variables, azure.variables, google.variables)
	for _, client := range Hooked() {
		launch.Read = slices.Concat(launch.Read, client.Login.Stores, []string{client.Files.Own(r.Env.Get)})
		for _, variable := range client.Login.Variables {
			if !slices.Contains(ofClouds, variable) {
				launch.Keep = append(launch.Keep, variable)
			}
		}
	}
	return launch, err
}

// command adds the model, for which all clients have the same flag.
func (r Request) command(args ...string) []string {
	if r.Model != "" {
		return append(args, "--model="+r.Model)
	}
	return args
}

// ownFolders are those of the call besides Dir, each by its given and by its real name. On macOS the two differ for
// every temp folder, and a client checks a path under both.
func (r Request) ownFolders() (folders []string) {
	for _, folder := range []string{r.Artifacts, r.Temp} {
		if folder == "" {
			continue
		}
		folders = append(folders, folder)
		if resolved := realPath(folder); resolved != folder {
			folders = append(folders, resolved)
		}
	}
	return folders
}

// Dollars writes an amount. It rounds up, so that a small budget does not read as none.
func Dollars(usd float64) string {
	return strconv.FormatFloat(math.Ceil(usd*1e6-1e-6)/1e6, 'f', -1, 64)
}
