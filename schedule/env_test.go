package schedule

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"oac-guard/state/home"
)

func TestCaptureKeepsSettingsAndNoSecret(t *testing.T) {
	kept := []string{
		"ANTHROPIC_BASE_URL=http://localhost:8080", "ANTHROPIC_MODEL=claude-opus@2030", "CLAUDE_CODE_MAX_OUTPUT_TOKENS=9000",
		"CLAUDE_CODE_SKIP_BEDROCK_AUTH=1", "GIT_AUTHOR_EMAIL=me@localhost", "GOFLAGS=-mod=mod", "GOOGLE_APPLICATION_CREDENTIALS=/dev/null",
		"HOME=/home/me", "LOGNAME=me", "PATH=/opt/node@20/bin:/usr/bin", "USER=me", "XDG_STATE_HOME=/s",
	}
	hostSecrets := []string{
		"ANTHROPIC_API_KEY=x", "ANTHROPIC_CUSTOM_HEADERS=X-Gate: x", "AWS_BEARER_TOKEN_BEDROCK=x", "AWS_SECRET_ACCESS_KEY=/x+slash",
		"CLAUDE_CODE_OAUTH_TOKEN=x", "HTTPS_PROXY=me:x@localhost:3128",
	}
	others := []string{
		"DATABASE_URL=x", "PWD=/x", "SSH_AUTH_SOCK=/x", "CLAUDE_CODE_SESSION_ID=x", "NODE_AUTH_TOKEN=x", "npm_config_//localhost/:_authToken=x",
		"PIP_INDEX_URL=https://x@localhost/simple", "MAVEN_OPTS=-Dpassword=x", "PATH=.:/opt/node@20/bin::bin:/usr/bin:/usr/bin",
	}
	env, withheld := Capture(slices.Concat(kept, hostSecrets, others))
	if diff := cmp.Diff(kept, env); diff != "" {
		t.Error(diff)
	}
	if !slices.EqualFunc(hostSecrets, withheld, func(entry, name string) bool { return strings.HasPrefix(entry, name+"=") }) {
		t.Errorf("withheld %q", withheld)
	}
}

func TestCaptureOutlastsTheShell(t *testing.T) {
	target, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	link := filepath.Join(t.TempDir(), "fnm_multishells")
	must(t, os.Symlink(target, link))
	if env, _ := Capture([]string{"PATH=" + link}); !slices.Contains(env, "PATH="+target) {
		t.Errorf("got %q", env)
	}
}

func TestCaptureAlwaysNamesTheUser(t *testing.T) {
	if env, _ := Capture([]string{"LOGNAME=me"}); !slices.Equal(env, []string{"LOGNAME=me", "USER=me"}) {
		t.Errorf("got %q", env)
	}
}

func writeEnvFile(t *testing.T, text string) {
	newMachine(t)
	must(t, os.MkdirAll(filepath.Dir(home.EnvFile()), 0o700))
	must(t, os.WriteFile(home.EnvFile(), []byte(text), 0o600))
}

func TestEnvFileAsPeopleSaveIt(t *testing.T) {
	for _, text := range []string{
		"A=x#1\nB=y z\n",
		"\ufeff# logins\r\n\r\nexport A='x#1' # it's mine\r\n  B = \"y z\"",
		"A=x#1\t# note\nB=y z  \n\n",
	} {
		writeEnvFile(t, text)
		if env, err := ReadEnvFile(); err != nil || !slices.Equal(env, []string{"A=x#1", "B=y z"}) {
			t.Errorf("%q: got %q, %v", text, env, err)
		}
	}
}

func TestEnvFileErrorsNameTheLineAndNotTheSecret(t *testing.T) {
	for _, line := range []string{"hunter2", "A: hunter2=", `A="hunter2`, "A='hunter2'x", "A=$PATH:hunter2", `A="$(hunter2)"`, "A=~/hunter2"} {
		writeEnvFile(t, "B=1\n"+line)
		if _, err := ReadEnvFile(); err == nil || !strings.Contains(err.Error(), "env:2:") || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v", line, err)
		}
	}
}

func TestEnvFileMustBePrivate(t *testing.T) {
	writeEnvFile(t, "A=1")
	must(t, os.Chmod(home.EnvFile(), 0o640))
	if env, err := ReadEnvFile(); err == nil || env != nil {
		t.Errorf("got %q, %v", env, err)
	}
}

func TestSaveEnvReplacesOnlyItsOwnLines(t *testing.T) {
	writeEnvFile(t, "export A=old\n# mine\nB=1")
	t.Setenv("A", `$new "#`)
	t.Setenv("C", "it's")
	must(t, SaveEnv([]string{"A", "C"}))
	text, err := os.ReadFile(home.EnvFile())
	must(t, err)
	if diff := cmp.Diff("# mine\nB=1\nA='$new \"#'\nC=\"it's\"\n", string(text)); diff != "" {
		t.Error(diff)
	}
	t.Setenv("D", "two\nlines")
	for _, name := range []string{"D", "NOT_SET", "E=hunter2"} {
		if err := SaveEnv([]string{name}); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func FuzzAssignment(f *testing.F) {
	for _, seed := range []string{"x", `it's "$x" # y`, "' #'"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		parseAssignment(value)
		if strings.ContainsRune(value, 0) {
			return
		}
		t.Setenv("A", value)
		if line, err := assignment("A"); err == nil {
			if name, read, _ := parseAssignment(line); name != "A" || read != value {
				t.Fatalf("%q came back as %q", value, read)
			}
		}
	})
}
