package guards

import (
	"slices"

	"oac-guard/guards/shell"
)

// Step is what is remembered of one call. Its numbers are checksums.
type Step struct {
	// ID is the host's for the call, so that one which is seen twice counts once.
	ID, Call, Result uint32
	// File is set for a call that writes one.
	File uint32
	Kind StepKind
	// At is when the hook saw it, in Unix seconds.
	At uint32
}

// StepKind says what a step can be part of.
type StepKind uint32

// The kinds of step.
const (
	Plain StepKind = iota
	// Patch edits part of a file, so it already shows the state before it.
	Patch
	// Poll waits for something outside the session.
	Poll
	// Refused was denied as circling.
	Refused
)

const (
	// Remembered is how many steps a session keeps.
	Remembered   = 64
	longestCycle = 5
	// The agent is nudged after so many rounds, and denied after one more.
	nudgeRounds = 3
	// flipStates is A, B, A, B.
	flipStates = 4
	// lastRefusal is the one that ends an unattended attempt.
	lastRefusal = 3
	// After a pause of so many seconds, to ask the same again is waiting and not circling.
	shortestPause = 30
)

const (
	flipNudge = "oac-guard loop.circling: this file has gone back and forth between two versions. " +
		"Neither works; find out why before you edit it again."
	cycleNudge = "oac-guard loop.circling: you have repeated the same calls with the same results. " +
		"More of them will be denied; try another way."
)

// Nudge is what the agent is told after the last of the steps, if it has begun to circle.
func Nudge(steps []Step) string {
	steps = withoutRefused(steps)
	if len(steps) == 0 {
		return ""
	}
	if flips(steps, steps[len(steps)-1].File).count >= flipStates {
		return flipNudge
	}
	if cycle(steps).count >= nudgeRounds {
		return cycleNudge
	}
	return ""
}

// Circles reports whether the next call would go on with a loop that a nudge did not end, and whether denials have not either.
func Circles(steps []Step, next Step) (deny, giveUp bool) {
	taken := withoutRefused(steps)
	waited := len(taken) > 0 && pausedBetween(taken[len(taken)-1], next)
	goesRound := !waited && cycle(taken).goesOnPast(nudgeRounds, next)
	flipsBack := flips(taken, next.File).goesOnPast(flipStates, next)
	if !goesRound && !flipsBack {
		return false, false
	}
	return true, refusalsBefore(steps, next)+1 >= lastRefusal
}

func withoutRefused(steps []Step) []Step {
	return slices.DeleteFunc(slices.Clone(steps), func(s Step) bool { return s.Kind == Refused })
}

// refusalsBefore counts the denials in a row that lead up to a call.
func refusalsBefore(steps []Step, next Step) int {
	count := 0
	for _, step := range slices.Backward(steps) {
		if step.Kind != Refused {
			break
		}
		if isSameCall := next.ID != 0 && step.ID == next.ID; !isSameCall {
			count++
		}
	}
	return count
}

// repetition is how often something has come again lately, and the call that would carry it on.
type repetition struct {
	count    int
	nextCall uint32
}

func (r repetition) goesOnPast(limit int, next Step) bool {
	return r.count > limit && next.Call == r.nextCall
}

// cycle counts how often the latest calls have gone round with the same results. One with a poll in it does not count.
func cycle(steps []Step) repetition {
	steps = sinceLastPause(steps)
	var most repetition
	for length := 1; length <= min(longestCycle, len(steps)); length++ {
		first := steps[len(steps)-length]
		if first.Kind == Poll {
			break
		}
		if count := rounds(steps, length); count > most.count {
			most = repetition{count: count, nextCall: first.Call}
		}
	}
	return most
}

func sinceLastPause(steps []Step) []Step {
	for i := len(steps) - 1; i > 0; i-- {
		if pausedBetween(steps[i-1], steps[i]) {
			return steps[i:]
		}
	}
	return steps
}

func pausedBetween(earlier, later Step) bool { return later.At >= earlier.At+shortestPause }

// rounds counts the times in a row that the last few steps have come.
func rounds(steps []Step, length int) int {
	inCycle := length
	for i := len(steps) - 1; i >= length && steps[i].repeats(steps[i-length]); i-- {
		inCycle++
	}
	return inCycle / length
}

func (s Step) repeats(earlier Step) bool {
	return s.Call == earlier.Call && s.Result == earlier.Result
}

// flips counts the versions in a row that a file has had while going between the same two.
func flips(steps []Step, file uint32) repetition {
	if file == 0 {
		return repetition{}
	}
	writes := slices.DeleteFunc(slices.Clone(steps), func(s Step) bool { return s.File != file })
	slices.Reverse(writes)
	if len(writes) < 3 || writes[0].Call == writes[1].Call {
		return repetition{}
	}
	states := 2
	for states < len(writes) && writes[states].Call == writes[states-2].Call {
		states++
	}
	if writes[0].Kind == Patch {
		states++
	}
	return repetition{count: states, nextCall: writes[1].Call}
}

const waitingPrograms = "sleep wait wait-on pgrep ps curl nc pg_isready journalctl"

var waitingCommands = []string{
	"tail *.log", "gh run *", "gh pr checks*", "kubectl get *", "kubectl logs *", "kubectl rollout *",
	"docker ps*", "docker logs *", "docker compose ps*",
}

// Polls reports whether a script waits for something outside it, so that the same answer again is no sign of circling.
func Polls(script string) bool {
	commands, _ := shell.Commands(script, shell.Start{Getenv: func(string) string { return "" }})
	return slices.ContainsFunc(commands, func(c shell.Command) bool {
		return among(c.Name, waitingPrograms) || matchesAny(waitingCommands, c.Text())
	})
}
