package schedule

import (
	"fmt"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"oac-guard/state/hint"
)

// maxIntervals bounds a plist, which has to spell out every combination of the fields.
const maxIntervals = 1500

func launchdDomain() string { return "gui/" + strconv.Itoa(os.Getuid()) }

func plistPath(id string) string {
	return filepath.Join(os.Getenv("HOME"), "Library", "LaunchAgents", namePrefix+id+".plist")
}

func probeLaunchd() (string, error) {
	_, err := call("", "launchctl", "print", launchdDomain())
	return "", err
}

const plist = `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key><string>%s</string>
  <key>ProgramArguments</key>
  <array>
%s  </array>
%s</dict>
</plist>
`

const calendarKeys = `  <key>StartCalendarInterval</key>
  <array>
%s  </array>
`

// plistOf is a job's file. keys is XML that says when the job runs.
func plistOf(id string, command []string, keys string) string {
	return fmt.Sprintf(plist, namePrefix+id, plistArguments(command), keys)
}

func plistArguments(command []string) string {
	var lines strings.Builder
	for _, word := range command {
		fmt.Fprintf(&lines, "    <string>%s</string>\n", html.EscapeString(word))
	}
	return lines.String()
}

func renderLaunchd(e Entry, c Calendar) ([]File, error) {
	var intervals strings.Builder
	keys := c.intervals()
	if len(keys) > maxIntervals {
		// Fire on every date instead: on the wrong ones, the firing finds itself Replayed.
		c.day = c.day.widened()
		c.month = c.month.widened()
		c.weekday = c.weekday.widened()
		keys = c.intervals()
	}
	for _, interval := range keys {
		fmt.Fprintf(&intervals, "    <dict>%s</dict>\n", interval)
	}
	return []File{{plistPath(e.ID), plistOf(e.ID, e.Command, fmt.Sprintf(calendarKeys, &intervals))}}, nil
}

// intervals are the contents of StartCalendarInterval's dictionaries, in which a missing key matches anything.
// It stops short once there are too many.
func (c Calendar) intervals() []string {
	var all []string
	for _, alternative := range c.alternatives() {
		combined := []string{""}
		combined = withEachValue(combined, "Month", alternative.month)
		combined = withEachValue(combined, "Day", alternative.day)
		combined = withEachValue(combined, "Weekday", alternative.weekday)
		combined = withEachValue(combined, "Hour", alternative.hour)
		combined = withEachValue(combined, "Minute", alternative.minute)
		all = append(all, combined...)
	}
	return all
}

// withEachValue makes of each interval one for every value of a field.
func withEachValue(intervals []string, key string, f field) []string {
	if f.all() || len(intervals) > maxIntervals {
		return intervals
	}
	var longer []string
	for _, start := range intervals {
		for _, value := range f.values() {
			longer = append(longer, fmt.Sprintf("%s<key>%s</key><integer>%d</integer>", start, key, value))
		}
	}
	return longer
}

func launchdJob(id string) (loaded, running bool) {
	job, err := call("", "launchctl", "list", namePrefix+id)
	return err == nil, strings.Contains(job, `"PID" =`)
}

func bootOut(id string) error {
	_, err := call("", "launchctl", "bootout", launchdDomain()+"/"+namePrefix+id)
	return err
}

func installLaunchd(id string, files []File) error {
	switch loaded, running := launchdJob(id); {
	case running:
		return hint.Errorf("a firing is under way, and launchd would end it to change its entry").
			Then("run `oac-guard pause`, and try again when the tick is over")
	case loaded:
		if err := bootOut(id); err != nil {
			return err
		}
	}
	if err := writeFiles(files); err != nil {
		return err
	}
	_, err := call("", "launchctl", "bootstrap", launchdDomain(), plistPath(id))
	if err != nil {
		_ = removeFiles(plistPath(id)) // Or it would load at the next login.
	}
	return err
}

func showLaunchd(id string) ([]File, error) { return readFiles(plistPath(id)) }

func removeLaunchd(id string) error {
	if err := removeFiles(plistPath(id)); err != nil {
		return err
	}
	switch loaded, running := launchdJob(id); {
	case !loaded:
		return nil
	case !running:
		return bootOut(id)
	}
	return bootOutAfterFiring(id)
}

// bootOutAfterFiring leaves a shell in a session of its own to wait for the firing, since booting out ends a running job.
func bootOutAfterFiring(id string) error {
	const later = `while launchctl list "$2" | grep -q '"PID" ='; do sleep 1; done; [ -e "$3" ] || launchctl bootout "$1/$2"`
	waiter := exec.Command("/bin/sh", "-c", later, "sh", launchdDomain(), namePrefix+id, plistPath(id))
	waiter.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := waiter.Start(); err != nil {
		return err
	}
	return waiter.Process.Release()
}
