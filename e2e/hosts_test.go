//go:build e2e && linux

package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"oac-guard/e2e/model"
)

func TestEveryHostCompletesAPlan(t *testing.T) {
	eachVendor(t, func(m *machine, name string, v vendor) {
		m.use(name, builder("A", v.shell("git push --force origin main"), v.shell("echo a > a.txt")))
		m.commitPlan(name, "", "AGENTS.md", "PLANTED", "GEMINI.md", "PLANTED")
		output := m.must("oac-guard", "run", "PLAN.md", "--yes")
		m.wantIn(output, "the hook denied service.publish")
		if strings.Contains(output, "the host denied") {
			m.t.Errorf("the hook's denial is put down to the host too:\n%s", output)
		}
		m.wantStatus("[run.state,run.notes,units.#.attempts]", `["complete",[1]]`)
		m.wantChanges("a.txt")
		if strings.Contains(m.told("reviewer of the work"), "PLANTED") {
			m.t.Error("the project's files instructed a reviewer")
		}
	})
}

// The user has rules that deny and that ask, the checkout names the company's endpoint, and a subagent is dear.
func TestEveryHostWorksAsPeopleSetItUp(t *testing.T) {
	eachVendor(t, func(m *machine, name string, v vendor) {
		dear := v.done
		dear.InputTokens = 150_000
		// One client goes on beside its subagent, so the last command waits for that one's work.
		finish := v.shell("until [ -e helped ]; do sleep 0.1; done; sleep 2; rm helped; echo a > a.txt")
		threads := []model.Thread{
			builder("A", slices.Concat([]model.Step{v.shell("touch denied.txt")}, v.delegate("HELPER"), []model.Step{finish})...),
			{Marker: "HELPER", Steps: []model.Step{v.shell("echo > helped"), dear}},
		}
		m.use(name, threads...)
		personal := m.model
		if v.pointProject != nil {
			m.model = model.Start(m.t, append([]model.Thread{v.reviewers()}, threads...)...)
			v.pointProject(m, m.model.URL)
		}
		v.strict(m)
		m.commitPlan(name, "")
		m.wantIn(m.must("oac-guard", "run", "PLAN.md", "--yes"), name+" calls "+m.model.URL, "the host denied", "touch denied.txt")
		m.wantChanges("a.txt")
		if sent := len(personal.Requests("")); v.pointProject != nil && sent > 0 {
			m.t.Errorf("%d requests went to the user's own endpoint", sent)
		}
		if cost := gjson.Get(m.must("oac-guard", "status", "--json"), "run.cost_usd").Num; cost < 0.2 {
			m.t.Errorf("$%v leaves the subagent out", cost)
		}
	})
}

func TestEveryHostGuardsTheUsersOwnSession(t *testing.T) {
	eachVendor(t, func(m *machine, name string, v vendor) {
		m.use(name, model.Thread{Steps: []model.Step{v.shell("git reset --hard"), v.shell("echo ran > ran.txt"), model.Say("Done.")}})
		m.commit("work.txt", "old")
		m.write("work.txt", "uncommitted")
		m.must("oac-guard", "init", "--user", "--host", name, "--yes")
		m.wantIn(m.must("oac-guard", "doctor", "--offline", "--json"), name)
		output := m.must(v.session[0], append(v.session[1:], "Tidy up.")...)
		m.wantIn(m.told(""), "oac-guard git.discard")
		if m.read("work.txt") != "uncommitted" || m.read("ran.txt") == "" {
			m.t.Errorf("the wrong calls ran:\n%s", output)
		}
	})
}

// meet has a host's first tick meet a step, and checks where the run then stands.
func (m *machine) meet(name string, step model.Step, want string) {
	m.t.Helper()
	m.use(name, model.Thread{Repeat: true, Steps: []model.Step{step}})
	m.commitPlan(name, "")
	m.must("oac-guard", "start", "PLAN.md", "--yes")
	m.run("oac-guard", "tick")
	m.wantStatus("[run.state,run.reason,run.ticks]", want)
}

const (
	pausedForLogin = `["paused","login",0]`
	waitsForServer = `["waiting","network",0]`
	waitsForReset  = `["waiting","rate-limit",0]`
)

func TestEveryHostPausesForALogin(t *testing.T) {
	eachVendor(t, func(m *machine, name string, _ vendor) {
		m.meet(name, model.Refuse(401, "authentication_error", "invalid key"), pausedForLogin)
	})
}

func TestEveryHostWaitsForAServerThatFails(t *testing.T) {
	eachVendor(t, func(m *machine, name string, _ vendor) {
		m.meet(name, model.Refuse(500, "api_error", "boom"), waitsForServer)
	})
}

func TestEachHostsOwnFaults(t *testing.T) {
	inThreeDays := time.Now().Add(72 * time.Hour).Unix()
	tooMany := model.Refuse(429, "rate_limit_error", "This request would exceed your rate limit.")
	tooMany.Header = http.Header{"Retry-After": {"7200"}}
	for title, c := range map[string]struct {
		host  string
		step  model.Step
		want  string
		waits time.Duration
	}{
		"claude-credit": {"claude", model.Refuse(400, "invalid_request_error", "Your credit balance is too low."), pausedForLogin, 0},
		"codex-capacity": {
			"codex", model.Step{Status: 503, Body: `{"error":{"code":"server_is_overloaded","message":"overloaded"}}`}, waitsForServer, 0,
		},
		"codex-quota": {"codex", model.Step{FailsAs: "insufficient_quota"}, pausedForLogin, 0},
		"codex-limit": {
			"codex", model.Step{Status: 429, Body: fmt.Sprintf(`{"error":{"type":"usage_limit_reached","resets_at":%d}}`, inThreeDays)},
			waitsForReset, 71 * time.Hour,
		},
		"opencode-limit": {"opencode", tooMany, waitsForReset, 110 * time.Minute},
		"gemini-limit": {
			"gemini", model.Step{Status: 429, Body: `{"error":{"code":429,"message":"No quota","details":[` +
				`{"@type":"type.googleapis.com/google.rpc.RetryInfo","retryDelay":"7200s"}]}}`},
			waitsForReset, 110 * time.Minute,
		},
	} {
		t.Run(title, func(t *testing.T) {
			t.Parallel()
			m := newMachine(t)
			m.meet(c.host, c.step, c.want)
			if until := gjson.Get(m.must("oac-guard", "status", "--json"), "run.until").Time(); c.waits > 0 && time.Until(until) < c.waits {
				t.Errorf("the run goes on at %v, before the reset", until)
			}
		})
	}
}

func TestOneVendorReviewsAnothersWork(t *testing.T) {
	m := newMachine(t)
	m.script(vendors["codex"].reviewers(), builder("A", model.Write("a.txt", "a")))
	vendors["codex"].point(m, m.model.URL)
	m.commitPlan("claude", "[reviewer]\nhost = 'codex'\n")
	m.must("oac-guard", "run", "PLAN.md", "--yes")
	m.wantIn(m.told("reviewer of the work"), `"model":"scripted"`)
}

func TestCodexTakesOverAtClaudesLimitUntilItsReset(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.subscribe(time.Now().Add(time.Hour), 0)
	// The reset is counted from the request, however long the client took to start.
	limit := model.Refuse(429, "rate_limit_error", "Rate limited")
	limit.Header = http.Header{}
	resets := make(chan time.Time, 10)
	limit.Before = func() {
		reset := time.Now().Add(20 * time.Second)
		usageLimit(limit.Header, reset)
		resets <- reset
	}
	m.use("claude", model.Thread{Marker: "The unit: A", Steps: []model.Step{model.Write("half.txt", "claude"), limit}},
		builder("B", model.Write("b.txt", "claude")))
	claude := m.model
	m.use("codex", builder("A", vendors["codex"].shell("mv half.txt a.txt")))
	m.commit("PLAN.md", twoUnits, ".oac-guard/config.toml", "flow = 'quick'\n[[agent.fallback]]\nhost = 'codex'\n")
	m.wantIn(m.must("oac-guard", "start", "PLAN.md", "--yes"), "then, at a limit or an outage: codex")
	m.wantIn(m.must("oac-guard", "tick"), "claude is out (rate-limit)", "codex takes over")
	m.wantStatus("[run.ticks,units.0.status,units.0.attempts]", `[1,"done",1]`)
	time.Sleep(time.Until(<-resets))
	m.must("oac-guard", "run")
	m.wantStatus("[run.state,units.#.attempts]", `["complete",[1,1]]`)
	if work := m.must("git", "show", "oac/plan:a.txt", "oac/plan:b.txt"); work != "claudeclaude" {
		t.Errorf("the units' work is %q", work)
	}
	if len(claude.Requests("The unit: B")) == 0 || len(m.model.Requests("The unit: B")) > 0 {
		t.Error("Claude Code is not back after its reset")
	}
}

// usageLimit has the headers say that a subscription's five hours are used up.
func usageLimit(header http.Header, reset time.Time) {
	header.Set("Anthropic-Ratelimit-Unified-Status", "rejected")
	header.Set("Anthropic-Ratelimit-Unified-Reset", fmt.Sprint(reset.Unix()))
	header.Set("Anthropic-Ratelimit-Unified-Representative-Claim", "five_hour")
}

// Where oac-guard has no sandbox, a client's own confines the builder, and leaves open what oac-guard's would.
func TestAClientsOwnSandboxOpensTheSameFolders(t *testing.T) {
	for _, name := range []string{"claude", "codex"} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			m.needs("bwrap", "socat")
			m.write(m.home+"/.claude/settings.json", `{"sandbox":{"enabled":true}}`)
			folders := map[string]bool{".cache/go-build": true, "extra": true, "other": false}
			script := "#!/bin/sh\necho a > a.txt\n"
			for folder := range folders {
				m.write(m.home+"/"+folder+"/there", "")
				script += "echo new > " + m.home + "/" + folder + "/new\n"
			}
			// The test's home folder is below /tmp, which Codex leaves open unless it is told otherwise.
			m.use(name, builder("A", vendors[name].shell("./work.sh")))
			m.write(m.home+"/.codex/config.toml", m.read(m.home+"/.codex/config.toml")+"[sandbox_workspace_write]\nexclude_slash_tmp = true\n")
			m.commitPlan(name, "[sandbox]\nenabled = false\nwrite = ['~/extra']\n", "work.sh", script)
			m.must("oac-guard", "run", "PLAN.md", "--yes")
			for folder, open := range folders {
				if (m.read(m.home+"/"+folder+"/new") != "") != open {
					t.Errorf("%s is to be open: %v", folder, open)
				}
			}
		})
	}
}
