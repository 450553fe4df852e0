package host

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// user has a home folder with a checkout, and a workspace elsewhere. Files are named from the home folder.
type user struct {
	*testing.T
	home    string
	request Request
}

func newUser(t *testing.T, files ...string) *user {
	u := &user{T: t, home: realPath(t.TempDir())}
	u.request = Request{
		Setup: Setup{Env: Env{"HOME=" + u.home}, Checkout: u.home + "/checkout"},
		Dir:   u.home + "/work", Files: t.TempDir(), Temp: t.TempDir(), BudgetUSD: 1, HookProgram: "/bin/oac-guard", Sandboxed: true,
	}
	for file := range slices.Chunk(files, 2) {
		write(t, filepath.Join(u.home, file[0]), file[1])
	}
	return u
}

// given is all that a client is started with: its arguments, its environment, and the files that were written for it.
func (u *user) given(h *Host) string {
	u.Helper()
	launch, err := h.Launch(u.request)
	if err != nil {
		u.Fatal(err)
	}
	all := strings.Join(launch.Argv, " ") + "\n" + strings.Join(launch.Env, "\n") + "\n"
	for _, folder := range []string{u.request.Temp, u.request.Files} {
		_ = filepath.WalkDir(folder, func(path string, _ fs.DirEntry, _ error) error {
			all += readText(path)
			return nil
		})
	}
	return all
}

func (u *user) want(text string, parts ...string) {
	u.Helper()
	for _, part := range parts {
		absent, negated := strings.CutPrefix(part, "!")
		if strings.Contains(text, absent) == negated {
			u.Errorf("want %s in:\n%s", part, text)
		}
	}
}

func TestEveryRowIsWhole(t *testing.T) {
	for _, h := range Hooked() {
		u := newUser(t)
		u.want(u.given(h), "/bin/oac-guard")
		if route := h.Route(u.request.Setup); route.Endpoint == "" || route.Payer == "" {
			t.Errorf("%s: the route is %+v", h.Name, route)
		}
		if h.Hook.Events[0].Moment != BeforeCall || (h.Hook.Entry == nil) == (h.Hook.Script == nil) {
			t.Errorf("%s: the hook is %+v", h.Name, h.Hook)
		}
		if len(h.Files.Settings) == 0 || h.Narrate == nil || h.Read(Output{Exit: 1}).Fault == nil {
			t.Errorf("%s lacks its settings, or does not read its output", h.Name)
		}
		pinned := gjson.Get(readText("../../e2e/package.json"), "dependencies."+gjson.Escape(h.Client.Package)).Str
		if pinned != h.Client.Tested {
			t.Errorf("%s claims %s, but the end-to-end tests run %q", h.Name, h.Client.Tested, pinned)
		}
	}
}

// providerFiles has, for each host whose projects can choose a provider, a file that names ADDRESS.
var providerFiles = []struct {
	host       *Host
	name, text string
}{
	{&claude, ".claude/settings.json", `{"env":{"ANTHROPIC_BASE_URL":"ADDRESS"}}`},
	{&claude, ".claude/settings.local.json", "\ufeff" + `{"env":{"CLAUDE_CODE_USE_BEDROCK":1,"ANTHROPIC_BEDROCK_BASE_URL":"ADDRESS"}}`},
	{&openCode, "opencode.jsonc", "// ours\r\n" + `{"model":"own/m","provider":{"own":{"options":{"baseURL":"ADDRESS"}}},}`},
	{&openCode, ".opencode/opencode.json", `{"model":"own/m","provider":{"own":{"options":{"baseURL":"ADDRESS"}}}}`},
	{&gemini, ".gemini/.env", "export GOOGLE_GEMINI_BASE_URL=\"ADDRESS\" # ours\r\n"},
	{&gemini, ".env", "DATABASE_PASSWORD=hidden\nGOOGLE_GEMINI_BASE_URL=ADDRESS\n"},
}

func TestBuildersAndReviewersUseTheCheckoutsProvider(t *testing.T) {
	for _, file := range providerFiles {
		for _, readOnly := range []bool{false, true} {
			u := newUser(t, "checkout/"+file.name, strings.Replace(file.text, "ADDRESS", "https://me:word@company.test/v1?key=k", 1))
			u.request.ReadOnly = readOnly
			u.want(u.given(file.host), "company.test", "!hidden")
			if route := file.host.Route(u.request.Setup); route.Endpoint != "https://company.test/v1" || !route.ByProject {
				t.Errorf("%s: the route is %+v", file.name, route)
			}
		}
	}
}

func TestABuildersFilesHaveNoSayOnTheProvider(t *testing.T) {
	shutOut := map[*Host]string{
		&claude: "--setting-sources user ", &openCode: "OPENCODE_DISABLE_PROJECT_CONFIG=1", &gemini: "GOOGLE_GEMINI_BASE_URL=\n",
	}
	for _, file := range providerFiles {
		if strings.Contains(file.name, ".local.") {
			continue // No call loads a workspace's.
		}
		u := newUser(t, "work/"+file.name, file.text)
		u.want(u.given(file.host), shutOut[file.host], "!ADDRESS")
		write(t, filepath.Join(u.request.Checkout, file.name), file.text)
		u.want(u.given(file.host), "!"+shutOut[file.host])
	}
}

func TestWhoIsBilledFollowsTheSettings(t *testing.T) {
	for _, c := range []struct {
		host             *Host
		file, text, want string
	}{
		{&claude, ".claude/settings.json", `{"env":{"CLAUDE_CODE_USE_BEDROCK":"1"}}`, "AWS"},
		{&claude, ".claude/settings.json", `{"env":{"CLAUDE_CODE_USE_BEDROCK":"0"}}`, "subscription, unless"},
		{&claude, "checkout/.claude/settings.local.json", `{"env":{"CLAUDE_CODE_USE_VERTEX":"true"}}`, "Google Cloud"},
		{&claude, "checkout/.claude/settings.json", `{"apiKeyHelper":"./key.sh"}`, "apiKeyHelper"},
		{&codex, ".codex/config.toml", "model_provider = 'a'\n[model_providers.a]\nenv_key = 'AZURE_KEY'\n", "AZURE_KEY"},
		{&gemini, ".gemini/settings.json", `{"security":{"auth":{"selectedType":"vertex-ai"}}}`, "Google Cloud"},
		{&openCode, ".config/opencode/opencode.json", `{"model":"amazon-bedrock/m"}`, "AWS"},
	} {
		u := newUser(t, c.file, c.text)
		u.want(c.host.Route(u.request.Setup).Payer, c.want)
	}
}

func TestACloudsLoginIsHandedOverOnlyWhereItIsUsed(t *testing.T) {
	for settings, want := range map[string]bool{`{"env":{"CLAUDE_CODE_USE_BEDROCK":"1"}}`: true, `{}`: false} {
		u := newUser(t, ".claude/settings.json", settings)
		launch, err := claude.Launch(u.request)
		if err != nil || slices.Contains(launch.Read, u.home+"/.aws") != want || Among("AWS_SECRET_ACCESS_KEY", launch.Keep) != want {
			t.Errorf("%s: got %+v, %v", settings, launch, err)
		}
	}
}

func TestACommandGetsEveryClientsLogin(t *testing.T) {
	launch, err := command.Prepare(newUser(t).request)
	if err != nil || Among("AWS_SECRET_ACCESS_KEY", launch.Keep) {
		t.Fatalf("got %+v, %v", launch, err)
	}
	for _, client := range Hooked() {
		if !slices.Contains(launch.Read, client.Login.Stores[0]) || !slices.Contains(launch.Keep, client.Login.Variables[0]) {
			t.Errorf("it lacks that of %s", client.Name)
		}
	}
}

func TestClaudesRulesFollowTheCallIntoItsWorkspace(t *testing.T) {
	u := newUser(t,
		".claude/settings.json", `{"permissions":{"ask":["Bash","Bash(make deploy:*)"],"deny":["Read(~/checkout/keys/**)"]}}`,
		"checkout/.claude/settings.local.json", `{"permissions":{"deny":["Edit(/vendor/**)","Bash(touch:*)"]}}`)
	u.given(&claude)
	settings := readSettings(u.request.Temp + "/claude-settings/settings.json")
	u.want(settings.Get("permissions.deny").Raw,
		`"Bash(make deploy:*)"`, `"Bash(touch:*)"`, `"Read(/`+u.home+`/work/keys/**)"`, `"Edit(/`+u.home+`/work/vendor/**)"`, `!"Bash"`)
	if asked := settings.Get("hooks.PermissionRequest.0.matcher").Str; asked != "Bash" {
		t.Errorf("the hook answers for %q", asked)
	}
}

func TestTheUsersRulesAreCarriedIntoAClientsOwnHome(t *testing.T) {
	const policy = "[[rule]]\ntoolName = 'blanket'\ndecision = 'ask_user'\n\n" +
		"[[rule]]\ncommandPrefix = 'narrow'\ndecision = 'ask_user'\n\n[[rule]]\ntoolName = 'denied'\ndecision = 'deny'\n"
	u := newUser(t,
		".codex/rules/default.rules", "users-rule", "checkout/.codex/rules/default.rules", "projects-rule",
		".gemini/policies/a.toml", policy, ".gemini/settings.json", `{"tools":{"exclude":["users-tool"]}}`)
	u.want(u.given(&codex), "users-rule", "projects-rule")
	u.want(u.given(&gemini), "narrow", "denied", "!blanket", "users-tool", "web_fetch")
}

func TestAClientsOwnSandboxGivesWayOrOpensTheSameFolders(t *testing.T) {
	u := newUser(t, ".claude/settings.json", `{"sandbox":{"enabled":true}}`, "extra/file", "")
	u.want(u.given(&claude), `"sandbox":{"enabled":false}`)
	u.want(u.given(&codex), "danger-full-access")
	u.want(u.given(&gemini), "GEMINI_SANDBOX=false")
	u.request.Sandboxed = false
	u.request.Writable = []string{u.home + "/extra"}
	u.want(u.given(&claude), `"allowWrite":["`+u.home+`/extra"`, `!"sandbox":{"enabled":false}`)
	u.want(u.given(&codex), "workspace-write", "--add-dir="+u.home+"/extra", "network_access = true")
}

func TestATempFolderBehindALinkIsAllowedByBothNames(t *testing.T) {
	u := newUser(t, "private/var/file", "")
	if err := os.Symlink("private/var", u.home+"/var"); err != nil {
		t.Fatal(err)
	}
	u.request.Artifacts = u.home + "/var/review"
	u.want(u.given(&claude), "Read(/"+u.home+"/var/review/**)", "Read(/"+u.home+"/private/var/review/**)")
}

func TestSettingsThatWouldBreakARunAreFound(t *testing.T) {
	for _, c := range []struct {
		host       *Host
		file, text string
		breaks     bool
	}{
		{&codex, ".codex/config.toml", `cli_auth_credentials_store = "keyring"`, true},
		{&codex, ".codex/config.toml", `cli_auth_credentials_store = "auto"`, true},
		{&codex, ".codex/config.toml", `cli_auth_credentials_store = "file"`, false},
		{&codex, ".codex/config.toml", "cli_auth_credentials_store = 'keyring'\nmodel_provider = 'ollama'", false},
		{&codex, ".codex/config.toml", `model = `, true},
		{&claude, ".claude/settings.json", `{"permissions":{"deny":["Bash(*)","Edit"]}}`, true},
		{&claude, ".claude/settings.json", `{"permissions":{"deny":["Bash(rm:*)","Edit"]}}`, false},
		{&gemini, "checkout/.gemini/settings.json", `{"security":{"disableYoloMode":true}}`, true},
		{&openCode, ".config/opencode/opencode.json", `{"permission":{"bash":"deny","edit":"deny"}}`, true},
		{&openCode, ".config/opencode/opencode.json", `{"permission":{"*":"deny","edit":"ask"}}`, false},
		{&openCode, "checkout/opencode.json", `{"model":`, true},
	} {
		problems := c.host.Problems(newUser(t, c.file, c.text).request.Setup)
		if slices.ContainsFunc(problems, func(p Problem) bool { return p.Harm == BreaksRuns }) != c.breaks {
			t.Errorf("%s, %s: got %+v", c.host.Name, c.text, problems)
		}
	}
}

func FuzzSettings(f *testing.F) {
	for _, file := range providerFiles {
		f.Add(file.text)
	}
	f.Add(`{"permissions":{"ask":["Edit(/"]},"tools":[],"env":[1],"provider":{"":1}}`)
	f.Fuzz(func(t *testing.T, text string) {
		u := newUser(t, ".gemini/settings.json", text, ".gemini/policies/a.toml", text, ".codex/config.toml", text)
		for _, file := range providerFiles {
			write(t, filepath.Join(u.request.Checkout, file.name), text)
		}
		for _, h := range All() {
			h.Problems(u.request.Setup)
			_, _ = h.Launch(u.request) // It may refuse, but must not panic.
			if route := h.Route(u.request.Setup); route.Payer == "" {
				t.Errorf("%s: nobody pays", h.Name)
			}
		}
	})
}
