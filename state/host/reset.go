package host

import (
	"strconv"
	"strings"
	"time"
)

const (
	// maxWait is longer than a monthly limit can last. A later reset is not believed.
	maxWait = 35 * 24 * time.Hour
	// justPassed covers the client's rounding and a slow clock: such a reset is not tomorrow's.
	justPassed = 10 * time.Minute
)

const (
	// dayWords are as in "Feb 3, " or "Jan 5th, 2027 ".
	dayWords = `([a-z]{3} \d{1,2})(?:st|nd|rd|th)?(?:, \d{4})?(?:,| at)? `
	// clockWords are as in "9am", "8:46 AM" or "14:00".
	clockWords = `(\d{1,2}(?::\d\d)?[ \x{202f}]?[ap]m|\d{1,2}:\d\d)`
	// zoneWords are as in " (Asia/Seoul)".
	zoneWords = ` \(([\w/+-]+)\)`
	// spanWords are as in "34.5s" or "2 days".
	spanWords = `(\d+(?:\.\d+)?) ?(ms|[dhms])[a-z]*`
)

// The ways in which clients and their servers state a reset.
var (
	// resetEpoch is as in "usage limit reached|1800018000".
	resetEpoch = pattern{text: `\|(\d{10})\b`}
	// resetDate is as in "regain access on 2027-02-01 at 00:00 UTC".
	resetDate = pattern{text: `\d{4}-\d\d-\d\d at \d\d:\d\d UTC`}
	// resetClock is as in "resets 1pm (Asia/Seoul)" or "try again at Jan 5th, 2027 8:46 AM".
	resetClock = pattern{text: `(?i)(?:resets?|try again) (?:at |on )?(?:` + dayWords + `)?` + clockWords + `(?:` + zoneWords + `)?`}
	// resetDelay is as in "retry after 7200s", "reset after 3h2m1s" or "try again in 2 days 3 hours".
	resetDelay = pattern{text: `(?i)(?:resets?|retry|try again) (?:in|after) ((?:` + spanWords + `,? ?(?:and )?)+)`}
	span       = pattern{text: `(?i)` + spanWords}
)

func isBelievable(reset, now time.Time) bool { return reset.After(now) && reset.Sub(now) <= maxWait }

// statedReset is zero unless the text names a time that is still to come.
func statedReset(text string, now time.Time) time.Time {
	reset := namedTime(text, now)
	if !isBelievable(reset, now) {
		return time.Time{}
	}
	return reset
}

func namedTime(text string, now time.Time) time.Time {
	if match := resetEpoch.find(text); match != nil {
		seconds, _ := strconv.ParseInt(match[1], 10, 64) // It is ten digits.
		return time.Unix(seconds, 0)
	}
	if match := resetDate.find(text); match != nil {
		date, _ := time.Parse("2006-01-02 at 15:04 UTC", match[0]) // A date that does not exist is no reset.
		return date
	}
	if match := resetClock.find(text); match != nil {
		return nextOnClock(match[1], match[2], match[3], now)
	}
	if match := resetDelay.find(text); match != nil {
		return now.Add(sumOfSpans(match[1]))
	}
	return time.Time{}
}

func sumOfSpans(text string) time.Duration {
	units := map[string]time.Duration{"ms": time.Millisecond, "s": time.Second, "m": time.Minute, "h": time.Hour, "d": 24 * time.Hour}
	var sum float64
	for _, match := range span.regexp().FindAllStringSubmatch(text, -1) {
		count, _ := strconv.ParseFloat(match[1], 64) // It is digits.
		sum += count * float64(units[strings.ToLower(match[2])])
	}
	return time.Duration(min(sum, float64(2*maxWait)))
}

// nextOnClock finds the next time at which a zone's clock reads as stated. The day and the zone may be empty.
func nextOnClock(day, clock, zone string, now time.Time) time.Time {
	if zone != "" {
		location, err := time.LoadLocation(zone)
		if err != nil {
			return time.Time{}
		}
		now = now.In(location)
	}
	stated, readable := parseClock(clock)
	if !readable {
		return time.Time{}
	}
	for ahead := -1; ahead <= int(maxWait.Hours()/24); ahead++ {
		at := time.Date(now.Year(), now.Month(), now.Day()+ahead, stated.Hour(), stated.Minute(), 0, 0, now.Location())
		isTheDay := day == "" || strings.EqualFold(day, at.Format("Jan 2"))
		if isTheDay && now.Sub(at) < justPassed {
			return at
		}
	}
	return time.Time{}
}

func parseClock(clock string) (stated time.Time, readable bool) {
	clock = strings.NewReplacer(" ", "", "\u202f", "").Replace(strings.ToLower(clock))
	for _, layout := range []string{"3pm", "3:04pm", "15:04"} {
		if stated, err := time.Parse(layout, clock); err == nil {
			return stated, true
		}
	}
	return time.Time{}, false
}
