// Package schedule owns timers: cron expressions, the entries of crontab, systemd and launchd, and the environment
// that a firing needs in place of the scheduler's bare one.
package schedule

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"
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
	try     func(context.Context, Entry, io.Writer) error // nil where a bare environment is as good
	install func(id string, files []File) error
	show    func(id string) ([]File, error)
	remove  func(id string) error
}

// All are in order of preference.
func All() []Scheduler {
	return []Scheduler{{
		Name: "launchd", probe: probeLaunchd, render: renderLaunchd, try: tryInLaunchd,
		install: installLaunchd, show: showLaunchd, remove: removeLaunchd,
	}, {
		Name: "systemd", probe: probeSystemd, prepare: enableLingering, render: renderSystemd,
		install: installSystemd, show: showSystemd, remove: removeSystemd,
	}, {
		Name: "cron", probe: probeCron, render: renderCron,
		install: installCron, show: showCron, remove: removeCron,
	}}
}

// Named is the scheduler of that name, whether or not this machine has it.
func Named(name string) (Scheduler, error) {
	for _, s := range All() {
		if s.Name == name {
			return s, nil
		}
	}
	return Scheduler{}, hint.Errorf("there is no scheduler %q", name).Then("use cron, systemd or launchd, or with --print kubernetes or github")
}

// Pick is the first scheduler that works here without a caveat, or else the first that works at all.
func Pick() (Scheduler, error) {
	var withCaveat []Scheduler
	var reasons []string
	for _, s := range All() {
		switch caveat, err := s.probe(); {
		case err != nil:
			reasons = append(reasons, s.Name+": "+err.Error())
		case caveat == "":
			return s, nil
		default:
			withCaveat = append(withCaveat, s)
		}
	}
	if len(withCaveat) == 0 {
		return Scheduler{}, hint.Errorf("no scheduler works on this machine (%s)", strings.Join(reasons, "; ")).
			Then("install cron, or leave `oac-guard run` going in a terminal")
	}
	return withCaveat[0], nil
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
		if !utf8.ValidString(text) || strings.ContainsFunc(text, breaksEntry) {
			return hint.Errorf("a timer cannot hold %q", text).Then("rename it so that it has no line break or control character")
		}
	}
	return nil
}

// breaksEntry is true of what would end a line, and of what XML cannot hold.
func breaksEntry(r rune) bool { return unicode.IsControl(r) || r == 0xfffe || r == 0xffff }

// madeOf reports whether text is not empty, and has only ASCII letters, digits and the given marks.
func madeOf(text, marks string) bool {
	return text != "" && strings.Trim(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"+marks) == ""
}
