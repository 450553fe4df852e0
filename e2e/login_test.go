//go:build e2e && linux

package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"oac-guard/e2e/model"
	"oac-guard/loop/agent"
	"oac-guard/state/host"
)

// slowServer is as long as some of the clients' own commands wait for a token, or longer.
const slowServer = 20 * time.Second

// subscribe swaps Claude Code's key for a subscription, whose token server takes so long.
func (m *machine) subscribe(expiry time.Time, takes time.Duration) (credentials string) {
	m.env = slices.DeleteFunc(m.env, func(entry string) bool { return strings.HasPrefix(entry, "ANTHROPIC_API_KEY=") })
	m.tokens = &model.Tokens{Takes: takes, Access: model.NewAccessToken}
	m.env = append(m.env, m.tokens.StartProxy(m.t)...)
	credentials = m.home + "/.claude/.credentials.json"
	m.write(credentials, fmt.Sprintf(`{"claudeAiOauth":{"accessToken":"dummy-old-access","refreshToken":"dummy-old-refresh",`+
		`"expiresAt":%d,"scopes":["user:inference","user:profile"],"subscriptionType":"max"}}`, expiry.UnixMilli()))
	return credentials
}

// logCodexIn does that for Codex, and points it at the model.
func (m *machine) logCodexIn(expiry time.Time, takes time.Duration) (credentials string) {
	m.tokens = &model.Tokens{Takes: takes, Access: model.WebToken(time.Now().Add(24 * time.Hour))}
	m.env = append(m.env, "CODEX_API_KEY=", "CODEX_REFRESH_TOKEN_URL_OVERRIDE="+m.tokens.Start(m.t))
	m.write(m.home+"/.codex/config.toml", codexConfig(m.model.URL, "requires_openai_auth = true"))
	credentials = m.home + "/.codex/auth.json"
	m.write(credentials, fmt.Sprintf(`{"auth_mode":"chatgpt","last_refresh":%q,"tokens":{"id_token":%[2]q,"access_token":%[2]q,`+
		`"refresh_token":"dummy-old-refresh","account_id":"account"}}`, time.Now().Format(time.RFC3339), model.WebToken(expiry)))
	return credentials
}

// wantRenewed checks that the refresh token was spent once, and that its successor is saved. Otherwise the user is logged out.
func (m *machine) wantRenewed(credentials string) {
	m.t.Helper()
	if saved := m.read(credentials); !strings.Contains(saved, model.NewRefreshToken) || m.tokens.Spent() != 1 {
		m.t.Errorf("after %d renewals, the saved login is %s", m.tokens.Spent(), saved)
	}
}

func TestALoginIsRenewedOnceAndSaved(t *testing.T) {
	logins := map[string]func(*machine, time.Time, time.Duration) string{"claude": (*machine).subscribe, "codex": (*machine).logCodexIn}
	for name, logIn := range logins {
		for title, c := range map[string]struct{ lasts, takes time.Duration }{
			"expired-and-a-slow-server": {0, slowServer},
			"about-to-expire":           {3 * time.Minute, 0},
			"refused-by-a-slow-server":  {time.Hour, slowServer},
		} {
			t.Run(name+"-"+title, func(t *testing.T) {
				t.Parallel()
				m := newMachine(t)
				m.use(name, builder("A", vendors[name].shell("echo a > a.txt")))
				credentials := logIn(m, time.Now().Add(c.lasts), c.takes)
				m.model.AcceptOnly(m.tokens.Access)
				m.commitPlan(name, "")
				m.must("oac-guard", "run", "PLAN.md", "--yes")
				m.wantStatus("[run.state,units.#.attempts]", `["complete",[1]]`)
				m.wantRenewed(credentials)
			})
		}
	}
}

func TestCodexsLoginSurvivesTheDoctorAndARunWithoutASandbox(t *testing.T) {
	for _, command := range [][]string{{"doctor"}, {"run", "PLAN.md", "--yes"}} {
		m := newMachine(t)
		m.use("codex", model.Thread{Marker: "The unit", Steps: []model.Step{model.Say("BLOCKED: that will do")}})
		credentials := m.logCodexIn(time.Now(), 0)
		m.commitPlan("codex", "[sandbox]\nenabled = false\n")
		m.run("oac-guard", command...)
		m.wantRenewed(credentials)
	}
}

func TestARevokedLoginPausesTheRun(t *testing.T) {
	m := newMachine(t)
	m.use("codex")
	m.logCodexIn(time.Now(), 0)
	m.tokens.Revoke()
	m.model.AcceptOnly(m.tokens.Access)
	m.commitPlan("codex", "")
	m.run("oac-guard", "run", "PLAN.md", "--yes")
	m.wantStatus("[run.state,run.reason,run.ticks]", pausedForLogin)
}

func TestGeminiFindsTheKeyThatItStored(t *testing.T) {
	m := newMachine(t)
	m.use("gemini", builder("A", vendors["gemini"].shell("echo a > a.txt")))
	m.write(m.home+"/.gemini/.env", "GOOGLE_GEMINI_BASE_URL="+m.model.URL)
	m.env = append(m.env, "GEMINI_FORCE_FILE_STORAGE=true")
	// The client's own dialog stores a key with this function.
	bundle := filepath.Join(os.Getenv(packagesVariable), "@google/gemini-cli/bundle")
	module, _, _ := strings.Cut(m.must("grep", "-rlE", "--include=*.js", "^  saveApiKey,?$", bundle), "\n")
	m.must("node", "--input-type=module", "-e", fmt.Sprintf("await (await import(%q)).saveApiKey('dummy'); process.exit(0)", module))
	m.commitPlan("gemini", "")
	m.must("oac-guard", "run", "PLAN.md", "--yes")
}

func TestSubscriptionIsRefreshedInMidCall(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	credentials := m.subscribe(time.Now().Add(4*time.Minute+5*time.Second), time.Second)
	slow := model.Bash("until grep -q " + model.NewRefreshToken + " " + credentials + "; do sleep 0.1; done")
	m.callAgent(t.Context(), m.builderCall(slow, model.Say("done")), agent.Finished)
	m.wantRefused(false)
	if got := m.lastRequest().Header.Get("Authorization"); got != "Bearer "+model.NewAccessToken {
		t.Errorf("the client still sent %q", got)
	}
}

func TestSubscriptionLimitStatesItsReset(t *testing.T) {
	m := newMachine(t)
	m.subscribe(time.Now().Add(time.Hour), 0)
	m.env = append(m.env, "TZ=Asia/Seoul")
	// The client's words leave the seconds out, so only its event has them.
	reset := time.Now().Add(3 * time.Hour).Truncate(time.Minute).Add(17 * time.Second)
	limit := model.Refuse(429, "rate_limit_error", "Rate limited")
	limit.Header = http.Header{}
	usageLimit(limit.Header, reset)
	fault := m.callAgent(t.Context(), m.builderCall(limit), agent.HostFault).Fault
	if fault.Kind != host.FaultRateLimit || !fault.Until.Equal(reset) {
		t.Errorf("got %+v; want a reset at %v", fault, reset)
	}
}
