package host

import (
	"cmp"
	_ "embed"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

var openCode = Host{
	Name:   "opencode",
	Title:  "OpenCode",
	Client: &Client{Package: "opencode-ai", Tested: "1.19.5"},
	Files: Files{
		Folder:      ".opencode",
		Own:         openCodeFolder,
		Settings:    []string{"opencode.json", "opencode.jsonc", ".opencode/opencode.json*", ".opencode/plugin", ".opencode/plugins"},
		Standards:   ".opencode/context",
		SharesRoles: true,
	},
	Login: Login{
		Stores:    []string{".local/share/opencode/auth.json"},
		Variables: openCodeVariables,
	},
	Hook: &Hook{
		Events: []Event{{"PreToolUse", BeforeCall}, {"PostToolUse", AfterCall}, {"SessionStart", SessionStart}},
		Tools: []Tool{
			{Name: "bash", Action: RunShell, Subject: "command", Folder: "workdir"},
			{Name: "read", Action: ReadFile, Subject: "filePath"},
			{Name: "grep", Action: ReadFile, Subject: "path", Glob: "include"},
			{Name: "edit", Action: ChangeFile, Subject: "filePath"},
			{Name: "multiedit", Action: ChangeFile, Subject: "filePath"},
			{Name: "write", Action: ReplaceFile, Subject: "filePath"},
			{Name: "apply_patch", Action: ApplyPatch, Subject: "patchText"},
			{Name: "webfetch", Action: Fetch, Subject: "url"},
			{Name: "task", Action: Delegate},
		},
		File:   openCodeHookFile,
		Script: openCodeHook,
		Find:   openCodeRegistrations,
	},
	Route:   openCodeRoute,
	Examine: examineOpenCode,
	Launch:  launchOpenCode,
	Read:    readOpenCode,
	Narrate: narrateOpenCode,
}

var openCodeVariables = []string{
	"OPENCODE_CONFIG*", "OPENCODE_DISABLE_*", "OPENCODE_PERMISSION", "OPENCODE_API_KEY", "OPENCODE_AUTH_CONTENT",
	"ANTHROPIC_*", "OPENAI_*", "GEMINI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY", "OPENROUTER_*",
}

const openCodeHookFile = "plugins/oac-guard.js"

var (
	//go:embed opencode_hook.js
	openCodeHookScript string
	//go:embed opencode_run.js
	openCodeRunScript string
)

func openCodeFolder(getenv Getenv) string {
	return filepath.Join(getenv.folder("XDG_CONFIG_HOME", ".config"), "opencode")
}

// openCodeData holds the client's login and its sessions.
func openCodeData(env Env) string {
	return filepath.Join(Getenv(env.Get).folder("XDG_DATA_HOME", ".local/share"), "opencode")
}

func openCodeHook(program string) string {
	return strings.Replace(openCodeHookScript, "PROGRAM", quote(program), 1)
}

func openCodeRegistrations(setup Setup) (all []Registration) {
	for _, file := range []string{filepath.Join(openCodeFolder(setup.Env.Get), openCodeHookFile), setup.inCheckout(".opencode/" + openCodeHookFile)} {
		if _, rest, found := strings.Cut(readText(file), "const program = "); found {
			program := gjson.Parse(rest).Str
			all = append(all, Registration{Where: "the one in " + file, Command: program, Argv: []string{program, "hook", "--host", "opencode"}})
		}
	}
	return all
}

// openCodeProject is what the project in a folder says of providers and permissions.
func openCodeProject(dir string) (said document) {
	if dir == "" {
		return said
	}
	for _, name := range openCodeProjectFiles {
		for key, value := range readSettings(filepath.Join(dir, name)).ForEach {
			if slices.Contains(openCodeApprovedKeys, key.Str) {
				said.overlay(key.Str, value)
			}
		}
	}
	return said
}

// openCodeProjectFiles and openCodeUserFiles are from the weakest on.
var (
	openCodeProjectFiles = []string{"opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc"}
	openCodeUserFiles    = []string{"config.json", "opencode.json", "opencode.jsonc"}
)

// openCodeApprovedKeys count only as the checkout has them.
var openCodeApprovedKeys = []string{"provider", "model", "small_model", "enabled_providers", "disabled_providers", "permission", "tools"}

// fileReference is as in "{file:./key.txt}", and envReference as in "{env:MY_KEY}".
var (
	fileReference = pattern{text: `\{file:([^}/~][^}]*)\}`}
	envReference  = pattern{text: `\{env:(\w+)\}`}
)

// openCodeOverrides stand over the user's own files: the checkout's word, and then that of the user's variable.
func openCodeOverrides(setup Setup) document {
	overrides := openCodeProject(setup.Checkout)
	checkout := strings.Trim(quote(setup.Checkout), `"`)
	overrides.text = fileReference.regexp().ReplaceAllStringFunc(overrides.text, func(reference string) string {
		return strings.Replace(reference, "{file:", "{file:"+checkout+"/", 1)
	})
	overrides.overlayAll(parseSettings(setup.Env.Get("OPENCODE_CONFIG_CONTENT")))
	return overrides
}

// openCodeSettings are those of the user's own session.
func openCodeSettings(setup Setup) (settings document) {
	for _, name := range openCodeUserFiles {
		settings.overlayAll(readSettings(filepath.Join(openCodeFolder(setup.Env.Get), name)))
	}
	settings.overlayAll(readSettings(setup.Env.Get("OPENCODE_CONFIG")))
	settings.overlayAll(gjson.Parse(openCodeOverrides(setup).text))
	return settings
}

// openCodeProvider is the first part of a model's name, as in "anthropic/claude-sonnet-4-5".
func openCodeProvider(setup Setup, settings document) string {
	provider, _, _ := strings.Cut(cmp.Or(setup.Model, settings.get("model").Str), "/")
	return provider
}

func openCodeCloud(provider string) *cloud {
	switch {
	case provider == "amazon-bedrock":
		return &amazon
	case strings.HasPrefix(provider, "google-vertex"):
		return &google
	case strings.HasPrefix(provider, "azure"):
		return &azure
	}
	return nil
}

// openCodePrefix starts the names of a provider's variables.
func openCodePrefix(provider string) string {
	name, _, _ := strings.Cut(provider, "-")
	return strings.ToUpper(name) + "_"
}

func openCodeRoute(setup Setup) Route {
	settings := openCodeSettings(setup)
	provider := openCodeProvider(setup, settings)
	options := settings.get("provider." + gjson.Escape(provider) + ".options")
	address := envReference.regexp().ReplaceAllStringFunc(options.Get("baseURL").Str, func(reference string) string {
		return setup.Env.Get(envReference.find(reference)[1])
	})
	project := openCodeProject(setup.Checkout)
	route := Route{
		Endpoint:  endpoint(address, cmp.Or(provider, "the provider that you last used")),
		Payer:     paidByLogin,
		ByProject: project.get("provider").Exists() || project.get("model").Exists(),
	}
	keyVariable := openCodePrefix(cmp.Or(provider, "anthropic")) + "API_KEY"
	switch {
	case openCodeCloud(provider) != nil:
		route.Payer = openCodeCloud(provider).payer
	case options.Get("apiKey").Exists():
		route.Payer = "the API key in OpenCode's config, not a subscription"
	case readSettings(filepath.Join(openCodeData(setup.Env), "auth.json")).Get(gjson.Escape(provider)).Exists():
	case setup.Env.Get(keyVariable) != "":
		route.Payer = paidAs(paidByKey, keyVariable)
	}
	return route
}

func examineOpenCode(setup Setup) (problems []Problem) {
	var files []string
	for _, name := range openCodeUserFiles {
		files = append(files, filepath.Join(openCodeFolder(setup.Env.Get), name))
	}
	for _, name := range openCodeProjectFiles {
		files = append(files, setup.inCheckout(name))
	}
	for _, file := range files {
		// The client fills variables in before it parses, so one may stand for a number.
		text := envReference.regexp().ReplaceAllString(strings.TrimSpace(readText(file)), "0")
		if text != "" && !gjson.Valid(parseSettings(text).Raw) {
			problems = append(problems, Problem{Topic: "settings", Harm: BreaksRuns, What: file + " is not valid JSON", Fix: "correct it"})
		}
	}
	settings := openCodeSettings(setup)
	denies := func(tool string) bool {
		rules := settings.get("permission")
		return cmp.Or(rules.Get(tool).Raw, rules.Get(`\*`).Raw) == `"deny"` || rules.Str == "deny"
	}
	if denies("bash") && denies("edit") {
		problems = append(problems, Problem{
			Topic: "permissions", Harm: BreaksRuns, Fix: "narrow its permissions, or use another host",
			What: "OpenCode's deny rules leave a builder no tool to write with",
		})
	}
	return problems
}

func launchOpenCode(r Request) (Launch, error) {
	overrides := openCodeOverrides(r.Setup)
	overrides.overlayAll(gjson.Parse(`{"snapshot":false,"share":"disabled","autoupdate":false}`))
	own := newFolder{path: filepath.Join(r.Files, "opencode")}
	plugins := []string{own.add("run.js", strings.Replace(openCodeRunScript, "TOOLS", quote(openCodeTools(r)), 1))}
	if r.HookProgram != "" {
		plugins = append(plugins, own.add("oac-guard.js", openCodeHook(r.HookProgram)))
	}
	for _, plugin := range plugins {
		overrides.extend("plugin", fileURL(plugin))
	}
	env := r.Env.with("OPENCODE_PURE=0")
	if r.Sandboxed {
		// The sandbox's home has no database yet, and clients that make one side by side lock each other out.
		env = env.with("OPENCODE_DB=" + filepath.Join(r.Temp, "opencode.db"))
	}
	workspace := openCodeProject(r.Dir)
	approved := openCodeProject(r.Checkout)
	switch {
	case r.ReadOnly:
		env = env.with("OPENCODE_DISABLE_PROJECT_CONFIG=1", "OPENCODE_DISABLE_CLAUDE_CODE=1", "OPENCODE_DISABLE_EXTERNAL_SKILLS=1")
	case workspace.text != "" && compact(gjson.Parse(workspace.text)) != compact(gjson.Parse(approved.text)):
		env = env.with("OPENCODE_DISABLE_PROJECT_CONFIG=1")
		overrides.extend("instructions", filepath.Join(r.Dir, "AGENTS.md"))
	}
	launch := Launch{
		Argv: r.command("opencode", "run", "--format=json", "--title=oac-guard", "--dir="+r.Dir),
		Env:  env.with("OPENCODE_CONFIG_CONTENT=" + overrides.String()),
		Read: []string{own.path, openCodeFolder(env.Get)},
		Keep: slices.Clone(openCodeVariables),
	}
	// The client saves a renewed login in place. The rest of its folders are in the sandbox's own home.
	if store := filepath.Join(openCodeData(env), "auth.json"); exists(store) {
		launch.Write = []string{store}
	}
	handOverOpenCodeKeys(&launch, r.Setup)
	return launch, own.write()
}

// handOverOpenCodeKeys lets the client have the variables and files that its providers' settings name.
func handOverOpenCodeKeys(launch *Launch, setup Setup) {
	settings := openCodeSettings(setup)
	providers := settings.get("provider")
	for _, reference := range envReference.regexp().FindAllStringSubmatch(providers.Raw, -1) {
		launch.Keep = append(launch.Keep, reference[1])
	}
	for _, provider := range providers.ForEach {
		launch.Keep = append(launch.Keep, texts(provider.Get("env"))...)
		if file, named := strings.CutPrefix(provider.Get("options.apiKey").Str, "{file:"); named {
			file = strings.Replace(strings.TrimSuffix(file, "}"), "~/", setup.Env.Get("HOME")+"/", 1)
			launch.Read = append(launch.Read, fromFolder(openCodeFolder(setup.Env.Get), file))
		}
	}
	provider := openCodeProvider(setup, settings)
	launch.Keep = append(launch.Keep, openCodePrefix(provider)+"*API_KEY")
	if used := openCodeCloud(provider); used != nil {
		used.handTo(launch, setup.Env)
	}
}

// openCodeTools names the permissions that the agent gets, as far as the user's own rules allow them.
func openCodeTools(r Request) string {
	tools := "read glob grep list external_directory"
	if r.ReadOnly {
		return tools
	}
	tools += " bash edit todowrite skill task"
	if len(r.Web) > 0 {
		tools += " webfetch"
	}
	return tools
}

func readOpenCode(out Output) Reading {
	var t transcript
	for event := range events(out.Stdout) {
		part := event.Get("part")
		switch event.Get("type").Str {
		case "text":
			t.Text = part.Get("text").Str
		case "step_finish":
			t.completed = part.Get("reason").Str == "stop"
			t.Cost.USD += out.statedCost(part.Get("cost")).USD
		case "tool_use", "subagent_tool_use":
			t.ToolCalls++
			if strings.HasPrefix(part.Get("state.error").Str, "The user ") {
				t.Denials = append(t.Denials, describeCall(part.Get("tool").Str, part.Get("state.input")))
			}
		case "subagent_step_finish":
			t.Cost.USD += out.statedCost(part.Get("cost")).USD
		case "error":
			t.completed = false
			t.status = int(event.Get("error.data.statusCode").Int())
			t.complaint = cmp.Or(event.Get("error.data.message").Str, event.Get("error.name").Str)
			if event.Get("error.name").Str == "ProviderAuthError" {
				t.kind = FaultLogin
			}
		case "gave_up":
			t.completed = false
			t.complaint = cmp.Or(event.Get("message").Str, "the request failed")
			if reset := event.Get("reset"); reset.Exists() {
				t.kind = FaultRateLimit
				t.reset = time.UnixMilli(reset.Int())
			}
		}
	}
	t.Cost.Known = t.complaint != ""
	return t.conclude(out)
}

func narrateOpenCode(event gjson.Result) []string {
	part := event.Get("part")
	if tool := part.Get("tool").Str; tool != "" {
		return []string{describeCall(tool, part.Get("state.input"))}
	}
	return []string{part.Get("text").Str}
}

// fileURL does without net/url, which would cost every hook call the start-up of the Markdown library: see package early.
func fileURL(path string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/-._~"
	address := []byte("file://")
	for _, b := range []byte(path) {
		if strings.IndexByte(plain, b) >= 0 {
			address = append(address, b)
		} else {
			address = fmt.Appendf(address, "%%%02X", b)
		}
	}
	return string(address)
}
