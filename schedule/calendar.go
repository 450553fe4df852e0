package schedule

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/robfig/cron/v3"

	"oac-guard/state/hint"
)

// DefaultCron is every ten minutes.
const DefaultCron = "*/10 * * * *"

// Calendar is what a cron expression means, which is what it means to robfig/cron, plus 7 for Sunday.
type Calendar struct {
	minute, hour, day, month, weekday field
	spec                              *cron.SpecSchedule
}

// ParseCron reads a five-field expression, or a name such as @hourly.
func ParseCron(expression string) (Calendar, error) {
	c, err := parseFields(strings.Fields(expandName(strings.TrimSpace(expression))))
	if err != nil {
		return c, hint.Errorf("%q is not a cron expression: %w", expression, err).
			Then("give minute, hour, day of month, month and day of week, as in %q", DefaultCron)
	}
	if c.Next(time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)).IsZero() {
		return c, hint.Errorf("%q never fires", expression).Then("name a day that its month has")
	}
	return c, nil
}

func expandName(expression string) string {
	switch expression {
	case "@hourly":
		return "0 * * * *"
	case "@daily", "@midnight":
		return "0 0 * * *"
	case "@weekly":
		return "0 0 * * 0"
	case "@monthly":
		return "0 0 1 * *"
	case "@yearly", "@annually":
		return "0 0 1 1 *"
	}
	return expression
}

func parseFields(texts []string) (Calendar, error) {
	if len(texts) != 5 {
		return Calendar{}, fmt.Errorf("it has %d fields, not 5", len(texts))
	}
	weekdays, err := sundayAsZero(texts[4])
	if err != nil {
		return Calendar{}, err
	}
	spec, err := parseSpec(strings.Join(texts[:4], " ") + " " + weekdays)
	if err != nil {
		return Calendar{}, err
	}
	c := Calendar{
		minute:  field{text: texts[0], bits: spec.Minute, high: 59},
		hour:    field{text: texts[1], bits: spec.Hour, high: 23},
		day:     field{text: texts[2], bits: spec.Dom, low: 1, high: 31},
		month:   field{text: texts[3], bits: spec.Month, low: 1, high: 12},
		weekday: field{text: weekdays, bits: spec.Dow, high: 6},
		spec:    spec,
	}
	const plainStar = 1 << 63 // robfig/cron's mark on a field that is * with no step
	eitherWillDo := (spec.Dom|spec.Dow)&plainStar == 0
	if eitherWillDo && (c.day.all() || c.weekday.all()) { // "1-31 * 1" is every day.
		c.day = c.day.widened()
		c.weekday = c.weekday.widened()
	}
	for _, f := range []field{c.minute, c.hour, c.day, c.month, c.weekday} {
		if len(f.values()) == 0 {
			return Calendar{}, fmt.Errorf("the field %q is empty", f.text)
		}
	}
	return c, nil
}

func parseSpec(expression string) (*cron.SpecSchedule, error) {
	parsed, err := cron.NewParser(cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow).Parse(expression)
	spec, _ := parsed.(*cron.SpecSchedule)
	return spec, err
}

// sundayAsZero rewrites the items of a day-of-week field that end at 7, which robfig/cron refuses.
func sundayAsZero(text string) (string, error) {
	names := strings.NewReplacer("sun", "0", "mon", "1", "tue", "2", "wed", "3", "thu", "4", "fri", "5", "sat", "6")
	items := strings.Split(text, ",")
	for i, item := range items {
		item = names.Replace(strings.ToLower(item))
		span, _, _ := strings.Cut(item, "/")
		endsAtSeven := item == "7" || strings.HasSuffix(span, "-7")
		if !endsAtSeven {
			continue
		}
		// The field of hours has the same grammar, and takes a 7.
		asHours, err := parseSpec("0 " + item + " * * *")
		if err != nil {
			return "", err
		}
		items[i] = field{bits: asHours.Hour, high: 8}.list(func(day int) string { return strconv.Itoa(day % 7) })
	}
	return strings.Join(items, ","), nil
}

// Next is the first firing after t, in t's time zone.
func (c Calendar) Next(t time.Time) time.Time { return c.spec.Next(t) }

// Now is the time in the machine's zone, which schedulers go by whatever TZ says.
func Now() time.Time {
	data, _ := os.ReadFile("/etc/localtime")
	zone, err := time.LoadLocationFromTZData("machine", data)
	if err != nil {
		zone = time.UTC
	}
	return time.Now().In(zone)
}

// Zone names the machine's time zone, such as "Europe/Oslo", or is empty.
func Zone() string {
	target, _ := os.Readlink("/etc/localtime") // A copy has no name.
	_, name, _ := strings.Cut(target, "zoneinfo/")
	return name
}

// eitherDay reports whether both day fields are restricted, so that a date need only match one of them.
func (c Calendar) eitherDay() bool { return !c.day.all() && !c.weekday.all() }

// alternatives splits c into calendars that restrict at most one day field, and together fire when c does.
func (c Calendar) alternatives() []Calendar {
	if !c.eitherDay() {
		return []Calendar{c}
	}
	byDay := c
	byDay.weekday = c.weekday.widened()
	byWeekday := c
	byWeekday.day = c.day.widened()
	return []Calendar{byDay, byWeekday}
}

// Replayed reports whether this process is a firing that systemd or launchd started for a time that has passed, as they
// do after sleep or a long firing. Cron drops those, and so should the caller.
func (c Calendar) Replayed(now time.Time) bool {
	const grace = 2 * time.Minute
	bySystemd := strings.HasPrefix(os.Getenv("TRIGGER_UNIT"), namePrefix)
	byLaunchd := strings.HasPrefix(os.Getenv("XPC_SERVICE_NAME"), namePrefix)
	if !bySystemd && !byLaunchd {
		return false
	}
	return c.Next(now.Add(-grace)).After(now.Add(time.Second))
}
