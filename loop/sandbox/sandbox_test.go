package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"oac-guard/loop/proc"
	"oac-guard/state/config"
	"oac-guard/state/home"
	"oac-guard/state/secret"
)

func TestMain(m *testing.M) {
	proc.KeepIfAsked()
	os.Exit(m.Run())
}

// machine is an owner with a home folder, and a checkout in it.
type machine struct {
	t          *testing.T
	root, home string
	env        []string
	settings   config.Sandbox
	run        string
}

// newMachine takes files as paths from the home folder, each followed by its text.
func newMachine(t *testing.T, files ...string) *machine {
	if !proc.SandboxWorks() {
		t.Skip("this machine has no sandbox")
	}
	m := &machine{t: t, root: proc.Resolved(t.TempDir()), settings: config.Defaults().Sandbox, run: "first"}
	m.home = m.root + "/home"
	t.Setenv("HOME", m.home)
	for _, name := range []string{"XDG_STATE_HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"} {
		t.Setenv(name, "")
	}
	m.env = []string{"HOME=" + m.home, "PATH=/usr/bin:/bin", "REAL=" + m.home}
	m.write("project/README", "")
	for i := 0; i < len(files); i += 2 {
		m.write(files[i], files[i+1])
	}
	return m
}

func (m *machine) must(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatal(err)
	}
}

func (m *machine) write(name, text string) {
	m.must(os.MkdirAll(filepath.Dir(filepath.Join(m.home, name)), 0o700))
	m.must(os.WriteFile(filepath.Join(m.home, name), []byte(text), 0o600))
}

func (m *machine) wantFile(name, want string) {
	m.t.Helper()
	if got, _ := os.ReadFile(filepath.Join(m.home, name)); string(got) != want {
		m.t.Errorf("the owner's %s holds %q, not %q", name, got, want)
	}
}

// box is that of a new tick.
func (m *machine) box() *Box {
	checkout := home.Checkout{Root: m.home + "/project"}
	dir := filepath.Join(home.Data(), "runs", m.run, "0")
	return New(m.settings, Place{Checkout: checkout, Dir: dir, Run: m.run, Env: m.env, Survey: SurveyOf(checkout.Root)})
}

func (m *machine) play(box *Box, child Child, script string) (output string, spec proc.Spec) {
	m.t.Helper()
	spec, err := box.Confine(proc.Spec{Argv: []string{"sh", "-ec", script}, Dir: "/", Stdout: m.root + "/output", Timeout: time.Minute}, child)
	m.must(err)
	_, err = proc.Run(m.t.Context(), spec)
	m.must(err)
	printed, err := os.ReadFile(spec.Stdout)
	m.must(err)
	return strings.TrimSpace(string(printed)), spec
}

// want runs a script in a new tick.
func (m *machine) want(side Side, script, want string) {
	m.t.Helper()
	if got, _ := m.play(m.box(), Child{Side: side}, script); got != want {
		m.t.Errorf("%s\nprinted %q, not %q", script, got, want)
	}
}

func TestAToolThatNoTableKnowsFindsItsFilesAndCanAddToThem(t *testing.T) {
	m := newMachine(t, ".toolrc", "a", ".tool/settings", "b", ".tool/db.lock", "held", ".tool/store/ab/old", "c", ".tool/Cache/x", "mine",
		".local/share/other/settings", "d", "data/sample", "e")
	for i := range largestSubfolder + 1 {
		m.write(fmt.Sprint(".tool/versions/1/file", i), "f")
	}
	m.want(Builder, `cd; cat .toolrc .tool/settings .tool/store/ab/old .local/share/other/settings data/sample .tool/versions/1/file0
		mkdir -p .new .cache/new .config/new .local/state/new
		for file in .tool/new .tool/db.lock .tool/store/ab/new .tool/Cache/x .local/share/other/new; do echo theirs >$file; done
		echo ' done'`, "abcdef done")
	m.wantFile(".tool/Cache/x", "mine")
	m.wantFile(".tool/db.lock", "held")
	m.wantFile(".tool/new", "")
	m.want(Builder, `cat ~/.tool/new`, "theirs")
	m.want(Gate, `test ! -e ~/.tool/new; test ! -e ~/.tool/Cache/x; echo apart`, "apart")
}

func TestCachesOutlastTheRunAndSettingsDoNot(t *testing.T) {
	m := newMachine(t)
	m.want(Gate, `echo warm >~/.cache/x; echo planted >~/.toolrc`, "")
	m.run = "second"
	m.want(Gate, `test ! -e ~/.toolrc; echo planted >~/.toolrc; cat ~/.cache/x`, "warm")
	m.must(m.box().Forget(Gate))
	m.want(Gate, `test ! -e ~/.toolrc; cat ~/.cache/x`, "warm")
	m.must(os.RemoveAll(CachesDir()))
	m.want(Gate, `echo cold >~/.cache/x; cat ~/.cache/x`, "cold")
}

func TestTheNextTickMendsLinksAndSeesNewTools(t *testing.T) {
	m := newMachine(t, ".claude/settings.json", "mine", ".gitconfig", "mine", ".config/opencode/opencode.json", "mine")
	m.want(Builder, `cd; rm .claude .gitconfig .config/opencode/opencode.json; mkdir .claude
		for file in .claude/settings.json .gitconfig .config/opencode/opencode.json; do echo theirs >$file; done`, "")
	m.write(".config/late/settings", "late")
	m.want(Builder, `cd; cat .claude/settings.json .gitconfig .config/opencode/opencode.json .config/late/settings`, "mineminemine"+"late")
}

func TestNoLinkThatAChildLeavesLeadsTheMirrorOutside(t *testing.T) {
	m := newMachine(t, ".config/tool/settings", "a", ".npmrc", "_authToken=x\nfund=false", "victim/settings", "mine")
	m.want(Builder, `cd; rm -r .config .npmrc; ln -s $REAL/victim .config; ln -s $REAL/victim/settings .npmrc`, "")
	m.want(Builder, `cat ~/.config/tool/settings ~/.npmrc`, "afund=false")
	m.wantFile("victim/settings", "mine")
	if entries, _ := os.ReadDir(m.home + "/victim"); len(entries) != 1 {
		t.Errorf("the owner's folder holds %v", entries)
	}
}

func TestFoldersThatWereMoved(t *testing.T) {
	m := newMachine(t, "../xdg/tool/settings", "a", "../xdg/gh/hosts.yml", "secret", "../cargo/config.toml", "b", "../any/x", "mine",
		".config/go/env", "", ".mytool/settings", "c", "../mods/x", "mine", ".npmrc", "cache=~/packs\r\n", "packs/x", "mine")
	m.write("../xdg/go/env", "GOMODCACHE="+m.root+"/mods\n")
	m.env = append(m.env, "XDG_CONFIG_HOME="+m.root+"/xdg", "CARGO_HOME="+m.root+"/cargo", "ANY_CACHE_DIR="+m.root+"/any",
		"MYTOOL_HOME="+m.home+"/.mytool")
	m.want(Builder, `cat $XDG_CONFIG_HOME/tool/settings $CARGO_HOME/config.toml $MYTOOL_HOME/settings
		cat $XDG_CONFIG_HOME/gh/hosts.yml $REAL/../xdg/gh/hosts.yml 2>/dev/null || true
		for folder in $CARGO_HOME/registry $ANY_CACHE_DIR $MYTOOL_HOME $GOMODCACHE $npm_config_cache; do
			mkdir -p $folder; echo theirs >$folder/x
		done
		test -n "$GOMODCACHE" -a -n "$npm_config_cache"; echo ' done'`, "abc done")
	for _, file := range []string{"../any/x", "../mods/x", "packs/x"} {
		m.wantFile(file, "mine")
	}
}

func TestCachesStartWarmFromTheOwners(t *testing.T) {
	const zip, index = "go/pkg/mod/cache/download/a/@v/v1.zip", ".cargo/registry/index/a/b"
	m := newMachine(t, "project/api/go.mod", "", "project/Cargo.toml", "", zip, "zip", index, "index", ".m2/repository/a/a.jar", "jar")
	m.want(Builder, `cd; cat `+zip+` `+index+`; test ! -e .m2/repository/a
		echo theirs >`+index+`; (echo theirs >`+zip+`) 2>/dev/null || echo ' refused'`, "zipindex refused")
	m.wantFile(zip, "zip")
	m.wantFile(index, "index")
	m.want(Gate, `cat ~/`+index, "index")

	// What the owner's tool throws away can be fetched again.
	m.must(os.Remove(filepath.Join(m.home, zip)))
	m.run = "second"
	m.want(Builder, `echo fetched >~/`+zip+`; cat ~/`+zip, "fetched")
}

func TestAGrantReachesTheOwnersFolderUntilItIsTakenBack(t *testing.T) {
	m := newMachine(t, ".tool/data/old", "")
	m.settings.Write = []string{"~/.cache/shared", "$HOME/.tool/data", "~/new"}
	const script = `cd; mkdir -p .cache/shared; for folder in .cache/shared .tool/data new; do echo x >$folder/%s; done`
	m.want(Builder, fmt.Sprintf(script, "granted"), "")
	m.settings.Write = []string{"~/new"}
	m.want(Builder, fmt.Sprintf(script, "later"), "")
	for _, folder := range []string{".cache/shared", ".tool/data"} {
		m.wantFile(folder+"/granted", "x\n")
		m.wantFile(folder+"/later", "")
	}
	m.wantFile("new/later", "x\n")
}

func TestSecretsBehindLinksAndVariables(t *testing.T) {
	m := newMachine(t, "dotfiles/ssh/id", "secret", "dotfiles/ssh/known_hosts", "public", "dotfiles/pgp", "secret", ".gnupg/x", "",
		"clusters/prod", "secret", "project/api/.env.local", "secret", "project/secrets/db.yml", "secret", ".claude.json", "secret")
	m.must(os.Symlink("dotfiles/ssh", m.home+"/.ssh"))
	m.must(os.Symlink("../dotfiles/pgp", m.home+"/.gnupg/secring"))
	m.env = append(m.env, "KUBECONFIG=/nowhere:"+m.home+"/clusters/prod", "AZURE_CONFIG_DIR="+m.home)
	const script = `cd; cat dotfiles/ssh/* dotfiles/pgp clusters/prod project/api/.env.local project/secrets/* $REAL/.claude.json 2>/dev/null`
	m.want(Gate, script, "public")

	m.settings.Read = []string{"~/.ssh/id"}
	m.want(Gate, `cat ~/.ssh/id`, "secret")
}

func TestSettingsLoseTheirSecretsAndStillWork(t *testing.T) {
	m := newMachine(t,
		".profile", "export EDITOR=ed\nif true; then\n  export FORGE_TOKEN='a'\nfi\nexport MODEL_KEY=b\n",
		".gitconfig", "[user]\nname = Me\nemail = me@localhost\n[commit]\n\tgpgSign = true\n[url \"https://a@localhost/\"]\ninsteadOf = x:\n")
	const script = `. ~/.profile; echo $EDITOR $FORGE_TOKEN $MODEL_KEY; cd; git init -q new; git -C new commit -qm first --allow-empty
		cat $REAL/.profile $REAL/.gitconfig 2>/dev/null || grep url .gitconfig`
	child := Child{Side: Builder, Login: secret.Grant{Variables: []string{"MODEL_KEY"}}}
	if got, _ := m.play(m.box(), child, script); got != "ed b\n[url \"https://localhost/\"]" {
		t.Errorf("got %q", got)
	}
}

func TestNoGrantToReadHandsOverTheKey(t *testing.T) {
	m := newMachine(t, ".local/state/oac-guard/key", "key", ".aws/credentials", "aws")
	m.settings.Read = []string{"~"}
	m.want(Gate, `cat ~/.aws/credentials $REAL/.local/state/oac-guard/key 2>/dev/null`, "aws")
}

func TestWhoGetsWhichVariable(t *testing.T) {
	m := newMachine(t, "project/.npmrc", "//localhost/:_authToken=${FORGE_TOKEN}")
	m.env = append(m.env, "FORGE_TOKEN=a", "NPM_TOKEN=b", "MODEL_KEY=c", "MY_TOKEN=d", "OTHER_TOKEN=e", "HTTPS_PROXY=me:f@localhost",
		"GIT_CONFIG_VALUE_0=Authorization: Basic abcdefgh")
	m.settings.Env = []string{"MY_*"}
	box := m.box()
	for want, child := range map[string]Child{
		"dme:f@localhost":   {Side: Gate},
		"abdme:f@localhost": {Side: Gate, Setup: true},
		"cdme:f@localhost":  {Side: Builder, Login: secret.Grant{Variables: []string{"MODEL_*"}}},
	} {
		const script = `echo $FORGE_TOKEN$NPM_TOKEN$MODEL_KEY$MY_TOKEN$OTHER_TOKEN$HTTPS_PROXY${GIT_CONFIG_VALUE_0-missing}`
		if got, _ := m.play(box, child, script); got != want {
			t.Errorf("%+v got %q", child, got)
		}
	}
}

func TestTheTempFolderIsOpenByName(t *testing.T) {
	m := newMachine(t)
	name := fmt.Sprint("/tmp/oac-by-name-", os.Getpid())
	got, _ := m.play(m.box(), Child{Side: Gate}, `mkdir `+name+`; echo x >`+name+`/x; cat `+name+`/x; rm -r `+name)
	mustBeClosed := proc.Holds("/tmp", m.home) && !proc.CanFence()
	if (got == "x") == mustBeClosed {
		t.Errorf("got %q", got)
	}
}

func TestRefused(t *testing.T) {
	m := newMachine(t, "script", "", ".aws/credentials", "", "my tool/old", "")
	m.must(os.Chmod(m.home+"/script", 0o700))
	m.settings.Write = []string{"~/work"}
	box := m.box()
	_, spec := m.play(box, Child{Side: Gate}, "true")
	for output, want := range map[string]string{
		"open ~/.toolrc: permission denied":                                         `write = ["~/.toolrc"]`,
		"sh: 1: cannot create ~/my tool/a b: Permission denied":                     `write = ["~/my tool"]`,
		"bash: line 1: ~/my tool/a: Read-only file system":                          `write = ["~/my tool"]`,
		"touch: OWN/my tool/a: Operation not permitted":                             `write = ["~/my tool"]`,
		"failed to create `~/t/a`\n\nCaused by:\n  Permission denied (os error 13)": `write = ["~/t"]`,
		"cat: ~/.aws/credentials: Permission denied":                                `read = ["~/.aws/credentials"]`,
		"open ~/.local/state/oac-guard/key: permission denied":                      "oac-guard's own",
		"open ~/work/locked: permission denied":                                     "",
		"sh: 1: ~/script: Permission denied":                                        "",
		"git@example.test: Permission denied (publickey).":                          "",
		"open ~/missing: no such file or directory":                                 "",
	} {
		printed := strings.NewReplacer("~", m.home, "OWN", proc.Getenv(spec.Env, "HOME")).Replace(output)
		got := strings.ReplaceAll(box.Refused([]byte(printed), spec).String(), m.home, "~")
		if !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("%q: got %q, want %q", output, got, want)
		}
	}
}
