// Package upkeep owns the care of an installation: the demo, the doctor, and cleaning up.
package upkeep

import (
	"cmp"
	"context"
	"errors"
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
	d.run()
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
	version, err := firstLine(ctx, "git", "version")
	if err != nil || versionIn(version) == nil || isOlder(version, "2.38.0") {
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

func (d *doctor) run() {
	run, err := live.Open(d.root)
	if err == nil && run.Damage != nil {
		d.say("run", Failure, "its state was tampered with: "+run.Damage.What, "see what still holds with `oac-guard repair`")
	}
	if err == nil && schedule.Has(run.Journal.Dir) {
		d.runsTimer(run.Journal.Dir)
		return
	}
	d.anyTimer()
}

// runsTimer examines the one that the run has.
func (d *doctor) runsTimer(runDir string) {
	scheduler, caveat, err := probeTimer(runDir)
	switch {
	case err != nil:
		d.say("timer", Failure, "the run's timer will not fire: "+err.Error(), "run `oac-guard schedule install`")
	case caveat != "":
		d.say("timer", Warning, scheduler.Name+" works, but not always", caveat)
	default:
		d.say("timer", Fine, "the run has an entry in "+scheduler.Name, "")
	}
}

func probeTimer(runDir string) (scheduler schedule.Scheduler, caveat string, err error) {
	timer, err := schedule.Load(runDir)
	if err != nil {
		return scheduler, "", err
	}
	if scheduler, err = schedule.Named(timer.With); err != nil {
		return scheduler, "", err
	}
	if caveat, err = scheduler.Probe(); err != nil {
		return scheduler, "", err
	}
	if len(schedule.Installed(runDir)) == 0 {
		return scheduler, "", errors.New("its entry is not installed")
	}
	return scheduler, caveat, nil
}

// anyTimer says whether a run could have one.
func (d *doctor) anyTimer() {
	var caveat string
	scheduler, err := schedule.Pick()
	if err == nil {
		caveat, err = scheduler.Probe()
	}
	switch {
	case err != nil:
		d.say("timer", Warning, err.Error(), "start cron or a systemd user session; `oac-guard run` works without")
	case caveat != "":
		d.say("timer", Warning, scheduler.Name+" works, but not always", caveat)
	default:
		d.say("timer", Fine, scheduler.Name+" can drive a run", "")
	}
}
