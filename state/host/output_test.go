package host

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// noon is 21:00 in Seoul.
var noon = time.Date(2027, time.January, 15, 12, 0, 0, 0, time.UTC)

// recorded is what the real client printed, in the form of stream-json.
func recorded(t testing.TB, name string) string {
	content, err := os.ReadFile("../../testdata/results/" + name)
	if err != nil {
		t.Fatal(err)
	}
	var line bytes.Buffer
	if json.Compact(&line, content) == nil {
		return line.String()
	}
	return string(content)
}

// outcome is a reading in one word.
func (r Reading) outcome() string {
	switch {
	case r.Fault != nil:
		return string(r.Fault.Kind)
	case r.OutOfBudget:
		return "budget"
	case r.Finished && r.Answer != nil:
		return "answered"
	case r.Finished:
		return "finished"
	}
	return "failed"
}

func write(t testing.TB, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestRecordedEndings(t *testing.T) {
	for _, c := range []struct {
		file string
		exit int
		want string
	}{
		{"success.json", 0, "finished"},
		{"stream-two-results.jsonl", 0, "finished"},
		{"structured-output.json", 0, "answered"},
		{"structured-output-missing.json", 0, "finished"},
		{"structured-output-invalid.json", 1, "failed"},
		{"hook-stopped.json", 0, "failed"},
		{"prompt-blocked.json", 0, "failed"},
		{"max-turns.json", 1, "failed"},
		{"sigint.json", 0, "failed"},
		{"stream-sigterm.jsonl", 143, "failed"},
		{"max-budget.json", 1, "budget"},
		{"api-400-credit.json", 1, "login"},
		{"api-401.json", 1, "login"},
		{"api-404-model.json", 1, "login"},
		{"not-logged-in.json", 1, "login"},
		{"api-400-usage-limit.json", 1, "rate-limit"},
		{"api-429.json", 1, "rate-limit"},
		{"api-429-long-retry-after.json", 1, "rate-limit"},
		{"stream-429-retries.jsonl", 1, "rate-limit"},
		{"api-500.json", 1, "network"},
		{"api-529.json", 1, "network"},
		{"connection-refused.json", 1, "network"},
	} {
		got := readClaude(Output{Stdout: recorded(t, c.file), Exit: c.exit, Now: noon})
		if got.outcome() != c.want || !got.Cost.Known {
			t.Errorf("%s: got %+v, %+v", c.file, got, got.Fault)
		}
	}
}

func TestTheLastResultCoversTheWholeCall(t *testing.T) {
	if got := readClaude(Output{Stdout: recorded(t, "stream-two-results.jsonl")}); got.Cost != (Cost{USD: 0.004, Known: true}) {
		t.Errorf("got %+v", got)
	}
}

const claudeFinished = `{"type":"result","is_error":false,"terminal_reason":"completed","total_cost_usd":1,"result":"done"}` + "\n"

func TestTheModelsWordsAreNeverAFault(t *testing.T) {
	for _, words := range []string{"You've hit your limit · resets 1pm (Asia/Seoul)", "API Error: 429", "Not logged in"} {
		if got := readClaude(Output{Stdout: strings.Replace(claudeFinished, "done", words, 1), Now: noon}); !got.Finished {
			t.Errorf("%q: got %+v", words, got)
		}
	}
}

// failedTurn is how each client prints a tool call, and then its own error with TEXT.
var failedTurn = map[string]string{
	"claude": `{"type":"assistant","message":{"content":[{"type":"tool_use"}]}}` + "\n" +
		`{"type":"result","is_error":true,"terminal_reason":"api_error","result":"TEXT"}`,
	"codex":    `{"type":"item.completed","item":{"type":"file_change"}}` + "\n" + `{"type":"turn.failed","error":{"message":"TEXT"}}`,
	"gemini":   `{"type":"tool_use"}` + "\n" + `{"type":"result","status":"error","error":{"message":"TEXT"}}`,
	"opencode": `{"type":"tool_use"}` + "\n" + `{"type":"error","error":{"data":{"message":"TEXT"}}}`,
}

func TestAClientsOwnErrorIsAFaultWhateverItsWording(t *testing.T) {
	for text, want := range map[string]string{
		"We’re currently experiencing high demand, which may cause temporary errors.": "network",
		"Selected model is at capacity. Please try a different model.":                "network",
		"words that nobody has seen":                                                  "network",
		"unexpected status 401 Unauthorized":                                          "login",
		"Quota exceeded. Check your plan and billing details.":                        "login",
		"API key not valid. Please pass a valid API key. code: 400":                   "login",
		"Your access token could not be refreshed because it has expired.":            "login",
		"Invalid API key · Please run /login":                                         "login",
		"There's an issue with the selected model (x)":                                "login",
		"Your organization has been disabled.":                                        "login",
		"You’ve hit your usage limit. Upgrade to Pro":                                 "rate-limit",
		"You're out of extra usage":                                                   "rate-limit",
		"Opus weekly limit reached ∙ resets 9am":                                      "rate-limit",
		"This request would exceed your rate limit.":                                  "rate-limit",
		"Codex ran out of room in the model's context window.":                        "failed",
		"Prompt is too long":                                                          "failed",
	} {
		for name, stdout := range failedTurn {
			got := Named(name).Read(Output{Stdout: strings.Replace(stdout, "TEXT", text, 1), Exit: 1, Now: noon})
			if got.outcome() != want || got.Idle {
				t.Errorf("%s, %q: got %+v, %+v", name, text, got, got.Fault)
			}
		}
	}
}

func TestAStructuredResetStandsOverTheWording(t *testing.T) {
	const words = "You've hit your limit. Try again at 1:00 PM."
	reset := noon.Add(90 * time.Second)
	temp := t.TempDir()
	write(t, temp+"/codex/sessions/2027/01/15/a.jsonl", fmt.Sprintf(
		`{"payload":{"type":"token_count","rate_limits":{"primary":{"used_percent":100,"resets_at":%d},"secondary":{"resets_at":%d}}}}`,
		reset.Unix(), reset.Unix()+9999))
	for name, stdout := range map[string]string{
		"claude": failedTurn["claude"] + "\n" +
			fmt.Sprintf(`{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":%d}}`, reset.Unix()),
		"codex":    failedTurn["codex"],
		"opencode": fmt.Sprintf(`{"type":"gave_up","message":"TEXT","reset":%d}`, reset.UnixMilli()),
	} {
		got := Named(name).Read(Output{Stdout: strings.Replace(stdout, "TEXT", words, 1), Exit: 1, Temp: temp, Now: noon})
		if got.outcome() != "rate-limit" || !got.Fault.Until.Equal(reset) {
			t.Errorf("%s: got %+v", name, got.Fault)
		}
	}
}

func TestCodexsRecordsAddSubagentsAndDenials(t *testing.T) {
	const usage = `{"type":"token_usage_record","payload":{"response_id":%q,"usage":{"input_tokens":1000000}}}` + "\n"
	temp := t.TempDir()
	write(t, temp+"/codex/sessions/2027/01/15/parent.jsonl", fmt.Sprintf(usage, "r1")+
		`{"payload":{"type":"function_call","call_id":"c","name":"exec_command","arguments":"{\"cmd\":\"touch a\"}"}}`+"\n"+
		`{"payload":{"type":"function_call_output","call_id":"c","output":"exec_command failed: { Rejected(policy) }"}}`)
	write(t, temp+"/codex/sessions/2027/01/15/child.jsonl", fmt.Sprintf(usage, "r1")+fmt.Sprintf(usage, "r2"))
	got := readCodex(Output{Stdout: `{"type":"turn.completed","usage":{"input_tokens":1000000}}`, Temp: temp})
	if math.Round(got.Cost.USD) != 5 || !slices.Equal(got.Denials, []string{"exec_command touch a"}) {
		t.Errorf("got %+v", got)
	}
}

func TestCommandOutcomes(t *testing.T) {
	for _, c := range []struct {
		out  Output
		want string
	}{
		{Output{Stdout: "You've hit your limit\n"}, "rate-limit"},
		{Output{Stdout: "starting\nYou've hit your limit · resets 1pm (Asia/Seoul)\r\n", Exit: 1}, "rate-limit"},
		{Output{Stdout: "working\n", Stderr: "warning\nAPI Error: 529 Overloaded\n", Exit: 1}, "network"},
		{Output{Stdout: `{"retry_after_s": 60}`, Exit: 1}, "rate-limit"},
		{Output{Stdout: "Credit balance is too low"}, "login"},
		{Output{Stderr: "Not logged in · Please run /login", Exit: 1}, "login"},
		{Output{Stdout: "OAuth token has expired. Please obtain a new token.", Exit: 1}, "login"},
		{Output{Stdout: "Rate limit handling is done."}, "finished"},
		{Output{Stdout: "Not logged in users now see the banner."}, "finished"},
		{Output{Stdout: "The page now says:\nYou've hit your limit"}, "finished"},
		{Output{Stdout: "done", Stderr: "API Error: 429"}, "finished"},
		{Output{Stdout: "You've hit your limit\nFAIL TestBanner", Exit: 1}, "failed"},
		{Output{Stdout: "API Error: 400 prompt is too long", Exit: 1}, "failed"},
		{Output{Stdout: `{"type":"result","subtype":"success","is_error":true,"total_cost_usd":2}`}, "failed"},
	} {
		if got := readCommand(c.out); got.outcome() != c.want {
			t.Errorf("%+v: got %+v", c.out, got)
		}
	}
}

func TestACommandsLastLine(t *testing.T) {
	for stdout, want := range map[string]Reading{
		"log\r\n{\"cost_usd\": 0.4}\r\n\r\n": {Cost: Cost{USD: 0.4, Known: true}},
		`{"blocked": "needs a device"}`:      {Blocked: "needs a device"},
		`{"blocked": true}`:                  {Blocked: NoReason},
		`{"blocked": false}`:                 {},
		`{"cost_usd": -5}`:                   {},
		`{"cost_usd": 1e999}`:                {},
		"{\"cost_usd\": 1}\nmore":            {},
	} {
		if got := readCommand(Output{Stdout: stdout}); !got.Finished || got.Cost != want.Cost || got.Blocked != want.Blocked {
			t.Errorf("%q: got %+v", stdout, got)
		}
	}
}

func TestStatedReset(t *testing.T) {
	for text, want := range map[string]string{
		"resets 1pm (Asia/Seoul)":                            "2027-01-16T13:00:00+09:00",
		"resets 9:30pm (Asia/Seoul)":                         "2027-01-15T21:30:00+09:00",
		"resets 12am (America/New_York)":                     "2027-01-16T00:00:00-05:00",
		"resets Feb 3, 9am (Europe/Berlin)":                  "2027-02-03T09:00:00+01:00",
		"Your limit will reset at 14:00":                     "2027-01-15T14:00:00Z",
		"You will regain access on 2027-02-01 at 00:00 UTC.": "2027-02-01T00:00:00Z",
		"Claude AI usage limit reached|1800018000":           "2027-01-15T13:00:00Z",
		"or try again at Jan 21st, 2027 8:46 AM.":            "2027-01-21T08:46:00Z",
		"or try again at 3:05 PM.":                           "2027-01-15T15:05:00Z",
		"Try again in 2 days 3 hours 1 minute.":              "2027-01-17T15:01:00Z",
		"Suggested retry after 7200s.":                       "2027-01-15T14:00:00Z",
		"Your quota will reset after 3h2m1s.":                "2027-01-15T15:02:01Z",
		"Please retry in 1500ms":                             "2027-01-15T12:00:01.5Z",
		// It has only just passed, so this is no wait until tomorrow.
		"resets 8:58pm (Asia/Seoul)":  "",
		"resets 1pm (Mars/Olympus)":   "",
		"resets Dec 1, 9am (UTC)":     "",
		"try again in 999999999 days": "",
	} {
		stated, _ := time.Parse(time.RFC3339, want)
		if got := statedReset(text, noon); !got.Equal(stated) {
			t.Errorf("%q: got %v, want %s", text, got, want)
		}
	}
}

func FuzzOutput(f *testing.F) {
	for _, seed := range failedTurn {
		f.Add(seed, 1)
	}
	f.Add(recorded(f, "api-400-usage-limit.json"), 0)
	f.Add(`{"retry_after_s":1e300}`, 0)
	f.Add("You've hit your limit · resets Jan 20, 1pm (Asia/Seoul)", 0)
	f.Fuzz(func(t *testing.T, stdout string, exit int) {
		for _, h := range All() {
			got := h.Read(Output{Stdout: stdout, Exit: exit, Now: noon})
			if !(got.Cost.USD >= 0) || math.IsInf(got.Cost.USD, 0) {
				t.Errorf("%s: the cost is %v", h.Name, got.Cost.USD)
			}
			if got.Finished && (exit != 0 || got.Fault != nil) {
				t.Errorf("%s: got %+v", h.Name, got)
			}
			if got.Fault != nil && got.Fault.Until.After(noon.Add(maxWait)) {
				t.Errorf("%s: got %+v", h.Name, got.Fault)
			}
		}
	})
}
