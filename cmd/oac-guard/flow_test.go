package main

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// flowPaths are the ways through a flow: what the reviewers say, and how the run ends.
var flowPaths = []struct{ name, review, ending string }{
	{"pass", "approve", "complete"},
	{"iterate", `[ $OAC_ATTEMPT = 1 ] && object yellow flawed || approve`, "complete"},
	{"fail", `[ $OAC_ATTEMPT = 1 ] && object red wrong || approve`, "complete"},
	{"limit", `object red "wrong in way $OAC_ATTEMPT"`, "halted"},
}

const flowScript = `count %s %s
want run.state=%s
-- repo/README --
-- play/build --
echo $OAC_ATTEMPT >file
-- play/review --
%s
`

func TestTheDocsCountEachFlowsCalls(t *testing.T) {
	flows := []string{"quick", "standard", "build-verify", "full-stack", "review", "pre-release"}
	calls := countCalls(t, flows)
	table := "| Flow | All pass | One yellow round | One red round | Red until blocked |\n|---|--:|--:|--:|--:|\n"
	for _, flow := range flows {
		table += "| `" + flow + "` |"
		for _, path := range flowPaths {
			table += fmt.Sprintf(" %d |", calls[flow+"-"+path.name])
		}
		table += "\n"
	}
	wantGenerated(t, "flows.md", "calls", table)
}

// countCalls runs each flow on each path, and counts the agent calls by "flow-path".
func countCalls(t *testing.T, flows []string) map[string]int {
	scripts := t.TempDir()
	for _, flow := range flows {
		for _, path := range flowPaths {
			name := flow + "-" + path.name
			writeScript(t, scripts, name, fmt.Sprintf(flowScript, flow, name, path.ending, path.review))
		}
	}
	var turn sync.Mutex
	calls := map[string]int{}
	params := scenarioParams(t, scripts)
	params.Cmds["count"] = func(ts *testscript.TestScript, _ bool, args []string) {
		statusOf(ts, ts.Exec("oac-guard", "run", "--goal", "Write a file", "--flow", args[0], "--yes"))
		turn.Lock()
		defer turn.Unlock()
		calls[args[1]] = strings.Count(ts.ReadFile(ts.Getenv("OUT")+"/calls"), "\n")
	}
	// The scripts run in parallel, and a subtest waits for them.
	t.Run("paths", func(t *testing.T) { testscript.Run(t, params) })
	return calls
}
