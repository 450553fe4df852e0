package report

import (
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"oac-guard/loop/agent"
	"oac-guard/state"
)

const eraseLine = "\r\x1b[K"

// Progress prints events as they happen. On a terminal it keeps a live line below them.
type Progress struct {
	Out   io.Writer
	Style Style

	turn sync.Mutex
	live string
}

// ProgressOf is what a watching owner is told of an event, given the state just before it.
func ProgressOf(before *state.Run, e state.Event, at time.Time) []Entry {
	entries := Describe(before, e, at)
	if e.Called != nil && e.Called.Ending == string(agent.Finished) && e.Called.Left == "" {
		// A reader's answer follows, and says more.
		return slices.DeleteFunc(entries, func(entry Entry) bool { return entry.Event == "called" })
	}
	return entries
}

// Print may be called from several goroutines.
func (p *Progress) Print(entries []Entry) {
	p.turn.Lock()
	defer p.turn.Unlock()
	for _, entry := range entries {
		if p.live != "" {
			fmt.Fprint(p.Out, eraseLine)
		}
		entry.layout = time.TimeOnly
		entry.Write(p.Out, p.Style, false)
		fmt.Fprint(p.Out, p.live)
	}
}

// Live replaces the live line. An empty one removes it.
func (p *Progress) Live(line string) {
	p.turn.Lock()
	defer p.turn.Unlock()
	if p.Style.Width > 0 && line != p.live {
		p.live = line
		fmt.Fprint(p.Out, eraseLine, line)
	}
}
