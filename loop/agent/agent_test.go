package agent

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"oac-guard/loop/proc"
	"oac-guard/state/config"
	"oac-guard/state/host"
)

func TestMain(m *testing.M) {
	proc.KeepIfAsked()
	os.Exit(m.Run())
}

func scripted(t *testing.T, script string) Call {
	call := Call{
		Role: "build", Unit: "F1", Attempt: 2, Brief: "the brief", BudgetUSD: 1.5, Config: config.Defaults(),
		Dir: t.TempDir(), Files: t.TempDir(), Temp: t.TempDir(), Artifacts: filepath.Join(t.TempDir(), "shots"),
		Env: []string{"PATH=/usr/bin:/bin", "HOME=" + t.TempDir()},
	}
	call.Agent = config.Agent{Host: "command", Command: []string{"sh", "-c", script}}
	return call
}

func mustEnd(t *testing.T, call Call, want Ending) Result {
	t.Helper()
	result, err := Run(t.Context(), call)
	if err != nil || result.Ending != want {
		t.Fatalf("got %+v, %v; want %s", result, err, want)
	}
	return result
}

func TestACommandGetsItsContract(t *testing.T) {
	call := scripted(t, `set -e; touch made "$OAC_ARTIFACTS/a.png"
		echo "$(cat) $OAC_ROLE $OAC_UNIT $OAC_ATTEMPT $OAC_BUDGET_USD"; echo '{"cost_usd":0.25}'`)
	if got := mustEnd(t, call, Finished); got.Text != "the brief build F1 2 1.5" || got.CostUSD != 0.25 {
		t.Errorf("got %+v", got)
	}
	if _, err := os.Stat(filepath.Join(call.Dir, "made")); err != nil {
		t.Error(err)
	}
	if got := Recover(call.Agent, call.Files); got.Ending != Cancelled || got.CostUSD != 0.25 {
		t.Errorf("recovered %+v", got)
	}
}

func TestAReviewerCannotWriteWhatItJudges(t *testing.T) {
	if !proc.SandboxWorks() {
		t.Skip("this machine has no Landlock")
	}
	call := scripted(t, `touch changed || echo '{"findings":[]}'`)
	call.ReadOnly = true
	call.Schema = ReviewSchema(0)
	if _, err := ReadReview(mustEnd(t, call, Finished).Answer); err != nil {
		t.Error(err)
	}
}

func TestAHangNamesItsLimit(t *testing.T) {
	call := scripted(t, "sleep 300")
	call.Config.Limits.IdleTimeout.Duration = 50 * time.Millisecond
	if got := mustEnd(t, call, Silent); !strings.Contains(got.Error, "limits.idle_timeout") || got.CostKnown {
		t.Errorf("got %+v", got)
	}
	call.Config.Limits.AgentTimeout.Duration = 50 * time.Millisecond
	call.Config.Limits.IdleTimeout.Duration = time.Hour
	if got := mustEnd(t, call, TimedOut); !strings.Contains(got.Error, "limits.agent_timeout") {
		t.Errorf("got %+v", got)
	}
}

func TestAnAnswerCountsThoughTheAgentNeverExits(t *testing.T) {
	call := scripted(t, `echo '{"findings":[],"cost_usd":1}'; sleep 300`)
	call.Schema = ReviewSchema(0)
	call.Config.Limits.IdleTimeout.Duration = 2 * time.Second
	if got := mustEnd(t, call, Finished); got.Answer == nil || got.CostUSD != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestNoAgentStartsWithoutBudget(t *testing.T) {
	call := scripted(t, "true")
	call.BudgetUSD = 0
	mustEnd(t, call, OutOfBudget)
	if files, _ := os.ReadDir(call.Files); len(files) > 0 {
		t.Errorf("it left %v", files)
	}
}

func TestAMissingProgramIsTheOwnersToMend(t *testing.T) {
	call := scripted(t, "")
	call.Agent = config.Defaults().Agent
	call.Env = []string{"PATH=" + t.TempDir()}
	if got := mustEnd(t, call, HostFault); got.Fault.Kind != host.FaultLogin || !strings.Contains(got.Error, "npm install") {
		t.Errorf("got %+v", got)
	}
}
