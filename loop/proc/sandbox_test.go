package proc

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
)

func put(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

// sandboxed runs a script in ~/work, where the home folder lies in the folder $SHARED.
func sandboxed(t *testing.T, script string) (spec Spec, home string) {
	if !SandboxWorks() {
		t.Skip("this machine has no sandbox")
	}
	shared := Resolved(t.TempDir())
	home = shared + "/people/me"
	for _, name := range []string{"mine", "work/old", ".ssh/id", ".ssh/known_hosts", ".config/tool/settings", ".config/tool/login"} {
		put(t, filepath.Join(home, name), "kept")
	}
	spec = shell(t, script)
	spec.Dir = home + "/work"
	spec.Temp = t.TempDir()
	spec.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "SHARED=" + shared, fmt.Sprint("TICK=", os.Getpid())}
	spec.Sandbox = &Sandbox{
		Write:  []string{spec.Dir, home + "/allowed"},
		Keep:   []string{home},
		Hidden: []string{home + "/.ssh", home + "/.config/tool/login"},
		Read:   []string{home + "/.ssh/known_hosts"},
	}
	return spec, home
}

var allowedScripts = []string{
	`mkdir -p a/b && echo x > a/b/f && mv a/b/f . && ln f g && ln -s f h && mkfifo p && rm -r a && cat g`,
	`f=$(mktemp "$TMPDIR/XXXXXX") && mv "$f" here`,
	`cat ~/mine ~/.config/tool/settings ~/.ssh/known_hosts > /dev/null && ls ~ && echo x > /dev/stderr`,
	`echo x > ~/allowed/new`,
}

var refusedScripts = []string{
	`echo x > ~/mine`, `echo x > ~/new`, `rm ~/mine`, `mv ~/mine .`, `mkdir ~/project`, `mv "$SHARED/people" "$SHARED/moved"`,
	`ln ~/mine hard && echo x > hard`, `ln -s ~/mine soft && echo x > soft`, `env -i /bin/sh -c "echo x > '$HOME/mine'"`,
	`cat ~/.ssh/id`, `cat ~/.config/tool/login`, `ln ~/.ssh/id hard && cat hard`, `ln -s ~/.ssh soft && cat soft/id`,
	`cat /proc/$TICK/environ`, `cat /proc/$TICK/root$HOME/.ssh/id`,
}

// tryScripts plays all of them in one child, each in a shell of its own.
func tryScripts(t *testing.T, shared bool) {
	spec, home := sandboxed(t, `for script; do /bin/sh -c "$script" >/dev/null 2>&1 && printf '%s\n' "$script"; rm -f hard soft; done`)
	allowed := allowedScripts
	if shared {
		spec.Sandbox.Shared = []string{Getenv(spec.Env, "SHARED")}
	}
	const byName = `mkdir "$SHARED/new" && echo x > "$SHARED/new/file" && cat "$SHARED/new/file"`
	spec.Argv = slices.Concat(spec.Argv, []string{"sh"}, allowed, refusedScripts, []string{byName})
	_, output := run(t, spec)
	if shared && CanFence() {
		allowed = append(slices.Clone(allowed), byName)
	}
	if want := strings.Join(allowed, "\n") + "\n"; output != want || read(home+"/mine") != "kept" {
		t.Errorf("these went through:\n%s", output)
	}
}

func TestSandbox(t *testing.T) {
	t.Parallel()
	tryScripts(t, false)
}

func TestSandboxWithTheHomeFolderInATempFolder(t *testing.T) {
	t.Parallel()
	tryScripts(t, true)
}

func TestProbe(t *testing.T) {
	t.Parallel()
	if err := Probe(); (err == nil) != SandboxWorks() {
		t.Errorf("got %v", err)
	}
	for output, holds := range map[string]bool{
		"wrote-inside\nread-plain\n": true, "wrote-inside\nwrote-outside\nread-plain\n": false,
		"wrote-inside\nread-hidden\nread-plain\n": false, "sandbox-exec: sandbox_apply: Operation not permitted\n": false,
	} {
		if err := judgeProbe(output); (err == nil) != holds {
			t.Errorf("%q: got %v", output, err)
		}
	}
}

// Ubuntu 22.04 has version 1 of Landlock, or 4 with its newer kernel. Debian 12 has 2, and Ubuntu 24.04 has 4.
func TestSandboxOnOtherMachines(t *testing.T) {
	if runtime.GOOS != "linux" || !SandboxWorks() {
		t.Skip("this needs Linux with a sandbox")
	}
	self := copyOfSelf(t)
	for _, abi := range []string{"1", "2", "4"} {
		for _, asUser := range []bool{false, true} {
			t.Run(fmt.Sprint("Landlock ", abi, ", another user: ", asUser), func(t *testing.T) {
				tests := exec.Command(self, "-test.run=^TestSandbox(With.*)?$|^TestProbe$")
				tests.Dir = "/"
				tests.Env = []string{"PATH=/usr/bin:/bin", "OAC_LANDLOCK_ABI=" + abi}
				if asUser && os.Geteuid() != 0 {
					t.Skip("only root can be another user")
				}
				if asUser {
					tests.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 54321, Gid: 54321}}
				}
				if output, err := tests.CombinedOutput(); err != nil {
					t.Errorf("%v\n%s", err, output)
				}
			})
		}
	}
}

// copyOfSelf is the test program, where any user may run it.
func copyOfSelf(t *testing.T) string {
	self, _ := os.Executable()
	file, err := os.CreateTemp("/tmp", "oac-test")
	if err != nil {
		t.Fatal(err)
	}
	_ = file.Close()
	t.Cleanup(func() { _ = os.Remove(file.Name()) })
	if output, err := exec.Command("install", "-m", "755", self, file.Name()).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return file.Name()
}

// On Ubuntu 24.04 an ordinary user is refused every mount. A child of the sandbox is too, so it stands in for one.
func TestWithoutMountsTheTempFolderStaysClosed(t *testing.T) {
	t.Parallel()
	if !strings.HasPrefix(Mechanism(), "Landlock") {
		t.Skip("this needs Landlock")
	}
	self, _ := os.Executable()
	spec := shell(t, "")
	spec.Argv = []string{self, "-test.run=^TestSandboxWithTheHome", "-test.v"}
	spec.Temp = t.TempDir()
	spec.Sandbox = &Sandbox{}
	if result, output := run(t, spec); !result.OK() || !strings.Contains(output, "--- PASS") {
		t.Errorf("got %+v\n%s", result, output)
	}
}

func TestALinkLeftByAnEarlierChildOpensNothing(t *testing.T) {
	t.Parallel()
	spec, home := sandboxed(t, "echo x > ~/mine")
	shared := Resolved(t.TempDir())
	spec.Sandbox.Shared = []string{shared}
	for _, link := range []string{spec.Dir + "/shots", shared + "/check"} {
		if err := os.Symlink(home, link); err != nil {
			t.Fatal(err)
		}
		spec.Sandbox.Write = append(spec.Sandbox.Write, link)
	}
	if result, _ := run(t, spec); result.OK() || read(home+"/mine") != "kept" {
		t.Errorf("got %+v", result)
	}
}

func TestSeatbeltPutsEachExceptionAfterItsRule(t *testing.T) {
	args := seatbeltArgs(rules{
		Shared: []string{"/private/tmp"}, Fenced: []string{"/private/tmp/me"}, Write: []string{`/private/tmp/me/a "b"`},
		Hidden: []string{"/Users/me/.ssh"}, Read: []string{"/Users/me/.ssh/config"},
	})
	got := strings.Replace(strings.Join(args, "\n"), seatbeltDevices+"\n", "", 1)
	const want = `-DP0=/private/tmp
-DP1=/private/tmp/me
-DP2=/private/tmp/me/a "b"
-DP3=/Users/me/.ssh
-DP4=/Users/me/.ssh/config
-p
(version 1)
(allow default)
(deny file-write*)
(allow file-write* (subpath (param "P0")))
(deny file-write* (subpath (param "P1")))
(allow file-write* (subpath (param "P2")))
(deny file-read-data (subpath (param "P3")))
(allow file-read-data (subpath (param "P4")))`
	if got != want {
		t.Errorf("got\n%s", got)
	}
}
