package proc

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// keeperOf runs a script for the owner, and gives the id of its keeper.
func keeperOf(t *testing.T, owner Owner, script string) int {
	t.Helper()
	spec := shell(t, "echo $PPID; touch here; "+script)
	spec.Owner = owner
	_, output := run(t, spec)
	if _, err := os.Stat(filepath.Join(spec.Dir, "here")); err != nil {
		t.Errorf("the child did not run in its own folder: %v", err)
	}
	pid, err := strconv.Atoi(strings.TrimSpace(output))
	must(t, err)
	return pid
}

func isAlive(pid int) bool {
	p, found := describe(pid)
	return found && !p.dead
}

func TestAKeeperTakesAnotherChildOnlyAfterATidyOne(t *testing.T) {
	t.Parallel()
	owner := Owner{Run: t.TempDir(), Keepers: &Keepers{}}
	owner.PrepareKeepers(1)
	first := keeperOf(t, owner, "exit 3")
	if second := keeperOf(t, owner, "sleep 300 &"); second != first {
		t.Errorf("the second child had the keeper %d, and the first %d", second, first)
	}
	third := keeperOf(t, owner, "")
	if third == first || isAlive(first) {
		t.Error("a keeper stayed after a child that left a process")
	}
	owner.Keepers.Dismiss()
	if isAlive(third) {
		t.Error("a keeper outlived its dismissal")
	}
}

func TestAKeeperThatWasKilledWhileItWaitedIsReplaced(t *testing.T) {
	t.Parallel()
	owner := Owner{Run: t.TempDir(), Keepers: &Keepers{}}
	defer owner.Keepers.Dismiss()
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM} {
		keeper := keeperOf(t, owner, "")
		must(t, syscall.Kill(keeper, signal))
		eventually(t, "the keeper let go of its orders", func() bool {
			_, err := owner.Keepers.idle[0].orders.Write([]byte("\n"))
			return err != nil
		})
		if keeperOf(t, owner, "") == keeper {
			t.Errorf("the keeper survived %v", signal)
		}
	}
}

func TestOneChildsSandboxIsNotTheNexts(t *testing.T) {
	t.Parallel()
	if !SandboxWorks() {
		t.Skip("this machine has no sandbox")
	}
	owner := Owner{Run: t.TempDir(), Keepers: &Keepers{}}
	defer owner.Keepers.Dismiss()
	folders := []string{t.TempDir(), t.TempDir()}
	for i, own := range folders {
		spec := shell(t, "touch own; touch "+folders[1-i]+"/other")
		spec.Dir = own
		spec.Owner = owner
		spec.Sandbox = &Sandbox{Write: []string{own}}
		run(t, spec)
	}
	for _, folder := range folders {
		if files, _ := os.ReadDir(folder); len(files) != 1 || files[0].Name() != "own" {
			t.Errorf("a child's folder holds %v", files)
		}
	}
}
