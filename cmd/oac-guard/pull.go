package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/urfave/cli/v2"

	"oac-guard/loop/git"
	"oac-guard/loop/live"
	"oac-guard/loop/pull"
	"oac-guard/loop/report"
	"oac-guard/loop/tick"
)

func pullCommand() *cli.Command {
	return &cli.Command{
		Name:        "pr",
		Usage:       "push the run's branch, and open or update its pull request",
		Description: examples("oac-guard pr"),
		Flags:       []cli.Flag{followFlag(), runFlag()},
		Before:      takes(0, 0),
		Action:      withRun(sendPull),
	}
}

func followFlag() cli.Flag {
	return switchFlag("follow", "have later ticks turn the pull request's failed checks and review comments into units")
}

func pullFlags() []cli.Flag {
	return []cli.Flag{switchFlag("pr", "push the branch and open a pull request, when the run ends or needs you"), followFlag()}
}

func sendPull(c *cli.Context, run *live.Run) error {
	if c.Bool("follow") && c.IsSet("run") {
		return usagef(c, "--follow is for the latest run, since only that gets ticks")
	}
	ctx, stop := interruptible(c)
	defer stop()
	if c.Bool("follow") {
		if _, err := pullTerms(c, run.Repo(), run.State().From); err != nil {
			return err
		}
	}
	sent, err := pull.Send(ctx, run)
	if errors.Is(err, pull.ErrMerged) {
		fmt.Printf("The pull request is merged: %s\n", report.Line(run.State().Pull.URL))
		printNextStep(run)
		return nil
	}
	if err != nil {
		return err
	}
	printSent(run, sent)
	if !c.Bool("follow") {
		return nil
	}
	if err := pull.Arrange(run, true); err != nil {
		return err
	}
	printNextStep(run)
	return nil
}

func printSent(run *live.Run, sent pull.Sent) {
	fmt.Printf("Pushed %s to %s.\n", run.State().Branch, report.Line(sent.Destination.PushRemote))
	for _, note := range sent.Notes {
		fmt.Println(report.Line(note))
	}
	if sent.URL == "" {
		fmt.Println("Neither gh nor tea is logged in there, so open the pull request yourself, with this text:")
		fmt.Printf("\n# %s\n\n%s", sent.Title, sent.Body)
		return
	}
	verb, state := "Updated", ""
	if sent.IsNew {
		verb = "Opened"
	}
	if sent.Draft {
		state = ", as a draft until nothing needs you"
	}
	fmt.Printf("%s the pull request%s: %s\n", verb, state, report.Line(sent.URL))
}

// pullTerms says what --pr and --follow will do, and is "" without them.
func pullTerms(c *cli.Context, repo *git.Repo, from string) (string, error) {
	if !c.Bool("pr") && !c.Bool("follow") {
		return "", nil
	}
	if c.Command.Name != "pr" && !c.Bool("pr") {
		return "", usagef(c, "--follow belongs to --pr")
	}
	destination, err := pull.DestinationOf(c.Context, repo, from)
	if err != nil {
		return "", err
	}
	return destination.Describe(c.Bool("follow"))
}

// approvePull asks for --pr on a run that was approved without it.
func approvePull(c *cli.Context, run *live.Run) error {
	arranged := run.State().Pull
	if arranged.Automatic && (arranged.Follow || !c.Bool("follow")) {
		return nil
	}
	terms, err := pullTerms(c, run.Repo(), run.State().From)
	if err != nil || terms == "" {
		return err
	}
	report.PullTerms(os.Stdout, terms)
	if err := confirm(c, "Approve this?"); err != nil {
		return err
	}
	return pull.Arrange(run, c.Bool("follow"))
}

// tendPull does what was arranged for the pull request, if anything.
func tendPull(ctx context.Context, run *live.Run) error {
	sent, err := pull.Tend(ctx, run)
	if sent != nil {
		printSent(run, *sent)
	}
	return err
}

// withPull makes ticks between two looks at the pull request: the first may add a unit, and the second sends its work.
func withPull(ctx context.Context, run *live.Run, makeTicks func(context.Context) error) error {
	if err := tendPull(ctx, run); err != nil && !run.State().Phase.Active() {
		return err
	}
	if err := makeTicks(ctx); err != nil || !run.State().PullIsDue(time.Now()) {
		return err
	}
	return tendPull(ctx, run)
}

// tickAndFollow makes ticks until the run needs its owner, or is complete with no pull request left to follow.
func tickAndFollow(ctx context.Context, run *live.Run, ticks *tick.Many) error {
	const firstWait, longestWait = 30 * time.Second, 2 * time.Minute
	for wait := firstWait; ; wait = min(2*wait, longestWait) {
		pushed := run.State().Pull.Pushed
		err := withPull(ctx, run, ticks.Make)
		if ctx.Err() != nil || !run.State().FollowsPull(time.Now()) {
			return err
		}
		if err != nil {
			fmt.Println("Will try again:", report.Line(err.Error()))
		}
		if pushed != run.State().Pull.Pushed {
			wait = firstWait
		}
		if wait == firstWait {
			fmt.Printf("Following %s; Ctrl-C ends the wait.\n", report.Line(run.State().Pull.URL))
		}
		if !live.Sleep(ctx, wait) {
			return nil
		}
		if err := run.Refresh(); err != nil {
			return err
		}
	}
}
