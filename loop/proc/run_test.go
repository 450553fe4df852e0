package proc

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gofrs/flock"
)

// roleVariable makes the test binary play a part in a folder: a tick, or a program that asks whether it is below one.
const roleVariable = "PROC_TEST_ROLE"

func TestMain(m *testing.M) {
	KeepIfAsked()
	switch os.Getenv(roleVariable) {
	case "tick":
		playTick(os.Args[1], os.Args[2])
	case "below":
		fmt.Print(Below(os.Args[1]))
	default:
		os.Exit(m.Run())
	}
}

func playTick(dir, script string) {
	lock, err := os.Create(filepath.Join(dir, "lock"))
	if err == nil {
		err = syscall.Flock(int(lock.Fd()), syscall.LOCK_EX)
	}
	if err == nil {
		// While the tick is awake, it is for the tick to act on the deadline.
		owner := Owner{Run: dir, Lock: lock, Deadline: time.Now()}
		_, err = Run(context.Background(), Spec{Argv: []string{"sh", "-c", script}, Dir: dir, Owner: owner})
	}
	if err != nil {
		panic(err)
	}
}

func shell(t *testing.T, script string) Spec {
	dir := t.TempDir()
	return Spec{
		Argv: []string{"sh", "-c", script}, Dir: dir, Stdout: filepath.Join(t.TempDir(), "stdout"),
		Timeout: time.Minute, Owner: Owner{Run: dir},
	}
}

func run(t *testing.T, spec Spec) (Result, string) {
	t.Helper()
	result, err := Run(t.Context(), spec)
	if err != nil {
		t.Fatal(err)
	}
	return result, read(spec.Stdout)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(path string) string {
	content, _ := os.ReadFile(path)
	return string(content)
}

func need(t *testing.T, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			t.Skipf("%s is not installed", program)
		}
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("never happened: " + what)
		}
	}
}

// brood starts five processes that each get away in another way, and notes their pids and its own.
const brood = `stay='echo $$ >> pids; exec sleep 300'
echo $$ > pids
sh -c "$stay" &
nohup sh -c "$stay" >/dev/null 2>&1 &
setsid sh -c "$stay" &
(setsid env -i PATH="$PATH" sh -c "$stay" &)
setsid sh -c "trap '' INT TERM HUP; $stay" &
until [ "$(wc -l < pids)" -eq 6 ]; do sleep 0.01; done
echo $PPID > keeper.new; mv keeper.new keeper
`

func awaitKeeper(t *testing.T, dir string) (pid int) {
	eventually(t, "the brood started", func() bool {
		pid, _ = strconv.Atoi(strings.TrimSpace(read(filepath.Join(dir, "keeper"))))
		return pid > 0
	})
	return pid
}

func living(t *testing.T, dir string) (alive int) {
	t.Helper()
	pids := strings.Fields(read(filepath.Join(dir, "pids")))
	if len(pids) == 0 {
		t.Fatal("no process was started")
	}
	for _, text := range pids {
		pid, _ := strconv.Atoi(text)
		if p, found := describe(pid); found && !p.dead {
			alive++
		}
	}
	return alive
}

func TestStreamsAndStatus(t *testing.T) {
	t.Parallel()
	spec := shell(t, `cat; printf '%s %s' "$1" "$WORD"; echo "$TMPDIR" >&2; exit 7`)
	spec.Argv = append(spec.Argv, "sh", "caf\xe9")
	spec.Stdin = []byte("brief ")
	spec.Env = append(os.Environ(), "WORD=old", "WORD=new")
	spec.Stderr = spec.Stdout + ".err"
	spec.Temp = filepath.Join(t.TempDir(), "private")
	result, stdout := run(t, spec)
	if result.Exit != 7 || result.Ending != Exited || result.OK() {
		t.Errorf("got %+v", result)
	}
	if stdout != "brief caf\xe9 new" || read(spec.Stderr) != spec.Temp+"\n" {
		t.Errorf("got %q, %q", stdout, read(spec.Stderr))
	}
}

func TestAChildNeedNotReadALongBrief(t *testing.T) {
	t.Parallel()
	spec := shell(t, "true")
	spec.Stdin = make([]byte, 1<<20)
	if result, _ := run(t, spec); !result.OK() {
		t.Errorf("got %+v", result)
	}
}

func TestProgramsThatCannotRun(t *testing.T) {
	t.Parallel()
	spec := shell(t, "")
	for name, content := range map[string]string{"no-interpreter": "#!/no/such/shell\n", "sh": "#!/bin/sh\n"} {
		if err := os.WriteFile(filepath.Join(spec.Dir, name), []byte(content), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	// A relative PATH must not let the folder supply sh.
	spec.Env = []string{"PATH=.:"}
	for _, program := range []string{"sh", "./missing", "./no-interpreter"} {
		spec.Argv = []string{program}
		if _, err := Run(t.Context(), spec); !errors.Is(err, ErrProgram) || !strings.Contains(err.Error(), program) {
			t.Errorf("%s: got %v", program, err)
		}
	}
}

func TestNothingOutlivesAChild(t *testing.T) {
	t.Parallel()
	need(t, "setsid")
	spec := shell(t, brood)
	if result, _ := run(t, spec); !result.OK() || result.Leftovers != 5 || living(t, spec.Dir) != 0 {
		t.Errorf("got %+v, and %d processes live", result, living(t, spec.Dir))
	}
}

func TestCancellingInterruptsFirst(t *testing.T) {
	t.Parallel()
	need(t, "setsid")
	spec := shell(t, "trap 'echo cost; exit' INT\n"+brood+"wait")
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		defer cancel()
		awaitKeeper(t, spec.Dir)
	}()
	result, err := Run(ctx, spec)
	must(t, err)
	if result.Ending != Cancelled || read(spec.Stdout) != "cost\n" || living(t, spec.Dir) != 0 {
		t.Errorf("got %+v, %q", result, read(spec.Stdout))
	}
}

func TestEndings(t *testing.T) {
	t.Parallel()
	const bound = time.Second
	const forks = `trap '' INT TERM; while :; do sleep 300 & echo $! >> pids; sleep 0.05; done`
	for name, c := range map[string]struct {
		script                string
		timeout, idle, linger time.Duration
		want                  Ending
	}{
		"ignores signals and forks": {script: forks, timeout: bound, want: TimedOut},
		"stopped":                   {script: `kill -STOP $$`, timeout: bound, want: TimedOut},
		"silent":                    {script: `echo hello; sleep 300`, idle: bound, want: Silent},
		"talks for ever":            {script: `while echo busy >&2; do sleep 0.02; done`, timeout: 3 * bound, idle: 2 * bound, want: TimedOut},
		"answers and stays":         {script: `echo '{"done":1}'; sleep 300`, linger: bound, want: Lingered},
		"answers and goes on":       {script: `printf '{"done":1}\nmore\n'; sleep 300`, idle: bound, linger: 1, want: Silent},
		"kills its group":           {script: `kill 0`, want: Exited},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			spec := shell(t, "echo $$ > pids; "+c.script)
			spec.Idle = c.idle
			spec.Linger = c.linger
			spec.AnswerKeys = []string{"done"}
			if c.timeout > 0 {
				spec.Timeout = c.timeout
			}
			if result, _ := run(t, spec); result.Ending != c.want || result.OK() || living(t, spec.Dir) != 0 {
				t.Errorf("got %+v, and %d processes live", result, living(t, spec.Dir))
			}
		})
	}
}

func startTick(t *testing.T) (tick *exec.Cmd, dir string, keeper int) {
	need(t, "setsid")
	dir = t.TempDir()
	tick = exec.Command(os.Args[0], dir, brood+"wait")
	tick.Env = append(os.Environ(), roleVariable+"=tick")
	tick.Stderr = os.Stderr
	if err := tick.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = tick.Process.Kill()
		_ = tick.Wait()
		Sweep(Owner{Run: dir})
	})
	return tick, dir, awaitKeeper(t, dir)
}

func TestTheSlotIsFreeOnlyOnceAKilledTicksChildrenAreGone(t *testing.T) {
	t.Parallel()
	tick, dir, _ := startTick(t)
	lock := flock.New(filepath.Join(dir, "lock"))
	must(t, tick.Process.Kill())
	must(t, lock.Lock())
	if alive := living(t, dir); alive != 0 {
		t.Errorf("%d processes live", alive)
	}
}

func TestTheKeeperHoldsASuspendedTicksDeadline(t *testing.T) {
	t.Parallel()
	tick, dir, _ := startTick(t)
	must(t, tick.Process.Signal(syscall.SIGSTOP))
	eventually(t, "the children ended", func() bool { return living(t, dir) == 0 })
}

func TestATickSweepsUpAfterItsKilledKeeper(t *testing.T) {
	t.Parallel()
	tick, dir, keeper := startTick(t)
	must(t, syscall.Kill(keeper, syscall.SIGKILL))
	must(t, tick.Wait())
	if alive := living(t, dir); alive != 0 {
		t.Errorf("%d processes live", alive)
	}
}

func TestSweepEndsOnlyItsOwnSlot(t *testing.T) {
	t.Parallel()
	_, otherRun, _ := startTick(t)
	tick, dir, keeper := startTick(t)
	// Both are stopped first, so that neither can tidy up after the other.
	for _, signal := range []syscall.Signal{syscall.SIGSTOP, syscall.SIGKILL} {
		must(t, syscall.Kill(keeper, signal))
		must(t, tick.Process.Signal(signal))
	}
	Sweep(Owner{Run: dir, Slot: 1})
	if living(t, dir) != 6 {
		t.Fatal("another slot's sweep ended processes")
	}
	Sweep(Owner{Run: dir})
	if living(t, dir) != 0 || living(t, otherRun) != 6 {
		t.Errorf("%d of the slot's processes live, and %d of 6 of another run's", living(t, dir), living(t, otherRun))
	}
}

func TestAReusedPidIsNotSignalled(t *testing.T) {
	t.Parallel()
	stranger := exec.Command("cat")
	stdin, err := stranger.StdinPipe()
	must(t, err)
	must(t, stranger.Start())
	earlier, _ := describe(stranger.Process.Pid)
	earlier.started--
	reached := earlier.signal(syscall.SIGKILL)
	must(t, stdin.Close())
	if err := stranger.Wait(); err != nil || reached {
		t.Errorf("the stranger was signalled: %v", err)
	}
}

func TestBelow(t *testing.T) {
	t.Parallel()
	need(t, "setsid")
	self, _ := os.Executable()
	spec := shell(t, `for run in "$PWD" other; do setsid -w env -i `+roleVariable+`=below "$0" "$run"; done`)
	spec.Argv = append(spec.Argv, self)
	if _, stdout := run(t, spec); stdout != "truefalse" || Below(spec.Dir) {
		t.Errorf("the child says %q, and the test %v", stdout, Below(spec.Dir))
	}
}
