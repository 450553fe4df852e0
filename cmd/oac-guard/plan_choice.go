package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"oac-guard/loop/report"
	"oac-guard/state/hint"
	"oac-guard/state/plan"
)

// choosePlan offers the plans in the checkout, and the latest from plan mode. A single one needs no choice, as the
// approval screen follows. session is the owner's own, if that is to build.
func choosePlan(c *cli.Context, root, session string) (string, error) {
	latest := plan.LatestFromPlanMode(root, session)
	if latest != nil && latest.InSession {
		return latest.Path, nil
	}
	var paths, labels []string
	for _, name := range plan.Find(root) {
		paths = append(paths, filepath.Join(root, name))
		labels = append(labels, name)
	}
	if latest != nil && !slices.Contains(paths, latest.Path) {
		label := fmt.Sprintf("%s (%s's latest plan here, of %s)", latest.Path, latest.Host, latest.Written.Format("Jan 2 15:04"))
		// A script that runs the checkout's one plan must not stop because somebody used plan mode.
		if len(paths) == 1 && !canAsk(c) {
			fmt.Fprintf(os.Stderr, "Taking %s. There is also %s.\n", report.Line(labels[0]), report.Line(label))
			return paths[0], nil
		}
		paths = append(paths, latest.Path)
		labels = append(labels, label)
	}
	switch len(paths) {
	case 0:
		return "", hint.Errorf("there is no live run, and no plan was found").
			Then("name one, or draft one with `oac-guard plan new \"what you want\"`")
	case 1:
		return paths[0], nil
	}
	return pickPlan(c, paths, labels)
}

func canAsk(c *cli.Context) bool { return !c.Bool("yes") && onTerminal() }

func pickPlan(c *cli.Context, paths, labels []string) (string, error) {
	for i, label := range labels {
		fmt.Fprintf(os.Stderr, "%3d  %s\n", i+1, report.Line(label))
	}
	if canAsk(c) {
		if n, err := strconv.Atoi(ask("Which plan?")); err == nil && n >= 1 && n <= len(paths) {
			return paths[n-1], nil
		}
	}
	return "", usageError{hint.Errorf("there are %d plans here", len(paths)).Then("name one, as in `%s %s`", c.Command.HelpName, labels[0])}
}

// offerSplit asks whether a long document of one unit should be divided first. A plan that cannot be read is for
// the caller to report.
func offerSplit(c *cli.Context, root, path string) error {
	if path == "" || !canAsk(c) || !plan.IsWorthSplitting(path, root) {
		return nil
	}
	question := report.Line(filepath.Base(path)) + " is long, and reads as one unit. Have an agent that only reads divide it? [y/N]"
	if answer := strings.ToLower(ask(question)); answer != "y" && answer != "yes" {
		return nil
	}
	return divide(c, path)
}
