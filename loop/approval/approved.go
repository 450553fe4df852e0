// Package approval owns what the owner approves: the plan, the config and the commands that follow from them.
// A run uses its stored terms and never the files that they came from.
package approval

import (
	"cmp"
	"slices"

	"oac-guard/loop/git"
	"oac-guard/loop/project"
	"oac-guard/loop/team"
	"oac-guard/state/config"
	"oac-guard/state/flow"
	"oac-guard/state/plan"
)

// Choices are what the command line added to the files. They hold for the whole run.
type Choices struct {
	// Only picks units, as plan.Only reads it.
	Only      string           `json:"only,omitempty"`
	Overrides config.Overrides `json:"overrides,omitzero"`
	// Package is the folder of a monorepo that the plan lies in, or "".
	Package string `json:"package,omitempty"`
}

// Approved is everything in force in a run.
type Approved struct {
	Version int           `json:"v"`
	Choices Choices       `json:"choices,omitzero"`
	Files   config.Files  `json:"files"`
	Config  config.Config `json:"config"`
	Author  git.Identity  `json:"author"`
	// Detected is what the project's files called for at the start.
	Detected project.Commands `json:"detected"`

	// Endpoints holds, by an agent's name, where the checkout's own files sent it. It is empty where they had no say.
	Endpoints map[string]string `json:"endpoints,omitempty"`

	Team *team.Team `json:"team"`
	// Standards names the stored pages of the project's standards, if it has any.
	Standards string `json:"standards,omitempty"`
	// Plan has no units; Unit and Units read them when they are needed.
	Plan plan.Plan `json:"plan"`
	// PlanFiles are relative to the checkout, in the order of the source's files. A plan outside it has none.
	PlanFiles []string `json:"plan_files,omitempty"`
	// FiledPlanFiles are the same files where the plan asks to be moved once it is done, if it does.
	FiledPlanFiles []string `json:"filed_plan_files,omitempty"`
	// Source names the stored bytes of the plan.
	Source string `json:"source"`

	// units holds one line of JSON for each unit, after a line break.
	units []byte
}

// OwnChecks are the project's checks: those in the config, or else the detected ones.
func (t *Approved) OwnChecks() []string {
	if t.Config.Checks != nil {
		return t.Config.Checks
	}
	return t.Detected.Checks
}

// Checks are the project's checks and the plan's, each once.
func (t *Approved) Checks() (all []string) {
	for _, command := range slices.Concat(t.OwnChecks(), t.Plan.Checks) {
		if !slices.Contains(all, command) {
			all = append(all, command)
		}
	}
	return all
}

// Adopts reports whether the project had no checks to detect, so that they are taken on as they first pass.
func (t *Approved) Adopts() bool { return t.Config.Checks == nil && len(t.Detected.Checks) == 0 }

// Setup is what makes the folder's project ready to build. Unless the config says, it follows the folder's manifests.
func (t *Approved) Setup(dir string) []string {
	if t.Config.Setup != nil {
		return t.Config.Setup
	}
	return t.Detected.Again(dir).Setup
}

// Flow is the graph that the unit moves through.
func (t *Approved) Flow(unit plan.Unit) *flow.Flow {
	return t.Team.Flows[cmp.Or(unit.Flow, flow.Standard)]
}

// Filed is where one of PlanFiles is to be once the plan is done.
func (t *Approved) Filed(file int) string {
	if len(t.FiledPlanFiles) == 0 {
		return t.PlanFiles[file]
	}
	return t.FiledPlanFiles[file]
}
