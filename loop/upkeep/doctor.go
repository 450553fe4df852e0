// Package upkeep owns the care of an installation: the demo, the doctor, and cleaning up.
package upkeep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"oac-guard/loop/live"
	"oac-guard/loop/proc"
	"oac-guard/loop/sandbox"
	"oac-guard/schedule"
	"oac-guard/state/config"
	"oac-guard/state/hint"
	"oac-guard/state/host"
	"oac-guard/state/secret"
)

// Health is how one of the doctor's checks came out.
type Health string

// A warning is something that oac-guard works without.
const (
	Fine    Health = "ok"
	Warning Health = "warn"
	Failure Health = "fail"
)

// Diagnosis is one check.
type Diagnosis struct {
	Check  string `json:"check"`
	Health Health `json:"status"`
	Detail string `json:"detail"`
	Fix    string `json:"fix,omitempty"`
}

type doctor struct {
	// root is the checkout's, or else the folder that the doctor was called in.
	root string
	// used are the hosts that a run could call.
	used  []*host.Host
	found []Diagnosis
}

func (d *doctor) say(check string, health Health, detail, fix string) {
	d.found = append(d.found, Diagnosis{check, health, detail, fix})
}

// judge reports a failure with its hint, or else that all is fine.
func (d *doctor) judge(check string, err error, fine string) bool {
	if err == nil {
		d.say(check, Fine, fine, "")
		return true
	}
	hinted, _ := errors.AsType[*hint.Error](err)
	d.say(check, Failure, secret.MaskShapes(err.Error()), cmp.Or(hinted, &hint.Error{}).Next)
	return false
}

// Doctor examines the set-up as seen from dir. With login, it makes one short request to each host.
func Doctor(ctx context.Context, dir string, login bool) []Diagnosis {
	d := &doctor{}
	d.root, _ = filepath.Abs(dir) // Without a working folder, the checks say what fails.
	if checkout, err := live.FindCheckout(dir); err == nil {
		d.root = checkout.Root
	}
	d.git(ctx)
	settings, err := readConfig(d.root)
	if d.judge("config", err, "it reads well") {
		d.agents(ctx, settings, login)
		d.sandbox(settings.Sandbox)
	}
	d.hooks(ctx)
	d.timer()
	return d.found
}

func readConfig(root string) (config.Config, error) {
	files, err := config.Read(root)
	if err != nil {
		return config.Config{}, err
	}
	return files.Parse()
}

func firstLine(ctx context.Context, program string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	output, err := exec.CommandContext(ctx, program, args...).Output()
	line, _, _ := strings.Cut(string(output), "\n")
	return line, err
}

func (d *doctor) git(ctx context.Context) {
	var major, minor int
	version, err := firstLine(ctx, "git", "version")
	if _, scanErr := fmt.Sscanf(version, "git version %d.%d", &major, &minor); err != nil || scanErr != nil || major*1000+minor < 2038 {
		err = hint.Errorf("%s", cmp.Or(version, "git does not run")).Then("install git 2.38 or later")
	}
	d.judge("git", err, version)
}

func (d *doctor) sandbox(settings config.Sandbox) {
	switch missing := sandbox.Missing(); {
	case missing != "":
		d.say("sandbox", Warning, "this machine has none ("+missing+"), so only the hook and the gate stand guard",
			"use Linux 5.19 or later with Landlock on, or a container")
	case !settings.Enabled:
		d.say("sandbox", Warning, "it is switched off", "take sandbox.enabled out of the config")
	default:
		d.say("sandbox", Fine, proc.Mechanism()+" refused a write and a read, and allowed the rest", "")
	}
}

func (d *doctor) timer() {
	l, err := live.Open(d.root)
	if err == nil && l.Damage != nil {
		d.say("run", Failure, "its state was tampered with: "+l.Damage.What, "see what still holds with `oac-guard repair`")
	}
	scheduler, missing := schedule.Pick()
	timed := err == nil && schedule.Has(l.Journal.Dir)
	if timed {
		scheduler, missing = schedulerOf(l.Journal.Dir)
	}
	var caveat string
	if missing == nil {
		caveat, missing = scheduler.Probe()
	}
	switch {
	case timed && (missing != nil || len(schedule.Installed(l.Journal.Dir)) == 0):
		cause := cmp.Or(missing, errors.New("its entry is not installed"))
		d.say("timer", Failure, fmt.Sprint("the run's timer will not fire: ", cause), "run `oac-guard schedule install`")
	case missing != nil:
		d.say("timer", Warning, missing.Error(), "start cron or a systemd user session; `oac-guard run` works without")
	case caveat != "":
		d.say("timer", Warning, scheduler.Name+" works, but not always", caveat)
	case timed:
		d.say("timer", Fine, "the run has an entry in "+scheduler.Name, "")
	default:
		d.say("timer", Fine, scheduler.Name+" can drive a run", "")
	}
}

// schedulerOf is the one that fires a run's timer.
func schedulerOf(runDir string) (schedule.Scheduler, error) {
	timer, err := schedule.Load(runDir)
	if err != nil {
		return schedule.Scheduler{}, err
	}
	return schedule.Named(timer.With)
}
