package proc

import (
	"bytes"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// markLimit carries the mark. Linux has not enforced this limit since 2.4, yet still hands it down through
// fork, exec, setsid and an emptied environment.
const markLimit = unix.RLIMIT_LOCKS

// ownProgram works even after an upgrade has replaced the file.
func ownProgram() (string, error) { return "/proc/self/exe", nil }

// adopt makes the keeper the parent of every orphan below it, and marks all that it will start.
func adopt(m mark, env []string) ([]string, error) {
	// Otherwise ps shows "exe".
	_ = os.WriteFile("/proc/self/comm", []byte(programName), 0)
	// Under a lowered hard limit children go unmarked, which matters only once their keeper is killed.
	_ = unix.Setrlimit(markLimit, &unix.Rlimit{Cur: uint64(m), Max: unix.RLIM_INFINITY})
	return env, unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
}

func markOf(pid int) mark {
	var limit unix.Rlimit
	if unix.Prlimit(pid, markLimit, nil, &limit) != nil {
		return 0
	}
	return mark(limit.Cur)
}

func isKeeperFor(pid int, m mark) bool { return markOf(pid) == m }

// noStrays holds whenever the keeper has no children, because every orphan becomes its child.
func noStrays(int) bool { return true }

// watchOver has nothing to do, for the same reason.
func watchOver(int) {}

func kept(int) []process {
	self := os.Getpid()
	return families(func(p process) bool { return p.parent == self })
}

func processes() (all []process) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			if p, found := describe(pid); found {
				all = append(all, p)
			}
		}
	}
	return all
}

func describe(pid int) (process, bool) {
	stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	// The name before these fields may itself hold spaces and brackets. See proc_pid_stat(5).
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	const state, parent, started = 0, 1, 19
	if len(fields) <= started {
		return process{}, false
	}
	p := process{pid: pid, dead: fields[state] == "Z" || fields[state] == "X", suspended: fields[state] == "T"}
	p.parent, _ = strconv.Atoi(fields[parent])
	p.started, _ = strconv.ParseUint(fields[started], 10, 64)
	return p, true
}
