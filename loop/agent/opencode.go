package agent

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"oac-guard/loop/proc"
)

func prepareOpenCode(call Call, spec *proc.Spec) error {
	// The last rule that matches counts, so whatever is not named is denied: the web and MCP tools too.
	allowed := []string{"read", "glob", "grep", "list", "external_directory"}
	if !call.ReadOnly {
		allowed = append(allowed, "bash", "edit", "todowrite", "skill", "task")
	} else {
		spec.Env = append(spec.Env, "OPENCODE_DISABLE_PROJECT_CONFIG=1", "OPENCODE_DISABLE_CLAUDE_CODE=1", "OPENCODE_DISABLE_EXTERNAL_SKILLS=1")
	}
	if !call.ReadOnly && len(call.Config.Agent.Web) > 0 {
		allowed = append(allowed, "webfetch")
	}
	plugin := filepath.Join(call.Files, "oac-guard.js")
	settings := fmt.Sprintf(`{"plugin":[%q],"snapshot":false,"share":"disabled","autoupdate":false,"permission":{"*":"deny","%s":"allow"}}`,
		(&url.URL{Scheme: "file", Path: plugin}).String(), strings.Join(allowed, `":"allow","`))
	spec.Argv = withModel(call, "opencode", "run", "--format=json", "--title=oac-guard", "--dir="+call.Dir)
	spec.Env = append(spec.Env, "OPENCODE_CONFIG_CONTENT="+settings, "OPENCODE_PURE=0")
	if spec.Sandbox != nil {
		data := cmp.Or(proc.Getenv(spec.Env, "XDG_DATA_HOME"), filepath.Join(proc.Getenv(spec.Env, "HOME"), ".local/share"))
		spec.Sandbox.Write = append(spec.Sandbox.Write, existing(data, "opencode", "auth.json")...)
	}
	return os.WriteFile(plugin, call.Settings, 0o600)
}

func addOpenCodeEvent(t *transcript, event gjson.Result) {
	switch part := event.Get("part"); event.Get("type").Str {
	case "text":
		t.Text = part.Get("text").Str
	case "tool_use":
		t.ToolCalls++
	case "step_finish":
		t.CostUSD, t.finished = t.CostUSD+max(part.Get("cost").Num, 0), part.Get("reason").Str == "stop"
	case "error":
		t.finished, t.status = false, int(event.Get("error.data.statusCode").Int())
		t.failure = event.Get("error.[data.message,name].0").Str
	}
}
