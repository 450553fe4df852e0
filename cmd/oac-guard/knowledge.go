package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"oac-guard/loop/live"
	"oac-guard/loop/memory"
	"oac-guard/loop/report"
	"oac-guard/loop/standards"
)

func knowledgeCommands() []*cli.Command {
	return []*cli.Command{contextCommand(), memoryCommand()}
}

func contextCommand() *cli.Command {
	listing := reports("list", "[TASK]", "list the standards, or those that bear on a task",
		`oac-guard context list "add a login form"`, listStandards)
	installing := &cli.Command{
		Name: "install", ArgsUsage: "GIT_URL",
		Usage:       "bring a set of standards in from a git repository",
		Description: examples("oac-guard context install ../standards --category core --dry-run"),
		Flags: []cli.Flag{
			yesFlag(),
			switchFlag("dry-run", "only show what would be written"),
			&cli.StringFlag{Name: "profile", Usage: "take the pages of the set's `PROFILE`"},
			&cli.StringSliceFlag{Name: "category", Usage: "take the set's `FOLDER`; give it once for each"},
		},
		Before: takes(1, 1), Action: onCheckout(installStandards),
	}
	return group("context", shaping, "find or install the project's written standards, which go into briefs", listing, installing)
}

func memoryCommand() *cli.Command {
	kind := &cli.StringFlag{Name: "kind", Value: memory.Convention, Usage: "its `KIND`: pitfall, convention or decision"}
	return group("memory", shaping, "keep pitfalls, conventions and decisions for later briefs",
		reports("add", "TEXT", "keep something",
			`oac-guard memory add "amounts are integers, in cents" --kind convention`, onCheckout(remember), kind),
		reports("list", "", "list what is kept", "oac-guard memory list", onCheckout(listMemory)),
		reports("forget", "ID", "remove an entry", "oac-guard memory forget 1", onCheckout(forget)),
	)
}

// onCheckout gives an action the root of the owner's checkout.
func onCheckout(action func(c *cli.Context, root string) error) cli.ActionFunc {
	return func(c *cli.Context) error {
		checkout, err := live.FindCheckout(dir(c))
		if err != nil {
			return err
		}
		return action(c, checkout.Root)
	}
}

func listStandards(c *cli.Context) error {
	pages := standards.Find(cmp.Or(rootOrNone(c), dir(c)))
	if c.Args().Present() {
		pages = standards.Rank(pages, c.Args().First())
	}
	for i := range pages {
		pages[i].Text = ""
	}
	none := "None was found. Standards are Markdown beside a navigation.md in " + standards.Places() + "."
	return list(c, pages, none, func(s standards.Standard) []string {
		return []string{s.Path, fmt.Sprintf("%.100s", s.About)}
	})
}

func installStandards(c *cli.Context, root string) error {
	choice := standards.Choice{URL: c.Args().First(), Profile: c.String("profile"), Categories: c.StringSlice("category")}
	if _, err := os.Stat(inDir(c, choice.URL)); err == nil {
		choice.URL, _ = filepath.Abs(inDir(c, choice.URL)) // It was just found.
	}
	ctx, stop := interruptible(c)
	in, err := standards.Fetch(ctx, root, choice)
	stop()
	if err != nil {
		return err
	}
	fmt.Printf("In %s: %d to write, %d up to date, %d kept as you have them.\n",
		in.Folder, len(in.Write), len(in.Same), len(in.Kept))
	report.Lines(os.Stdout, "  + ", in.Write)
	report.Lines(os.Stdout, "  kept ", in.Kept)
	if c.Bool("dry-run") || len(in.Write) == 0 {
		return nil
	}
	if err := confirm(c, "Write these?"); err != nil {
		return err
	}
	return in.Apply()
}

func remember(c *cli.Context, root string) error {
	id, err := memory.Add(root, memory.Entry{Kind: strings.ToLower(c.String("kind")), Text: c.Args().First()})
	if err != nil {
		return err
	}
	return show(c, id, fmt.Sprintf("Kept as %d.", id))
}

func listMemory(c *cli.Context, root string) error {
	entries, err := memory.List(root)
	if err != nil {
		return err
	}
	return list(c, entries, "Nothing is kept.", func(e memory.Entry) []string {
		return []string{strconv.Itoa(e.ID), e.Kind, e.Text}
	})
}

func forget(c *cli.Context, root string) error {
	id, err := strconv.Atoi(c.Args().First())
	if err != nil {
		return usagef(c, "%q is not the number of an entry", c.Args().First())
	}
	if err := memory.Forget(root, id); err != nil {
		return err
	}
	return show(c, id, fmt.Sprintf("Forgot %d.", id))
}
