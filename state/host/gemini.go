package host

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tidwall/gjson"
)

var gemini = Host{
	Name:   "gemini",
	Title:  "Gemini CLI",
	Client: &Client{Package: "@google/gemini-cli", Tested: "0.72.0"},
	Files: Files{
		Folder:       ".gemini",
		Own:          geminiFolder,
		Settings:     []string{".gemini/settings.json", ".gemini/hooks", ".gemini/policies"},
		Instructions: []string{"GEMINI.md"},
	},
	Login: Login{
		Stores:    []string{".gemini/oauth_creds.json", ".gemini/gemini-credentials.json"},
		Variables: geminiVariables,
	},
	Hook:    &geminiHook,
	Route:   geminiRoute,
	Examine: examineGemini,
	Launch:  launchGemini,
	Read:    readGemini,
	Narrate: narrateGemini,
}

var geminiVariables = []string{
	"GEMINI_API_KEY*", "GEMINI_CLI_HOME", "GEMINI_CLI_CUSTOM_HEADERS", "GEMINI_CLI_USE_*", "GEMINI_MODEL", "GEMINI_FORCE_*",
	"GOOGLE_API_KEY", "GOOGLE_*", "CLOUDSDK_*", "CODE_ASSIST_*",
}

var geminiHook = Hook{
	Events: []Event{{"BeforeTool", BeforeCall}, {"AfterTool", AfterCall}, {"AfterAgent", Stopping}, {"SessionStart", SessionStart}},
	Tools: []Tool{
		{Name: "run_shell_command", Action: RunShell, Subject: "command", Folder: "dir_path"},
		{Name: "read_file", Action: ReadFile, Subject: "file_path"},
		{Name: "grep_search", Action: ReadFile, Subject: "dir_path", Glob: "include_pattern"},
		{Name: "replace", Action: ChangeFile, Subject: "file_path"},
		{Name: "write_file", Action: ReplaceFile, Subject: "file_path"},
		{Name: "invoke_agent", Action: Delegate},
	},
	ProjectVariable: "GEMINI_PROJECT_DIR",
	DeniesAtTop:     true,
	File:            "settings.json",
	Entry:           func(program string, _ bool) string { return shellEntry(program, "gemini", "10000") },
}

func geminiFolder(getenv Getenv) string {
	return filepath.Join(getenv.folder("GEMINI_CLI_HOME", ""), ".gemini")
}

// geminiAuth is the setting that chooses between a key, a Google account and Vertex AI.
const geminiAuth = "security.auth.selectedType"

// geminiSettings are the user's own, with the checkout's word on the provider and on tools that are off.
func geminiSettings(setup Setup) (settings document) {
	settings.overlayAll(readSettings(filepath.Join(geminiFolder(setup.Env.Get), "settings.json")))
	project := readSettings(setup.inCheckout(".gemini/settings.json"))
	for _, path := range []string{"security.auth", "security.disableYoloMode", "model", "tools.core"} {
		settings.overlay(path, project.Get(path))
	}
	settings.extend("tools.exclude", texts(project.Get("tools.exclude"))...)
	return settings
}

// geminiEnvFile is the one that the client reads in a folder: the nearest at or above it, or else the user's own.
func geminiEnvFile(dir string, env Env) string {
	var folders []string
	for ; filepath.IsAbs(dir) && !slices.Contains(folders, dir); dir = filepath.Dir(dir) {
		folders = append(folders, dir)
	}
	for _, folder := range append(folders, filepath.Dir(geminiFolder(env.Get))) {
		for _, name := range []string{".gemini/.env", ".env"} {
			if file := filepath.Join(folder, name); exists(file) {
				return file
			}
		}
	}
	return ""
}

// geminiFileEnv is the part of that file which bears on the provider.
func geminiFileEnv(dir string, env Env) Env {
	return parseDotEnv(readText(geminiEnvFile(dir, env))).only(slices.Concat(geminiVariables, networkVariables)...)
}

// geminiEnv is the one that the user's own session ends up with: what it was started with stands over the file.
func geminiEnv(setup Setup) Env { return geminiFileEnv(setup.Checkout, setup.Env).with(setup.Env...) }

func geminiUsesVertex(settings document, env Env) bool {
	auth := settings.get(geminiAuth).Str
	return auth == "vertex-ai" || (auth == "" && env.isOn("GOOGLE_GENAI_USE_VERTEXAI"))
}

func geminiRoute(setup Setup) Route {
	settings := geminiSettings(setup)
	env := geminiEnv(setup)
	route := Route{Endpoint: endpoint(env.Get("GOOGLE_GEMINI_BASE_URL"), "the Gemini API"), Payer: paidByKey}
	switch {
	case geminiUsesVertex(settings, env):
		route = Route{Endpoint: endpoint(env.Get("GOOGLE_VERTEX_BASE_URL"), "Vertex AI"), Payer: google.payer}
	case settings.get(geminiAuth).Str == "oauth-personal":
		route = Route{Endpoint: endpoint(env.Get("CODE_ASSIST_ENDPOINT"), "Gemini Code Assist"), Payer: "your Google account"}
	case env.Get("GEMINI_API_KEY") != "":
		route.Payer = paidAs(paidByKey, "GEMINI_API_KEY")
	}
	inProject := setup.Checkout != "" && strings.HasPrefix(geminiEnvFile(setup.Checkout, setup.Env), setup.Checkout+"/")
	namesAddress := len(geminiFileEnv(setup.Checkout, setup.Env).only("*_BASE_URL", "*_ENDPOINT", "GOOGLE_GENAI_USE_*")) > 0
	route.ByProject = (inProject && namesAddress) || readSettings(setup.inCheckout(".gemini/settings.json")).Get(geminiAuth).Exists()
	return route
}

func examineGemini(setup Setup) []Problem {
	settings := geminiSettings(setup)
	if settings.get("security.disableYoloMode").Bool() || settings.get("admin.secureModeEnabled").Bool() {
		return []Problem{{
			Topic: "permissions", Harm: BreaksRuns, What: "Gemini CLI's settings forbid it to work without prompts, and nobody answers them in a run",
			Fix: "take out security.disableYoloMode, or use another host",
		}}
	}
	if settings.get("hooksConfig.enabled").Type == gjson.False {
		return []Problem{{
			Topic: "settings", What: "Gemini CLI's settings switch hooks off in your own sessions", Fix: "take out hooksConfig.enabled",
		}}
	}
	return nil
}

// launchGemini gives the client a home folder of its own, so that the user's stays closed to it.
func launchGemini(r Request) (Launch, error) {
	settings := geminiSettings(r.Setup)
	// No flag and no file of ours stands over the workspace's settings.
	auth := readSettings(filepath.Join(r.Dir, ".gemini", "settings.json")).Get(geminiAuth)
	if auth.Exists() && auth.Str != settings.get(geminiAuth).Str {
		const detail = ".gemini/settings.json names another login in the run's work than in your checkout; make the two agree"
		return Launch{}, &Fault{Kind: FaultLogin, Detail: detail}
	}
	users := geminiFolder(r.Env.Get)
	home := filepath.Join(r.Temp, "gemini")
	own := newFolder{path: filepath.Join(home, ".gemini")}
	own.add("settings.json", geminiSettingsFor(r, settings))
	own.copyFrom(users, "google_accounts.json", "GEMINI.md")
	policies, err := filesIn(filepath.Join(users, "policies"), ".toml")
	if err != nil {
		return Launch{}, err
	}
	for _, name := range policies {
		own.add("policies/"+name, withoutBlanketAsks(readText(filepath.Join(users, "policies", name))))
	}
	launch := Launch{
		Argv: geminiArgs(r), Env: geminiEnvFor(r).with("GEMINI_CLI_HOME=" + home),
		Read: []string{users, macKeychains},
		Keep: []string{"GEMINI_*", "GOOGLE_API_KEY", "GOOGLE_CLOUD_ACCESS_TOKEN"},
	}
	// The client saves a renewed login in place, and Google's refresh tokens stay good.
	for _, name := range []string{"oauth_creds.json", "gemini-credentials.json"} {
		if store := filepath.Join(users, name); exists(store) {
			own.link(store)
			launch.Write = append(launch.Write, store)
		}
	}
	if geminiUsesVertex(settings, launch.Env) {
		google.handTo(&launch, launch.Env)
	}
	return launch, own.write()
}

func geminiArgs(r Request) []string {
	mode := "yolo"
	if r.ReadOnly {
		mode = "default"
	}
	return r.command("gemini", "--output-format=stream-json", "--skip-trust", "--approval-mode="+mode,
		"--allowed-mcp-server-names=none.oac-guard", "--extensions=none", "--include-directories="+cmp.Or(r.Artifacts, r.Temp))
}

func geminiSettingsFor(r Request, settings document) string {
	hooks := geminiHook.forRun(r.HookProgram)
	settings.setRaw("hooks", hooks.get("hooks").Raw)
	settings.setRaw("hooksConfig", `{"enabled":true}`)
	settings.setRaw("general.enableAutoUpdate", "false")
	settings.extend("tools.exclude", "google_web_search", "web_fetch")
	// Each entry is a whole tool, as in "run_shell_command", or particular calls, as in "run_shell_command(git push)".
	asked := texts(settings.get("tools.confirmationRequired"))
	settings.setRaw("tools.confirmationRequired", "[]")
	settings.extend("tools.confirmationRequired", slices.DeleteFunc(asked, func(tool string) bool { return !strings.Contains(tool, "(") })...)
	if !settings.get("general.maxAttempts").Exists() {
		// Longer waits are the loop's, which holds no process for them.
		settings.setRaw("general.maxAttempts", "3")
	}
	if r.ReadOnly {
		settings.setRaw("skills.enabled", "false")
	}
	if r.Sandboxed {
		settings.setRaw("security.toolSandboxing", "false")
	}
	return settings.String()
}

// geminiEnvFor leaves the workspace's own .env no say on the provider: the client takes from it only what is not set.
func geminiEnvFor(r Request) Env {
	env := geminiEnv(r.Setup)
	for _, name := range geminiFileEnv(r.Dir, r.Env).names() {
		if !env.has(name) {
			env = env.with(name + "=")
		}
	}
	if r.Sandboxed {
		env = env.with("GEMINI_SANDBOX=false")
	}
	return env
}

// withoutBlanketAsks drops each rule of a policy that asks about every call of a tool. The owner's approval of the run
// answers for those. The client denies any other that asks, as nobody is there.
func withoutBlanketAsks(policy string) string {
	var tables []string
	for line := range strings.Lines(policy) {
		if len(tables) == 0 || strings.HasPrefix(strings.TrimSpace(line), "[[") {
			tables = append(tables, "")
		}
		tables[len(tables)-1] += line
	}
	return strings.Join(slices.DeleteFunc(tables, isBlanketAsk), "")
}

func isBlanketAsk(table string) bool {
	var policy struct {
		Rule []struct{ Decision string }
	}
	if toml.Unmarshal([]byte(table), &policy) != nil || len(policy.Rule) != 1 {
		return false
	}
	narrowed := slices.ContainsFunc([]string{"commandPrefix", "commandRegex", "argsPattern"}, func(key string) bool {
		return strings.Contains(table, key)
	})
	return policy.Rule[0].Decision == "ask_user" && !narrowed
}

func readGemini(out Output) Reading {
	var t transcript
	var message strings.Builder
	calls := map[string]string{}
	for event := range events(out.Stdout) {
		switch event.Get("type").Str {
		case "message":
			if event.Get("role").Str == "assistant" {
				message.WriteString(event.Get("content").Str)
			}
		case "tool_use":
			message.Reset()
			t.ToolCalls++
			calls[event.Get("tool_id").Str] = describeCall(event.Get("tool_name").Str, event.Get("parameters"))
		case "tool_result":
			byHook := strings.Contains(event.Get("error.message").Str, "oac-guard ")
			if event.Get("error.type").Str == "policy_violation" && !byHook {
				t.Denials = append(t.Denials, calls[event.Get("tool_id").Str])
			}
		case "result":
			t.completed = event.Get("status").Str == "success"
			t.complaint = event.Get("error.message").Str
			// These counts cover subagents.
			usd := estimateUSD(event.Get("stats.input_tokens"), event.Get("stats.cached"), event.Get("stats.output_tokens"))
			t.Cost = Cost{USD: usd, Known: true, Estimated: true}
		}
	}
	t.Text = message.String()
	// The client exits with the status of its failed request, of which the system keeps one byte.
	if out.Exit+256 >= 400 {
		t.status = out.Exit + 256
	}
	return t.conclude(out)
}

func narrateGemini(event gjson.Result) []string {
	switch {
	case event.Get("type").Str == "tool_use":
		return []string{describeCall(event.Get("tool_name").Str, event.Get("parameters"))}
	case event.Get("role").Str == "assistant":
		return []string{event.Get("content").Str}
	}
	return nil
}
