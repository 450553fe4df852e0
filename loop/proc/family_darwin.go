package proc

import (
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// markVariable carries the mark. macOS has no subreaper, so a process is lost that is orphaned in a new session
// between two looks, and whose environment is empty or cannot be read.
const markVariable = "OAC_KEEPER"

func ownProgram() (string, error) { return os.Executable() }

func adopt(m mark, env []string) ([]string, error) {
	seen = lineage{}
	return append([]string{markVariable + "=" + strconv.FormatUint(uint64(m), 10), ownKeeper()}, env...), nil
}

// ownKeeper tells this keeper's processes from those of another in the same slot.
func ownKeeper() string { return markVariable + "_" + strconv.Itoa(os.Getpid()) + "=1" }

func environment(pid int) []string {
	block, _ := unix.SysctlRaw("kern.procargs2", pid)
	return strings.Split(string(block), "\x00")
}

func markOf(pid int) mark {
	value, _ := strconv.ParseUint(Getenv(environment(pid), markVariable), 10, 64)
	return mark(value)
}

// isKeeperFor goes by the keeper's children, since a keeper cannot mark itself here.
func isKeeperFor(pid int, m mark) bool {
	return slices.ContainsFunc(processes(), func(p process) bool { return p.parent == pid && markOf(p.pid) == m })
}

func noStrays(child int) bool { return len(kept(child)) == 0 }

// seen is what the keeper has seen below its child. macOS does not show the environment of its own programs, such as sh.
var seen lineage

func watchOver(child int) { seen.update(child, processes(), sessionOf) }

func sessionOf(pid int) int {
	session, _ := unix.Getsid(pid) // One that is gone is in none.
	return session
}

func kept(child int) []process {
	name, _, _ := strings.Cut(ownKeeper(), "=")
	all := processes()
	known := seen.update(child, all, sessionOf)
	return familiesIn(all, func(p process) bool { return slices.Contains(known, p) || Getenv(environment(p.pid), name) != "" })
}

func processes() (all []process) {
	infos, _ := unix.SysctlKinfoProcSlice("kern.proc.uid", os.Getuid())
	for i := range infos {
		all = append(all, fromKernel(&infos[i]))
	}
	return all
}

func describe(pid int) (process, bool) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return process{}, false
	}
	return fromKernel(info), true
}

func fromKernel(info *unix.KinfoProc) process {
	const stopped, zombie = 4, 5 // SSTOP and SZOMB in sys/proc.h
	return process{
		pid: int(info.Proc.P_pid), parent: int(info.Eproc.Ppid),
		started: uint64(info.Proc.P_starttime.Nano()), dead: info.Proc.P_stat == zombie, suspended: info.Proc.P_stat == stopped,
	}
}
