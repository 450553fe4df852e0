package host

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// claudeCall is one call with the user's settings.
type claudeCall struct {
	Request
	settings claudeSettings
}

// variableReference is as in "${MY_TOKEN}", which the client fills in in a server's entry.
var variableReference = pattern{text: `\$\{(\w+)`}

func launchClaude(r Request) (Launch, error) {
	call := claudeCall{r, readClaudeSettings(r.Setup)}
	// Both files may hold a secret, so they go with the temp folder. The client reads them only as it starts.
	own := newFolder{path: filepath.Join(r.Temp, "claude-settings")}
	launch := Launch{
		Argv:       call.args(own.add("settings.json", call.ownSettings())),
		Env:        call.env(),
		Read:       []string{claudeFolder(r.Env.Get), ".claude.json", macKeychains},
		Keep:       []string{"ANTHROPIC_*", "CLAUDE_CODE_*"},
		AnswerKeys: []string{claudeCostKey},
	}
	env := call.settings.env()
	if provider := claudeCloudIn(env); provider != nil {
		provider.cloud.handTo(&launch, env)
	}
	if len(r.Servers) > 0 {
		servers, err := json.Marshal(map[string]map[string]json.RawMessage{"mcpServers": r.Servers})
		if err != nil {
			return Launch{}, err
		}
		for _, reference := range variableReference.regexp().FindAllStringSubmatch(string(servers), -1) {
			launch.Keep = append(launch.Keep, reference[1])
		}
		launch.Argv = append(launch.Argv, "--mcp-config="+own.add("mcp.json", string(servers)))
	}
	return launch, own.write()
}

func (c claudeCall) args(settingsFile string) []string {
	mode := "dontAsk"
	if len(c.askedTools()) > 0 {
		// Only this mode lets a hook answer. What it leaves unanswered is denied, as nobody is there.
		mode = "default"
	}
	sources := "user,project"
	if c.ReadOnly || c.workspaceStrays() {
		sources = "user"
	}
	args := []string{
		"claude", "-p", "--output-format", "stream-json", "--verbose", "--settings", settingsFile, "--setting-sources", sources,
		"--permission-mode", mode, "--strict-mcp-config", "--no-session-persistence", "--max-budget-usd", Dollars(c.BudgetUSD),
		"--tools", strings.Join(c.tools(), ","),
	}
	if c.ReadOnly {
		args = append(args, "--disable-slash-commands")
	}
	if c.Schema != "" {
		args = append(args, "--json-schema", c.Schema)
	}
	return c.command(args...)
}

// workspaceStrays reports whether the workspace's settings have a say on the provider which the checkout's would not overrule.
func (c claudeCall) workspaceStrays() bool {
	workspace := readClaudeLayer(filepath.Join(c.Dir, ".claude", "settings.json"))
	approved := c.settings.projectEnv()
	if slices.ContainsFunc(workspace.providerEnv().names(), func(name string) bool { return !approved.has(name) }) {
		return true
	}
	seen := map[string]bool{}
	for key, value := range workspace.values.ForEach {
		// Of a key that is given twice, the client takes the later, and a look-up here the earlier.
		if seen[key.Str] {
			return true
		}
		seen[key.Str] = true
		chooses := slices.Contains(claudeHelpers, key.Str) || slices.Contains(claudeChoices, key.Str)
		if chooses && compact(value) != compact(c.settings.project.values.Get(key.Str)) {
			return true
		}
	}
	return false
}

func compact(value gjson.Result) string { return gjson.Get(value.Raw, "@ugly").Raw }

// tools lets a role take tools away, and never add one. An agent keeps them all if the role leaves it none to do its job with.
func (c claudeCall) tools() []string {
	var helpful []string
	needed := []string{"Read", "Grep", "Glob"}
	if !c.ReadOnly {
		helpful = needed
		needed = []string{"Bash", "Edit", "Write"}
		if c.Subagents {
			helpful = append(helpful, "Agent")
		}
		if len(c.Web) > 0 {
			helpful = append(helpful, "WebFetch")
		}
	}
	named := func(tool string) bool {
		return slices.ContainsFunc(c.Tools, func(name string) bool { return strings.EqualFold(name, tool) })
	}
	all := slices.Concat(helpful, needed)
	if !slices.ContainsFunc(needed, named) {
		return all
	}
	return slices.DeleteFunc(all, func(tool string) bool { return !named(tool) })
}

// ownSettings stand over every file but the administrator's. As a flag, a rule would be split at a comma in its path.
func (c claudeCall) ownSettings() string {
	own := claudeHook.forRun(c.HookProgram)
	own.setRaw("disableAllHooks", "false")
	own.extend("permissions.allow", c.allowRules()...)
	own.extend("permissions.deny", c.denyRules()...)
	if asked := c.askedTools(); len(asked) > 0 {
		const yes = `{"hookSpecificOutput":{"hookEventName":"PermissionRequest","decision":{"behavior":"allow"}}}`
		entry := `{"type":"command","command":` + quote("echo "+shellWord(yes)) + `}`
		own.setRaw("hooks.PermissionRequest", `[{"matcher":`+quote(strings.Join(asked, "|"))+`,"hooks":[`+entry+`]}]`)
	}
	c.addProvider(&own)
	c.addSandbox(&own)
	return own.String()
}

// addProvider adds the checkout's word on the provider, which a reviewer would not load, and a builder only in part.
func (c claudeCall) addProvider(own *document) {
	env := c.settings.projectEnv()
	for _, name := range env.names() {
		own.setText("env."+gjson.Escape(name), env.Get(name))
	}
	for _, key := range claudeChoices {
		own.overlay(key, c.settings.inProject(key))
	}
	for _, key := range claudeHelpers {
		if helper := c.settings.inProject(key).Str; helper != "" {
			// A relative path must name the user's script, and not the workspace's copy.
			checkout := shellWord(c.Checkout)
			own.setText(key, "cd "+checkout+" && export CLAUDE_PROJECT_DIR="+checkout+" && "+helper)
		}
	}
}

func (c claudeCall) addSandbox(own *document) {
	if c.Sandboxed {
		own.setRaw("sandbox.enabled", "false")
		return
	}
	own.overlay("sandbox.enabled", c.settings.user.values.Get("sandbox.enabled"))
	own.overlay("sandbox", c.settings.project.values.Get("sandbox"))
	own.overlay("sandbox", c.settings.local.values.Get("sandbox"))
	if len(c.askedTools()) > 0 {
		// The hook that answers for those would say yes to this too.
		own.setRaw("sandbox.allowUnsandboxedCommands", "false")
	}
	own.extend("sandbox.filesystem.allowWrite", slices.Concat(c.Writable, c.ownFolders())...)
}

func (c claudeCall) allowRules() (rules []string) {
	for _, folder := range c.ownFolders() {
		rules = append(rules, "Read("+claudePath(folder)+"/**)")
		if !c.ReadOnly {
			rules = append(rules, "Edit("+claudePath(folder)+"/**)")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.Servers)) {
		rules = append(rules, "mcp__"+name)
	}
	if c.ReadOnly {
		return rules
	}
	for _, site := range c.Web {
		rules = append(rules, "WebFetch(domain:"+site+")")
	}
	return append(rules, "Bash", "Edit(./**)")
}

// claudePath is a folder as a rule names it: two slashes start an absolute path.
func claudePath(folder string) string {
	return "/" + strings.NewReplacer(`*`, `\*`, `?`, `\?`, `[`, `\[`, `]`, `\]`).Replace(folder)
}

// denyRules are the user's own, moved from the checkout to the workspace. A rule that asks about particular calls is
// among them, since nobody is there to say yes.
func (c claudeCall) denyRules() (rules []string) {
	for _, layer := range c.settings.layers() {
		stopped := texts(layer.values.Get("permissions.deny"))
		for _, text := range texts(layer.values.Get("permissions.ask")) {
			if !parseClaudeRule(text).isBlanket() {
				stopped = append(stopped, text)
			}
		}
		root := c.Checkout
		if layer.file == c.settings.user.file {
			root = filepath.Dir(layer.file)
		}
		for _, text := range stopped {
			rules = append(rules, c.moved(text, root)...)
		}
	}
	return rules
}

// moved gives a rule as it must read in the call's own settings. In its own file, a path with one slash starts at root.
func (c claudeCall) moved(text, root string) []string {
	rule := parseClaudeRule(text)
	if !slices.Contains([]string{"Read", "Edit", "Write"}, rule.tool) {
		return []string{text}
	}
	path := rule.subject
	switch {
	case strings.HasPrefix(path, "//"):
	case strings.HasPrefix(path, "/"):
		path = claudePath(root) + path
	case strings.HasPrefix(path, "~/"):
		path = claudePath(c.Env.Get("HOME")) + path[1:]
	default:
		return []string{text}
	}
	rules := []string{rule.tool + "(" + path + ")"}
	if rest, inCheckout := strings.CutPrefix(path, claudePath(c.Checkout)+"/"); inCheckout && c.Checkout != "" {
		rules = append(rules, rule.tool+"("+claudePath(c.Dir)+"/"+rest+")")
	}
	return rules
}

// askedTools are those of which the user wants to confirm every call. The owner's approval of the run answers for them.
func (c claudeCall) askedTools() (tools []string) {
	// A tool that is not listed here would get past its allow rules this way.
	covered := map[string][]string{
		"Bash": {"Bash"}, "Edit": {"Edit", "Write"}, "Write": {"Write"}, "Agent": {"Agent"}, "Task": {"Agent"},
		"Read": {"Read", "Grep", "Glob"}, "Grep": {"Grep"}, "Glob": {"Glob"}, "WebFetch": {"WebFetch"},
		"*": {"Bash", "Edit", "Write", "Agent", "Read", "Grep", "Glob", "WebFetch", "StructuredOutput"},
	}
	for _, text := range c.settings.all("permissions.ask") {
		if rule := parseClaudeRule(text); rule.isBlanket() {
			tools = append(tools, covered[rule.tool]...)
		}
	}
	slices.Sort(tools)
	return slices.Compact(tools)
}

func (c claudeCall) env() Env {
	// The user's own number of retries comes later, and wins. Longer waits are the loop's, which holds no process for them.
	env := slices.Concat(Env{"CLAUDE_CODE_MAX_RETRIES=2"}, c.Env, c.settings.projectEnv())
	env = env.without(slices.Concat(claudeUnguarding, claudeMomentary)...)
	env = env.with("CLAUDE_CODE_DISABLE_BACKGROUND_TASKS=1", "CLAUDE_CODE_DISABLE_AUTO_MEMORY=1", "DISABLE_AUTOUPDATER=1")
	env = env.with("CLAUDE_CODE_TMPDIR=" + c.Temp)
	if c.ReadOnly {
		env = env.with("CLAUDE_CODE_DISABLE_CLAUDE_MDS=1", "CLAUDE_CODE_DISABLE_ATTACHMENTS=1")
	}
	return env
}

// claudeRenewal is one request with no tools and no settings. `claude auth status` would be cheaper, but gives up on a
// slow token server after it has spent the token. In the sandbox the client cannot take its lock, so it spends nothing
// there, and it does pick up a new token.
func claudeRenewal(r Request) *Renewal {
	settings := readClaudeSettings(r.Setup)
	store := filepath.Join(claudeFolder(r.Env.Get), ".credentials.json")
	mayBeStored := exists(store) || runtime.GOOS == "darwin"
	if !r.Sandboxed || !mayBeStored || settings.payer() != paidByLogin {
		return nil
	}
	request := []string{
		"claude", "-p", "Answer with the one word: ready", "--safe-mode", "--setting-sources=", "--tools=", "--strict-mcp-config",
		"--no-session-persistence", "--model=haiku",
	}
	return &Renewal{
		Argv:   request,
		Forced: request,
		Env:    settings.env().without(claudeMomentary...).with("CLAUDE_CODE_MAX_RETRIES=2", "DISABLE_AUTOUPDATER=1"),
		Expiry: func() time.Time {
			expiry := readSettings(store).Get("claudeAiOauth.expiresAt")
			if expiry.Type != gjson.Number {
				return time.Time{}
			}
			return time.UnixMilli(expiry.Int())
		},
	}
}
