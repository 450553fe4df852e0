package main

import (
	"context"
	"os"
	"strings"
	"testing"

	"github.com/urfave/cli/v2"

	"oac-guard/loop/live"
	"oac-guard/loop/report"
)

// If printing held the work up, this would never end: nothing reads the pipe until the work is over.
func TestWorkDoesNotWaitForItsReader(t *testing.T) {
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = writer.Close() }()
	run := &live.Run{}
	moreThanAPipeHolds := []report.Entry{{Message: strings.Repeat("x", 1<<20)}}
	err = printProgress(&cli.Context{Context: t.Context()}, writer, run, func(context.Context) error {
		run.Progress(moreThanAPipeHolds)
		run.Progress(moreThanAPipeHolds)
		return reader.Close()
	})
	if err != nil {
		t.Fatal(err)
	}
}
