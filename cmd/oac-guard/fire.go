package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"oac-guard/loop/report"
	"oac-guard/loop/timer"
	"oac-guard/state/secret"
)

const (
	timerLog = "timer.log"
	// maxTimerLog is the size at which the log starts again.
	maxTimerLog = 1 << 20
)

// fire is what a timer's entry runs. It writes to the timer's log, since cron would mail whatever it printed.
func fire(c *cli.Context) error {
	runDir := c.Args().First()
	if c.Bool("trial") {
		return tryFiring(c, runDir)
	}
	log, err := openTimerLog(runDir)
	if err != nil {
		// The run's folder is gone, or cannot be written. If it is gone, the entry still has to remove itself.
		_, err := timer.Open(runDir)
		return err
	}
	os.Stdout = log
	if err := makeTicks(c, runDir); err != nil {
		logFailure(log, err)
		return exitError
	}
	return nil
}

func makeTicks(c *cli.Context, runDir string) error {
	firing, err := timer.Open(runDir)
	if firing.Run == nil {
		return err
	}
	return withProgress(c, firing.Run, func(ctx context.Context) error { return withPull(ctx, firing.Run, firing.Fire) })
}

// tryFiring proves that a firing would work, and makes no tick.
func tryFiring(c *cli.Context, runDir string) error {
	firing, err := timer.Open(runDir)
	if firing.Run == nil {
		return err
	}
	billing, err := timer.Trial(c.Context, firing.Run)
	if billing != "" {
		fmt.Println("Firings are billed to " + billing + ".")
	}
	return err
}

func openTimerLog(runDir string) (*os.File, error) {
	path := filepath.Join(runDir, timerLog)
	flags := os.O_WRONLY | os.O_CREATE | os.O_APPEND
	if info, err := os.Stat(path); err == nil && info.Size() > maxTimerLog {
		flags |= os.O_TRUNC
	}
	return os.OpenFile(path, flags, 0o600)
}

func logFailure(log *os.File, err error) {
	text := err.Error()
	if next := hintOf(err); next != "" {
		text += "; " + next
	}
	text = strings.TrimSpace(report.Plain(secret.MaskShapes(text)))
	fmt.Fprintf(log, "%s  %s\n", time.Now().Format(time.Stamp), text)
}
