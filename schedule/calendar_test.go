package schedule

import (
	"encoding/xml"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/robfig/cron/v3"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

type fataler interface {
	Helper()
	Fatal(...any)
}

func must(t fataler, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func need(t *testing.T, program string) {
	if _, err := exec.LookPath(program); err != nil {
		t.Skipf("%s is not installed", program)
	}
}

func drawField(t *rapid.T, low, high int, names string) string {
	spell := func(v int) string {
		if names != "" && rapid.Bool().Draw(t, "named") {
			return strings.Fields(names)[v-low]
		}
		return strconv.Itoa(v)
	}
	var items []string
	for range rapid.IntRange(1, 3).Draw(t, "items") {
		from := rapid.IntRange(low, high).Draw(t, "from")
		span := spell(from) + "-" + spell(rapid.IntRange(from, high).Draw(t, "to"))
		step := "/" + strconv.Itoa(rapid.IntRange(1, high+2).Draw(t, "step"))
		forms := []string{spell(from), "*" + step, span, span + step, spell(from) + step, fmt.Sprint(low, "-", high)}
		items = append(items, rapid.SampledFrom(forms).Draw(t, "item"))
	}
	return rapid.SampledFrom([]string{strings.Join(items, ","), items[0], "*"}).Draw(t, "field")
}

// drawCalendar gives a random expression as this package reads it, and its next firings according to robfig/cron.
func drawCalendar(t *rapid.T) (c Calendar, start time.Time, firings []time.Time) {
	expression := strings.Join([]string{
		drawField(t, 0, 59, ""), drawField(t, 0, 23, ""), drawField(t, 1, 31, ""),
		drawField(t, 1, 12, "jan FEB Mar apr may jun jul aug sep oct nov dec"), drawField(t, 0, 6, "sun MON Tue wed thu fri sat"),
	}, " ")
	reference, err := cron.ParseStandard(expression)
	must(t, err)
	start = time.Date(2030, 1, 1, 0, 0, 30, 0, time.UTC).Add(time.Duration(rapid.IntRange(0, 365*24).Draw(t, "hours")) * time.Hour)
	if reference.Next(start).IsZero() {
		t.Skip("it never fires")
	}
	for at := start; len(firings) < 12; firings = append(firings, at) {
		at = reference.Next(at)
	}
	c, err = ParseCron(expression)
	must(t, err)
	t.Log(expression)
	return c, start, firings
}

// agrees compares a reading of an entry with the reference at each firing and around it.
func agrees(t *rapid.T, c Calendar, firings []time.Time, fires func(time.Time) bool) {
	for _, firing := range firings {
		for _, unit := range []time.Duration{time.Minute, time.Hour, 24 * time.Hour, 30 * 24 * time.Hour} {
			for n := range 4 {
				at := firing.Add(time.Duration(n) * unit)
				if want := c.Next(at.Add(-time.Second)).Equal(at); fires(at) != want {
					t.Fatalf("at %s: want firing to be %t", at.Format(time.RFC1123), want)
				}
			}
		}
	}
}

func TestSystemdAgreesWithRobfig(t *testing.T) {
	need(t, "systemd-analyze")
	rapid.Check(t, func(t *rapid.T) {
		c, start, firings := drawCalendar(t)
		args := []string{"calendar", "--iterations=12", fmt.Sprint("--base-time=@", start.Unix())}
		cmd := exec.Command("systemd-analyze", append(args, c.calendarEvents()...)...)
		cmd.Env = []string{"TZ=UTC"}
		out, err := cmd.CombinedOutput()
		must(t, withOutput(err, out))
		var got []time.Time
		for line := range strings.Lines(string(out)) {
			_, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
			if at, err := time.Parse("Mon 2006-01-02 15:04:05 UTC", value); err == nil {
				got = append(got, at)
			}
		}
		slices.SortFunc(got, time.Time.Compare)
		got = slices.Compact(got)
		if len(got) < len(firings) || !slices.EqualFunc(got[:len(firings)], firings, time.Time.Equal) {
			t.Fatalf("systemd fires at %v, robfig/cron at %v", got, firings)
		}
	})
}

func withOutput(err error, output []byte) error {
	if err == nil {
		return nil
	}
	return withComplaint(err, string(output))
}

// vixieFires reads the fields by the strictest rules of crontab(5): numbers only, steps only after a range or *, and
// a date must match both day fields if either begins with *.
func vixieFires(t *rapid.T, fields []string, at time.Time) bool {
	minute := vixieHolds(t, fields[0], 0, 59, at.Minute())
	hour := vixieHolds(t, fields[1], 0, 23, at.Hour())
	day := vixieHolds(t, fields[2], 1, 31, at.Day())
	month := vixieHolds(t, fields[3], 1, 12, int(at.Month()))
	weekday := vixieHolds(t, fields[4], 0, 7, int(at.Weekday()))
	date := day || weekday
	if fields[2][0] == '*' || fields[4][0] == '*' {
		date = day && weekday
	}
	clock := hour && minute
	return month && date && clock
}

func vixieHolds(t *rapid.T, field string, low, high, value int) bool {
	for item := range strings.SplitSeq(strings.ReplaceAll(field, "*", fmt.Sprint(low, "-", high)), ",") {
		var from, to int
		step := 1
		numbers, _ := fmt.Sscanf(item, "%d-%d/%d", &from, &to, &step)
		if item == strconv.Itoa(from) {
			to = from
		} else if numbers < 2 {
			t.Fatalf("not every cron reads %q", item)
		}
		if from <= value && value <= to && (value-from)%step == 0 {
			return true
		}
	}
	return false
}

func TestCrontabAgreesWithRobfig(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c, _, firings := drawCalendar(t)
		fields := strings.Fields(c.CronFields())
		agrees(t, c, firings, func(at time.Time) bool { return vixieFires(t, fields, at) })
	})
}

type parsedPlist struct {
	Arrays []struct {
		Strings []string `xml:"string"`
		Dicts   []struct {
			Keys   []string `xml:"key"`
			Values []int    `xml:"integer"`
		} `xml:"dict"`
	} `xml:"dict>array"`
}

func parsePlist(t fataler, e Entry, c Calendar) (plist parsedPlist) {
	files, err := renderLaunchd(e, c)
	must(t, err)
	must(t, xml.Unmarshal([]byte(files[0].Text), &plist))
	return plist
}

func TestLaunchdAgreesWithRobfig(t *testing.T) {
	t.Setenv("XPC_SERVICE_NAME", namePrefix+"r1")
	rapid.Check(t, func(t *rapid.T) {
		c, _, firings := drawCalendar(t)
		intervals := parsePlist(t, Entry{ID: "r1"}, c).Arrays[1].Dicts
		if len(intervals) > maxIntervals {
			t.Fatalf("%d intervals", len(intervals))
		}
		widened := len(c.intervals()) > maxIntervals
		agrees(t, c, firings[:3], func(at time.Time) bool {
			now := map[string]int{
				"Month": int(at.Month()), "Day": at.Day(), "Weekday": int(at.Weekday()), "Hour": at.Hour(), "Minute": at.Minute(),
			}
			for _, interval := range intervals {
				if slices.EqualFunc(interval.Keys, interval.Values, func(key string, value int) bool { return now[key] == value }) {
					return !widened || !c.Replayed(at)
				}
			}
			return false
		})
	})
}

func TestSpellings(t *testing.T) {
	for expression, want := range map[string]string{
		DefaultCron:          DefaultCron,
		" @hourly ":          "0 * * * *",
		"0\t22  * * 5-7":     "0 22 * * 5,6,0",
		"0 0 * * 7":          "0 0 * * 0",
		"5/20 1 ? Jan mon":   "5,25,45 1 * 1 1",
		"0 0 */15 * 1":       "0 0 1,16,31 * 1",
		"0 0 1-31 * 1":       "0 0 * * *",
		"0 0 29 feb *":       "0 0 29 2 *",
		"*/90 22-23,0 * * *": "0 22-23,0 * * *",
	} {
		if c, err := ParseCron(expression); err != nil || c.CronFields() != want {
			t.Errorf("%q: got %q, %v; want %q", expression, c.CronFields(), err, want)
		}
	}
}

func TestBadExpressions(t *testing.T) {
	for expression, want := range map[string]string{
		"": "0 fields", "* * * * * *": "6 fields", "@reboot": "1 fields", "61 * * * *": "above maximum", "* * * * 8": "above maximum",
		"*/0 * * * *": "positive", "* 22-6 * * *": "beyond end", "0 0 30 2 *": "never fires", ", * * * *": "is empty",
		"TZ=UTC * * * *": "not a cron expression", "* * * * *;id": "not a cron expression",
	} {
		if _, err := ParseCron(expression); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", expression, err, want)
		}
	}
}

func TestLateFiringIsReplayed(t *testing.T) {
	c, err := ParseCron("0 22 * * *")
	must(t, err)
	due := time.Date(2030, 1, 1, 22, 0, 0, 0, time.UTC)
	t.Setenv("XPC_SERVICE_NAME", "")
	t.Setenv("TRIGGER_UNIT", "")
	if c.Replayed(due.Add(time.Hour)) {
		t.Error("a firing by hand counts as replayed")
	}
	t.Setenv("TRIGGER_UNIT", namePrefix+"r1.timer")
	for late, want := range map[time.Duration]bool{-time.Millisecond: false, 0: false, time.Minute: false, 9 * time.Hour: true} {
		if c.Replayed(due.Add(late)) != want {
			t.Errorf("%s late: want %t", late, want)
		}
	}
}

func FuzzParseCron(f *testing.F) {
	for _, seed := range []string{DefaultCron, "1-5/2,7 ? */2 jan-mar 5-7", "@daily", "0 0 1 1 sun-7/2"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, expression string) {
		c, err := ParseCron(expression)
		if err != nil {
			return
		}
		fields := c.CronFields()
		again, err := ParseCron(fields)
		if err != nil || strings.Trim(fields, "0123456789*,-/ ") != "" || !slices.Equal(again.calendarEvents(), c.calendarEvents()) {
			t.Fatalf("%q became %q: %v", expression, fields, err)
		}
	})
}
