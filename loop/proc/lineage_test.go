package proc

import (
	"slices"
	"testing"
)

func TestLineageKeepsAnOrphanAndNoStranger(t *testing.T) {
	const child, shell, server, stranger = 100, 101, 102, 200
	sessions := map[int]int{child: child, shell: shell, server: shell, stranger: stranger}
	var l lineage
	look := func(all ...process) (pids []int) {
		for _, p := range l.update(child, all, func(pid int) int { return sessions[pid] }) {
			pids = append(pids, p.pid)
		}
		return pids
	}
	look(process{pid: child}, process{pid: shell, parent: child}, process{pid: stranger, parent: 1})

	// The shell has started a server, and both it and the child are gone.
	if got := look(process{pid: server, parent: 1}, process{pid: stranger, parent: 1}); !slices.Equal(got, []int{server}) {
		t.Errorf("got %v", got)
	}
	look(process{pid: stranger, parent: 1})

	// Strangers now have the ids of the server and of its session.
	if got := look(process{pid: server, parent: 1, started: 9}); len(got) > 0 {
		t.Errorf("got %v", got)
	}
}
