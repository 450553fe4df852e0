// Package server owns the entries for engines that fire on another machine: a Kubernetes CronJob and a GitHub workflow.
// They are only printed. Each firing gets a new container, so all that lasts is on one volume: a clone, and its run.
package server

import (
	"strings"
	"unicode"

	"oac-guard/state/hint"
)

// Job is a run as a server is to make it.
type Job struct {
	// Name is unique to the job, and fit for a Kubernetes object and a branch.
	Name string
	// Repository is the address to clone, with no login in it. It is empty if the project has no remote.
	Repository string
	// Commit holds the plan and the config that the owner approved. Base is the branch that the work is meant for.
	Commit, Base string
	// Start holds the arguments of `oac-guard start`.
	Start        []string
	OnePerFiring bool
	// Cron is five fields that every cron reads, and Zone the time zone that they are meant in, if known.
	Cron, Zone string
	// Image has oac-guard, git, the agent's client and the project's tools.
	Image string
	// Secrets are the names of variables.
	Secrets []string
}

// Engine is something that fires a Job.
type Engine struct {
	Name string
	// UsualCron is for an owner who gives none.
	UsualCron string
	render    func(Job) string
}

var engines = []Engine{
	{Name: "kubernetes", UsualCron: "*/10 * * * *", render: renderCronJob},
	// Every firing is billed, and GitHub drops those on the hour when it is busy.
	{Name: "github", UsualCron: "17 * * * *", render: renderWorkflow},
}

// Named finds an engine.
func Named(name string) (Engine, bool) {
	for _, e := range engines {
		if e.Name == name {
			return e, true
		}
	}
	return Engine{}, false
}

// Render gives the YAML of the job.
func (e Engine) Render(job Job) (string, error) {
	for _, text := range append([]string{job.Repository, job.Base}, job.Start...) {
		if strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsGraphic(r) }) {
			return "", hint.Errorf("an entry cannot hold %q", text).Then("rename it so that it has no line break or control character")
		}
	}
	if strings.Trim(job.Image, alphanumerics+"./:@_-") != "" {
		return "", hint.Errorf("%q is not the name of an image", job.Image).Then("give one such as my-team/tools:1")
	}
	for _, name := range job.Secrets {
		if name == "" || strings.Trim(name, alphanumerics+"_") != "" {
			return "", hint.Errorf("%q is not the name of a variable", name).Then("give --env only the name, never the value")
		}
	}
	return e.render(job), nil
}

const alphanumerics = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
