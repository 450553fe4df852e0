package host

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// claudeLayer is one file of settings.
type claudeLayer struct {
	file   string
	values gjson.Result
}

func readClaudeLayer(file string) claudeLayer { return claudeLayer{file, readSettings(file)} }

// claudeSettings are those that the user's own session would load.
type claudeSettings struct {
	setup                         Setup
	user, project, local, managed claudeLayer
}

func readClaudeSettings(setup Setup) claudeSettings {
	s := claudeSettings{setup: setup}
	s.user = readClaudeLayer(filepath.Join(claudeFolder(setup.Env.Get), "settings.json"))
	if project := setup.inCheckout(".claude/settings.json"); project != s.user.file {
		s.project = readClaudeLayer(project)
	}
	s.local = readClaudeLayer(setup.inCheckout(".claude/settings.local.json"))
	s.managed = readClaudeLayer(claudeManagedFile())
	return s
}

// layers lists them from the weakest on.
func (s claudeSettings) layers() []claudeLayer {
	return []claudeLayer{s.user, s.project, s.local, s.managed}
}

// get is the value in the strongest layer that has one.
func (s claudeSettings) get(path string) (value gjson.Result) {
	for _, layer := range s.layers() {
		if own := layer.values.Get(path); own.Exists() {
			value = own
		}
	}
	return value
}

// all joins the lists of every layer.
func (s claudeSettings) all(path string) (items []string) {
	for _, layer := range s.layers() {
		items = append(items, texts(layer.values.Get(path))...)
	}
	return items
}

// claudeUnguarding are variables that switch hooks off.
var claudeUnguarding = []string{"CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE", "CLAUDE_CODE_RESTRICTED"}

// claudeHelpers are the settings whose commands log in to a provider, and claudeChoices the others that choose one.
var (
	claudeHelpers = []string{"apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh", "proxyAuthHelper"}
	claudeChoices = []string{"model", "modelOverrides", "forceLoginMethod", "forceLoginOrgUUID"}
)

// providerEnv is the part of the layer's "env" that bears on where requests go.
func (l claudeLayer) providerEnv() (env Env) {
	for name, value := range l.values.Get("env").ForEach {
		env = append(env, name.Str+"="+value.String())
	}
	env = env.only(slices.Concat(claudeVariables, networkVariables)...)
	return env.without(slices.Concat(claudeUnguarding, claudeMomentary, []string{"CLAUDE_CONFIG_DIR", "CLAUDE_CODE_TMPDIR"})...)
}

// projectEnv is what the checkout's own files add.
func (s claudeSettings) projectEnv() Env {
	return s.project.providerEnv().with(s.local.providerEnv()...)
}

// env is the one that the client ends up with: its settings stand over what it was started with.
func (s claudeSettings) env() Env {
	return slices.Concat(s.setup.Env, s.user.providerEnv(), s.projectEnv(), s.managed.providerEnv())
}

// inProject is the checkout's own value of a setting, if it has one.
func (s claudeSettings) inProject(key string) gjson.Result {
	if value := s.local.values.Get(key); value.Exists() {
		return value
	}
	return s.project.values.Get(key)
}

// claudeCloud is a provider other than Anthropic's own API.
type claudeCloud struct {
	name, switchedOnBy, addressVariable string
	cloud                               *cloud
}

var claudeClouds = []claudeCloud{
	{"Amazon Bedrock", "CLAUDE_CODE_USE_BEDROCK", "ANTHROPIC_BEDROCK_BASE_URL", &amazon},
	{"Amazon Bedrock", "CLAUDE_CODE_USE_MANTLE", "ANTHROPIC_BEDROCK_MANTLE_BASE_URL", &amazon},
	{"Claude on AWS", "CLAUDE_CODE_USE_ANTHROPIC_AWS", "ANTHROPIC_AWS_BASE_URL", &amazon},
	{"Vertex AI", "CLAUDE_CODE_USE_VERTEX", "ANTHROPIC_VERTEX_BASE_URL", &google},
	{"Claude on Google Cloud", "CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD", "ANTHROPIC_GOOGLE_CLOUD_BASE_URL", &google},
	{"Microsoft Foundry", "CLAUDE_CODE_USE_FOUNDRY", "ANTHROPIC_FOUNDRY_BASE_URL", &azure},
}

// claudeCloudIn is nil for Anthropic's own API, or a gateway to it.
func claudeCloudIn(env Env) *claudeCloud {
	for i := range claudeClouds {
		if env.isOn(claudeClouds[i].switchedOnBy) {
			return &claudeClouds[i]
		}
	}
	return nil
}

func claudeRoute(setup Setup) Route {
	settings := readClaudeSettings(setup)
	env := settings.env()
	chosen := settings.projectEnv().only("ANTHROPIC_*BASE_URL", "CLAUDE_CODE_USE_*")
	route := Route{Endpoint: endpoint(env.Get("ANTHROPIC_BASE_URL"), "api.anthropic.com"), Payer: settings.payer(), ByProject: len(chosen) > 0}
	if provider := claudeCloudIn(env); provider != nil {
		route.Endpoint = endpoint(env.Get(provider.addressVariable), provider.name)
	}
	return route
}

// payer follows the client's order of credentials.
func (s claudeSettings) payer() string {
	env := s.env()
	if provider := claudeCloudIn(env); provider != nil {
		return paidAs(provider.cloud.payer, provider.switchedOnBy)
	}
	switch {
	case env.Get("ANTHROPIC_AUTH_TOKEN") != "":
		return paidAs("a gateway's token, not a subscription", "ANTHROPIC_AUTH_TOKEN")
	case env.Get("ANTHROPIC_API_KEY") != "":
		return paidAs(paidByKey, "ANTHROPIC_API_KEY")
	case s.get("apiKeyHelper").Str != "":
		return paidAs(paidByKey, "apiKeyHelper")
	case env.Get("CLAUDE_CODE_OAUTH_TOKEN") != "":
		return paidAs("your subscription", "CLAUDE_CODE_OAUTH_TOKEN")
	}
	return paidByLogin
}

// claudeRule is a permission rule, as in "Bash(git push:*)".
type claudeRule struct{ tool, subject string }

func parseClaudeRule(text string) claudeRule {
	tool, subject, _ := strings.Cut(strings.TrimSpace(text), "(")
	return claudeRule{tool, strings.TrimSuffix(subject, ")")}
}

// isBlanket is true of a rule for every call of its tool.
func (r claudeRule) isBlanket() bool {
	return slices.Contains([]string{"", "*", ":*", "**", "**/*", "./**", "./**/*", "/**", "/**/*"}, r.subject)
}

func examineClaude(setup Setup) (problems []Problem) {
	settings := readClaudeSettings(setup)
	for _, layer := range settings.layers() {
		problems = append(problems, layer.problems()...)
	}
	managed := settings.managed.values
	if managed.Get("allowManagedHooksOnly").Bool() {
		problems = append(problems, Problem{
			Topic: "settings", Harm: BreaksSessions, Fix: "ask the machine's administrator to register `oac-guard hook` there",
			What: settings.managed.file + " allows only its own hooks, so no call is guarded",
		})
	}
	if slices.Contains(settings.all("permissions.deny"), "*") || settings.deniesAll("Bash", "Edit") {
		problems = append(problems, Problem{
			Topic: "permissions", Harm: BreaksRuns, Fix: "narrow permissions.deny, or use another host",
			What: "Claude Code's deny rules leave a builder no tool to write with",
		})
	}
	if settings.keepsUsInItsSandbox() {
		problems = append(problems, Problem{
			Topic: "settings", Harm: BreaksSessions, Fix: `add "oac-guard *" to sandbox.excludedCommands`,
			What: "Claude Code's sandbox allows no command outside it, so `oac-guard next` and `submit` fail in a session",
		})
	}
	return append(problems, subagentOverride(settings.env())...)
}

func subagentOverride(env Env) []Problem {
	model := env.Get("CLAUDE_CODE_SUBAGENT_MODEL")
	if model == "" || model == "inherit" {
		return nil
	}
	what := "CLAUDE_CODE_SUBAGENT_MODEL is set, so every subagent uses " + model + ", whatever its tier"
	return []Problem{{Topic: "tiers", What: what, Fix: "unset it"}}
}

func (s claudeSettings) deniesAll(tools ...string) bool {
	for _, text := range s.all("permissions.deny") {
		if rule := parseClaudeRule(text); rule.isBlanket() {
			tools = slices.DeleteFunc(tools, func(tool string) bool { return tool == rule.tool })
		}
	}
	return len(tools) == 0
}

func (s claudeSettings) keepsUsInItsSandbox() bool {
	strict := s.get("sandbox.enabled").Bool() && s.get("sandbox.allowUnsandboxedCommands").Type == gjson.False
	excluded := slices.ContainsFunc(s.all("sandbox.excludedCommands"), func(command string) bool {
		return strings.HasPrefix(command, "oac-guard")
	})
	return strict && !excluded
}

func (l claudeLayer) problems() []Problem {
	text := readText(l.file)
	if flaw := claudeWouldDrop(text); flaw != "" {
		return []Problem{{
			Topic: "settings", Harm: BreaksSessions, Fix: "correct it",
			What: l.file + " " + flaw + ", so Claude Code drops its hooks without a word",
		}}
	}
	if claudeSwitchesOff(text) {
		return []Problem{{
			Topic: "settings", Harm: BreaksSessions, Fix: "take out disableAllHooks, or enable the plugin",
			What: l.file + " switches the hooks or the plugin off",
		}}
	}
	return nil
}

// claudeWouldDrop says what is wrong with settings that the client would not load, as far as its common keys go.
func claudeWouldDrop(settings string) string {
	var typed struct {
		Model, APIKeyHelper, OutputStyle                                 string
		DisableAllHooks, IncludeCoAuthoredBy, EnableAllProjectMcpServers bool
		CleanupPeriodDays                                                float64
		Env, EnabledPlugins, StatusLine, Sandbox                         map[string]json.RawMessage
		Permissions                                                      struct {
			Allow, Deny, Ask, AdditionalDirectories []string
			DefaultMode                             string
		}
		Hooks map[string][]struct {
			Matcher string
			Hooks   []struct {
				Type, Command string
				Args          []string
				Timeout       float64
			}
		}
	}
	err := json.Unmarshal([]byte(cmp.Or(strings.TrimSpace(settings), "{}")), &typed)
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Sprintf("has a value of the wrong type (%s) at %s", mistyped.Value, mistyped.Field)
	}
	if err != nil {
		return "is not valid JSON: " + err.Error()
	}
	return ""
}
