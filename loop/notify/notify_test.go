package notify

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/pelletier/go-toml/v2"

	"oac-guard/loop/proc"
	"oac-guard/state/home"
)

func TestMain(m *testing.M) {
	proc.KeepIfAsked()
	_ = os.Setenv("OAC_DESKTOP", "0")
	os.Exit(m.Run())
}

const awkward = `-x "it's" $(touch ran) <!channel> & @everyone C:\new`

func blocked(t *testing.T) Event {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	checkout := filepath.Join(t.TempDir(), "shop")
	must(t, os.Mkdir(checkout, 0o700))
	return Event{Blocked, "r1", checkout, "oac/plan", "blocked", "F1.2", awkward, 1.25}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	must(t, err)
	return string(data)
}

func TestCommandGetsTheEventAsText(t *testing.T) {
	event := blocked(t)
	must(t, Send(event, `cat >json; printf '%s|%s' "$OAC_EVENT" "$OAC_TEXT" >env`))
	var got Event
	must(t, json.Unmarshal([]byte(read(t, event.Checkout, "json")), &got))
	if diff := cmp.Diff(event, got); diff != "" {
		t.Error(diff)
	}
	if got, want := read(t, event.Checkout, "env"), "blocked|oac-guard in shop: F1.2 blocked. "+awkward; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if _, err := os.Stat(filepath.Join(event.Checkout, "ran")); err == nil {
		t.Error("the message ran as a command")
	}
}

func TestCommandGetsTheEnvFile(t *testing.T) {
	event := blocked(t)
	must(t, os.MkdirAll(filepath.Dir(home.EnvFile()), 0o700))
	must(t, os.WriteFile(home.EnvFile(), []byte("OAC_TEST_HOOK=there\n"), 0o600))
	must(t, Send(event, `test "$OAC_TEST_HOOK" = there`))
	must(t, os.Chmod(home.EnvFile(), 0o644))
	if err := Send(event, `test "$OAC_TEST_HOOK" = there`); err == nil || !strings.Contains(err.Error(), "other users") {
		t.Errorf("got %v", err)
	}
}

func TestMessageIsMaskedPlainAndShort(t *testing.T) {
	event := blocked(t)
	event.Message = "a\x1b[2J\x00\nb " + strings.Repeat("ü", maxMessage-20) + " sk-ant-" + strings.Repeat("k", 40) + strings.Repeat(" more", 1e5)
	must(t, Send(event, "cat >json"))
	got := read(t, event.Checkout, "json")
	hasControls := strings.Contains(got, `\u00`) || strings.Contains(got, `\n`)
	if strings.Contains(got, "sk-ant") || hasControls || len(got) > 5*maxMessage {
		t.Errorf("sent %s", got)
	}
}

func TestFailureIsReportedWithoutSecrets(t *testing.T) {
	err := Send(blocked(t), "echo noise; echo refused https://me:hunter2@localhost/ >&2; exit 7")
	if want := "the notify command failed: exit status 7: refused https://me:***@localhost/"; err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestCommandThatNeverEndsIsEnded(t *testing.T) {
	if err := runCommand(blocked(t), "yes", 100*time.Millisecond); err == nil || !strings.Contains(err.Error(), "did not finish") {
		t.Errorf("got %v", err)
	}
}

func TestCommandRunsWithoutCheckoutOrTempFolder(t *testing.T) {
	event, out := blocked(t), t.TempDir()
	must(t, os.Remove(event.Checkout))
	t.Setenv("TMPDIR", event.Checkout)
	t.Setenv("OUT", out)
	must(t, Send(event, `echo "$OAC_EVENT" >"$OUT/event"`))
	if got := read(t, out, "event"); got != "blocked\n" {
		t.Errorf("got %q", got)
	}
}

func TestDesktopGetsTextAndItsFailureIsNoError(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("notify-send is Linux's")
	}
	bin := t.TempDir()
	must(t, os.WriteFile(filepath.Join(bin, "notify-send"), []byte("#!/bin/sh\nprintf '%s\\n' \"$@\" >>\"$0.args\"; exit 1\n"), 0o700))
	t.Setenv("PATH", bin)
	t.Setenv("XDG_RUNTIME_DIR", bin)
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", "")
	t.Setenv("OAC_DESKTOP", "")
	must(t, Send(blocked(t), "")) // There is no bus yet.
	must(t, os.WriteFile(filepath.Join(bin, "bus"), nil, 0o600))
	must(t, Send(blocked(t), ""))
	t.Setenv("OAC_DESKTOP", "0")
	must(t, Send(blocked(t), ""))
	want := "--app-name=oac-guard\n--\noac-guard in shop: F1.2 blocked\n" + `-x "it's" $(touch ran) &lt;!channel&gt; &amp; @everyone C:\\new` + "\n"
	if diff := cmp.Diff(want, read(t, bin, "notify-send.args")); diff != "" {
		t.Error(diff)
	}
}

// recipes reads the manual's notify lines, by the comment above each.
func recipes(t *testing.T) map[string]string {
	found := map[string]string{}
	name := ""
	for line := range strings.Lines(read(t, "../../docs/scheduling.md")) {
		if comment, ok := strings.CutPrefix(line, "# "); ok {
			name, _, _ = strings.Cut(comment, ":")
		} else if strings.HasPrefix(line, "notify = ") {
			var settings struct{ Notify string }
			must(t, toml.Unmarshal([]byte(line), &settings))
			found[name] = settings.Notify
		}
	}
	return found
}

func TestRecipesOfTheManual(t *testing.T) {
	for _, tool := range []string{"curl", "jq"} {
		if _, err := exec.LookPath(tool); err != nil {
			t.Skipf("%s is not installed", tool)
		}
	}
	event := blocked(t)
	const start = `oac-guard in shop: F1.2 blocked. -x \"it's\" $(touch ran) `
	want := map[string]string{
		"Any webhook": `application/json {"event":"blocked","run":"r1","checkout":"` + event.Checkout + `","branch":"oac/plan",`,
		"Slack":       `application/json {"text":"` + start + `&lt;!channel&gt; &amp; @everyone C:\\new"}`,
		"Discord":     `application/json {"content":"` + start + `<!channel> & @everyone C:\\new","allowed_mentions":{"parse":[]}}`,
		"ntfy":        "text/plain " + event.text(),
	}
	posts := make(chan string, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodPost || r.URL.Path != "/hook" {
			http.NotFound(w, r)
			return
		}
		body, _ := io.ReadAll(r.Body)
		posts <- r.Header.Get("Content-Type") + " " + string(body)
	}))
	defer server.Close()
	t.Setenv("no_proxy", "*")
	all := recipes(t)
	if len(all) != len(want) {
		t.Fatalf("the manual has the recipes %q", all)
	}
	for name, start := range want {
		t.Setenv("WEBHOOK_URL", server.URL+"/hook")
		must(t, Send(event, all[name]))
		if len(posts) == 0 {
			t.Fatalf("%s posted nothing", name)
		}
		if got := <-posts; !strings.HasPrefix(got, start) {
			t.Errorf("%s posted\n%s\nwant\n%s", name, got, start)
		}
		t.Setenv("WEBHOOK_URL", server.URL+"/revoked")
		if err := Send(event, all[name]); err == nil || !strings.Contains(err.Error(), "404") {
			t.Errorf("%s to a revoked address: %v", name, err)
		}
	}
}
