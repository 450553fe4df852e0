package host

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// FaultKind says what a fault takes to get past.
type FaultKind string

const (
	// FaultRateLimit passes with time.
	FaultRateLimit FaultKind = "rate-limit"
	// FaultNetwork covers an overloaded or failing server too, and whatever is not understood.
	FaultNetwork FaultKind = "network"
	// FaultLogin needs the owner: a login, credit, settings, or a client that is missing or broken.
	FaultLogin FaultKind = "login"
)

// Fault is a failure of the host, for which the unit is not to blame.
type Fault struct {
	Kind   FaultKind
	Detail string
	// Until is the stated reset, in its own time zone, and zero if there was none.
	Until time.Time
}

func (f *Fault) Error() string { return f.Detail }

func newFault(kind FaultKind, detail string, now time.Time) *Fault {
	fault := &Fault{Kind: kind, Detail: Clip(detail, MaxDetail)}
	if kind == FaultRateLimit {
		fault.Until = statedReset(fault.Detail, now)
	}
	return fault
}

// resetAt lets a reset from a structured event stand over one that was read from words.
func (f *Fault) resetAt(reset, now time.Time) {
	if f.Kind == FaultRateLimit && isBelievable(reset, now) {
		f.Until = reset
	}
}

// pattern is a regular expression that is compiled when it is first used, which the hook never does.
type pattern struct {
	text     string
	once     sync.Once
	compiled *regexp.Regexp
}

// find gives the match and its groups, or nil.
func (p *pattern) find(text string) []string { return p.regexp().FindStringSubmatch(text) }

func (p *pattern) matches(text string) bool { return p.regexp().MatchString(text) }

func (p *pattern) regexp() *regexp.Regexp {
	p.once.Do(func() { p.compiled = regexp.MustCompile(p.text) })
	return p.compiled
}

// A wording is a whole phrase up to the client's punctuation, so that a sentence which merely opens alike is none.
const (
	opening = `(?i)^(?:error: )?(?:`
	closing = `)(?:$|[.:|,]| [·∙•(—-])`
)

// wordings are how clients' own error messages start. Each has an example in the tests.
var wordings = []struct {
	kind   FaultKind
	phrase pattern
}{
	{FaultLogin, pattern{text: opening + `(?:your )?credit balance is too low(?: to access the \w+ API)?` + closing}},
	{FaultLogin, pattern{text: opening + `quota exceeded\. check your plan and billing details` + closing}},
	{FaultLogin, pattern{text: opening + `not logged in|login expired|please run /login` + closing}},
	{FaultLogin, pattern{text: opening + `invalid api key|invalid auth token|failed to authenticate` + closing}},
	{FaultLogin, pattern{text: opening + `(?:your )?(?:oauth (?:access )?token|(?:oauth )?session) (?:has )?` +
		`(?:expired|(?:been )?revoked)(?: and could not be refreshed)?` + closing}},
	{FaultLogin, pattern{text: opening + `your access token could not be refreshed[\w ]*` + closing}},
	{FaultLogin, pattern{text: opening + `there's an issue with the selected model` + closing}},
	{FaultLogin, pattern{text: opening + `(?:your|this) (?:account|organization) (?:does not have access|has been disabled)[\w ]*` + closing}},
	{FaultRateLimit, pattern{text: opening + `you(?:'|’| ha)ve (?:hit|reached) your (?:[\w.'-]+ ){0,3}limits?` + closing}},
	{FaultRateLimit, pattern{text: opening + `you['’]re out of (?:extra usage|usage credits)` + closing}},
	{FaultRateLimit, pattern{text: opening + `(?:claude (?:ai )?usage|usage|5-hour|session|(?:opus |sonnet )?weekly) limit reached` + closing}},
}

var (
	// apiPrefix is as in "API Error: 529 " or "API Error: Request rejected (429) ".
	apiPrefix = pattern{text: `^API Error:? (?:(?:Request rejected \(|Repeated |\()?([45]\d\d)\b\)? ?)?`}
	// statusWords are as in "unexpected status 401" or `"code": 429`.
	statusWords = pattern{text: `(?i)\b(?:status|code)\\?"?:? ?([45]\d\d)\b`}
	// connectionWords are as in "Request timed out" or "API Error: socket hang up (ECONNRESET)".
	connectionWords = pattern{text: `(?i)^(?:request timed out|unable to connect)|` +
		`^API Error.*(?:connect|timed? ?out|overloaded|socket|network|stream|server|certificate|retrying|\(E[A-Z_]+\))`}
	// limitWords are as in "This request would exceed your rate limit".
	limitWords = pattern{text: `(?i)rate.?limit|usage.?limit|too many requests|quota`}
	// badKeyWords are as in "API key not valid", which Google sends with the status 400.
	badKeyWords = pattern{text: `(?i)api.key (?:is )?(?:not valid|invalid|expired|is missing)|credit balance is too low`}
	// tooLongWords are as in "prompt is too long" or "ran out of room in the model's context window".
	tooLongWords = pattern{text: `(?i)context.(?:window|length|overflow)|too (?:long|large)|token (?:count|maximum)`}
)

// reportedFault classifies an error that the client itself reported. Whatever is not understood is the host's fault.
// It is nil only for a request that the agent's own work made unacceptable.
func reportedFault(status int, text string, now time.Time) *Fault {
	if stated := statusWords.find(text); status == 0 && stated != nil {
		status, _ = strconv.Atoi(stated[1]) // It is three digits.
	}
	if fault := knownFault(status, text, now); fault != nil {
		return fault
	}
	switch {
	case badKeyWords.matches(text):
		return newFault(FaultLogin, text, now)
	case tooLongWords.matches(text):
		return nil
	case limitWords.matches(text):
		return newFault(FaultRateLimit, text, now)
	case slices.Contains([]int{400, 413, 422}, status):
		return nil
	}
	return newFault(FaultNetwork, text, now)
}

// knownFault goes by the status and the known wordings alone, so it suits a text that may not be an error at all.
func knownFault(status int, text string, now time.Time) *Fault {
	text = Clip(text, MaxDetail)
	message := text
	if prefix := apiPrefix.find(text); prefix != nil {
		message = text[len(prefix[0]):]
		stated, _ := strconv.Atoi(prefix[1]) // The prefix need not state one.
		status = cmp.Or(status, stated)
		if strings.Contains(message, "credit balance is too low") {
			return newFault(FaultLogin, text, now)
		}
	}
	for i := range wordings {
		if wordings[i].phrase.matches(message) {
			return newFault(wordings[i].kind, text, now)
		}
	}
	switch {
	case status == 429:
		return newFault(FaultRateLimit, text, now)
	case status >= 401 && status <= 404:
		return newFault(FaultLogin, text, now)
	case status >= 500, status == 408, status == 0 && connectionWords.matches(text):
		return newFault(FaultNetwork, text, now)
	}
	return nil
}

// plainFault finds a client's error message in output that has no structure. To tell it from the agent's prose,
// it must be all that was printed, or the last line of a program that failed.
func (o Output) plainFault() *Fault {
	if o.Exit == 0 {
		return bareFault(cmp.Or(strings.TrimSpace(o.Stdout), o.Stderr), o.Now)
	}
	_, stdout := cutLastLine(o.Stdout)
	if fault := bareFault(stdout, o.Now); fault != nil {
		return fault
	}
	_, stderr := cutLastLine(o.Stderr)
	return bareFault(stderr, o.Now)
}

func bareFault(printed string, now time.Time) *Fault {
	printed = strings.TrimSpace(printed)
	if len(printed) > MaxDetail || strings.Contains(printed, "\n") {
		return nil
	}
	return knownFault(0, printed, now)
}

// startFault is that of a client which failed before it printed an event.
func (o Output) startFault() *Fault {
	if fault := o.plainFault(); fault != nil {
		return fault
	}
	return &Fault{Kind: FaultLogin, Detail: fmt.Sprintf("the client does not start (status %d): %s", o.Exit, o.lastWords())}
}
