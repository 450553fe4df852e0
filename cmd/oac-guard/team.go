package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"oac-guard/loop/team"
	"oac-guard/state/config"
	"oac-guard/state/hint"
)

func teamCommands() []*cli.Command {
	return []*cli.Command{
		group("flow", shaping, "show the graphs that a unit can go through",
			reports("list", "", "list the flows", "oac-guard flow list", listFlows),
			reports("show", "FLOW", "draw a flow", "oac-guard flow show build-verify --mermaid", showFlow,
				switchFlag("mermaid", "draw it in Mermaid"), switchFlag("toml", "print its file, to start your own from"))),
		group("role", shaping, "show the roles that agents can take",
			reports("list", "", "list the roles", "oac-guard role list", listRoles),
			reports("show", "ROLE", "show what a role is told", "oac-guard role show security", showRole)),
		group("runbook", shaping, "show the ready-made plans that `plan new` uses first",
			reports("list", "", "list the runbooks", "oac-guard runbook list", listRunbooks),
			reports("show", "RUNBOOK", "show a runbook", "oac-guard runbook show endpoint", showRunbook),
			reports("match", "REQUEST", "name the runbook that a request calls for",
				`oac-guard runbook match "add an endpoint for orders"`, matchRunbook)),
	}
}

func listFlows(c *cli.Context) error {
	flows, err := team.Flows(rootOrNone(c))
	if err != nil {
		return err
	}
	return list(c, flows, "", func(f team.FlowFile) []string { return []string{f.Name, f.From, f.About} })
}

func showFlow(c *cli.Context) error {
	flows, err := team.Flows(rootOrNone(c))
	if err != nil {
		return err
	}
	f, err := team.FindFlow(flows, c.Args().First())
	if err != nil {
		return err
	}
	switch {
	case c.Bool("mermaid"):
		return show(c, f, f.Mermaid())
	case c.Bool("toml"):
		return show(c, f, f.TOML)
	}
	return show(c, f, fmt.Sprintf("%s (%s): %s\n\n%s", f.Name, f.From, f.About, f.Text()))
}

func rolesOf(c *cli.Context) ([]team.Role, error) {
	root := rootOrNone(c)
	files, err := config.Read(root)
	if err != nil {
		return nil, err
	}
	settings, err := files.Parse()
	if err != nil {
		return nil, err
	}
	return team.Roles(root, settings.Roles.Off)
}

func listRoles(c *cli.Context) error {
	roles, err := rolesOf(c)
	if err != nil {
		return err
	}
	return list(c, roles, "Every source of roles is off.", func(r team.Role) []string {
		return []string{r.Name, string(cmp.Or(r.Tier, config.Standard)), r.From, fmt.Sprintf("%.80s", r.About)}
	})
}

func showRole(c *cli.Context) error {
	roles, err := rolesOf(c)
	if err != nil {
		return err
	}
	for _, role := range roles {
		if role.Name == team.RoleName(c.Args().First()) {
			return show(c, role, describeRole(role))
		}
	}
	return hint.Errorf("there is no role %q", c.Args().First()).Then("see them with `oac-guard role list`")
}

func describeRole(r team.Role) string {
	tags := strings.Join(r.Tags, ", ")
	paths := strings.Join(r.Paths, ", ")
	return fmt.Sprintf("%s (%s): %s\ntags:  %s\npaths: %s\n\n%s", r.Name, r.From, r.About, tags, paths, r.Text)
}

func listRunbooks(c *cli.Context) error {
	runbooks, err := team.Runbooks(rootOrNone(c))
	if err != nil {
		return err
	}
	return list(c, runbooks, "There are no runbooks. Put one in .oac-guard/runbooks; docs/plans.md has an example.",
		func(r team.Runbook) []string { return []string{r.Name, r.From, r.About} })
}

func showRunbook(c *cli.Context) error {
	runbooks, err := team.Runbooks(rootOrNone(c))
	if err != nil {
		return err
	}
	for _, r := range runbooks {
		if strings.EqualFold(r.Name, c.Args().First()) {
			return show(c, r, r.Text)
		}
	}
	return hint.Errorf("there is no runbook %q", c.Args().First()).Then("see them with `oac-guard runbook list`")
}

func matchRunbook(c *cli.Context) error {
	runbooks, err := team.Runbooks(rootOrNone(c))
	if err != nil {
		return err
	}
	if r := team.MatchRunbook(runbooks, c.Args().First()); r != nil {
		return show(c, r, r.Name+" ("+r.From+")")
	}
	return hint.Errorf("no runbook matches").Then("`oac-guard plan new` will have an agent draft the plan")
}
