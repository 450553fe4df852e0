package team

import (
	"encoding/json"
	"os"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"oac-guard/state/hint"
	"oac-guard/state/home"
	"oac-guard/state/secret"
)

// Server is an MCP server that a role names. Its entry may hold a secret, so only the sum is kept.
type Server struct {
	Name string `json:"name"`
	// Starts is its command or its address, for the owner to see.
	Starts string `json:"starts"`
	Sum    string `json:"sum"`
}

func serverEntries(root string) map[string]gjson.Result {
	text, _ := source{files: os.DirFS(root)}.read(".mcp.json") // Without it, there are none.
	return gjson.Get(text, "mcpServers").Map()
}

// findServers looks up those that the roles name, in the checkout at root.
func (t *Team) findServers(root string) error {
	entries := serverEntries(root)
	for _, role := range t.Roles {
		for _, name := range role.Servers {
			if !entries[name].IsObject() {
				return hint.Errorf("%s names the MCP server %q, which .mcp.json lacks", role.From, name).
					Then("add it there, or take the name out")
			}
			if server := describeServer(name, entries[name]); !slices.Contains(t.Servers, server) {
				t.Servers = append(t.Servers, server)
			}
		}
	}
	return nil
}

func describeServer(name string, entry gjson.Result) Server {
	starts := []string{entry.Get("url").Str + entry.Get("command").Str}
	for _, arg := range entry.Get("args").Array() {
		starts = append(starts, arg.String())
	}
	return Server{Name: name, Starts: secret.MaskShapes(strings.Join(starts, " ")), Sum: home.Sum([]byte(entry.Raw))}
}

// ServersOf gives the entries of a role's servers in the checkout at root, less any that is not as it was approved.
func (t *Team) ServersOf(role Role, root string) map[string]json.RawMessage {
	if len(role.Servers) == 0 {
		return nil
	}
	entries := serverEntries(root)
	approved := map[string]json.RawMessage{}
	for _, server := range t.Servers {
		raw := []byte(entries[server.Name].Raw)
		if slices.Contains(role.Servers, server.Name) && home.Sum(raw) == server.Sum {
			approved[server.Name] = raw
		}
	}
	return approved
}
