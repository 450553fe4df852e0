package main

import (
	"context"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"github.com/urfave/cli/v2"

	"oac-guard/loop/awake"
	"oac-guard/loop/live"
	"oac-guard/loop/look"
	"oac-guard/loop/report"
	"oac-guard/state/hint"
)

// interruptible is cancelled by Ctrl-C and its like. Children are then ended in good order, and their work is kept.
func interruptible(c *cli.Context) (context.Context, context.CancelFunc) {
	// A reader that has gone away, such as `head`, must not end a tick either.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) {
		signals = append(signals, syscall.SIGHUP)
	}
	return signal.NotifyContext(c.Context, signals...)
}

// withProgress shows the run's events while work goes on, and on a terminal a live line.
func withProgress(c *cli.Context, run *live.Run, work func(context.Context) error) error {
	return printProgress(c, os.Stdout, run, work)
}

func printProgress(c *cli.Context, out *os.File, run *live.Run, work func(context.Context) error) error {
	defer awake.Keep()()
	signalled, stop := interruptible(c)
	defer stop()
	ctx, done := context.WithCancel(signalled)
	progress := &report.Progress{Out: out, Style: report.StyleOf(out)}
	var printers sync.WaitGroup
	// The work must not wait for a terminal that does not read, as after Ctrl-S or behind a dead SSH link.
	backlog := make(chan []report.Entry, maxBacklog)
	run.Progress = func(entries []report.Entry) {
		select {
		case backlog <- entries:
		default: // `oac-guard log` has them.
		}
	}
	printers.Go(func() {
		for entries := range backlog {
			progress.Print(entries)
		}
	})
	if progress.Style.Width > 0 {
		view := run.Twin()
		printers.Go(func() { keepLiveLine(ctx, view, progress) })
	}
	err := work(ctx)
	run.Progress = nil
	close(backlog)
	done()
	printers.Wait()
	if err == nil && signalled.Err() != nil {
		return hint.Errorf("interrupted; the agents were ended, and their work is kept").Then("go on with `oac-guard run`")
	}
	return err
}

// maxBacklog is how many records may wait to be printed: those of a few hundred attempts.
const maxBacklog = 2048

func keepLiveLine(ctx context.Context, view *live.Run, progress *report.Progress) {
	for live.Sleep(ctx, time.Second/2) {
		if view.Refresh() == nil {
			progress.Live(report.StatusLine(look.View(view), progress.Style))
		}
	}
	progress.Live("")
}
