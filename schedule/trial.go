package schedule

import (
	"context"
	"errors"
	"fmt"
	"html"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// Try runs an entry's command once, as the scheduler would start it, and passes on what it prints.
func (s Scheduler) Try(ctx context.Context, e Entry, out io.Writer) error {
	if s.try == nil {
		return tryBare(ctx, e, out)
	}
	return s.try(ctx, e, out)
}

// tryBare gives the command as little as cron does.
func tryBare(ctx context.Context, e Entry, out io.Writer) error {
	trial := exec.CommandContext(ctx, e.Command[0], e.Command[1:]...)
	trial.Dir = "/"
	trial.Env = []string{"PATH=/usr/bin:/bin"}
	trial.Stdout = out
	trial.Stderr = os.Stderr
	return trial.Run()
}

// trialKeys have a job run at once, with its output in a file.
const trialKeys = `  <key>RunAtLoad</key><true/>
  <key>StandardOutPath</key><string>%s</string>
  <key>StandardErrorPath</key><string>%[1]s</string>
`

// launchdLimits is the likely cause of a trial that fails under launchd.
const launchdLimits = "macOS keeps launchd's jobs out of Documents, Desktop, Downloads and a locked keychain. " +
	"Move the checkout elsewhere or give oac-guard Full Disk Access, and pass a login's token with --env."

// errNoAccount means that launchctl said nothing of a job. It promises no form for its output.
var errNoAccount = errors.New("launchctl gives no account of the trial")

// tryInLaunchd has launchd itself start the command. A child of the terminal would inherit the terminal's access to the
// user's folders and keychain, which a firing lacks.
func tryInLaunchd(ctx context.Context, e Entry, out io.Writer) error {
	scratch, err := os.MkdirTemp("", "oac-trial")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch) //nolint:errcheck // A temp folder that stays does no harm.
	id := e.ID + ".trial"
	file := filepath.Join(scratch, namePrefix+id+".plist")
	log := filepath.Join(scratch, "output")
	text := plistOf(id, e.Command, fmt.Sprintf(trialKeys, html.EscapeString(log)))
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		return err
	}
	_ = bootOut(id) // Only a trial that was killed has left one.
	if _, err := call("", "launchctl", "bootstrap", launchdDomain(), file); err != nil {
		return err
	}
	err = awaitLaunchdJob(ctx, id)
	_ = bootOut(id) // It would never start again, and is gone at the next login.
	if errors.Is(err, errNoAccount) {
		fmt.Fprintf(out, "note: %v, so it runs from here, with this terminal's access to your folders.\n", err)
		return tryBare(ctx, e, out)
	}
	printed, _ := os.ReadFile(log) // A job that could not start has printed nothing.
	_, _ = out.Write(printed)
	if err != nil && ctx.Err() == nil {
		fmt.Fprintf(out, "Under launchd, %v. %s\n", err, launchdLimits)
	}
	return err
}

// awaitLaunchdJob returns once the job has ended, with an error unless it succeeded.
func awaitLaunchdJob(ctx context.Context, id string) error {
	for {
		job, _ := call("", "launchctl", "print", launchdDomain()+"/"+namePrefix+id) // A failure gives no account either.
		exit := launchdField(job, "last exit code")
		signal := launchdField(job, "last terminating signal")
		switch {
		case signal != "":
			return errors.New("the trial was ended by " + signal)
		case exit == "0":
			return nil
		case exit != "" && !strings.Contains(exit, "never"):
			return errors.New("the trial exited with " + exit)
		case launchdField(job, "state") == "":
			return errNoAccount
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(200 * time.Millisecond):
		}
	}
}

// launchdField reads a line such as "last exit code = 78: EX_CONFIG".
func launchdField(job, name string) string {
	for line := range strings.Lines(job) {
		if value, found := strings.CutPrefix(strings.TrimSpace(line), name+" = "); found {
			return value
		}
	}
	return ""
}
