package approval

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"oac-guard/hooks"
	"oac-guard/loop/project"
	"oac-guard/loop/team"
	"oac-guard/state/config"
	"oac-guard/state/flow"
	"oac-guard/state/plan"
)

// OneShot is the terms of one job outside any run, such as a review, which goes through a flow without a plan.
type OneShot struct {
	Approved
	Unit plan.Unit
	// Unapproved are the commands and liberties that come from the project's files, and that the owner has not yet seen.
	Unapproved []string
}

// OwnSandbox is the entry of Unapproved for a project that changes the sandbox.
const OwnSandbox = "its own sandbox settings"

// NewOneShot reads the settings in the checkout at root. off names more sources of roles to leave out.
func NewOneShot(root string, unit plan.Unit, overrides config.Overrides, off ...string) (a *OneShot, err error) {
	a = &OneShot{}
	if a.Files, err = config.Read(root); err != nil {
		return nil, err
	}
	if a.Config, err = a.Files.Parse(); err == nil {
		a.Config, err = a.Config.With(overrides)
	}
	if err != nil {
		return nil, err
	}
	units := []plan.Unit{unit}
	a.Config.Roles.Off = append(a.Config.Roles.Off, off...)
	if a.Team, err = team.Assemble(root, a.Config, units); err != nil {
		return nil, err
	}
	a.Unit, a.Detected = units[0], project.Detect(root)
	users, _ := config.Files{User: a.Files.User}.Parse() // What it lacks, the project has.
	if hooks.ConfigApproved(root, a.Files) {
		users = a.Config
	}
	note := func(differs bool, texts ...string) {
		if differs {
			a.Unapproved = append(a.Unapproved, texts...)
		}
	}
	for _, reader := range a.Config.Readers() {
		isUsers := slices.ContainsFunc(users.Readers(), func(own config.Agent) bool { return slices.Equal(own.Command, reader.Command) })
		note(reader.Row().Client == nil && !isUsers, "$ "+strings.Join(reader.Command, " "))
	}
	note(!reflect.DeepEqual(a.Config.Sandbox, users.Sandbox), OwnSandbox)
	note(!reflect.DeepEqual(a.Config.Guard.Lift, users.Guard.Lift) || !slices.Equal(a.Config.Guard.Allow, users.Guard.Allow), "lifted guard rules")
	for _, server := range a.Team.Servers {
		note(true, "the MCP server "+server.Starts)
	}
	for _, node := range a.Flow(a.Unit).Way() {
		note(true, node.Run...)
		note(node.Type == flow.Execute && !slices.Equal(a.Config.Setup, users.Setup), a.Config.Setup...)
		note(node.Type == flow.Execute && !slices.Equal(a.Config.Checks, users.Checks), a.Config.Checks...)
	}
	return a, nil
}

// BudgetUSD is the most that the job may cost.
func (a *OneShot) BudgetUSD() float64 {
	return *cmp.Or(a.Config.Limits.BudgetUSD, new(float64(dollarsPerUnit)))
}
