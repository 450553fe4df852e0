package main

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"oac-guard/loop"
	"oac-guard/loop/report"
)

func lookCommands() []*cli.Command {
	return []*cli.Command{{
		Name: "status", Category: looking, Usage: "show where the run stands", Description: examples("oac-guard status", "oac-guard status --line"),
		Flags: []cli.Flag{jsonFlag(), switchFlag("all", "list every unit of a long plan"),
			switchFlag("watch", "keep it up to date, until the run ends"), switchFlag("line", "say it in one line, or nothing if there is no run")},
		Before: takes(0, 0), Action: status,
	}, {
		Name: "log", Category: looking, Usage: "show what happened in the run, and what the hook stopped", ArgsUsage: "[UNIT]",
		Description: examples("oac-guard log F1.1"),
		Flags:       []cli.Flag{jsonFlag(), &cli.BoolFlag{Name: "follow", Aliases: []string{"f"}, Usage: "go on, with what the agents say and do", DisableDefaultText: true}},
		Before:      takes(0, 1), Action: showLog,
	}, {
		Name: "report", Category: looking, Usage: "show what needs you, and then each unit's proof and cost, in Markdown",
		Description: examples("oac-guard report", "oac-guard report --html report.html", "oac-guard report --verify"),
		Flags: []cli.Flag{jsonFlag(), &cli.StringFlag{Name: "html", Usage: "write it to `FILE`, as one page"},
			switchFlag("verify", "check the journal's seals, and the branch against the journal")},
		Before: takes(0, 0), Action: showReport,
	}, {
		Name: "ls", Category: looking, Usage: "list the runs of all checkouts", Description: examples("oac-guard ls"),
		Flags: []cli.Flag{jsonFlag()}, Before: takes(0, 0), Action: listRuns,
	}}
}

func status(c *cli.Context) error {
	l, err := loop.Open(dir(c))
	switch {
	case err != nil && c.Bool("line"):
		return nil
	case err != nil:
		return err
	case c.Bool("watch"):
		return watch(c, l)
	}
	out := bufio.NewWriter(os.Stdout)
	return errors.Join(writeStatus(c, out, l.View()), out.Flush())
}

func writeStatus(c *cli.Context, w io.Writer, view report.View) (err error) {
	switch style := report.StyleOf(os.Stdout); {
	case c.Bool("json"):
		err = view.WriteJSON(w)
	case c.Bool("line"):
		fmt.Fprintln(w, "oac-guard", report.StatusLine(view, style))
	default:
		report.Status(w, view, style, c.Bool("all"))
	}
	return err
}

// watch redraws a terminal. Elsewhere it prints the status again whenever the run has moved.
func watch(c *cli.Context, l *loop.Loop) error {
	for shown := -1; ; time.Sleep(time.Second / 2) {
		var frame bytes.Buffer
		view := l.View()
		err := writeStatus(c, &frame, view)
		if _, rows, _ := term.GetSize(int(os.Stdout.Fd())); report.StyleOf(os.Stdout).Width > 0 {
			lines := strings.Split(frame.String(), "\n")
			fmt.Print("\x1b[H", strings.Join(lines[:min(len(lines), cmp.Or(rows, len(lines)))], "\x1b[K\n"), "\x1b[J")
		} else if shown != l.Journal.Seq() {
			shown = l.Journal.Seq()
			fmt.Print(frame.String())
		}
		if err = errors.Join(err, l.Refresh()); err != nil || view.Status.Phase.Ended() {
			return err
		}
	}
}

func showReport(c *cli.Context) error {
	l, err := loop.Open(dir(c))
	if err != nil {
		return err
	}
	if c.Bool("verify") {
		return verify(c, l)
	}
	switch morning, err := l.Report(); {
	case err != nil:
		return err
	case c.IsSet("html"):
		return writeHTML(c, morning)
	case c.Bool("json"):
		return printJSON(morning)
	default:
		out := bufio.NewWriter(os.Stdout)
		morning.Markdown(out)
		return out.Flush()
	}
}

func writeHTML(c *cli.Context, morning report.Report) error {
	var page bytes.Buffer
	err := morning.HTML(&page)
	if err == nil {
		err = os.WriteFile(inDir(c, c.String("html")), page.Bytes(), 0o644)
	}
	if err == nil {
		fmt.Printf("Wrote %s.\n", report.Line(c.String("html")))
	}
	return err
}

func verify(c *cli.Context, l *loop.Loop) error {
	v, err := l.Verify()
	if err != nil {
		return err
	}
	if len(v.Problems) == 0 {
		return show(c, v, fmt.Sprintf("All %d records carry their seals, and all %d commits on the branch are the journal's.", v.Records, v.Commits))
	}
	return cmp.Or(show(c, v, strings.Join(v.Problems, "\n")), error(exitNeedsOwner))
}

func follow(c *cli.Context) error {
	l, err := loop.Open(dir(c))
	if err != nil {
		return err
	}
	return l.Follow(c.Context, c.Args().First(), func(e report.Entry) {
		if c.Bool("json") {
			_ = printJSON(e) // A reader that has gone ends this process.
		} else {
			e.Write(os.Stdout, report.StyleOf(os.Stdout), false)
		}
	})
}

func showLog(c *cli.Context) error {
	unit := c.Args().First()
	if c.Bool("follow") {
		return follow(c)
	}
	if c.Bool("json") {
		entries := []report.Entry{}
		err := loop.Log(dir(c), unit, func(e report.Entry) { entries = append(entries, e) })
		if err != nil && len(entries) == 0 {
			return err
		}
		return errors.Join(printJSON(entries), err)
	}
	out, style, empty := bufio.NewWriter(os.Stdout), report.StyleOf(os.Stdout), true
	style.Width = 0 // A log is for reading whole.
	err := loop.Log(dir(c), unit, func(e report.Entry) {
		empty = false
		e.Write(out, style, unit != "")
	})
	if empty && err == nil {
		fmt.Fprintln(out, "Nothing has happened yet.")
	}
	return errors.Join(out.Flush(), err)
}

func listRuns(c *cli.Context) error {
	views, err := loop.All()
	switch {
	case err != nil:
		return err
	case c.Bool("json"):
		runs := make([]report.RunJSON, len(views))
		for i, v := range views {
			runs[i] = v.RunJSON()
		}
		return printJSON(runs)
	case len(views) == 0:
		fmt.Println("There are no runs.")
		return nil
	}
	return report.Runs(os.Stdout, views)
}
