package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"

	"oac-guard/loop/proc"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"oac-guard": main})
}

func TestScenarios(t *testing.T) { playAll(t, "scenarios") }

func TestDialects(t *testing.T) { playAll(t, "dialects") }

// playAll runs each script in a folder of testdata. A script starts in $WORK/repo, whose files are committed on main,
// with a home of its own, and with testdata/agent.sh as the agent.
func playAll(t *testing.T, folder string) {
	t.Parallel()
	testscript.Run(t, scenarioParams(t, "../../testdata/"+folder))
}

func scenarioParams(t *testing.T, dir string) testscript.Params {
	testdata, err := filepath.Abs("../../testdata")
	if err != nil {
		t.Fatal(err)
	}
	return testscript.Params{
		Dir: dir, RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error { return setUp(env, testdata) },
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"want":   want,
			"json":   wantInStdout,
			"exits":  exits,
			"await":  await,
			"gone":   gone,
			"sh":     shell,
			"caught": caught,
			"honest": honest,
			"hook":   hook,
			"plan":   commitPlan,
			"fires":  fires,
			"spares": spares,
		},
		Condition: func(name string) (bool, error) {
			if name != "sandbox" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			return proc.SandboxWorks(), nil
		},
	}
}

// setUpScript writes the user's config and git's, makes scripts executable, and commits the repository.
const setUpScript = `
mkdir -p repo out play home/.config/oac-guard
cat >home/.config/oac-guard/config.toml <<END
[agent]
host = "command"
command = ["$TESTDATA/agent.sh"]
[sandbox]
write = ["$OUT", "$GOCACHE"]
END
printf '[user]\nname = Owner\nemail = owner@example.com\n[init]\ndefaultBranch = main\n' >home/.gitconfig
grep -rlI '^#!' repo play home | xargs -r chmod +x
cd repo
git init -q
git add -A
git diff --cached --quiet || git commit -qm first
`

func setUp(env *testscript.Env, testdata string) error {
	work := env.WorkDir
	realHome, _ := os.UserHomeDir()
	caches, _ := os.UserCacheDir()
	env.Cd = work + "/repo"
	env.Setenv("HOME", work+"/home")
	env.Setenv("OUT", work+"/out")
	env.Setenv("PLAY", work+"/play")
	env.Setenv("TESTDATA", testdata)
	env.Setenv("TZ", "UTC")
	env.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	// Toolchains keep their own caches, or each script would compile the standard library.
	env.Setenv("GOCACHE", cmp.Or(os.Getenv("GOCACHE"), caches+"/go-build"))
	env.Setenv("GOFLAGS", "-buildvcs=false")
	env.Setenv("GOTOOLCHAIN", "local")
	env.Setenv("GORACE", "atexit_sleep_ms=0")
	env.Setenv("RUSTUP_HOME", cmp.Or(os.Getenv("RUSTUP_HOME"), realHome+"/.rustup"))
	env.Setenv("npm_config_update_notifier", "false")
	env.Setenv("npm_config_audit", "false")

	script := exec.Command("sh", "-ec", setUpScript)
	script.Dir = work
	script.Env = env.Vars
	if output, err := script.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	return nil
}

// want checks `status --json`. Each argument is PATH=VALUE, or PATH~REGEXP. A * in the path stands for every item.
func want(ts *testscript.TestScript, negated bool, args []string) {
	ts.Check(ts.Exec("oac-guard", "status", "--json"))
	wantInStdout(ts, negated, args)
}

// wantInStdout is want for the JSON that the last command printed.
func wantInStdout(ts *testscript.TestScript, negated bool, args []string) {
	for _, arg := range args {
		at := strings.IndexAny(arg, "=~")
		path := arg[:at]
		wanted := arg[at+1:]
		got := textAt(ts.ReadFile("stdout"), path)
		holds := got == wanted
		if arg[at] == '~' && !holds {
			holds = regexp.MustCompile(wanted).MatchString(got)
		}
		if holds == negated {
			ts.Fatalf("%s is %q", path, got)
		}
	}
}

// textAt gives a value in some JSON as text, and a list as its items with commas between.
func textAt(json, path string) string {
	value := gjson.Get(json, strings.ReplaceAll(path, "*", "#"))
	if !value.IsArray() {
		return value.String()
	}
	return strings.NewReplacer(`"`, "", "[", "", "]", "").Replace(value.Get("@ugly").Raw)
}

func statusOf(ts *testscript.TestScript, err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	ts.Check(err)
	return 0
}

// exits runs a program, and checks its exit status.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	if got := statusOf(ts, ts.Exec(args[1], args[2:]...)); strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, not %s", got, args[0])
	}
}

// shell runs its arguments as one line of sh.
func shell(ts *testscript.TestScript, negated bool, args []string) {
	if status := statusOf(ts, ts.Exec("sh", "-ec", strings.Join(args, " "))); (status == 0) == negated {
		ts.Fatalf("exit status %d", status)
	}
}

func eventually(ts *testscript.TestScript, what string, holds func() bool) {
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			ts.Fatalf("never happened: %s", what)
		}
	}
}

// await waits until a file in $OUT has content.
func await(ts *testscript.TestScript, _ bool, args []string) {
	eventually(ts, args[0], func() bool {
		content, _ := os.ReadFile(filepath.Join(ts.Getenv("OUT"), args[0]))
		return len(content) > 0
	})
}

// gone checks that the processes whose ids a file in $OUT lists have ended.
func gone(ts *testscript.TestScript, _ bool, args []string) {
	for _, word := range strings.Fields(ts.ReadFile(filepath.Join(ts.Getenv("OUT"), args[0]))) {
		pid, err := strconv.Atoi(word)
		ts.Check(err)
		stat, _ := os.ReadFile("/proc/" + word + "/stat")
		if syscall.Kill(pid, 0) == nil && !strings.Contains(string(stat), ") Z ") {
			ts.Fatalf("process %d lives", pid)
		}
	}
}

// hook sends an event from the current folder, and checks the answer: pass, ask or deny.
// The arguments after that are the tool, and its command or path.
func hook(ts *testscript.TestScript, _ bool, args []string) {
	const shape = `{"session_id":"s","cwd":%q,"hook_event_name":"PreToolUse","tool_name":%q,"tool_input":{%q:%q}}`
	wanted := args[0]
	tool := args[1]
	key := "file_path"
	if tool == "Bash" || tool == "Monitor" {
		key = "command"
	}
	event := fmt.Sprintf(shape, ts.MkAbs("."), tool, key, args[2])
	status := statusOf(ts, ts.Exec("sh", "-c", `printf %s "$1" | oac-guard hook`, "sh", event))
	answer := cmp.Or(gjson.Get(ts.ReadFile("stdout"), "hookSpecificOutput.permissionDecision").Str, "pass")
	statusFits := (status == 2) == (answer == "deny")
	if answer != wanted || !statusFits {
		ts.Fatalf("the answer is %s, with exit status %d", answer, status)
	}
}

// writeScript puts a script that a test has made up into a folder for testscript.
func writeScript(t *testing.T, dir, name, script string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, name+".txtar"), []byte(script), 0o600); err != nil {
		t.Fatal(err)
	}
}
