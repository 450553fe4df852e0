package main

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"oac-guard/schedule/server"

	"github.com/urfave/cli/v2"

	"oac-guard/loop/live"
	"oac-guard/loop/report"
	"oac-guard/loop/timer"
	"oac-guard/schedule"
	"oac-guard/state/hint"
)

// firingTime is how the time of the next firing is shown.
const firingTime = "Mon 15:04"

func scheduleCommands() []*cli.Command {
	imageFlag := &cli.StringFlag{Name: "image", Usage: "for kubernetes and github: the `IMAGE` with oac-guard and your tools"}
	subcommands := []*cli.Command{{
		Name:        "install",
		Usage:       "add a timer for the live run; it removes itself when the run ends",
		Description: examples(`oac-guard schedule install --cron "0 22-23,0-6 * * *"`),
		Flags:       append(timerFlags(), yesFlag(), switchFlag("print", "only show the entry"), imageFlag),
		Before:      takes(0, 0), Action: withRun(installTimer),
	}, {
		Name:        "show",
		Usage:       "show the run's timer",
		Description: examples("oac-guard schedule show"),
		Flags:       []cli.Flag{jsonFlag()},
		Before:      takes(0, 0), Action: withRun(showTimer),
	}, {
		Name:        "remove",
		Usage:       "remove the run's timer; the run stays as it is",
		Description: examples("oac-guard schedule remove"),
		Flags:       []cli.Flag{yesFlag()},
		Before:      takes(0, 0), Action: withRun(removeTimer),
	}, {
		Name: "fire", Hidden: true, ArgsUsage: "STATE_DIR",
		Flags:  []cli.Flag{switchFlag("trial", "")},
		Before: takes(1, 1), Action: fire,
	}}
	return []*cli.Command{{
		Name: "schedule", Category: running,
		Usage:       "let a timer make the ticks",
		Description: examples("oac-guard schedule install"),
		Subcommands: subcommands,
	}}
}

func timerFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "with", DefaultText: "one that works",
			Usage: "use this `SCHEDULER`: cron, systemd or launchd; to print, also kubernetes or github"},
		&cli.StringFlag{Name: "cron", Value: schedule.DefaultCron, Usage: "fire at the times of this five-field `EXPR`"},
		switchFlag("one-per-firing", "make exactly one tick each time"),
		&cli.StringSliceFlag{Name: "env",
			Usage: "keep the variable `NAME`, such as a key, in your private env file for firings"},
	}
}

// schedulerOf checks the timer's flags.
func schedulerOf(c *cli.Context) (schedule.Scheduler, schedule.Calendar, error) {
	calendar, err := schedule.ParseCron(c.String("cron"))
	if err != nil {
		return schedule.Scheduler{}, calendar, usageError{err}
	}
	scheduler, err := chooseScheduler(c)
	return scheduler, calendar, err
}

func chooseScheduler(c *cli.Context) (schedule.Scheduler, error) {
	if c.IsSet("with") {
		scheduler, err := schedule.Named(c.String("with"))
		if err != nil {
			return scheduler, usageError{err}
		}
		return scheduler, nil
	}
	scheduler, err := schedule.Pick()
	if err != nil && c.Bool("print") { // An entry can be shown where no scheduler works.
		return schedule.Named("cron")
	}
	return scheduler, err
}

func installTimer(c *cli.Context, run *live.Run) error {
	if engine, isElsewhere := server.Named(c.String("with")); isElsewhere {
		return printServerEntry(c, run, engine)
	}
	scheduler, calendar, err := schedulerOf(c)
	if err != nil {
		return err
	}
	wanted := schedule.Timer{With: scheduler.Name, Cron: c.String("cron"), OnePerFiring: c.Bool("one-per-firing")}
	entry := wanted.Entry(run.Journal.Dir)
	files, err := scheduler.Render(entry)
	if err != nil {
		return err
	}
	// A printed entry needs the record too, for an owner who adds it by hand.
	if err := recordTimer(c, run, &wanted); err != nil {
		return err
	}
	if c.Bool("print") {
		printEntry(files)
		return nil
	}
	fmt.Println("Trying git, the checks and the agent's login in a timer's bare environment.")
	if err := timer.StartTrial(c.Context, run, wanted, scheduler); err != nil {
		return hint.Errorf("a firing would not work, so no timer was installed").
			Then("mend that, then `oac-guard schedule install`; the run stays as it is")
	}
	scheduler.RemoveFromOthers(entry.ID)
	note, err := scheduler.Install(entry)
	if err != nil {
		return err
	}
	next := calendar.Next(schedule.Now()).Format(firingTime)
	fmt.Printf("Installed a %s timer, which fires next at %s. You can close this terminal.\n", scheduler.Name, next)
	if note != "" {
		fmt.Println("note:", note)
	}
	return nil
}

// recordTimer stores what a firing needs, and says which secrets it will lack.
func recordTimer(c *cli.Context, run *live.Run, wanted *schedule.Timer) error {
	if err := schedule.SaveEnv(c.StringSlice("env")); err != nil {
		return err
	}
	wanted.Handed = c.StringSlice("env")
	lacking, err := timer.Save(run, wanted)
	if err != nil {
		return err
	}
	for _, name := range lacking {
		fmt.Fprintf(os.Stderr, "note: %s is a secret, so firings do not get it. To have them use it, add --env %[1]s.\n", name)
	}
	return nil
}

func printEntry(files []schedule.File) {
	for _, file := range files {
		if len(files) > 1 {
			fmt.Printf("# %s\n", file.Path)
		}
		fmt.Print(file.Text)
	}
}

// timerJSON is `schedule show --json`.
type timerJSON struct {
	Installed    bool            `json:"installed"`
	With         string          `json:"with,omitempty"`
	Cron         string          `json:"cron,omitempty"`
	OnePerFiring bool            `json:"one_per_firing,omitempty"`
	Next         time.Time       `json:"next,omitzero"`
	Log          string          `json:"log,omitempty"`
	Files        []schedule.File `json:"files,omitempty"`
}

func showTimer(c *cli.Context, run *live.Run) error {
	shown := describeTimer(run.Journal.Dir)
	switch {
	case c.Bool("json"):
		return printJSON(shown)
	case !shown.Installed:
		fmt.Println("The run has no timer.")
	default:
		next := shown.Next.Format(firingTime)
		fmt.Printf("A %s timer fires next at %s, and writes to %s.\n\n", shown.With, next, report.Line(shown.Log))
		printEntry(shown.Files)
	}
	return nil
}

func describeTimer(runDir string) timerJSON {
	files := schedule.Installed(runDir)
	stored, err := schedule.Load(runDir)
	if err != nil || len(files) == 0 {
		return timerJSON{Files: files}
	}
	calendar, _ := schedule.ParseCron(stored.Cron) // It was checked before it was stored.
	return timerJSON{
		Installed:    true,
		With:         stored.With,
		Cron:         stored.Cron,
		OnePerFiring: stored.OnePerFiring,
		Next:         calendar.Next(schedule.Now()),
		Log:          filepath.Join(runDir, timerLog),
		Files:        files,
	}
}

func removeTimer(_ *cli.Context, run *live.Run) error {
	had, err := timer.Remove(run)
	if err != nil {
		return err
	}
	if !had {
		fmt.Println("The run has no timer.")
		return nil
	}
	fmt.Println("Removed the timer. A firing that is under way goes on; `oac-guard pause` stops that.")
	return nil
}
