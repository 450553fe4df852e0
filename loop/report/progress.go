package report

import (
	"fmt"
	"io"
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

// Event suits loop.Loop's Progress, and may be called from several goroutines.
func (p *Progress) Event(before *state.Run, e state.Event) {
	p.turn.Lock()
	defer p.turn.Unlock()
	for _, entry := range Describe(before, e, time.Now()) {
		// Its answer follows, and says more.
		if entry.Event == "called" && e.Called.Ending == string(agent.Finished) && e.Called.Left == "" {
			continue
		}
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
