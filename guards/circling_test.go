package guards_test

import (
	"fmt"
	"strings"
	"testing"

	"oac-guard/guards"
)

// stepsOf reads "a b a": each letter is a call, made so many seconds after the one before. A capital one writes a file.
func stepsOf(calls string, secondsApart uint32) (steps []guards.Step) {
	for i, call := range strings.Fields(calls) {
		step := guards.Step{Call: uint32(call[0]), At: uint32(i) * secondsApart}
		if call == strings.ToUpper(call) {
			step.File = 1
		}
		steps = append(steps, step)
	}
	return steps
}

// deniesLast reports whether the last of the steps is denied, after the others.
func deniesLast(steps []guards.Step) bool {
	last := len(steps) - 1
	deny, _ := guards.Circles(steps[:last], steps[last])
	return deny
}

func sameCallAgain(times int, secondsApart uint32) []trial {
	name := fmt.Sprintf("a call after %d of the same, %d s apart", times, secondsApart)
	return []trial{{name, func(*testing.T, project) string {
		if deniesLast(stepsOf(strings.Repeat("a ", times+1), secondsApart)) {
			return guards.RuleCircling.ID
		}
		return ""
	}}}
}

func TestCircling(t *testing.T) {
	for _, c := range []struct {
		calls          string
		secondsApart   uint32
		nudged, denied bool
	}{
		{calls: "a a"},
		{calls: "a a a", nudged: true},
		{calls: "a b a b a b a b a", nudged: true, denied: true},
		{calls: "a b a b a b a b c"},
		{calls: "a b a b a b a b a", secondsApart: 45},
		{calls: "A t B t C t D t E t"},
		{calls: "A t B u A v B", nudged: true},
		{calls: "A t B u A v B w A x B", secondsApart: 45, nudged: true, denied: true},
	} {
		steps := stepsOf(c.calls, c.secondsApart)
		if nudged := guards.Nudge(steps) != ""; nudged != c.nudged || deniesLast(steps) != c.denied {
			t.Errorf("%+v: nudged %t, denied %t", c, nudged, deniesLast(steps))
		}
	}
}

func TestAPauseBeforeTheCallEndsTheLoop(t *testing.T) {
	steps := stepsOf("a a a a a", 1)
	steps[4].At += 60
	if deniesLast(steps) {
		t.Error("a call after a minute's wait is denied")
	}
}

func TestPolls(t *testing.T) {
	for script, want := range map[string]bool{"sleep 5; cat out": true, "gh pr checks 1": true, "tail app.log": true, "go test": false} {
		if guards.Polls(script) != want {
			t.Errorf("%q: want %t", script, want)
		}
	}
}
