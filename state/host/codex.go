package host

import (
	"cmp"
	"encoding/base64"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"
	"github.com/tidwall/gjson"
)

var codex = Host{
	Name:   "codex",
	Title:  "Codex",
	Client: &Client{Package: "@openai/codex", Tested: "0.177.4"},
	Files: Files{
		Folder:   ".codex",
		Own:      codexFolder,
		Settings: []string{".codex/config.toml", ".codex/hooks*", ".codex/rules"},
	},
	Login: Login{
		Stores:    []string{".codex/auth.json"},
		Variables: []string{"CODEX_HOME", "CODEX_API_KEY", "CODEX_CA_CERTIFICATE", "CODEX_*_URL_OVERRIDE", "OPENAI_*"},
		Renewal:   codexRenewal,
	},
	Hook:    &codexHook,
	Route:   codexRoute,
	Examine: examineCodex,
	Launch:  launchCodex,
	Read:    readCodex,
	Narrate: narrateCodex,
}

var codexHook = Hook{
	Events: []Event{{"PreToolUse", BeforeCall}, {"PostToolUse", AfterCall}, {"Stop", Stopping}, {"SessionStart", SessionStart}},
	Tools: []Tool{
		{Name: "Bash", Action: RunShell, Subject: "command", Folder: "workdir"},
		{Name: "apply_patch", Action: ApplyPatch, Subject: "command"},
		{Name: "spawn_agent", Action: Delegate},
	},
	File:         "hooks.json",
	Entry:        func(program string, _ bool) string { return shellEntry(program, "codex", "10") },
	AfterInit:    "Codex skips a hook until you trust it: open /hooks in Codex once.",
	Interruption: func(line gjson.Result) bool { return line.Get("payload.type").Str == "turn_aborted" },
}

func codexFolder(getenv Getenv) string { return getenv.folder("CODEX_HOME", ".codex") }

// codexConfig is the part of the user's config.toml that bears on a run. The client ignores a project's word on the provider.
type codexConfig struct {
	Chosen       codexChoices `toml:"-"`
	Provider     string       `toml:"model_provider"`
	OpenAIURL    string       `toml:"openai_base_url"`
	LoginStore   string       `toml:"cli_auth_credentials_store"`
	Instructions string       `toml:"model_instructions_file"`
	Catalog      string       `toml:"model_catalog_json"`

	Providers map[string]codexProvider `toml:"model_providers"`
	Servers   map[string]codexServer   `toml:"mcp_servers"`
	Sandbox   codexSandbox             `toml:"sandbox_workspace_write"`
	Projects  map[string]struct {
		Trust string `toml:"trust_level"`
	} `toml:"projects"`
}

// codexChoices are what a trusted project may choose.
type codexChoices struct {
	Model  string `toml:"model"`
	Effort string `toml:"model_reasoning_effort"`
}

type codexProvider struct {
	URL             string            `toml:"base_url"`
	KeyVariable     string            `toml:"env_key"`
	HeaderVariables map[string]string `toml:"env_http_headers"`
	UsesLogin       bool              `toml:"requires_openai_auth"`
}

type codexServer struct {
	Enabled bool `toml:"enabled"`
}

type codexSandbox struct {
	Network *bool `toml:"network_access"`
}

func readCodexConfig(setup Setup) (config codexConfig, err error) {
	err = toml.Unmarshal([]byte(readText(filepath.Join(codexFolder(setup.Env.Get), "config.toml"))), &config)
	if config.Projects[setup.Checkout].Trust == "trusted" {
		// The user's own session reports a project's config that cannot be read.
		_ = toml.Unmarshal([]byte(readText(setup.inCheckout(".codex/config.toml"))), &config.Chosen)
	}
	return config, err
}

func (c codexConfig) provider() codexProvider {
	if cmp.Or(c.Provider, "openai") == "openai" {
		return codexProvider{URL: c.OpenAIURL, UsesLogin: true}
	}
	return c.Providers[c.Provider]
}

// usesStoredLogin is false where a variable holds the key, or the provider wants none.
func (c codexConfig) usesStoredLogin(env Env) bool {
	provider := c.provider()
	return provider.UsesLogin && provider.KeyVariable == "" && env.Get("CODEX_API_KEY") == ""
}

func codexLoginFile(env Env) string { return filepath.Join(codexFolder(env.Get), "auth.json") }

func codexRoute(setup Setup) Route {
	config, _ := readCodexConfig(setup) // Examine reports that.
	provider := config.provider()
	route := Route{Endpoint: endpoint(provider.URL, cmp.Or(config.Provider, "OpenAI")), Payer: paidByLogin}
	switch {
	case provider.KeyVariable != "":
		route.Payer = "the API key in " + provider.KeyVariable + ", not a subscription"
	case config.Provider == "amazon-bedrock":
		route.Payer = amazon.payer
	case !provider.UsesLogin:
		route.Payer = "whoever runs the provider " + config.Provider
	case setup.Env.Get("CODEX_API_KEY") != "":
		route.Payer = paidAs(paidByKey, "CODEX_API_KEY")
	}
	return route
}

func examineCodex(setup Setup) []Problem {
	file := filepath.Join(codexFolder(setup.Env.Get), "config.toml")
	config, err := readCodexConfig(setup)
	if err != nil {
		return []Problem{{Topic: "settings", Harm: BreaksRuns, What: file + " cannot be read: " + err.Error(), Fix: "correct it"}}
	}
	// The client looks a keyring's entry up by the path of its home folder, and each call has a new one.
	leftTheFile := config.LoginStore == "auto" && !exists(codexLoginFile(setup.Env))
	if config.usesStoredLogin(setup.Env) && (config.LoginStore == "keyring" || leftTheFile) {
		return []Problem{{
			Topic: "login", Harm: BreaksRuns, What: "Codex keeps its login in the keyring, where a run's calls cannot reach it",
			Fix: `set cli_auth_credentials_store = "file" in ` + file + " and run `codex login`, or set CODEX_API_KEY",
		}}
	}
	return nil
}

// codexProfile is laid over the user's config for one call.
type codexProfile struct {
	Model        string `toml:"model,omitempty"`
	Effort       string `toml:"model_reasoning_effort,omitempty"`
	Instructions string `toml:"model_instructions_file,omitempty"`
	Catalog      string `toml:"model_catalog_json,omitempty"`
	WebSearch    string `toml:"web_search"`
	// ProjectDocBytes is zero for a reviewer, whom the project's AGENTS.md must not instruct.
	ProjectDocBytes *int                   `toml:"project_doc_max_bytes"`
	Features        map[string]bool        `toml:"features"`
	Servers         map[string]codexServer `toml:"mcp_servers"`
	Sandbox         codexSandbox           `toml:"sandbox_workspace_write"`
}

func (c codexConfig) profile(r Request) codexProfile {
	users := codexFolder(r.Env.Get)
	profile := codexProfile{
		Model: c.Chosen.Model, Effort: c.Chosen.Effort, WebSearch: "disabled", Servers: map[string]codexServer{},
		Instructions: fromFolder(users, c.Instructions), Catalog: fromFolder(users, c.Catalog),
		// Apps reach the user's mail and the like. Waiting for the network is the loop's job.
		Features: map[string]bool{"hooks": true, "apps": false, "unbounded_connection_retries": false},
		// oac-guard's own sandbox leaves the network open too.
		Sandbox: codexSandbox{Network: cmp.Or(c.Sandbox.Network, new(true))},
	}
	for name := range c.Servers {
		profile.Servers[name] = codexServer{Enabled: false}
	}
	if r.ReadOnly {
		profile.ProjectDocBytes = new(0)
	}
	return profile
}

// noRenewal is the address of the token server in a call. A client that asks it fails with this in its message.
const noRenewal = "oac-guard:no-renewal"

// launchCodex gives the client a home folder of its own, so that the user's stays closed to it.
func launchCodex(r Request) (Launch, error) {
	config, err := readCodexConfig(r.Setup)
	if err != nil {
		return Launch{}, err
	}
	profile, err := toml.Marshal(config.profile(r))
	if err != nil {
		return Launch{}, err
	}
	users := codexFolder(r.Env.Get)
	own := newFolder{path: codexHomeIn(r.Temp)}
	own.copyFrom(users, "config.toml", ".env", "AGENTS.md", "AGENTS.override.md")
	own.link(codexLoginFile(r.Env))
	own.add("oac-guard.config.toml", string(profile))
	hooks := codexHook.forRun(r.HookProgram)
	own.add("hooks.json", hooks.String())
	for whose, folder := range map[string]string{"user": filepath.Join(users, "rules"), "project": r.inCheckout(".codex/rules")} {
		names, err := filesIn(folder, ".rules")
		if err != nil {
			return Launch{}, err
		}
		for _, name := range names {
			own.add("rules/"+whose+"-"+name, readText(filepath.Join(folder, name)))
		}
	}
	provider := config.provider()
	launch := Launch{
		Argv: codexArgs(r),
		Env:  r.Env.with("CODEX_HOME="+own.path, "CODEX_REFRESH_TOKEN_URL_OVERRIDE="+noRenewal),
		Read: []string{users},
		Keep: append(slices.Collect(maps.Values(provider.HeaderVariables)), "CODEX_*", "OPENAI_*", provider.KeyVariable),
	}
	if config.Provider == "amazon-bedrock" {
		amazon.handTo(&launch, r.Env)
	}
	return launch, own.write()
}

func codexHomeIn(temp string) string { return filepath.Join(temp, "codex") }

func codexArgs(r Request) []string {
	// The hook is the only one in this home, and there is no terminal in which to trust it.
	args := []string{"codex", "exec", "--json", "--skip-git-repo-check", "--profile=oac-guard", "--dangerously-bypass-hook-trust"}
	switch {
	case r.Sandboxed:
		args = append(args, "--sandbox=danger-full-access")
	case r.ReadOnly:
		args = append(args, "--sandbox=read-only")
	default:
		args = append(args, "--sandbox=workspace-write")
		// The client keeps .git read-only unless it is named, and a workspace's is the builder's own.
		for _, folder := range slices.Concat(r.ownFolders(), r.Writable, []string{filepath.Join(r.Dir, ".git")}) {
			if exists(folder) {
				args = append(args, "--add-dir="+folder)
			}
		}
	}
	return r.command(args...)
}

// codexRenewal takes no request to a model. Listing the models waits for the token server, whereas the client's other
// commands give up on it after 20 seconds, with the token spent. Only its own server renews a token that has not run out.
// That ends with its input, which therefore stays open for longer than a token server may take.
func codexRenewal(r Request) *Renewal {
	store := codexLoginFile(r.Env)
	config, _ := readCodexConfig(r.Setup) // Examine reports that.
	if !config.usesStoredLogin(r.Env) || readSettings(store).Get("tokens.refresh_token").Str == "" {
		return nil
	}
	return &Renewal{
		Argv: []string{"codex", "debug", "models"},
		Forced: []string{
			"/bin/sh", "-c", `{ printf '%s\n' "$@"; sleep 120; } | { codex app-server; kill 0; }`, "sh",
			`{"id":1,"method":"initialize","params":{"clientInfo":{"name":"oac-guard","version":"1"}}}`,
			`{"method":"initialized"}`,
			`{"id":2,"method":"account/read","params":{"refreshToken":true}}`,
		},
		Env:    r.Env,
		Done:   func(event gjson.Result) bool { return event.Get("id").Int() == 2 },
		Expiry: func() time.Time { return tokenExpiry(readSettings(store).Get("tokens.access_token").Str) },
	}
}

// tokenExpiry reads a JSON Web Token. It is zero for any other.
func tokenExpiry(token string) time.Time {
	parts := strings.Split(token, ".")
	if len(parts) != 3 {
		return time.Time{}
	}
	claims, err := base64.RawURLEncoding.DecodeString(parts[1])
	expiry := gjson.GetBytes(claims, "exp")
	if err != nil || expiry.Type != gjson.Number {
		return time.Time{}
	}
	return time.Unix(expiry.Int(), 0)
}
