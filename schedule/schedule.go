// Package schedule owns timers: cron expressions, the entries of crontab, systemd and launchd, and the environment
// that a firing needs in place of the scheduler's bare one.
package schedule

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"oac-guard/state/hint"
)

// namePrefix starts the name of every entry.
const namePrefix = "oac-guard-"

// Entry is one command on a timer.
type Entry struct {
	ID      string   // the run's id
	Command []string // argv, with an absolute program
	Cron    string
}

// File is the text of an entry, and where it goes.
type File struct {
	Path string `json:"path"`
	Text string `json:"text"`
}

// Scheduler is one of the programs that can fire an entry.
type Scheduler struct {
	Name    string
	probe   func() (caveat string, err error)
	prepare func() (note string) // tries to lift the caveat; may be nil
	render  func(Entry, Calendar) ([]File, error)
	install func(id string, files []File) error
	show    func(id string) ([]File, error)
	remove  func(id string) error
}

// All are in order of preference.
func All() []Scheduler {
	return []Scheduler{
		{"launchd", probeLaunchd, nil, renderLaunchd, installLaunchd, showLaunchd, removeLaunchd},
		{"systemd", probeSystemd, enableLingering, renderSystemd, installSystemd, showSystemd, removeSystemd},
		{"cron", probeCron, nil, renderCron, installCron, showCron, removeCron},
	}
}

// Named is the scheduler of that name, whether or not this machine has it.
func Named(name string) (Scheduler, error) {
	for _, s := range All() {
		if s.Name == name {
			return s, nil
		}
	}
	return Scheduler{}, hint.Errorf("there is no scheduler %q", name).Then("use cron, systemd or launchd")
}

// Pick is the first scheduler that works here without a caveat, or else the first that works at all.
func Pick() (Scheduler, error) {
	var second []Scheduler
	var reasons []string
	for _, s := range All() {
		switch caveat, err := s.probe(); {
		case err != nil:
			reasons = append(reasons, s.Name+": "+err.Error())
		case caveat == "":
			return s, nil
		default:
			second = append(second, s)
		}
	}
	if len(second) == 0 {
		return Scheduler{}, hint.Errorf("no scheduler works on this machine (%s)", strings.Join(reasons, "; ")).
			Then("install cron, or leave `oac-guard run` going in a terminal")
	}
	return second[0], nil
}

// Probe says whether the scheduler works here. The caveat, if any, is for the owner.
func (s Scheduler) Probe() (caveat string, err error) { return s.probe() }

// Render gives the text that Install would write.
func (s Scheduler) Render(e Entry) ([]File, error) {
	if err := e.validate(); err != nil {
		return nil, err
	}
	calendar, err := ParseCron(e.Cron)
	if err != nil {
		return nil, err
	}
	return s.render(e, calendar)
}

// Install adds the entry, or replaces the one with its id. The note, if any, is for the owner.
func (s Scheduler) Install(e Entry) (note string, err error) {
	files, err := s.Render(e)
	if err != nil {
		return "", err
	}
	if note, err = s.probe(); err != nil {
		return "", hint.Errorf("%s does not work here: %w", s.Name, err).Then("leave out --with, and one that works is picked")
	}
	if note != "" && s.prepare != nil {
		note = s.prepare()
	}
	return note, s.install(e.ID, files)
}

// Show reads back the entry with this id. It gives no files when there is none.
func (s Scheduler) Show(id string) ([]File, error) { return s.show(id) }

// Remove takes out the entry with this id, if there is one. A firing that is under way goes on to its end.
func (s Scheduler) Remove(id string) error {
	if files, err := s.show(id); err != nil || len(files) == 0 {
		return err
	}
	return s.remove(id)
}

// RemoveFromOthers takes the entry with this id out of every other scheduler, so that a run has one timer.
func (s Scheduler) RemoveFromOthers(id string) {
	for _, other := range All() {
		if other.Name != s.Name {
			_ = other.Remove(id) // One that does not work here has no entry.
		}
	}
}

func (e Entry) validate() error {
	if !madeOf(e.ID, "-_.") {
		return fmt.Errorf("%q cannot name a timer", e.ID)
	}
	if len(e.Command) == 0 || !filepath.IsAbs(e.Command[0]) {
		return fmt.Errorf("a timer needs an absolute program, not %q", e.Command)
	}
	for _, text := range e.Command {
		if !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) || r == 0xfffe || r == 0xffff }) {
			return hint.Errorf("a timer cannot hold %q", text).Then("rename it so that it has no line break or control character")
		}
	}
	return nil
}

// madeOf reports whether text is not empty, and has only ASCII letters, digits and the given marks.
func madeOf(text, marks string) bool {
	return text != "" && strings.Trim(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"+marks) == ""
}

// Replayed reports whether this process is a firing that systemd or launchd started for a time that has passed, as they
// do after sleep or a long firing. Cron drops those, and so should the caller.
func (c Calendar) Replayed(now time.Time) bool {
	const grace = 2 * time.Minute
	byTimer := strings.HasPrefix(os.Getenv("TRIGGER_UNIT"), namePrefix) || strings.HasPrefix(os.Getenv("XPC_SERVICE_NAME"), namePrefix)
	return byTimer && c.Next(now.Add(-grace)).After(now.Add(time.Second))
}

// call runs one of a scheduler's own programs and gives its output. The error holds what it complained of.
func call(stdin string, argv ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	// Messages are matched in English, and Debian's crontab must leave out the header that it adds itself.
	cmd.Env = append(os.Environ(), "LC_ALL=C", "CRONTAB_NOHEADER=Y")
	cmd.Stdin = strings.NewReader(stdin)
	cmd.WaitDelay = time.Second
	var complaint strings.Builder
	cmd.Stderr = &complaint
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("`%s`: %w", strings.Join(argv, " "), withComplaint(err, complaint.String()))
	}
	return string(out), nil
}

func withComplaint(err error, complaint string) error {
	if complaint = strings.TrimSpace(complaint); complaint == "" {
		return err
	}
	return fmt.Errorf("%s (%w)", complaint, err)
}
