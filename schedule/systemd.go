package schedule

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"oac-guard/state/home"
)

const notLingering = "systemd stops your timers when you log out: keep them going with `sudo loginctl enable-linger $USER`"

func systemctl(args ...string) error {
	_, err := call("", append([]string{"systemctl", "--user"}, args...)...)
	return err
}

func probeSystemd() (string, error) {
	if err := systemctl("show", "--property=Version"); err != nil {
		return "", err
	}
	answer, _ := call("", "loginctl", "show-user", strconv.Itoa(os.Getuid()), "--property=Linger")
	if strings.TrimSpace(answer) != "Linger=yes" {
		return notLingering, nil
	}
	return "", nil
}

func enableLingering() string {
	if _, err := call("", "loginctl", "--no-ask-password", "enable-linger", strconv.Itoa(os.Getuid())); err != nil {
		return notLingering
	}
	return "lingering is now on, so that timers fire while you are logged out; `loginctl disable-linger` undoes that"
}

func unitPaths(id string) (service, timer string) {
	base := filepath.Join(filepath.Dir(home.Config()), "systemd", "user", namePrefix+id)
	return base + ".service", base + ".timer"
}

// A oneshot service would be subject to the start timeout, whose default comes back once the unit file is removed.
// Without OOMPolicy, one test that runs out of memory would end the whole tick.
const serviceUnit = `[Unit]
Description=oac-guard run %s

[Service]
Type=exec
ExecStart=%s
OOMPolicy=continue
`

const timerUnit = `[Unit]
Description=Timer of oac-guard run %s

[Timer]
%sAccuracySec=1s
Persistent=false

[Install]
WantedBy=timers.target
`

func renderSystemd(e Entry, c Calendar) ([]File, error) {
	argv := e.Command
	if strings.ContainsAny(argv[0], `"'\$`) { // No quoting gets these into the name of a unit's program.
		argv = append([]string{"/bin/sh", "-c", `exec "$@"`, "sh"}, argv...)
	}
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, `%`, `%%`, `$`, `$$`)
	var words []string
	for _, word := range argv {
		words = append(words, `"`+escape.Replace(word)+`"`)
	}
	var calendars string
	for _, event := range c.calendarEvents() {
		calendars += "OnCalendar=" + event + "\n"
	}
	service, timer := unitPaths(e.ID)
	return []File{
		{service, fmt.Sprintf(serviceUnit, e.ID, strings.Join(words, " "))},
		{timer, fmt.Sprintf(timerUnit, e.ID, calendars)},
	}, nil
}

// calendarEvents are in the form of systemd.time(7), where a date must match both day fields.
func (c Calendar) calendarEvents() []string {
	var events []string
	for _, alternative := range c.alternatives() {
		events = append(events, alternative.calendarEvent())
	}
	return events
}

// calendarEvent is, for example, "Mon,Tue *-*-* 22:00,30:00".
func (c Calendar) calendarEvent() string {
	twoDigits := func(v int) string { return fmt.Sprintf("%02d", v) }
	date := "*-" + c.month.list(twoDigits) + "-" + c.day.list(twoDigits)
	clock := c.hour.list(twoDigits) + ":" + c.minute.list(twoDigits) + ":00"
	if c.weekday.all() {
		return date + " " + clock
	}
	weekdays := c.weekday.list(func(day int) string { return time.Weekday(day).String()[:3] })
	return weekdays + " " + date + " " + clock
}

func installSystemd(id string, files []File) error {
	if err := writeFiles(files); err != nil {
		return err
	}
	service, timer := unitPaths(id)
	// Full paths, because the manager's XDG_CONFIG_HOME need not be this shell's.
	for _, args := range [][]string{{"link", service}, {"enable", timer}, {"daemon-reload"}, {"restart", filepath.Base(timer)}} {
		if err := systemctl(args...); err != nil {
			_ = removeSystemd(id) // The first failure is the one to report.
			return err
		}
	}
	return nil
}

func showSystemd(id string) ([]File, error) { return readFiles(unitPaths(id)) }

// removeSystemd stops the timer and never the service, which may be the caller. Each step is tried whatever came before.
func removeSystemd(id string) error {
	service, timer := unitPaths(id)
	timerErr := systemctl("disable", "--now", filepath.Base(timer))
	serviceErr := systemctl("disable", filepath.Base(service))
	filesErr := removeFiles(service, timer)
	reloadErr := systemctl("daemon-reload")
	return errors.Join(timerErr, serviceErr, filesErr, reloadErr)
}
