package hooks

import (
	"io"
	"os"
	"strings"
	"syscall"
	"time"

	"github.com/tidwall/gjson"
)

const (
	// maxIdleRounds is how often in a row a stop is turned back while the gate has given no new verdict.
	// It is even, so that a hook which is registered twice still gives one answer.
	maxIdleRounds = 6
	// maxTranscript is how much of a transcript's end is searched for an interruption.
	maxTranscript = 32 << 20
)

const (
	wayOut      = "The user can end this at any time: by interrupting the session (Esc), or with `oac-guard pause` or `oac-guard stop`."
	noProgress  = "oac-guard: the plan is not done, but this session has stopped making progress. `oac-guard status` shows where it stands."
	interrupted = "oac-guard: the plan is not done, and waits since you interrupted it. " +
		"To go on, ask for `oac-guard next`; to end the run, `oac-guard stop`."
)

// stopping turns the run's own session back while units are open. Without a count of its rounds, it lets it stop.
func (s *site) stopping(e *event) (a answer) {
	if s.gates(e) {
		return s.gate(e, GateAtStop)
	}
	if !s.builds(e) || e.agent != "" {
		return a
	}
	if !s.policy.Builder.Going || time.Now().After(s.policy.Deadline) {
		return a
	}
	s.inSession(e, createIfMissing, func(w *workflow) {
		switch {
		case w.wasInterrupted(e):
			a.notice = interrupted
		case w.countRound(uint32(s.policy.Builder.Verdicts)) > maxIdleRounds:
			a.notice = noProgress
		default:
			a.block = "oac-guard: the plan is not done. " + s.nextStep() + " " + wayOut
		}
	})
	return a
}

// countRound gives the number of stops since the last verdict, this one among them.
func (w *workflow) countRound(verdicts uint32) uint32 {
	if w.verdicts != verdicts {
		w.verdicts = verdicts
		w.rounds = 0
	}
	w.rounds++
	return w.rounds
}

// resume forgets the interruptions so far, since the session asks for work again.
func (w *workflow) resume(transcript string) {
	w.interrupted = 0
	w.resumedAt = 0
	if info, err := os.Stat(transcript); err == nil {
		w.resumedAt = uint32(info.Size())
	}
}

// wasInterrupted looks into the transcript, as hosts send no event when their user interrupts the model.
func (w *workflow) wasInterrupted(e *event) bool {
	isInterruption := e.host.Hook.Interruption
	if w.interrupted == 1 || isInterruption == nil {
		return w.interrupted == 1
	}
	for line := range strings.Lines(readFrom(e.transcript, int64(w.resumedAt))) {
		if isInterruption(gjson.Parse(line)) {
			w.interrupted = 1
			return true
		}
	}
	return false
}

// readFrom is empty for a file that cannot be read.
func readFrom(path string, offset int64) string {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return ""
	}
	defer file.Close() //nolint:errcheck // It is only read.
	info, err := file.Stat()
	if err != nil {
		return ""
	}
	rest, _ := io.ReadAll(io.NewSectionReader(file, max(offset, info.Size()-maxTranscript), maxTranscript))
	return string(rest)
}
