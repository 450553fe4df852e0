package proc

import "slices"

// lineage remembers what descends from a child, where the kernel forgets that as soon as a parent exits.
type lineage struct {
	members []process
	// sessions are those that members were seen in. The kernel does not reuse a session's id while it has a process.
	sessions []int
}

// update takes all processes as they are now, and gives those that belong.
func (l *lineage) update(child int, all []process, sessionOf func(pid int) int) []process {
	sessions := append([]int{child}, l.sessions...)
	l.members = familiesIn(all, func(p process) bool {
		isSame := func(member process) bool { return member.pid == p.pid && member.started == p.started }
		return slices.ContainsFunc(l.members, isSame) || slices.Contains(sessions, sessionOf(p.pid))
	})
	l.sessions = nil
	for _, p := range l.members {
		if session := sessionOf(p.pid); session > 1 && !slices.Contains(l.sessions, session) {
			l.sessions = append(l.sessions, session)
		}
	}
	return l.members
}
